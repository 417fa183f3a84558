"""The payloads in a local Qdrant folder, which is where mem0 keeps its live memories and their owners."""

import io
import pickle
from typing import Any
from uuid import UUID

from memscope_store.formats.sqlite_file import Tables

Payload = dict[str, Any]
FILE = "storage.sqlite"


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
    points = [_point(row["point"], keys) for row in tables.rows("points", "point")]
    return dict(filter(None, points)), points.count(None)


def _point(pickled: Any, keys: tuple[str, ...]) -> tuple[str, Payload] | None:
    try:
        fields = _Unpickler(io.BytesIO(pickled)).load().state["__dict__"]
        payload = fields["payload"]
        return str(_plain(fields["id"])), {key: _plain(payload[key]) for key in keys if key in payload}
    except Exception:  # The pickle module does not limit what damaged data may raise.
        return None


def _plain(value: object) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, _Inert) and isinstance(state := getattr(value, "state", None), dict) and "int" in state:
        return str(UUID(int=state["int"]))
    return str(value) if isinstance(value, int) else None
