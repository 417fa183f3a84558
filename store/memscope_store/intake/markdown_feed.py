"""Read Markdown memory again when it has changed, at little cost while it has not."""

import os
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

from memscope_store.base.errors import StoreError
from memscope_store.base.watching import wakeups
from memscope_store.formats.markdown.past import Past
from memscope_store.formats.markdown.projects import Project, find_project
from memscope_store.formats.markdown.reader import read
from memscope_store.formats.markdown.steps import Logs, head_of, logs_of, sightings
from memscope_store.formats.records import Contents, Format

# Only a search of the whole project finds a new file. So many times its cost passes before the next, with no sign of
# change, and when a folder has changed, as it does all through a build.
_REST_WHEN_QUIET, _REST_WHEN_BUSY = 50, 10
_LEAST_QUIET_SECONDS = 2.0
# An editor may remove or empty a file on its way to saving it.
_GONE_FOR_SECONDS = 0.5
# A call's outcome reaches the transcript after the write, and a second write may fall in the same tick of the clock.
_SETTLING_SECONDS = 1.5


class _Look(NamedTuple):
    project: Project
    logs: Logs
    settled_at: int | None


class _Watch:
    """Tells when a search is due, from a few stats."""

    def __init__(self) -> None:
        self._files: list[Path] = []
        self._folders: list[Path] = []
        self._stamps: tuple[object, object] | None = None
        self._quiet_until = self._busy_until = 0.0

    def aim(self, project: Project, logs: Logs) -> None:
        files = list(map(project.path_of, project.files))
        git = (logs.repository.top if logs.repository else project.root) / ".git"
        self._files = [*files, git / "HEAD", git / "logs/HEAD"]
        self._folders = list({project.root, *(file.parent for file in files)})
        # One more search follows, so that a write during this reading is not missed.
        self._stamps = None

    def is_due(self) -> bool:
        now = time.monotonic()
        if self._stamps is None or now >= self._quiet_until or self._stamps[0] != _stamps_of(self._files):
            return True
        return now >= self._busy_until and self._stamps[1] != _stamps_of(self._folders)

    def search(self, path: Path, *, personal: bool) -> Project | None:
        began, self._stamps = time.monotonic(), (_stamps_of(self._files), _stamps_of(self._folders))
        project = find_project(path, personal=personal)
        cost = time.monotonic() - began
        self._quiet_until = began + max(_LEAST_QUIET_SECONDS, _REST_WHEN_QUIET * cost)
        self._busy_until = began + _REST_WHEN_BUSY * cost
        return project


class MarkdownFeed:
    """Take what `news` gives, then call `taken`. Each time it gives the whole history."""

    retells = True

    def __init__(self, path: Path, project: Project, *, live: bool = False, personal: bool = False) -> None:
        self.location, self.live, self._personal = path, live, personal
        self.formats: set[Format | None] = set()
        self._project: Project | None = project
        self._watch = _Watch()
        self._taken: _Look | None = None
        self._given: _Look | None = None
        self._again_at = inf
        self._gone_since: float | None = None

    @classmethod
    def at(cls, path: Path, *, live: bool = False, personal: bool = False) -> Self | None:
        project = find_project(path, personal=personal)
        return cls(path, project, live=live, personal=personal) if project else None

    @property
    def past(self) -> Past | None:
        """The files behind what was last taken."""
        return Past(self._taken.project, self._taken.logs) if self._taken else None

    @property
    def settled_at(self) -> int | None:
        return self._taken.settled_at if self._taken else None

    def news(self) -> Iterator[Contents]:
        if not self.location.exists():
            raise StoreError(f"{self.location} was deleted or moved")
        last, is_owed = self._taken, time.monotonic() >= self._again_at or self._given is not None
        if is_due := last is not None and (is_owed or self._watch.is_due()):
            self._project = self._watch.search(self.location, personal=self._personal)
            self._again_at = inf if is_owed else self._again_at
        if not (project := self._project):
            raise StoreError(f"{self.location} no longer holds Markdown memory; this is what it last held")
        if not last:
            yield self._read(project, logs_of(project))
        elif is_due and not self._may_be_saving(project, last.project):
            yield from self._if_changed(project, last, with_transcripts=is_owed)

    def taken(self) -> None:
        self._taken, self._given = self._given or self._taken, None

    def wakeups(self, stop: threading.Event) -> Iterator[None]:
        return wakeups(self.location, stop)

    def release(self) -> None:
        """No file stays open between two passes."""

    def _if_changed(self, project: Project, last: _Look, *, with_transcripts: bool) -> Iterator[Contents]:
        was_edited = project != last.project
        if last.logs.repository:
            may_have_commits = head_of(last.logs.repository) != last.logs.head
        else:
            may_have_commits = (project.root / ".git/logs/HEAD").exists()
        if not (was_edited or may_have_commits or with_transcripts):
            return
        logs = logs_of(project, last.logs if project.pathspecs == last.project.pathspecs else None)
        if was_edited or (logs.head, len(logs.calls)) != (last.logs.head, len(last.logs.calls)):
            yield self._read(project, logs)
            self._again_at = time.monotonic() + _SETTLING_SECONDS
        else:
            self._given = None

    def _read(self, project: Project, logs: Logs) -> Contents:
        last = self._taken
        self._watch.aim(project, logs)
        seen = [*last.logs.seen, *sightings(project, last.project)] if last else sightings(project, None)
        # The first sighting is the disk as it stands, which the reader adds by itself.
        contents = read(project, replace(logs, seen=seen if last else ()), self.location)
        assert contents.history
        self._given = _Look(project, replace(logs, seen=seen), contents.history.settled_at)
        return contents

    def _may_be_saving(self, project: Project, before: Project) -> bool:
        if all(project.files.get(name) for name, data in before.files.items() if data):
            self._gone_since = None
            return False
        self._gone_since = self._gone_since or time.monotonic()
        if time.monotonic() >= (sure_at := self._gone_since + _GONE_FOR_SECONDS):
            return False
        self._again_at = sure_at
        return True


def _stamps_of(paths: list[Path]) -> list[tuple[int, int, int] | None]:
    return list(map(_stamp, paths))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns
