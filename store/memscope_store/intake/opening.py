"""Open any supported file, folder or server for reading, and keep up with it as it changes."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memscope_store.base.errors import MemscopeError, StoreError
from memscope_store.base.locations import Location, Server, file_of
from memscope_store.base.progress import Progress, unwatched
from memscope_store.base.watching import Fingerprint, fingerprint, wakeups
from memscope_store.database import Database
from memscope_store.log.connection import is_store

if TYPE_CHECKING:
    from memscope_store.intake.feeds import AnyFeed

__all__ = ["Opened", "is_only_read", "is_store"]


class Opened:
    """A memscope store is read in place. Anything else is read into a store in memory, which leaves nothing behind.

    `vectors` names mem0's vector store. `progress` hears how a slow opening is getting on. A server is asked only for
    `scope`, if one is given. The store in memory is only a draft, unless it has to be `verifiable`. With `personal`,
    a project's Markdown comes with the user's own files.
    """

    database: Database
    is_native: bool
    _feed: "AnyFeed"
    _seen: Fingerprint

    def __init__(
        self,
        location: Location,
        vectors: Location | None = None,
        progress: Progress = unwatched,
        scope: str | None = None,
        *,
        verifiable: bool = False,
        personal: bool = False,
    ) -> None:
        self._personal = personal
        self._empty: Callable[[str], Database] = Database.scratch if verifiable else Database.draft
        self.location, self.vectors, self._scope = location, vectors, scope
        # None for a server.
        self.path = file_of(location)
        self._file_id, self._version, self._frozen = (0, 0), 0, False
        self._load(progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self.is_native:
            self._feed.release()
        self.database.close()

    def detached(self) -> Database:
        """A second handle for slow work, so that it does not hold up the first. The caller closes it."""
        return Database.open(self.path, readonly=True) if self.path and self.is_native else self.database.copy()

    def wakeups(self, stop: threading.Event) -> Iterator[None]:
        """Yields whenever `refresh` is worth calling, until `stop` is set."""
        return wakeups(self.path, stop) if self.path else self._feed.wakeups(stop)

    def refresh(self, progress: Progress = unwatched) -> bool:
        """Catch up with the file. Returns whether there may be something new to show."""
        if not self.path:
            return _catch_up(self.database, self._feed, progress)
        if not self.path.exists():
            raise StoreError(f"{self.path} was deleted or moved; this is what it last held")
        replaced = self._file_id != _file_id(self.path)
        if not self.is_native:
            if self._feed.retells:
                return self._read_again()
            # Some stores are saved by replacing their file, and only our earlier passes show what changed.
            if not replaced or all(format and format.forgets for format in self._feed.formats):
                return _catch_up(self.database, self._feed, progress)
            old = self.database
            self._feed.release()
            self._load(progress)
            old.close()
            return True
        if replaced or (self._frozen and self._seen != fingerprint(self.path)) or self._was_created():
            # Closed first: the new file must not share the old one's WAL index.
            self.database.close()
            try:
                self._load()
            except MemscopeError:
                self.database = Database.scratch(str(self.path))
                raise
            return True
        before, self._version = self._version, self._data_version()
        return before != self._version

    @contextmanager
    def as_it_is_now(self, scope: str | None, *, personal: bool = False) -> Iterator[Database]:
        """For one thread at a time. Following may lag by seconds, and an agent asks right after its own edit."""
        if self.path and not (self._feed.retells or isinstance(self.vectors, Server)):
            self.refresh()
            yield self.database
        else:
            with Opened(self.location, self.vectors, scope=scope, personal=personal) as anew:
                yield anew.database

    def _was_created(self) -> bool:
        """A file with no schema yet is shown as an empty store in memory. Its first commit may come at any time."""
        assert self.path
        if not _is_stand_in(self.database) or not fingerprint(self.path):
            return False
        if not is_store(self.path):
            return True
        with Database.open(self.path, readonly=True) as database:
            return not _is_stand_in(database)

    @property
    def settled_at(self) -> int | None:
        """The time after which the next opening may tell the story differently. None where a log only grows."""
        return None if self.is_native else self._feed.settled_at

    def _read_again(self) -> bool:
        """A commit redates what was uncommitted and any edit moves lines, so Markdown's store is made anew."""
        from memscope_store.intake.ingest import ingest

        if not (news := list(self._feed.news())):
            return False
        database = self._empty(str(self.location))
        ingest(database, news)
        self._feed.taken()
        database.kept.markdown = getattr(self._feed, "past", None)
        old, self.database = self.database, database
        old.close()
        return True

    def _load(self, progress: Progress = unwatched) -> None:
        if not self.path:
            self._read_whole(progress)
            self.is_native = False
            return
        if not self.path.exists():
            raise StoreError(f"{self.path} does not exist")
        seen, file_id = fingerprint(self.path), _file_id(self.path)
        if is_native := is_store(self.path) and not _is_empty_markdown(self.path):
            self.database = Database.open(self.path, readonly=True, progress=progress)
            self._version = self._data_version()
            # With no -shm file the connection is not attached to the live file, and would never see a commit.
            self._frozen = not os.path.exists(f"{self.path.resolve()}-shm")
        else:
            self._read_whole(progress)
        self.is_native, self._seen, self._file_id = is_native, seen, file_id

    def _read_whole(self, progress: Progress) -> None:
        # Imported here so that opening a memscope store does not pay for the readers.
        from memscope_store.intake.feeds import feed_for

        feed = feed_for(self.location, self.vectors, self._scope, personal=self._personal)
        database = self._empty(str(self.location))
        _catch_up(database, feed, progress)
        database.kept.markdown = getattr(feed, "past", None)
        feed.live = True
        self.database, self._feed = database, feed

    def _data_version(self) -> int:
        with self.database.connected() as connection:
            return int(connection.execute("PRAGMA data_version").fetchone()[0])


def is_only_read(path: Path) -> bool:
    """By its name too, so that no store is created as CLAUDE.md."""
    from memscope_store.formats.markdown.layouts import is_markdown

    if path.is_dir() or (path.is_file() and not is_store(path)):
        return True
    return is_markdown(path.name) and not (path.is_file() and path.stat().st_size > 1)


def _catch_up(database: Database, feed: "AnyFeed", progress: Progress = unwatched) -> bool:
    from memscope_store.intake.ingest import Ingest

    # Another program's file is read as far as it can be, and the screen says so. Our own format is held to its rules.
    with closing(Ingest(skip_bad=feed.live, lenient=True, progress=progress)) as job:
        job.check(feed.news(), database)
        report = job.write(database)
    feed.taken()
    return bool(report.turns or report.undone or report.skipped)


def _is_stand_in(database: Database) -> bool:
    """Empty, and of no file. On a full disk a whole store may be read into memory too."""
    sql = "SELECT file = '' AND NOT EXISTS (SELECT 1 FROM events) FROM pragma_database_list WHERE name = 'main'"
    with database.connected() as connection:
        return bool(connection.execute(sql).fetchone()[0])


def _is_empty_markdown(path: Path) -> bool:
    """An empty file of any other name is a store that is yet to be written."""
    if path.stat().st_size > 1:
        return False
    from memscope_store.formats.detect import is_named_as_markdown

    return is_named_as_markdown(path)


def _file_id(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_dev, stat.st_ino
