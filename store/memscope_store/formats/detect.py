"""Choose a reader by a file's content."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from memscope_store.errors import InputError
from memscope_store.formats import mem0
from memscope_store.formats.json_values import json_values
from memscope_store.formats.records import Contents
from memscope_store.formats.sqlite_file import tables_of
from memscope_store.formats.text import open_text
from memscope_store.formats.turns import parse_turn
from memscope_store.log.connection import SQLITE_MAGIC
from memscope_store.model.turns import Turn


def read(path: Path, vectors: Path | None = None) -> Contents:
    with path.open("rb") as file:
        is_sqlite = file.read(16) == SQLITE_MAGIC
    if not is_sqlite:
        return read_stream(open_text(path), str(path))
    with tables_of(path) as tables:
        if mem0.matches(tables):
            return mem0.read(path, tables, vectors)
    raise InputError(f"{path} is a SQLite database, but neither a memscope store nor a mem0 history file")


def read_stream(file: IO[str], name: str) -> Contents:
    def turns() -> Iterator[tuple[str, Turn | InputError]]:
        with file:
            for line, value in json_values(file):
                try:
                    yield f"{name}, line {line}", value if isinstance(value, InputError) else parse_turn(value)
                except InputError as error:
                    yield f"{name}, line {line}", error

    return Contents(name, turns=turns())
