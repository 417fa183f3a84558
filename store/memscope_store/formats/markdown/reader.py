"""Follow each memory through a project's steps, and give the result as versions of files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.formats.markdown import generated, private_parts, reasons
from memscope_store.formats.markdown.blocks import Part, decoded, parse
from memscope_store.formats.markdown.layouts import FILE
from memscope_store.formats.markdown.model import NAME, Change, Placed, Step
from memscope_store.formats.markdown.pairing import Tracker
from memscope_store.formats.markdown.projects import Project
from memscope_store.formats.markdown.steps import CALL_SLACK, Logs, Told, logs_of, saved_at, story
from memscope_store.formats.markdown.tracing import trace
from memscope_store.formats.markdown.version_masking import Hidden, as_stored, hide
from memscope_store.formats.records import (
    Contents,
    Entry,
    Format,
    History,
    Outline,
    Standing,
    Version,
    day_of,
    plausible,
    text_of,
)

_MOST_NOTES = 8
_MOST_SEARCHED_CHARACTERS = 500
# Names that every agent's folder has, and so tell no project from another.
_COMMON_FOLDERS = ("memory", "memories", "memory-bank", "workspace", "rules", ".claude", ".cursor")


@dataclass
class _Happening:
    change: Change
    # Where the text that this wrote last stood, before it was edited or removed, or else today.
    last: Placed | None = None
    is_live: bool = False


def read(project: Project, logs: Logs | None = None, opened: Path | None = None) -> Contents:
    """`opened` is the path that was asked for, where that is a file and not the project's root."""
    logs = logs or logs_of(project)
    told = story(project, logs)
    reading = _Reading(project, logs, told)
    versions = list(reading.versions())
    versions += generated.versions(project, plausible(told[-1].step.at) if told else None)
    settled_at = max((each.step.at for each in told if each.saved is None), default=None)
    notes = [mask(text_of(note)) for note in dict.fromkeys([*project.notes, *_problems(project)])]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more such notes."]
    for name, data in project.files.items():
        notes += (mask(text_of(note)) for note in private_parts.notes(name, decoded(data)[0]))
    return Contents(
        str(opened or project.root),
        Format(NAME, (*reasons.limits(logs, is_one_file=project.kind == FILE), *notes)),
        notes=tuple(notes),
        modified_at=max(saved_at(project, name) for name in project.files or [""]),
        history=History(_scope_of(project.root), versions, settled_at, reading.outlines),
    )


def _problems(project: Project) -> Iterator[str]:
    for name, data in project.files.items():
        for problem in parse(data).problems:
            if not any(name in note and problem.rstrip(".") in note for note in project.notes):
                yield f"{name}: {problem.rstrip('.')}."


def _scope_of(root: Path) -> str:
    names = (part for part in reversed(root.resolve().parts[1:]) if part not in _COMMON_FOLDERS)
    # Claude Code's name for a project begins with a dash, which --scope would take for an option.
    return mask(text_of(next(names, ""))).lstrip("-.") or "default"


def _hidden(step: Step) -> tuple[Step, dict[str, Hidden]]:
    files = {name: hide(data) for name, data in step.files.items() if data is not None}
    return replace(step, files={name: files[name].parsed if name in files else None for name in step.files}), files


def _is_reshaped(change: Change) -> bool:
    """The same words in another kind of block, as when a paragraph falls into a code fence. That is only a move."""
    return bool(change.before and change.after and change.before.block.text == change.after.block.text)


class _Reading:
    def __init__(self, project: Project, logs: Logs, told: Sequence[Told]) -> None:
        self._committed = logs.committed
        self._project = project
        self._calls_by_gist = _calls_by_gist(logs.calls) if logs.commits else {}
        self._steps: list[tuple[Told, dict[str, Hidden], list[_Happening]]] = []
        self.outlines: list[Outline] = []
        self._shown_name = cache(lambda name: mask(text_of(name)))
        tracker, latest = Tracker(), dict[str, _Happening]()
        texts: defaultdict[str, list[str]] = defaultdict(list)
        for each in told:
            step, files = _hidden(each.step)
            happenings = [_Happening(change) for change in tracker.advance(step) if not _is_reshaped(change)]
            for happening in happenings:
                key, before, after = happening.change[:3]
                if before and key in latest:
                    latest[key].last = before
                if after:
                    latest[key], happening.last = happening, after
                    texts[key].append(after.block.text)
            self._steps.append((each, files, happenings))
            self._outline(each, tracker)
        for key, placed in tracker.live.items():
            latest[key].last, latest[key].is_live = placed, True
        self._names = {
            key: as_stored(reasons.slot_name(happening.last, texts[key]))
            for key, happening in latest.items()
            if happening.last
        }

    def _outline(self, told: Told, tracker: Tracker) -> None:
        saved = told.saved or {}
        for name, parts in sorted(tracker.touched.items(), key=lambda pair: saved.get(pair[0], 0)):
            # Like the log's clock, this never goes back.
            at = max(plausible(saved.get(name, told.step.at)) or 0, self.outlines[-1].at if self.outlines else 0)
            file = self._shown_name(name)
            self.outlines.append(Outline(at, file, partial(_standings, file, parts)))

    def versions(self) -> Iterator[Version]:
        for told, files, happenings in self._steps:
            step, telling = told.step, reasons.Telling(told, self._committed)
            by_file: defaultdict[tuple[str, bool], list[Entry]] = defaultdict(list)
            for happening in happenings:
                key, before, after = happening.change[:3]
                if after:
                    by_file[after.file, True].append(self._written(step, telling, happening, files[after.file]))
                elif before:
                    is_copy = happening.change.copy_of is not None
                    rule, reason, inferred = telling.of_a_copy() if is_copy else telling.cause("removed", before.file)
                    by_file[before.file, False].append(
                        Entry(key, None, self._names[key], rule, reason, 0, 0, telling.credit(before.file), inferred)
                    )
            saved = told.saved or {}
            for (name, has_bytes), entries in sorted(by_file.items(), key=lambda pair: saved.get(pair[0][0], 0)):
                body, at = files[name].stored if has_bytes else None, saved.get(name, step.at)
                mark = step.commit or at, name, body and sha256(body).hexdigest()
                yield Version(mark, body, plausible(at), tuple(entries), telling.author, telling.session)

    def _written(self, step: Step, telling: reasons.Telling, happening: _Happening, file: Hidden) -> Entry:
        (key, before, after), last = happening.change[:3], happening.last
        assert after
        assert last
        block, text = after.block, as_stored(after.block.text)
        headings = _shown_headings(last.block.headings)
        marks: dict[str, Any] = {"headings": headings, "shape": last.block.shape, "last_line": last.block.last_line}
        marks |= self._project.marks_of(last.file, last.block if happening.is_live else None)
        if (writing := self._call_behind(step, block.gist)) and writing.call:
            marks["trace"] = _masked({**trace(text, writing.call), "at": writing.at})
        origin = {"file": self._shown_name(last.file), "line": last.block.line, "commit": step.commit}
        detail = {"markdown": marks, "origin": origin, "words": " ".join(headings)[:_MOST_SEARCHED_CHARACTERS]}
        detail |= telling.credit(after.file)
        if kind := file.secret_in(block.start, block.end):
            detail["secret"] = kind
        if step.at > times.now() + times.DAY:
            detail["bad_time"] = f"dated {day_of(step.at)}, which is in the future"
        rule, reason, inferred = telling.cause("edited" if before else "added", after.file)
        return Entry(key, text, self._names[key], rule, reason, block.start, block.end, detail, inferred)

    def _call_behind(self, step: Step, gist: str) -> Step | None:
        """The step itself, or for a commit the last call before it that wrote the same text."""
        if step.call:
            return step
        return next((call for call in self._calls_by_gist.get(gist, ()) if call.at <= step.at + CALL_SLACK), None)


@lru_cache(maxsize=4096)
def _shown_headings(headings: tuple[str, ...]) -> list[str]:
    return list(map(as_stored, headings))


def _standings(file: str, parts: Sequence[tuple[Part, Sequence[str]]]) -> Iterator[tuple[str, Standing]]:
    for (section, line, _), keys in parts:
        for key, block in zip(keys, section.blocks, strict=True):
            yield key, Standing(file, line + block.line, line + block.last_line, _shown_headings(block.headings))


def _calls_by_gist(called: Sequence[Step]) -> Mapping[str, list[Step]]:
    """The latest first."""
    tracker, found = Tracker(), defaultdict[str, list[Step]](list)
    for step in called:
        for change in tracker.advance(_hidden(step)[0]):
            if change.after and step.call:
                found[change.after.block.gist].insert(0, step)
    return found


def _masked(traced: Mapping[str, Any]) -> dict[str, Any]:
    return {name: mask(text_of(part)) if isinstance(part, str) else part for name, part in traced.items()}
