"""Read another program's SQLite file without changing it, leaving files beside it, or holding up its writer."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memscope_store.log.connection import connect, explained, has_pending_wal

Row = dict[str, Any]


class Tables:
    """Named base tables of a private copy."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage AND name NOT LIKE 'sqlite%'"
        self.columns = {
            name: {row[0] for row in connection.execute("SELECT name FROM pragma_table_info(?)", (name,))}
            for (name,) in connection.execute(sql).fetchall()
        }

    def has(self, table: str, *columns: str) -> bool:
        return table in self.columns and self.columns[table].issuperset(columns)

    def rows(self, table: str) -> Iterator[Row]:
        """In the order in which they were written. A table that is absent has none."""
        if table in self.columns:
            quoted = table.replace('"', '""')
            cursor = self._connection.execute(f'SELECT * FROM "{quoted}" NOT INDEXED')
            names = [column[0] for column in cursor.description]
            yield from (dict(zip(names, row, strict=True)) for row in cursor)


def text_of(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


@contextmanager
def tables_of(path: Path) -> Iterator[Tables]:
    with explained(path), closing(connect("")) as copy:
        # A read lock makes a rollback-journal writer wait, so it is held for one page copy and no longer.
        with closing(connect(_address(path), uri=True)) as theirs:
            theirs.execute("SELECT count(*) FROM sqlite_schema").fetchone()
            theirs.backup(copy)
        copy.text_factory = text_of
        copy.execute("PRAGMA trusted_schema = OFF")
        yield Tables(copy)


def _address(path: Path) -> str:
    with path.open("rb") as file:
        uses_wal = file.read(19)[18:] == b"\2"
    # mode=ro would leave -wal and -shm files beside a WAL database that nobody has open.
    idle = uses_wal and not has_pending_wal(path) and not os.path.exists(f"{path.resolve()}-shm")
    return f"{path.resolve().as_uri()}?{'immutable=1' if idle else 'mode=ro'}"
