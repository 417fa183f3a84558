"""Find the local vector store that goes with a mem0 history."""

import os
from collections import Counter
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from memscope_store.base.errors import InputError, StoreError
from memscope_store.formats.sqlite_file import tables_of
from memscope_store.formats.stores import chroma, qdrant
from memscope_store.formats.stores.mem0_payloads import KEYS, Payloads

# A list like PATH, which replaces mem0's defaults.
PLACES_VARIABLE = "MEMSCOPE_MEM0_VECTORS"
_DEFAULT_PLACES = "/tmp/qdrant", "/tmp/chroma"
_NEIGHBOURS = "qdrant", "chroma"
_BOOKKEEPING = "_entities", "mem0migrations"
_FILES = (
    *(f"{folder}{qdrant.FILE}" for folder in ("", "collection/*/", "qdrant/collection/*/")),
    *(f"{folder}{chroma.FILE}" for folder in ("", "chroma/")),
)


class Collection(NamedTuple):
    payloads: Payloads
    # Points that could not be read. Any of them may be a memory that seems to be missing.
    unreadable: int = 0


class Vectors(NamedTuple):
    place: Path
    payloads: Payloads
    whole: bool
    skipped: Counter[str]


def named(place: Path, ids: Set[str]) -> Vectors:
    if not (collections := _collections(place)):
        cause = f"holds no Qdrant collection (collection/NAME/{qdrant.FILE}) and no {chroma.FILE}"
        raise InputError(f"--vectors {place} {cause if place.exists() else 'does not exist'}")
    if not (found := _belonging(place, collections, ids)):
        raise InputError(f"--vectors {place} has no memory in common with this history, so it is another's")
    return found


def beside(history: Path, ids: Set[str]) -> Vectors | None:
    places = (place for name in _NEIGHBOURS if (place := history.parent / name).is_dir())
    return next(filter(None, (_belonging(place, _collections(place), ids) for place in places)), None)


def at_default_places(ids: Set[str]) -> Vectors | None:
    """Every mem0 program on a machine shares these, so most of a collection's ids must be this history's."""
    for place in _default_places():
        try:
            collections = _collections(place)
        except (InputError, StoreError, OSError):
            continue
        ours = [each for each in collections if 2 * len(each.payloads.keys() & ids) > len(each.payloads)]
        if ours:
            return _joined(place, ours, collections)
    return None


def _default_places() -> list[Path]:
    listed = os.environ.get(PLACES_VARIABLE)
    return [Path(place) for place in (_DEFAULT_PLACES if listed is None else listed.split(os.pathsep)) if place]


def _belonging(place: Path, collections: list[Collection], ids: Set[str]) -> Vectors | None:
    ours = [each for each in collections if not ids.isdisjoint(each.payloads)]
    # A store that was wiped, or a history that was, has no ids to be told by.
    if not ours and not (ids and any(each.payloads for each in collections)):
        ours = collections
    return _joined(place, ours, collections) if ours else None


def _joined(place: Path, ours: list[Collection], collections: list[Collection]) -> Vectors:
    unreadable = sum(each.unreadable for each in ours)
    others = sum(bool(each.payloads) for each in collections) - sum(bool(each.payloads) for each in ours)
    skipped = Counter({"points of the vector store that cannot be read": unreadable})
    skipped["vector collections that belong to another history"] = others
    payloads = {key: payload for each in ours for key, payload in each.payloads.items()}
    return Vectors(place, payloads, not unreadable, +skipped)


def files_in(place: Path) -> tuple[Path, ...]:
    return (place,) if place.is_file() else tuple(sorted(file for pattern in _FILES for file in place.glob(pattern)))


def _collections(place: Path) -> list[Collection]:
    files = files_in(place)
    return [each for file in files if not file.parent.name.endswith(_BOOKKEEPING) for each in _collections_in(file)]


def _collections_in(file: Path) -> list[Collection]:
    with tables_of(file) as tables:
        if qdrant.matches(tables):
            return [Collection(*qdrant.payloads(tables, KEYS))]
        if chroma.matches(tables):
            found = chroma.collections(tables, frozenset(KEYS))
            return [Collection(payloads) for name, payloads in found.items() if not name.endswith(_BOOKKEEPING)]
    raise InputError(f"{file} is not a Qdrant collection or a Chroma database")
