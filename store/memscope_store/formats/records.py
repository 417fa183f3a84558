"""What every reader gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memscope_store import times
from memscope_store.errors import InputError
from memscope_store.model.turns import DEFAULT_SCOPE, Turn

WRITE, DELETE = "write", "delete"


@dataclass(frozen=True)
class Format:
    name: str
    # What the file cannot know, in sentences for the screen.
    limits: tuple[str, ...] = ()
    # Whether a memory can vanish from the file without a trace, so that its absence means a deletion.
    forgets: bool = False


class Origin(NamedTuple):
    """The words behind a record, where the file kept them."""

    text: str
    role: str = "user"
    speaker: str | None = None
    session: str | None = None
    # The file holds the words, but does not itself tie them to the record.
    inferred: bool = False


class Record(NamedTuple):
    """One thing that an outside store recorded about one of its memories."""

    key: str
    action: str
    text: str | None
    # As the file has it, so that an impossible time can be reported. None where there is none.
    at: object = None
    # Tells this record from the memory's others. Without one, it is compared with what the slot holds.
    mark: object = None
    scope: str = DEFAULT_SCOPE
    name: str | None = None
    origin: Origin | None = None
    rule: str | None = None
    reason: str | None = None
    inferred: bool = False


@dataclass(frozen=True)
class Contents:
    """A store gives records in its own order. A conversation gives turns, each with its place for error messages."""

    path: str
    format: Format | None = None
    records: Sequence[Record] = ()
    turns: Iterable[tuple[str, Turn | InputError]] = ()
    modified_at: int | None = None


def plausible(when: object) -> int | None:
    """The instant, unless it is missing, unreadable or still to come."""
    try:
        at = None if when is None else times.parse_instant(when)
    except InputError:
        return None
    return at if at is not None and at <= times.now() + times.DAY else None
