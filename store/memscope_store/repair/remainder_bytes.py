"""Search the word indexes and the file's raw bytes for erased words that no row accounts for."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from memscope_store.base.words import terms
from memscope_store.log import contents
from memscope_store.redaction.text_search import occurring
from memscope_store.repair.remainders import Cause, Remainder

# Anything shorter turns up among salts and packed numbers.
_FEWEST_BYTES, _MOST_BYTES = 6, 60


def in_indexes(connection: sqlite3.Connection, stems: set[str]) -> Iterator[Remainder]:
    telling = {stem for stem in stems if len(stem) >= _FEWEST_BYTES and not stem.isdigit()}
    for index in contents.word_indexes(connection):
        strays = telling.intersection(contents.indexed_terms(connection, index))
        for text in _row_texts(connection):
            if not strays:
                break
            strays -= terms(text)
        if strays:
            yield Remainder(Cause.UNEXPLAINED, f"the word index {index}")


def in_files(connection: sqlite3.Connection, texts: set[str]) -> Iterator[Remainder]:
    spelt = {each.encode(errors="ignore") for text in texts for each in (text, json.dumps(text)[1:-1])}
    parts = {part[:_MOST_BYTES] for part in spelt if len(part) >= _FEWEST_BYTES}
    for file in contents.files(connection):
        # Without the ends: on a page, the bytes beside a cell may make "room 12" look like "room 120".
        cores = {part[1:-1] for part in occurring(parts, contents.blocks(file, _MOST_BYTES))}
        indexed = (
            term for index in contents.word_indexes(connection) for term in contents.indexed_terms(connection, index)
        )
        if cores - occurring(cores, (text.encode() for text in chain(_row_texts(connection), indexed))):
            yield Remainder(Cause.UNEXPLAINED, f"the bytes of {Path(file).name}, outside any row")


def _row_texts(connection: sqlite3.Connection) -> Iterator[str]:
    for table in contents.tables(connection):
        for row in contents.rows(connection, table):
            yield " ".join(contents.texts(row).values())
