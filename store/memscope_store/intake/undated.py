"""Tell which of a file's turns are stored already, where they have neither an id nor a time.

Such a turn has only a key, made of its words. The same words may be said again, so its identity also names an
edition: the file's path, and how often that file has been overwritten. The first turns of an edition are stored as
edition + key, so that a path leads to them. The rest are key + edition, so that a copy of the file leads to those.
"""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator

from memscope_store.formats.records import Contents
from memscope_store.intake.staging import Staging
from memscope_store.turns.parsing import identity_of

_OPENING_TURNS = 2
_PATH_BYTES, _NUMBER_BYTES = 12, 4
_EDITION_BYTES = _PATH_BYTES + _NUMBER_BYTES
# The edition of what earlier releases stored.
_UNNAMED = b""
_STARTING_WITH = "SELECT identity FROM sources WHERE identity BETWEEN ?1 AND ?2"
_ERASED = f"{_STARTING_WITH} AND NOT length(salt)"


def is_piped(contents: Contents) -> bool:
    """What comes through a pipe cannot be read again, so all of it is new."""
    return contents.modified_at is None or not os.path.isfile(os.path.realpath(contents.path))


def name_turns(staging: Staging, file: int, path: str, store: sqlite3.Connection, *, continues: bool) -> None:
    """Give a file's staged turns their identities. If it `continues`, they are only those that were appended."""
    name = identity_of(os.path.realpath(path))[:_PATH_BYTES]
    last = store.execute(f"{_STARTING_WITH} ORDER BY identity DESC LIMIT 1", _span(name)).fetchone()
    own = last[0][:_EDITION_BYTES] if last else name + bytes(_NUMBER_BYTES)
    if not store.execute("SELECT 1 FROM sources LIMIT 1").fetchone():
        staging.rename(_identities(staging, file, own, set(), None))
        return
    shared, total, first = Counter[bytes](), 0, b""
    for _, key in staging.undated(file):
        shared.update(_editions_with(store, key))
        total, first = total + 1, first or key

    def held(edition: bytes) -> tuple[list[bytes], int]:
        opening = _opening(store, edition)
        return opening, sum(staging.has_undated(file, key) for key in opening)

    def is_original(edition: bytes) -> bool:
        """Whether the file is that edition, perhaps moved, edited or extended."""
        opening, found = held(edition)
        count = shared[edition] + found
        return count > 1 and (found == len(opening) or 2 * count > total)

    originals = {edition for edition in shared if not edition.startswith(name) and is_original(edition)}
    if last and not (continues or is_original(own)):
        # One turn in common says little, unless nothing new stands before it.
        opening, found = held(own)
        if found < len(opening) or not (first in opening or originals):
            own = name + (int.from_bytes(own[_PATH_BYTES:]) + 1).to_bytes(_NUMBER_BYTES)
    staging.rename(_identities(staging, file, own, originals, store))


def _identities(
    staging: Staging, file: int, own: bytes, originals: set[bytes], store: sqlite3.Connection | None
) -> Iterator[tuple[bytes, int]]:
    openings = {key: edition for edition in (*originals, own) for key in _opening(store, edition)} if store else {}
    room = _OPENING_TURNS - list(openings.values()).count(own)
    erased = _erased_openings(store, own[:_PATH_BYTES]) if store else {}
    for n, key in staging.undated(file):
        if key in openings:
            yield openings[key] + key, n
        elif store and (tombstone := erased.get(key) or _erased_with(store, key)):
            # What a person erased stays so, however its file has changed around it.
            yield tombstone, n
        elif store and (editions := _editions_with(store, key) & {own, *originals}):
            yield key + min(editions), n
        else:
            yield (own + key if room > 0 else key + own), n
            room -= 1


def _erased_openings(store: sqlite3.Connection, name: bytes) -> dict[bytes, bytes]:
    return {identity[_EDITION_BYTES:]: identity for (identity,) in store.execute(_ERASED, _span(name))}


def _erased_with(store: sqlite3.Connection, key: bytes) -> bytes | None:
    return next((identity for (identity,) in store.execute(_ERASED, _span(key)).fetchall()), None)


def _editions_with(store: sqlite3.Connection, key: bytes) -> set[bytes]:
    return {identity[len(key) :] for (identity,) in store.execute(_STARTING_WITH, _span(key))}


def _opening(store: sqlite3.Connection, edition: bytes) -> list[bytes]:
    rows = store.execute(_STARTING_WITH, _span(edition)) if edition != _UNNAMED else ()
    return [identity[_EDITION_BYTES:] for (identity,) in rows]


def _span(start: bytes) -> tuple[bytes, bytes]:
    return start, start + b"\xff" * 32
