"""The payloads in a local Qdrant folder, which is where mem0 keeps its live memories and their owners."""

import io
import pickle
from typing import Any
from uuid import UUID

from memscope_store.formats.sqlite_file import Tables

Payload = dict[str, Any]
FILE = "storage.sqlite"
_LIST_OF_FLOATS = pickle.EMPTY_LIST + pickle.MEMOIZE + pickle.MARK + pickle.BINFLOAT
# Only the class and the id stand before the vector. A pickle writes a list in batches, with 9 bytes for a float.
_BEFORE_VECTOR, _BATCH, _FLOAT = 200, 1000, 9


class _Inert:
    """Stands in for every class and function that a pickle names, and only keeps the state that it is given."""

    __slots__ = ("state",)

    def __init__(self, *_: object) -> None:
        self.state: object = None

    def __setstate__(self, state: object) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_Inert]:
        """A pickle can call only what this returns. Nothing is imported or looked up."""
        return _Inert


def matches(tables: Tables) -> bool:
    return tables.has("points", "point")


def payloads(tables: Tables, keys: tuple[str, ...]) -> tuple[dict[str, Payload], int]:
    """Those keys of each payload, by memory id, and how many points could not be read."""
    wanted = frozenset(keys)
    points = [_point(row["point"], wanted) for row in tables.rows("points", "point")]
    return dict(filter(None, points)), points.count(None)


def _point(pickled: Any, keys: frozenset[str]) -> tuple[str, Payload] | None:
    try:
        fields = _Unpickler(io.BytesIO(_without_vector(pickled))).load().state["__dict__"]
        payload = fields["payload"]
        return str(_plain(fields["id"])), {key: _plain(value) for key, value in payload.items() if key in keys}
    except Exception:  # The pickle module does not limit what damaged data may raise.
        return None


def _without_vector(pickled: bytes) -> bytes:
    """Its numbers are most of the work of loading it. They become bytes of the same length, which are then dropped."""
    start = end = pickled.find(_LIST_OF_FLOATS, 0, _BEFORE_VECTOR) + 2
    while start > 1 and pickled.startswith(pickle.MARK + pickle.BINFLOAT, end):
        opcodes = pickled[end + 1 : end + _FLOAT * (_BATCH + 1) : _FLOAT]
        if not (rest := opcodes.lstrip(pickle.BINFLOAT)).startswith(pickle.APPENDS):
            break
        end += _FLOAT * (len(opcodes) - len(rest)) + 2
    if end == start:
        return pickled
    size = (end - start - 6).to_bytes(4, "little")
    return b"".join((pickled[:start], pickle.BINBYTES, size, pickled[start + 5 : end - 1], pickle.POP, pickled[end:]))


def _plain(value: object) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, _Inert) and isinstance(state := getattr(value, "state", None), dict) and "int" in state:
        return str(UUID(int=state["int"]))
    return str(value) if isinstance(value, int) else None
