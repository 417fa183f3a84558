"""What a session holds. Paths are as the session knew them, with forward slashes. Nothing is masked yet."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memscope_store.base.errors import InputError
from memscope_store.formats.compressed import open_unpacked
from memscope_store.formats.records import json_in


class Opening(NamedTuple):
    # A subagent has that of the session that started it.
    id: str
    cwd: str
    at: int | None
    is_subagent: bool = False


class Loaded(NamedTuple):
    at: int
    text: str
    # Codex joins its files and names none: it gives the folder that it worked in, or nothing for the user's own file.
    path: str
    is_joined: bool = False
    # Older versions of Claude Code record only these, so they say nothing of what else was loaded.
    is_on_demand: bool = False


class Run(NamedTuple):
    # The same in a fork's copy of it.
    id: str
    at: int
    cwd: str
    command: str


def lines_with(file: Path, *marks: bytes) -> Iterator[object]:
    """Other lines are not parsed. A file that cannot be read has none."""
    with suppress(OSError, InputError), open_unpacked(file) as lines:
        for line in lines:
            if any(mark in line for mark in marks):
                yield json_in(line.decode(errors="replace"))
