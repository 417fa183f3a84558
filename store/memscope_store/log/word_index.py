"""Add facts and turns to the full-text indexes."""

import sqlite3
from collections.abc import Iterable

from memscope_store.base.words import index_text, role_word
from memscope_store.log.connection import insert_rows
from memscope_store.log.drafts import WAITING, is_draft
from memscope_store.log.projections import WORD_INDEXES
from memscope_store.model.turns import Value

# A claim's quote defaults to its whole turn, which may be megabytes.
INDEXED_QUOTE_BYTES = 2000
_FACTS, _SOURCES = WORD_INDEXES
# The index, the row's id, its scope, a turn's role or else "", the text, and after that a turn's body.
_Entry = tuple[str, int, int, str, str, bytes | None]
# A turn's body is not copied to wait: in a transcript those are nearly all that there is.
_WAITING = f"""
SELECT w.*, CAST(s.body AS BLOB) FROM {WAITING} w LEFT JOIN sources s ON w.word_index = '{_SOURCES}' AND s.id = w.id
"""


def searched_text(name: str, value: Value | None, quote: bytes, more: str) -> str:
    """What a fact is found by."""
    return f"{'' if name == value else name} {value} {quote[:INDEXED_QUOTE_BYTES].decode(errors='ignore')} {more}"


class WordIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._entries: list[_Entry] = []
        self._waits = is_draft(connection)

    def add_fact(self, fact: int, scope: int, text: str) -> None:
        self._entries.append((_FACTS, fact, scope, "", text, None))

    def add_source(self, source: int, scope: int, role: str, speaker: str | None, body: bytes) -> None:
        self._entries.append((_SOURCES, source, scope, role, speaker or "", body))

    def stop_waiting(self) -> None:
        """For a writer that searches as it goes."""
        if self._waits:
            self._waits = False
            index_waiting_words(self._connection)

    def flush(self) -> None:
        if self._waits:
            insert_rows(self._connection, WAITING, [entry[:-1] for entry in self._entries])
        elif self._entries:
            _index(self._connection, self._entries)
        self._entries.clear()


def index_waiting_words(connection: sqlite3.Connection) -> None:
    """Call it before a search. If the caller's transaction is rolled back, they wait again."""
    if is_draft(connection) and connection.execute(f"SELECT 1 FROM {WAITING} LIMIT 1").fetchall():
        _index(connection, connection.execute(_WAITING))
        connection.execute(f"DELETE FROM {WAITING}")


def _index(connection: sqlite3.Connection, entries: Iterable[_Entry]) -> None:
    rows: dict[str, list[tuple[int, str]]] = {_FACTS: [], _SOURCES: []}
    for index, row, scope, role, text, body in entries:
        words = index_text(scope, f"{text} {body.decode(errors='ignore')}" if body else text)
        rows[index].append((row, f"{role_word(role)} {words}" if role else words))
    for index, documents in rows.items():
        connection.executemany(f"INSERT INTO {index} (rowid, words) VALUES (?, ?)", documents)
