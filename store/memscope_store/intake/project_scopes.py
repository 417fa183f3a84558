"""Give each project a scope of its own, though folders share names. A copy's id tells where it was read from."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from memscope_store.base.masking import mask
from memscope_store.formats.records import text_of
from memscope_store.log.scope_names import holds_copies, scope_holding
from memscope_store.model.turns import DEFAULT_SCOPE
from memscope_store.turns.parsing import identity_of


def place_key(path: str | Path) -> str:
    return identity_of(str(path)).hex()[:12]


def scope_of_project(connection: sqlite3.Connection, format_name: str, opened: str, name: str) -> str:
    """`name` is the reader's, which is that of a folder on the way to `opened`."""

    def prefix(place: Path) -> str:
        return f"{format_name}:{place_key(place)}:"

    path = Path(os.path.realpath(opened))
    users_home = Path(os.path.realpath(os.path.expanduser("~")))
    places = [path, *path.parents]
    # All of a user's projects lie under the home folder, which may well be a repository.
    around = [path, *takewhile(lambda place: place != users_home, path.parents)]
    top = next((place for place in around if os.path.exists(place / ".git")), None)
    for place in around[: around.index(top) + 1] if top else around:
        if scope := scope_holding(connection, prefix(place)):
            return scope
    home = next((place for place in places if _label(place.name) == name and os.path.isdir(place)), path)
    for folder in dict.fromkeys(filter(None, (home, top))):
        for place in _inside(folder):
            scope = scope_holding(connection, prefix(place))
            if scope and scope.rpartition("/")[2] == _label(folder.name):
                return scope
    return _free(connection, format_name, name, home)


def scope_of_file(connection: sqlite3.Connection, format_name: str, path: str, ids: Iterable[str]) -> str:
    """For a file that names no owner. One that has a known memory is the same store, moved or copied."""
    known = next(filter(None, (scope_holding(connection, each, exactly=True) for each in ids)), None)
    if known or not holds_copies(connection, DEFAULT_SCOPE, format_name):
        return known or DEFAULT_SCOPE
    file = Path(os.path.realpath(path))
    return _free(connection, format_name, f"{_label(file.parent.name)}/{_label(file.stem)}", file.parent)


def _inside(home: Path) -> Iterator[Path]:
    """The paths by which a project's own memory can have been read before."""
    yield home
    for pattern in ("*", ".*/*", ".*/rules/*", "memor*/*"):
        # What lies in a folder of the same name is named after that one.
        yield from (place for place in home.glob(pattern) if home.name not in place.relative_to(home).parts)


def _free(connection: sqlite3.Connection, format_name: str, name: str, home: Path) -> str:
    """The name, with as many of the folders above it as it takes."""
    above = list(home.parts[1:-1])
    while holds_copies(connection, name, format_name):
        name = f"{_label(above.pop()) if above else ''}/{name}"
    return name


def _label(folder: str) -> str:
    return mask(text_of(folder)).lstrip("-.")
