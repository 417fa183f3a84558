"""The projection of vectors, each under a digest of its text. A store has it only once it recalls by meaning."""

import sqlite3
from collections.abc import Mapping
from hashlib import blake2b

TABLES = ("vectors", "vectors_made")
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS main.vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS main.vectors_made (model TEXT NOT NULL, seq INTEGER NOT NULL)",
)
_LAST_ERASURE = "SELECT max(seq) FROM events INDEXED BY inputs_by_rule WHERE decision IS NULL AND rule = 'erase'"


def made_up_to(connection: sqlite3.Connection, model: str) -> int:
    """The log position. It is 0 if there are none, or only another model's."""
    if not connection.execute("SELECT 1 FROM main.sqlite_master WHERE name = 'vectors_made'").fetchall():
        return 0
    return int(connection.execute("SELECT max(seq) FROM vectors_made WHERE model = ?", (model,)).fetchone()[0] or 0)


def last_erasure(connection: sqlite3.Connection) -> int | None:
    seq: int | None = connection.execute(_LAST_ERASURE).fetchone()[0]
    return seq


def vector_of(connection: sqlite3.Connection, text: str) -> bytes | None:
    row = connection.execute("SELECT vector FROM vectors WHERE digest = ?", (_digest(text),)).fetchone()
    return row[0] if row and isinstance(row[0], bytes) else None


def add(connection: sqlite3.Connection, model: str, seq: int, vectors: Mapping[str, bytes]) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
    if not made_up_to(connection, model):
        connection.execute("DELETE FROM vectors")
    rows = ((_digest(text), vector) for text, vector in vectors.items())
    connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
    connection.execute("DELETE FROM vectors_made")
    connection.execute("INSERT INTO vectors_made VALUES (?, ?)", (model, seq))


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()
