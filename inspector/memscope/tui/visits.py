"""When each store was last seen, and the chosen theme. Kept in the user's state folder, never beside a store."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_state_path

from memscope_store.base.locations import Location

_MOST_ENTRIES = 200


def visit_key(store: Location, first_instant: int) -> str:
    """Another store at the same path starts at another time, and counts as never visited."""
    return sha256(os.fsencode(str(store.resolve())) + b"%d" % first_instant).hexdigest()[:24]


def remembered(key: str) -> object:
    return _entries().get(key)


def remember(key: str, value: str | int) -> None:
    entries = {name: kept for name, kept in _entries().items() if name != key} | {key: value}
    # Only a convenience, so a read-only home is no error.
    with suppress(OSError):
        _file().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        draft = _file().with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(dict(list(entries.items())[-_MOST_ENTRIES:])))
        draft.replace(_file())


def _file() -> Path:
    return user_state_path("memscope") / "visits.json"


def _entries() -> dict[str, object]:
    try:
        return dict(json.loads(_file().read_text()))
    except (OSError, ValueError, TypeError):
        return {}
