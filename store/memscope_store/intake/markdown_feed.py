"""Read Markdown memory again when it has changed, at little cost while it has not."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from memscope_store.base.errors import StoreError
from memscope_store.base.watching import Fingerprint
from memscope_store.formats.markdown.projects import Project, find_project
from memscope_store.formats.markdown.reader import read
from memscope_store.formats.markdown.steps import Logs, head_of, logs_of, sightings
from memscope_store.formats.records import Contents

# Only a search of the whole project finds a new file in a new place. It gets this share of the time, at most.
_SEARCH_SHARE = 1 / 30
_SEARCH_SECONDS = 2.0
# An editor may remove or empty a file on its way to saving it.
_GONE_FOR_SECONDS = 0.5
# A call's outcome reaches the transcript after the write, and a second write may fall in the same tick of the clock.
_SETTLING_SECONDS = 1.5


class _Look(NamedTuple):
    project: Project
    logs: Logs
    settled_at: int | None


class MarkdownFeed:
    """Take what `news` gives, then call `taken`. Each time it gives the whole history."""

    def __init__(self, path: Path, project: Project) -> None:
        self._path = path
        self._first: Project | None = project
        self._taken: _Look | None = None
        self._given: _Look | None = None
        self._stamps: Fingerprint = ()
        self._watched: list[Path] = []
        self._search_at = 0.0
        self._is_settling = False
        self._gone_since: float | None = None

    @classmethod
    def at(cls, path: Path) -> Self | None:
        return cls(path, project) if (project := find_project(path)) else None

    @property
    def settled_at(self) -> int | None:
        return self._taken.settled_at if self._taken else None

    def news(self) -> Iterator[Contents]:
        if self._first:
            project, self._first = self._first, None
            yield self._read(project, logs_of(project))
        elif self._given or self._stamps != _stamps_of(self._watched) or time.monotonic() >= self._search_at:
            yield from self._look_again()

    def taken(self) -> None:
        self._taken, self._given = self._given or self._taken, None

    def _look_again(self) -> Iterator[Contents]:
        last, began, stamps = self._taken or self._given, time.monotonic(), _stamps_of(self._watched)
        assert last
        if not (project := find_project(self._path)):
            raise StoreError(f"{self._path} no longer holds Markdown memory; this is what it last held")
        if self._may_be_saving(project, last.project):
            return
        head = head_of(last.logs.repository)
        has_changed = (project.files, project.notes, head) != (last.project.files, last.project.notes, last.logs.head)
        may_have_git = stamps != self._stamps and not last.logs.repository
        self._stamps = stamps
        self._search_at = began + max(_SEARCH_SECONDS, (time.monotonic() - began) / _SEARCH_SHARE)
        if not (has_changed or may_have_git or self._is_settling or self._given):
            return
        self._is_settling = False
        logs = logs_of(project, last.logs if project.pathspecs == last.project.pathspecs else None)
        if has_changed or self._given or (logs.head, len(logs.calls)) != (head, len(last.logs.calls)):
            yield self._read(project, logs)
            self._is_settling, self._search_at = True, time.monotonic() + _SETTLING_SECONDS

    def _read(self, project: Project, logs: Logs) -> Contents:
        last = self._taken
        self._watched = _worth_watching(project, logs)
        # Left as it is, so that the next poll looks once more: a write during this reading is not missed.
        self._stamps = ()
        earlier = last.logs.seen if last else ()
        seen = [*earlier, *sightings(project, last.project if last else None)]
        # The first sighting is the disk as it stands, which the reader adds by itself.
        contents = read(project, replace(logs, seen=seen if last else ()), self._path)
        assert contents.history
        self._given = _Look(project, replace(logs, seen=seen), contents.history.settled_at)
        return contents

    def _may_be_saving(self, project: Project, before: Project) -> bool:
        if all(project.files.get(name) for name, data in before.files.items() if data):
            self._gone_since = None
            return False
        self._gone_since = self._gone_since or time.monotonic()
        return time.monotonic() < self._gone_since + _GONE_FOR_SECONDS


def _worth_watching(project: Project, logs: Logs) -> list[Path]:
    """The files, the folders where a new one would appear, and what a commit or a change of branch touches."""
    files = [project.root / name for name in project.files]
    git = (logs.repository.top if logs.repository else project.root) / ".git"
    return list(
        dict.fromkeys([*files, project.root, *(file.parent for file in files), git / "HEAD", git / "logs/HEAD"])
    )


def _stamps_of(paths: list[Path]) -> Fingerprint:
    return tuple(map(_stamp, paths))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns
