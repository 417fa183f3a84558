"""Read another program's SQLite file without changing it, leaving files beside it, or holding up its writer."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memscope_store.base.errors import StoreError
from memscope_store.formats.records import side_file
from memscope_store.log.connection import (
    JOURNAL_KIND,
    connect,
    connect_to_image,
    connect_without_writing,
    explained,
    has_pending_wal,
    is_attached,
    uri_of,
)

Row = dict[str, Any]

_MOST_COPIED_BYTES = 128 * 2**20
_COPY_PATIENCE_SECONDS = 2.0
_PAGE_ROWS = 200
_HEADER_BYTES = 100


class Tables:
    """The named base tables. Views and virtual tables are never read, so no SQL of the file's own is run."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("PRAGMA trusted_schema = OFF")
        sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage AND name NOT LIKE 'sqlite%'"
        self.columns = {
            name: [row[0].lower() for row in self._fetch("SELECT name FROM pragma_table_info(?)", name)]
            for (name,) in self._fetch(sql)
        }

    def has(self, table: str, *columns: str) -> bool:
        return table in self.columns and all(column in self.columns[table] for column in columns)

    def rows(self, table: str, *wanted: str) -> Iterator[Row]:
        """In the order in which they were written, with None for a column that is absent. An absent table has none."""
        if table not in self.columns:
            return
        cells = ", ".join(_quoted(name) if name in self.columns[table] else "NULL" for name in wanted)
        for row in self._pages(f"{cells} FROM {_quoted(table)}"):
            yield dict(zip(wanted, row, strict=False))

    def _pages(self, what: str) -> Iterator[tuple[Any, ...]]:
        """A page at a time, because a statement on the live file holds its lock for as long as it runs."""
        select = "SELECT " + what.replace(" FROM ", ", _rowid_ FROM ", 1)
        order = f"ORDER BY _rowid_ LIMIT {_PAGE_ROWS}"
        try:
            page = self._fetch(f"{select} {order}")
        except sqlite3.OperationalError as error:
            if "_rowid_" not in str(error):
                raise
            yield from self._fetch(f"SELECT {what}")
            return
        while page:
            yield from page
            after = page[-1][-1]
            page = self._fetch(f"{select} WHERE _rowid_ > ? {order}", after)
            if page and page[-1][-1] <= after:
                raise sqlite3.DatabaseError("its rows are out of order, so it is damaged")

    def _fetch(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            if not str(error).startswith("Could not decode"):
                raise
        # Some stores cut text inside a character. Lenient decoding is slower, so it starts only now.
        self._connection.text_factory = lambda raw: raw.decode(errors="replace")
        return self._connection.execute(sql, values).fetchall()


@contextmanager
def tables_of(path: Path) -> Iterator[Tables]:
    with explained(path):
        try:
            with closing(_connect(path)) as connection:
                yield Tables(connection)
        except UnicodeDecodeError:
            # SQLite quotes the bytes of a broken schema in its error.
            raise StoreError(f"{path} is damaged: its list of tables cannot be read") from None
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorname", "") != "SQLITE_READONLY_ROLLBACK":
                raise
            raise StoreError(
                f"{path} has a write that was cut short; let its own program open it once, to roll that back"
            ) from None


def _connect(path: Path) -> sqlite3.Connection:
    uses_wal = _start_of(path, _HEADER_BYTES)[JOURNAL_KIND] == b"\2\2"
    has_side_files = uses_wal and (is_attached(path) or has_pending_wal(path))
    if not has_side_files and (image := _unlocked_copy(path)):
        return connect_to_image(image)
    if not uses_wal:
        return connect(f"{uri_of(path.resolve())}?mode=ro", uri=True)
    # A WAL reader holds up no writer, so it can take one consistent view.
    connection = connect_without_writing(path)
    connection.execute("BEGIN")
    return connection


def _unlocked_copy(path: Path) -> bytearray | None:
    """The file's bytes between two commits. Even a brief read lock would fail a writer that does not wait."""
    deadline = time.monotonic() + _COPY_PATIENCE_SECONDS
    while path.stat().st_size <= _MOST_COPIED_BYTES and time.monotonic() < deadline:
        before = _version(path)
        if not _is_committing(path):
            image = bytearray(path.read_bytes())
            if not _is_committing(path) and _version(path) == before:
                return image
        time.sleep(0.001)
    return None


def _version(path: Path) -> tuple[object, ...]:
    """The header counts commits, which the clock of a file system is too coarse to do."""
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, _start_of(path, _HEADER_BYTES)


def _is_committing(path: Path) -> bool:
    """A journal's first bytes stay zero until SQLite is about to write to the database itself."""
    try:
        return any(_start_of(side_file(path, "journal"), 8))
    except FileNotFoundError:
        return False


def _start_of(path: Path, size: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        return file.read(size)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
