"""One open store, shared safely between threads: a read or a write holds it for one transaction."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memscope_store.base import embedding
from memscope_store.base.errors import MemscopeError, StoreError
from memscope_store.base.progress import Progress, unwatched
from memscope_store.base.times import FOREVER
from memscope_store.log import projections, stored_vectors
from memscope_store.log.connection import (
    connect,
    explained,
    open_reader,
    open_scratch,
    open_writer,
    transaction,
    unsynced,
)
from memscope_store.log.drafts import open_draft
from memscope_store.log.policies import store_policy
from memscope_store.log.rebuild import project_privately, rebuild
from memscope_store.views.lens import Kept, Lens

if TYPE_CHECKING:
    from memscope_store.write.writer import Writer

_LOG = logging.getLogger("memscope")
_EVENTS_EMBEDDED_AT_ONCE = 256


class Database:
    def __init__(self, connection: sqlite3.Connection, name: str, *, readonly: bool = False) -> None:
        self.name = name
        self.readonly = readonly
        self._connection: sqlite3.Connection | None = connection
        self.kept = Kept()
        self._lock = threading.RLock()
        self._writer: Writer | None = None
        self._written_version = -1
        self._stores_vectors = False

    @classmethod
    def open(cls, path: Path, *, readonly: bool = False, durable: bool = True, progress: Progress = unwatched) -> Self:
        if readonly and not path.exists():
            raise StoreError(f"{path} does not exist")
        if path.is_dir():
            raise StoreError(f"{path} is a folder, not a store")
        connection = open_reader(path) if readonly else open_writer(path, durable=durable)
        opened = cls(connection, str(path), readonly=readonly)
        opened._stores_vectors = not readonly
        return opened._ready(progress)

    @classmethod
    def scratch(cls, name: str = "scratch store") -> Self:
        """A whole store, in memory."""
        return cls(open_scratch(), name)._ready(unwatched)

    @classmethod
    def draft(cls, name: str, *, may_spill: bool = False) -> Self:
        """Quicker to fill than a scratch store, but it cannot be verified."""
        return cls(open_draft("" if may_spill else ":memory:"), name)

    def _ready(self, progress: Progress) -> Self:
        try:
            with self.connected() as connection:
                if not projections.are_current(connection):
                    with transaction(connection, "DEFERRED" if self.readonly else "IMMEDIATE"):
                        (project_privately if self.readonly else _renew_projections)(connection, progress)
        except BaseException:
            self.close()
            raise
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = self._writer = None
            self.kept.drop()

    def copy(self) -> "Database":
        twin = connect(":memory:")
        with self.connected() as connection:
            connection.backup(twin)
        copy = Database(twin, self.name)
        copy.kept.markdown, copy.kept.outlines = self.kept.markdown, self.kept.outlines
        return copy

    def interrupt(self) -> None:
        """Stop the query that another thread is running."""
        if connection := self._connection:
            connection.interrupt()

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock, explained(self.name):
            if not self._connection:
                raise StoreError(f"{self.name} is closed")
            yield self._connection

    @contextmanager
    def viewing(self, as_of: int | None = None, scope: str | None = None, *, now: int | None = None) -> Iterator[Lens]:
        with self.connected() as connection, transaction(connection, "DEFERRED"):
            if self.readonly:
                project_privately(connection)
            yield Lens(connection, as_of, scope, now=now, kept=self.kept)

    @contextmanager
    def writing(self, *, waits_for_disk: bool = True) -> Iterator["Writer"]:
        """All that is written inside is stored, or none of it.

        Without `waits_for_disk` a power cut may lose it, until the next write that does wait.
        """
        # Imported here so that looking does not pay for capture.
        from memscope_store.write.writer import Writer

        if self.readonly:
            raise StoreError(f"{self.name} was opened read-only")
        with self.connected() as connection, nullcontext() if waits_for_disk else unsynced(connection):
            # Taken away until the commit succeeds, because a rollback leaves its caches ahead of the file.
            writer, self._writer = self._writer, None
            with transaction(connection):
                version = connection.execute("PRAGMA data_version").fetchone()[0]
                if writer is None or version != self._written_version:
                    _renew_projections(connection)
                    writer = Writer(connection)
                yield writer
                writer.log.flush()
            writer.log.slots.trim()
            # An erasure spends the writer, and must leave no vector of what it erased.
            if writer.spent:
                self.kept.drop()
            self._writer, self._written_version = None if writer.spent else writer, version
        # After an erasure they wait for the scrub, which is the more urgent.
        if writer.log.everywhere.policy.recall.meaning and not writer.spent:
            self.store_vectors()

    def store_vectors(self, progress: Progress = unwatched) -> None:
        """Bring the file's vectors up to its log, if it recalls by meaning. Recall makes any that are missing."""
        try:
            while self._stores_vectors and self._store_some_vectors(progress):
                pass
        except MemscopeError as error:
            self._stores_vectors = False
            _LOG.warning("No vectors are being stored: %s", error)

    def _store_some_vectors(self, progress: Progress) -> bool:
        """Whether more are due. They are made between two transactions, so that no other writer waits for the model."""
        model = embedding.search_model()
        with self.viewing() as lens:
            if not store_policy(lens.connection, FOREVER).recall.meaning:
                return False
        # First, so that a missing extra is named before numpy is missed.
        embedding.prepare_search(_LOG.warning, progress)
        from memscope_store.views.search.vectors import packed_vector, texts_to_store

        with self.viewing() as lens:
            done = stored_vectors.made_up_to(lens.connection, model)
            erased_at = stored_vectors.last_erasure(lens.connection)
            end = lens.scalar("SELECT max(seq) FROM events")
            texts = texts_to_store(lens, done, last := min(end, done + _EVENTS_EMBEDDED_AT_ONCE))
            texts = {text for text in texts if not (done and stored_vectors.vector_of(lens.connection, text))}
        if not texts and last == end:
            return False
        made = {text: packed_vector(text) for text in texts}
        with self.connected() as connection, unsynced(connection), transaction(connection):
            # Meanwhile another writer may have stored these, or erased their words.
            is_same_log = stored_vectors.last_erasure(connection) == erased_at
            if is_same_log and stored_vectors.made_up_to(connection, model) == done:
                stored_vectors.add(connection, model, last, made)
        progress("Making vectors", last, end)
        return bool(last < end)


def _renew_projections(connection: sqlite3.Connection, progress: Progress = unwatched) -> None:
    if not projections.are_current(connection):
        rebuild(connection, connection, progress)
