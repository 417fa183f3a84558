"""Open any supported file for reading, and keep up with it as it changes."""

import os
from pathlib import Path
from typing import Self

from memscope_store.database import Database
from memscope_store.errors import StoreError
from memscope_store.log.connection import is_store

__all__ = ["Opened", "fingerprint", "is_store"]

Fingerprint = tuple[object, ...]


class Opened:
    """A memscope store is read in place. Any other file is read into a store in memory, which leaves nothing behind."""

    def __init__(self, path: Path, vectors: Path | None = None) -> None:
        self.path, self._vectors = path, vectors
        self._file_id, self._version, self._frozen = (0, 0), 0, False
        self._load()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def detached(self) -> Database:
        """A second handle for slow work, so that it does not hold up the first. The caller closes it."""
        return Database.open(self.path, readonly=True) if self.is_native else self.database.copy()

    def refresh(self) -> bool:
        """Catch up with the file. Returns whether there may be something new to show."""
        if not self.path.exists():
            raise StoreError(f"{self.path} was deleted or moved; this is what it last held")
        if not self.is_native:
            return self._seen != fingerprint(self.path) and self._import()
        if self._file_id != _file_id(self.path) or (self._frozen and self._seen != fingerprint(self.path)):
            # Closed first: the new file must not share the old one's WAL index.
            self.database.close()
            self._load()
            return True
        before, self._version = self._version, self._data_version()
        return before != self._version

    def _load(self) -> None:
        if not self.path.exists():
            raise StoreError(f"{self.path} does not exist")
        self._seen = fingerprint(self.path)
        self.is_native = is_store(self.path)
        if self.is_native:
            self.database = Database.open(self.path, readonly=True)
            self._version = self._data_version()
            # With no -shm file the connection is not attached to the live file, and would never see a commit.
            self._frozen = not os.path.exists(f"{self.path.resolve()}-shm")
        else:
            self.database = Database.scratch(str(self.path))
            self._import()
        self._file_id = _file_id(self.path)

    def _import(self) -> bool:
        # Imported here so that opening a memscope store does not pay for the readers.
        from memscope_store.formats.detect import read
        from memscope_store.intake.ingest import ingest

        seen = fingerprint(self.path)
        report = ingest(self.database, [read(self.path, self._vectors)])
        self._seen = seen
        return bool(report.turns)

    def _data_version(self) -> int:
        with self.database.connected() as connection:
            return int(connection.execute("PRAGMA data_version").fetchone()[0])


def fingerprint(path: Path) -> Fingerprint:
    """Changes whenever the file, or its WAL, is written or replaced."""
    marks: list[object] = []
    for name in (path, f"{path.resolve()}-wal"):
        try:
            stat = os.stat(name)
        except OSError:
            continue
        if stat.st_size:
            marks += (stat.st_ino, stat.st_size, stat.st_mtime_ns)
    return tuple(marks)


def _file_id(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_dev, stat.st_ino
