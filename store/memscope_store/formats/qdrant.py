"""The payloads in a local Qdrant folder, which is where mem0 keeps a memory's owner."""

import io
import pickle
from pathlib import Path
from typing import Any
from uuid import UUID

from memscope_store.base.errors import InputError
from memscope_store.formats.sqlite_file import tables_of

Payload = dict[str, Any]
_STORAGE = "storage.sqlite"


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


def storage_files(history: Path, named: Path | None) -> list[Path]:
    """The collections of the folder that was named, or else of a `qdrant` folder beside the history file."""
    place = named or history.parent / "qdrant"
    if place.is_file():
        return [place] if named else []
    found = (file for depth in ("", "collection/*/", "qdrant/collection/*/") for file in place.glob(depth + _STORAGE))
    return sorted(file for file in found if not file.parent.name.endswith(("_entities", "mem0migrations")))


def payloads(files: list[Path], keys: tuple[str, ...]) -> dict[str, Payload]:
    """Those keys of each payload, by memory id. A point that cannot be read is left out."""
    found: dict[str, Payload] = {}
    for file in files:
        with tables_of(file) as tables:
            if not tables.has("points", "point"):
                raise InputError(f"{file} is not a Qdrant collection: it has no table of points")
            found.update(point for row in tables.rows("points", "point") if (point := _point(row["point"], keys)))
    return found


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
