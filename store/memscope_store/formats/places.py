"""Find the stores on this machine, in the places where their programs put them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.base.errors import MemscopeError
from memscope_store.base.watching import last_written
from memscope_store.formats.detect import format_of
from memscope_store.formats.folders import transcripts_under
from memscope_store.formats.markdown import homes, layouts
from memscope_store.formats.markdown.model import NAME
from memscope_store.formats.markdown.projects import find_project
from memscope_store.formats.readers import READERS, Kind, Reader, named_stores_in
from memscope_store.log.connection import is_store

_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".af", ".jsonl", ".zip")
_MOST_NEARBY = 50


class Found(NamedTuple):
    format: str
    path: Path
    changed_at: int

    @property
    def age(self) -> str:
        return times.age(times.now() - self.changed_at)


def find_stores() -> list[Found]:
    """This project's Markdown memory; then stores, other Markdown memory and transcripts, each the latest first."""
    ours = _markdown(homes.of_this_project(Path(os.path.realpath(os.curdir))))
    others = [found for path, found in _markdown(homes.of_programs()).items() if path not in ours]
    files = {file.resolve(): found for file in _files() if (found := _recognised(file))}
    transcripts = [
        Found(reader.name, folder, changed_at)
        for reader in READERS
        if reader.kind == Kind.TRANSCRIPT
        for folder in _usual(reader)
        if (changed_at := max(map(last_written, transcripts_under(folder)), default=0))
    ]
    groups = (files.values(), others, transcripts)
    return [*ours.values(), *(found for group in groups for found in sorted(group, key=lambda f: -f.changed_at))]


def programs_looked_for() -> list[str]:
    return [reader.name for reader in READERS if reader.traits.places and reader.kind != Kind.EXPORT]


def _usual(reader: Reader) -> list[Path]:
    return sorted(reader.traits.places()) if reader.traits.places else []


def _files() -> Iterator[Path]:
    yield from (file for reader in READERS if reader.kind != Kind.TRANSCRIPT for file in _usual(reader))
    yield from named_stores_in(Path())
    with suppress(OSError):
        yield from islice((file for file in sorted(Path().iterdir()) if file.suffix in _SUFFIXES), _MOST_NEARBY)


def _markdown(paths: Iterable[Path]) -> dict[str, Found]:
    found = {}
    for path in dict.fromkeys(paths):
        if project := find_project(path):
            name = NAME if project.kind in (layouts.PROJECT, layouts.FILE, layouts.NOTES) else f"{project.kind} notes"
            written = (last_written(project.root / file) for file in project.files)
            found[os.path.realpath(path)] = Found(name, path, max(written, default=last_written(path)))
    return found


def _recognised(file: Path) -> Found | None:
    with suppress(MemscopeError, OSError):
        if file.is_file() and file.stat().st_size and (name := "memscope" if is_store(file) else format_of(file)):
            return Found(name, file, last_written(file))
    return None
