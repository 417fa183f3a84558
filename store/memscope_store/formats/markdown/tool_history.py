"""Rebuild the versions of a project's memory files from Claude Code's Write, Edit and MultiEdit calls."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.formats.chats import claude_code
from memscope_store.formats.markdown import layouts, transcripts
from memscope_store.formats.markdown.edits import versions
from memscope_store.formats.markdown.model import Step
from memscope_store.formats.markdown.projects import Project
from memscope_store.formats.markdown.strangers import posix
from memscope_store.formats.markdown.transcripts import Transcript, Writing
from memscope_store.formats.readers import home_of
from memscope_store.formats.records import text_of

_Named = dict[str, list[Writing]]
# How far a file's time may lie from those of the call that wrote it and of its answer.
_CLOCK_SLACK = 2 * times.SECOND


class _Session(NamedTuple):
    file: Path
    cwd: str
    # From each path that it wrote to that memory file's name.
    names: dict[str, str]


def calls(project: Project) -> list[Step]:
    """Oldest first."""
    root = project.root
    written = _writings(project, [each for folder in transcript_folders(root) for each in _sessions(project, folder)])
    by_old_path = defaultdict(list)
    for folder in _left_behind(root):
        for session in _sessions(project, folder, was_moved=True):
            by_old_path[session.cwd].append(session)
    for sessions in by_old_path.values():
        earlier = _writings(project, sessions)
        if any(_wrote_this_very_file(project, name, writings) for name, writings in earlier.items()):
            for name, writings in earlier.items():
                written[name] += writings
    steps = (step for name, writings in sorted(written.items()) for step in _steps(project, name, writings))
    return sorted(steps, key=lambda step: step.at)


def _slug(folder: object) -> str:
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


def _all_projects() -> Path:
    return home_of("CLAUDE_CONFIG_DIR", ".claude") / "projects"


def _auto_memory(root: Path) -> Path | None:
    """The memory folder that `root` is, or is directly in, if transcripts may lie beside it."""
    folders = (folder for folder in (root, root.parent) if folder.name == "memory")
    return next((each for each in folders if layouts.is_auto_memory(each) or any(each.parent.glob("*.jsonl"))), None)


def is_outside_any_project(root: Path) -> bool:
    """Claude Code keeps this memory in a folder of its own."""
    is_in_its_home = root.is_relative_to(_all_projects().parent.resolve())
    return is_in_its_home or root in layouts.moved_auto_memory() or _auto_memory(root) is not None


def transcript_folders(root: Path) -> list[Path]:
    """Sessions begun in a folder above or below the project's can write its memory too."""
    if memory := _auto_memory(root):
        own = memory.parent
        return [own, *(own.parent / name for name in layouts.names_in(own.parent) if name.startswith(f"{own.name}-"))]
    projects = _all_projects()
    is_shared = is_outside_any_project(root)
    above, below = set(map(_slug, (root, *root.parents))), f"{_slug(root)}-"
    names = sorted(layouts.names_in(projects))
    return [projects / name for name in names if is_shared or name in above or name.startswith(below)]


def _left_behind(root: Path) -> list[Path]:
    """When a project moves, its transcripts stay under its old path."""
    if _auto_memory(root):
        return []
    names = sorted(layouts.names_in(_all_projects()))
    return [_all_projects() / name for name in names if name.endswith(f"-{_slug(root.name)}") and name != _slug(root)]


def transcripts_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.jsonl"), *folder.glob("*/subagents/**/*.jsonl")])


def _sessions(project: Project, folder: Path, *, was_moved: bool = False) -> Iterator[_Session]:
    for file in transcripts_in(folder):
        began = claude_code.opening(claude_code.parent_of(file) or file) or claude_code.opening(file)
        cwd = posix(text_of(began.get("cwd")))
        if was_moved and (os.path.exists(cwd) or PurePosixPath(cwd).name != project.root.name):
            continue
        tails = [f"{cwd}/"] if was_moved else tails_of(project.root, folder, cwd)
        names = {path: name for path in _paths_written(file) if (name := _name_of(project, path, tails))}
        if names:
            yield _Session(file, cwd, names)


def tails_of(root: Path, folder: Path, cwd: str) -> list[str]:
    """What stood before a memory file's name in this session. One without a leading * is a whole path."""
    is_renamed = not _slug(cwd).startswith(folder.name) and cwd != "."
    if memory := _auto_memory(root):
        slugs = [memory.parent.name]
        if is_renamed and folder == memory.parent:
            slugs += map(_slug, (cwd, *PurePosixPath(cwd).parents))
        return [f"*/{slug}/{root.relative_to(memory.parent).as_posix()}/" for slug in slugs]
    is_here = os.path.realpath(cwd) == str(root) if "\0" not in cwd and cwd != "." else False
    was_here = is_here or (is_renamed and folder.name == _slug(root))
    return [f"{root.as_posix().rstrip('/')}/", *[f"{cwd}/"] * was_here]


def _name_of(project: Project, path: str, tails: Sequence[str]) -> str | None:
    for tail in tails:
        before, found, name = posix(path).partition(tail.removeprefix("*"))
        name = project.real_names.get(name, name)
        if found and (tail.startswith("*") or not before) and project.holds(name):
            return name
    return None


def _paths_written(file: Path) -> frozenset[str]:
    try:
        stat = file.stat()
    except OSError:
        return frozenset()
    return _paths_written_when(file, (stat.st_ino, stat.st_size, stat.st_mtime_ns))


@lru_cache(maxsize=20_000)
def _paths_written_when(file: Path, _stamp: tuple[int, int, int]) -> frozenset[str]:
    """While a project is followed live, only the transcripts that grew are searched again."""
    return transcripts.paths_written(file)


def _writings(project: Project, sessions: Sequence[_Session]) -> _Named:
    @lru_cache(maxsize=1)
    def starter(file: Path, home: str) -> Transcript:
        return Transcript(file, lambda _: False, home)

    found: _Named = defaultdict(list)
    for file, cwd, names in sessions:
        # A session that began deep in the project still reads the project's own files above it.
        home = project.root.as_posix() if Path(cwd).is_relative_to(project.root) else cwd
        parent = claude_code.parent_of(file)
        for writing in Transcript(file, names.__contains__, home, starter(parent, home) if parent else None).writings:
            found[names[writing.path]].append(writing)
    return found


def _steps(project: Project, name: str, writings: Sequence[Writing]) -> Iterator[Step]:
    # A forked or resumed session repeats earlier calls.
    distinct = {(writing.id, writing.at): writing for writing in writings}
    ordered = sorted(distinct.values(), key=lambda writing: writing.at)
    today, known = project.files.get(name), None
    for writing, before, after in versions(ordered, None if today is None else today.decode(errors="replace")):
        if before and before != known:
            yield Step(writing.at - 1, {name: before.encode()}, found=True)
        if after != (known if before is None else before):
            yield Step(writing.at, {name: after.encode()}, call=writing.call)
        known = after


def _wrote_this_very_file(project: Project, name: str, writings: Sequence[Writing]) -> bool:
    """Namesakes may share a template, so equal text proves nothing. A move also keeps the time of the last write."""
    steps = list(_steps(project, name, writings))
    if not steps or steps[-1].files[name] != project.files.get(name):
        return False
    try:
        saved = (project.root / name).stat().st_mtime_ns // 1000
    except OSError:
        return False
    last = max(writings, key=lambda writing: writing.at)
    return last.at - _CLOCK_SLACK <= saved <= last.answered_at + _CLOCK_SLACK
