"""A draft is a store in memory that is only looked at, and then thrown away.

Nobody can tamper with it, so its rows are not hashed or chained. Its words wait until something searches them.
"""

import sqlite3

from memscope_store.log import format_1, projections
from memscope_store.log.connection import connect, transaction

WAITING = "waiting_words"
# In place of each digest.
UNSEALED = b""


def open_draft(target: str = ":memory:") -> sqlite3.Connection:
    """The target "" may spill to a private temporary file."""
    connection = connect(target)
    connection.execute("PRAGMA cache_size = -64000")
    # No migration has changed the log's tables, and the library that runs them takes a fifth of a second to import.
    connection.executescript(format_1.SCHEMA)
    with transaction(connection):
        projections.create(connection, projections.IN_FILE)
        connection.execute(f"CREATE TABLE {WAITING} (word_index, id, scope, role, text)")
    return connection


def is_draft(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (WAITING,)).fetchall())
