"""Choose the steps of a project's history: git's for a file that git has, else the transcripts', then the disk's."""

import heapq
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.formats.markdown.agents import table
from memscope_store.formats.markdown.agents.model import Place
from memscope_store.formats.markdown.git import GitError, Repository, why_no_repository
from memscope_store.formats.markdown.git_history import history
from memscope_store.formats.markdown.model import Step
from memscope_store.formats.markdown.projects import Project, find_project
from memscope_store.formats.markdown.tool_history import calls

# How far the time of a call may lie from that of the write that it made.
CALL_SLACK = 60 * times.SECOND


class Told(NamedTuple):
    """A step, and what only a step from the disk needs besides."""

    step: Step
    # When each file was last saved, if the step is neither a commit nor a call.
    saved: Mapping[str, int] | None = None
    # Files that have no earlier version, so that the age of their lines is not known.
    unaged: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Logs:
    """What is known of a project's past."""

    repository: Repository | None = None
    head: str | None = None
    commits: Sequence[Step] = ()
    calls: Sequence[Step] = ()
    # Sentences that say what git's history lacks, or why there is none.
    gaps: tuple[str, ...] = ()
    # The versions that were on disk at earlier looks, while the project has been open.
    seen: Sequence[Step] = ()

    @property
    def committed(self) -> set[str]:
        return {name for step in self.commits for name in step.files}


def logs_of(project: Project, earlier: Logs | None = None) -> Logs:
    """`earlier` saves reading the commits again while the head has not moved."""
    called = sorted([*calls(project), *_calls_in_auto_memory(project)], key=lambda step: step.at)
    if not (repository := Repository.around(project.root)):
        return Logs(calls=called, gaps=(why_no_repository(project.root) or "Git gives no history.",))
    if _is_a_baseline(project, repository):
        return Logs(calls=called, gaps=("Codex resets the git repository in this folder, so git gives no history.",))
    head = head_of(repository)
    if earlier and earlier.repository == repository and earlier.head == head:
        return replace(earlier, calls=called)
    steps, gaps = history(repository, project)
    return Logs(repository, head, steps, called, gaps or ("Git has no commit of these files.",) * (not steps))


def _calls_in_auto_memory(project: Project) -> Iterator[Step]:
    folder = project.setup.folders.get((table.CLAUDE_CODE.id, Place.MEMORY))
    names = {each.path: name for name, each in project.personal.items()}
    if folder and any(path.parent == folder for path in names) and (memory := find_project(folder)):
        for step in calls(memory):
            if files := {names[folder / name]: data for name, data in step.files.items() if folder / name in names}:
                yield replace(step, files=files)


def head_of(repository: Repository | None) -> str | None:
    try:
        return repository.head() if repository else None
    except GitError:
        return None


def story(project: Project, logs: Logs) -> list[Told]:
    committed, seen = logs.committed, logs.seen
    if project.personal and not seen and (logs.commits or logs.calls):
        # They were there when they were last saved, and are no news after every commit since.
        unlogged = project.personal.keys() - {name for step in logs.calls for name in step.files}
        seen = [step for step in sightings(project, None) if step.files.keys() <= unlogged]
    others = heapq.merge(
        map(Told, _without(logs.calls, committed)),
        (_from_disk(step) for step in _without(_unexplained(seen, logs.calls), committed)),
        key=_time,
    )
    told = list(heapq.merge(map(Told, _one_after_another(logs.commits)), others, key=_time))
    return [*told, *_on_disk(project, told)]


def sightings(project: Project, before: Project | None) -> list[Step]:
    """What a look at the disk adds to the look before it. The first finds each file as it was last saved."""
    if before is None:
        found = (Step(saved_at(project, name), {name: data}, found=True) for name, data in project.files.items())
        return sorted(found, key=lambda step: step.at)
    changed = _differences(project, before.files)
    return [Step(max(saved_at(project, name) for name in changed), changed)] if changed else []


def saved_at(project: Project, name: str) -> int:
    """For a file that is gone, when its folder last changed."""
    path = project.path_of(name)
    for place in (path, *path.parents):
        try:
            return min(place.stat().st_mtime_ns // 1000, times.now())
        except OSError:
            continue
    return times.now()


def _is_a_baseline(project: Project, repository: Repository) -> bool:
    """Codex keeps a repository in its memories only to diff against, and resets it."""
    is_codex = "codex" in project.kind.lower() or repository.top.parent.name == ".codex"
    return is_codex and repository.top.name == "memories"


def _one_after_another(steps: Iterable[Step]) -> Iterator[Step]:
    """A merge dates older commits with the one before them. The Mirror takes only what is later for news."""
    at = 0
    for step in steps:
        yield replace(step, at=(at := max(step.at, at + 1)))


def _time(told: Told) -> int:
    return told.step.at


def _from_disk(step: Step) -> Told:
    return Told(step, dict.fromkeys(step.files, step.at))


def _without(steps: Iterable[Step], names: set[str]) -> Iterator[Step]:
    for step in steps:
        if files := {name: data for name, data in step.files.items() if name not in names}:
            yield replace(step, files=files)


def _unexplained(seen: Sequence[Step], called: Sequence[Step]) -> Iterator[Step]:
    """A version that a call wrote is that call's, even if the disk's clock puts it a moment sooner."""
    written = {file: step.at for step in called for file in step.files.items()} if seen else {}
    for step in seen:
        files = {
            name: data for name, data in step.files.items() if abs(written.get((name, data), 0) - step.at) > CALL_SLACK
        }
        yield replace(step, files=files)


def _on_disk(project: Project, told: Sequence[Told]) -> list[Told]:
    if not told:
        return list(map(_from_disk, sightings(project, None)))
    known = {name: data for each in told for name, data in each.step.files.items()}
    if not (changed := _differences(project, known)):
        return []
    # One step for them all, so that a line that moved from one file to another is seen to be the same line.
    unaged = frozenset(name for name in changed if known.get(name) is None)
    after_the_rest = min(max(map(_time, told)) + 1, times.now())
    saved = {name: max(saved_at(project, name), 0 if name in unaged else after_the_rest) for name in changed}
    return [Told(Step(max(saved.values()), changed), saved, unaged)]


def _differences(project: Project, known: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    changed: dict[str, bytes | None] = {name: data for name, data in project.files.items() if known.get(name) != data}
    missing = (name for name, data in known.items() if data is not None and name not in project.files)
    return changed | dict.fromkeys(name for name in missing if not _is_only_unreadable(project.path_of(name)))


def _is_only_unreadable(path: Path) -> bool:
    return os.path.isfile(path) and not os.access(path, os.R_OK)
