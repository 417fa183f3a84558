"""The tables that are made from the log, and the version of the code that made them."""

import sqlite3
import zlib
from functools import cache

from memscope_store.base.words import STEMMER_VERSION, index_text
from memscope_store.log import stored_vectors

# Raise this when the same log would be projected differently. tests/store/test_released_formats.py notices.
_REVISION = 5
# Where projections are kept: in the file or, for a reader of outdated ones, beside it in the connection.
IN_FILE, PRIVATE = "main", "temp"

_WORD_INDEX = "fts5 (words, content='', columnsize=0, detail=none, tokenize='ascii')"
_TABLES = """
CREATE TABLE {0}.slots (
    id INTEGER PRIMARY KEY, scope INTEGER NOT NULL, key TEXT NOT NULL, variant TEXT NOT NULL, name TEXT NOT NULL,
    kind TEXT NOT NULL, known_from INTEGER NOT NULL, closed_at INTEGER NOT NULL
);
CREATE INDEX {0}.slots_by_key ON slots (key, id, known_from, kind);
CREATE INDEX {0}.slots_by_scope ON slots (scope, key, id, known_from, kind);
CREATE INDEX {0}.slots_by_variant ON slots (variant) WHERE variant != '';
CREATE INDEX {0}.rejections ON slots (scope) WHERE key GLOB '* (rejected)';

CREATE TABLE {0}.versions (
    slot INTEGER NOT NULL, scope INTEGER NOT NULL, to_seq INTEGER NOT NULL, known_to INTEGER NOT NULL, ending TEXT,
    fact INTEGER NOT NULL, from_seq INTEGER NOT NULL, known_from INTEGER NOT NULL, observation INTEGER NOT NULL,
    value, kind TEXT NOT NULL, lane TEXT NOT NULL, confidence REAL NOT NULL,
    since INTEGER, confirmed_at INTEGER, stale_at INTEGER, snapshot INTEGER NOT NULL,
    vouched INTEGER NOT NULL, rivalled INTEGER NOT NULL, disputed_by INTEGER, doubted_by INTEGER,
    PRIMARY KEY (slot, fact, from_seq)
) WITHOUT ROWID;
CREATE INDEX {0}.versions_by_end ON versions (slot, known_to, known_from);
CREATE INDEX {0}.doubts ON versions (doubted_by) WHERE doubted_by IS NOT NULL;
CREATE INDEX {0}.every_value ON versions (from_seq, value, observation, kind)
    WHERE fact = observation OR kind IN ('reading', 'topic');

CREATE TABLE {0}.uses (
    slot INTEGER NOT NULL, fact INTEGER NOT NULL, known_at INTEGER NOT NULL, seq INTEGER NOT NULL,
    PRIMARY KEY (slot, fact, known_at, seq)
) WITHOUT ROWID;

CREATE TABLE {0}.tallies (
    scope INTEGER NOT NULL, span INTEGER NOT NULL, quarter INTEGER NOT NULL,
    current INTEGER NOT NULL, stale INTEGER NOT NULL, contested INTEGER NOT NULL, gated INTEGER NOT NULL,
    decisions INTEGER NOT NULL, changes INTEGER NOT NULL,
    PRIMARY KEY (scope, span, quarter)
) WITHOUT ROWID;

CREATE VIRTUAL TABLE {0}.fact_words USING {1};
CREATE VIRTUAL TABLE {0}.source_words USING {1};

CREATE TABLE {0}.projected (version TEXT NOT NULL, seq INTEGER NOT NULL);
"""

WORD_INDEXES = ("fact_words", "source_words")
_NAMES = ("slots", "versions", "uses", "tallies", *WORD_INDEXES, "projected", *stored_vectors.TABLES)
_SAMPLE_TEXTS = ("We've moved the orders' databases to MySQL 8.4.", "Zoë déménage à 東京, 서울에서")


@cache
def current_version() -> str:
    """The tables and the way that text is indexed are part of it, so that a change to either cannot be forgotten."""
    indexed = [" ".join(sorted(index_text(1, text).split())) for text in _SAMPLE_TEXTS]
    return f"{_REVISION}-{zlib.crc32(ascii((_TABLES, _WORD_INDEX, STEMMER_VERSION, indexed)).encode()):08x}"


def are_current(connection: sqlite3.Connection, place: str = IN_FILE) -> bool:
    """The first release recorded no version."""
    if not connection.execute(f"SELECT 1 FROM {place}.sqlite_master WHERE name = 'projected'").fetchall():
        return False
    return connection.execute(f"SELECT version FROM {place}.projected").fetchall() == [(current_version(),)]


def drop(connection: sqlite3.Connection, place: str) -> None:
    for table in _NAMES:
        connection.execute(f"DROP TABLE IF EXISTS {place}.{table}")


def create(connection: sqlite3.Connection, place: str) -> None:
    drop(connection, place)
    for statement in _TABLES.format(place, _WORD_INDEX).split(";")[:-1]:
        connection.execute(statement)
    connection.execute(f"INSERT INTO {place}.projected VALUES (?, 0)", (current_version(),))
