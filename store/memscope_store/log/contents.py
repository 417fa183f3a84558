"""All that a store's file holds, read from its schema and its bytes, with no list of where text is expected."""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from memscope_store.base.errors import StoreError

_BLOCK_BYTES = 2**22
_LONGEST_DIGEST = 40
_COPY = "import sys\nfile = open(sys.argv[1], 'rb')\nwhile block := file.read(2**20): sys.stdout.buffer.write(block)"


def tables(connection: sqlite3.Connection) -> list[str]:
    """All but the word indexes and the tables that they keep their packed terms in."""
    indexes = word_indexes(connection)
    packed = {f"{index}{part}" for index in indexes for part in ("", "_data", "_idx", "_config", "_docsize")}
    names = connection.execute("SELECT name FROM main.sqlite_master WHERE type = 'table' AND rootpage > 0")
    return ["sqlite_master", *(name for (name,) in names if name not in packed)]


def word_indexes(connection: sqlite3.Connection) -> list[str]:
    sql = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND sql LIKE 'CREATE VIRTUAL TABLE%USING fts5%(%'"
    return [name for (name,) in connection.execute(sql)]


def rows(connection: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    cursor = connection.execute(f"SELECT * FROM main.{_quoted(table)}")
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def texts(row: dict[str, Any]) -> dict[str, str]:
    """By column. Salts and digests are no text."""
    found = {}
    for column, cell in row.items():
        if isinstance(cell, str):
            found[column] = cell
        elif isinstance(cell, bytes):
            text = cell.decode(errors="replace")
            if len(cell) > _LONGEST_DIGEST or "\ufffd" not in text:
                found[column] = text
    return found


def indexed_terms(connection: sqlite3.Connection, index: str) -> Iterator[str]:
    terms = f"temp.{_quoted(f'{index}_vocabulary')}"
    connection.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS {terms} USING fts5vocab (main, {_quoted(index)}, row)")
    return (term for (term,) in connection.execute(f"SELECT term FROM {terms}"))


def files(connection: sqlite3.Connection) -> list[str]:
    """The database, and those of its side files that hold pages. A scratch store has none."""
    path = connection.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()[0]
    return [file for file in (path, f"{path}-wal", f"{path}-journal") if path and os.path.exists(file)]


def blocks(file: str, overlap: int) -> Iterator[bytes]:
    """Another process reads the file: closing it in this one would drop SQLite's locks on it."""
    if not os.path.getsize(file):
        return
    command, tail = [sys.executable, "-I", "-S", "-c", _COPY, file], b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        assert reader.stdout
        while block := reader.stdout.read(_BLOCK_BYTES):
            yield tail + block
            tail = block[-overlap:]
    if reader.returncode:
        raise StoreError(f"{file}: the text is erased, but the file could not be read to check that")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
