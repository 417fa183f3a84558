"""What marks a line of `export`, and how its ids are told from its other numbers."""

import json
from collections.abc import Callable, Mapping
from hashlib import blake2b
from typing import Any

# The key under which a line has its rows of the log.
LOGGED = "memscope"
FORMATS = "formats"
SOURCE, OBSERVATION, SLOT, EVENT = NUMBERED = ("source", "observation", "slot", "event")
# Gives another number for an id of this sort.
Renumber = Callable[[str, int], int]

# By key, wherever it stands: what its ids are of. A tuple says it of the first places of a short list.
_IDS: dict[str, str | tuple[str, ...]] = {
    **dict.fromkeys(("source", "snapshot", "sources"), SOURCE),
    **dict.fromkeys(("observation", "fact", "prior", "facts", "outranked"), OBSERVATION),
    **dict.fromkeys(("newer", "disputed_by", "doubted_by"), OBSERVATION),
    **dict.fromkeys(("replies_to", "passages", "places"), (SOURCE,)),
    "slot": SLOT,
    "changes": EVENT,
    "used": (SLOT, OBSERVATION),
    "reopens": (SLOT,),
}
_NESTED = ("events", "said", "detail", "evidence", "held")


def renumbered(logged: Mapping[str, Any], number: Renumber) -> dict[str, Any]:
    def changed(value: Any, sort: str | tuple[str, ...] | None) -> Any:
        if isinstance(value, dict):
            return renumbered(value, number) if sort is None else value
        if isinstance(value, list) and isinstance(sort, tuple) and value and isinstance(value[0], int):
            return [*map(number, sort, value), *value[len(sort) :]]
        if isinstance(value, list):
            return [changed(item, sort) for item in value]
        return number(sort, value) if isinstance(sort, str) and type(value) is int and value else value

    return {
        key: changed(item, _IDS.get(key)) if key in _IDS or key in _NESTED else item for key, item in logged.items()
    }


def with_whole_numbers(value: Any) -> Any:
    """For a line from a program that writes 1 as 1.0, which the checksum lets pass."""
    if isinstance(value, dict):
        return {key: with_whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(with_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def checksum(line: Mapping[str, Any]) -> str:
    """Of all but the scope, which may be renamed. It shows an edit; it is no signature."""
    logged = {key: item for key, item in line[LOGGED].items() if key != "check"}
    # JavaScript and jq write 1.0 as 1.
    text = json.dumps(json.loads(json.dumps({**line, "scope": None, LOGGED: logged}), parse_int=float), sort_keys=True)
    return blake2b(text.encode(), digest_size=8).hexdigest()
