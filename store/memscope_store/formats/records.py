"""What every reader gives back."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.base.quoting import json_literal
from memscope_store.model.turns import Turn

# REPLACE retires a memory in favour of one that has another key.
WRITE, DELETE, REPLACE = "write", "delete", "replace"

# The role of words whose author the file does not name.
UNKNOWN_ROLE = "unknown"
_ROLES = {UNKNOWN_ROLE: UNKNOWN_ROLE, "user": "user", "human": "user", "tool": "tool", "function": "tool"}
_ROLES |= dict.fromkeys(("assistant", "ai", "model"), "assistant")

# Each JSON value, or the InputError that stands for it, with its line.
Values = Iterable[tuple[int, Any]]
# Each turn, or the reason why there is none, with its place for messages.
Turns = Iterable[tuple[str, Turn | InputError]]


@dataclass(frozen=True)
class Format:
    name: str
    # What the file cannot know, in sentences for the screen.
    limits: tuple[str, ...] = ()
    # Whether a memory can change or vanish without a trace, so that only a comparison of two passes shows it.
    forgets: bool = False
    # Whether the file is known to mix people, so that memories with no owner must not be compared.
    several_owners: bool = False
    # Whether its history, though it records every change, can be emptied without a trace.
    resets: bool = False
    # Whether that history was compared with all that the agent is served.
    served: bool = False


# Our own turns have no format, unless there is something to say of the file.
TURN_FILE = Format("turn file")


class Utterance(NamedTuple):
    """The words behind a record, where the file kept them."""

    text: str
    role: str = "user"
    speaker: str | None = None
    session: str | None = None
    # The file holds the words, but does not itself say that the record came from them.
    inferred: bool = False


class Place(NamedTuple):
    """Where the owning program keeps a memory. It becomes the fact's origin."""

    # Needed only where the record's key does not tell it.
    id: str | None = None
    file: str | None = None
    line: int | None = None
    commit: str | None = None
    # What else the program needs to find the memory, exactly as the file has it.
    address: tuple[str, ...] = ()


class Record(NamedTuple):
    """One thing that an outside store recorded about one of its memories."""

    key: str
    action: str
    text: str | None
    # As the file has it, so that an impossible time can be reported. None where there is none.
    at: object = None
    # With the text, tells this record from the memory's others. Without one, it is compared with what the slot holds.
    mark: object = None
    # None where the file does not tell whose memory it is.
    scope: str | None = None
    name: str | None = None
    utterance: Utterance | None = None
    rule: str | None = None
    reason: str | None = None
    inferred: bool = False
    # When the memory was created. A later record cannot be dated before it.
    born: object = None
    expires_at: int | None = None
    lane: str | None = None
    # More of the memory's text, to be searched but not shown.
    words: str = ""
    # Why we take this to replace the key's last text, where the file does not say so itself.
    succession: str | None = None
    place: Place | None = None
    # The keys of memories that the store itself judged to conflict with this one, each with its reason.
    rivals: tuple[tuple[str, str], ...] = ()


class Entry(NamedTuple):
    """What one version of a file did to one memory in it."""

    key: str
    # None where the memory was removed.
    text: str | None
    name: str
    rule: str
    reason: str
    # Byte offsets in the version.
    start: int = 0
    end: int = 0
    detail: Mapping[str, Any] | None = None
    inferred: bool = False


class Version(NamedTuple):
    """A file as it once stood, stored once for all the memories that it changed. All of it is masked already."""

    # Tells this version from the file's others.
    mark: tuple[object, ...]
    # None for removals, which leave no bytes to point at.
    body: bytes | None
    at: int | None
    entries: tuple[Entry, ...]
    speaker: str | None = None
    session: str | None = None


class Standing(NamedTuple):
    file: str
    line: int
    last_line: int
    headings: list[str]


class Outline(NamedTuple):
    """Where a file's memories stood from one time on. Only a look at that time works it out."""

    at: int
    file: str
    # Each with its key.
    standings: Callable[[], Iterable[tuple[str, Standing]]]


class History(NamedTuple):
    """The versions of one project's files, oldest first."""

    scope: str
    versions: Sequence[Version]
    # The time up to which a later reading will tell the same story, since what is only on disk may yet be committed.
    settled_at: int | None = None
    outlines: Sequence[Outline] = ()


@dataclass(frozen=True)
class Contents:
    """A store gives records in its own order. A conversation gives turns. Lines that were unreadable are in `turns`."""

    path: str
    format: Format | None = None
    records: Sequence[Record] = ()
    turns: Turns = ()
    modified_at: int | None = None
    # How many of the first records are known to be stored already.
    settled: int = 0
    # What the reader passed over, as plural phrases. It is complete once `turns` has been read.
    skipped: Counter[str] = field(default_factory=Counter)
    # In place of records, where memories are parts of files.
    history: History | None = None
    # Whether a later line may undo an earlier one.
    is_transcript: bool = False
    # What else is there and was not read, in sentences.
    notes: tuple[str, ...] = ()
    # Other files that were read with it, and may change by themselves.
    companions: tuple[Path, ...] = ()


def instant(when: object) -> int | None:
    try:
        return None if when is None else times.parse_instant(when)
    except InputError:
        return None


def plausible(when: object) -> int | None:
    """The instant, unless it is missing, unreadable or still to come."""
    at = instant(when)
    return at if at is not None and at <= times.now() + times.DAY else None


def in_time_order(records: Iterable[Record]) -> list[Record]:
    """For a table whose rows are rewritten in place. A record without a usable time stays after the one before it."""
    keyed, last = [], 0
    latest: dict[str, int] = {}
    for record in records:
        # A memory's own records keep their order, whatever their times say.
        last = latest[record.key] = max(plausible(record.at) or last, latest.get(record.key, 0))
        keyed.append((last, record))
    return [record for _, record in sorted(keyed, key=lambda pair: pair[0])]


def text_of(value: object) -> str:
    """Whatever a cell or a field holds, as text that can be stored."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def json_in(text: str) -> object:
    """None if the text is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def fields_of(value: object) -> Mapping[str, Any]:
    """A JSON object's fields under lower-case names. Anything else has none."""
    return {name.strip().lower(): each for name, each in value.items()} if isinstance(value, dict) else {}


def key_of(*parts: str) -> str:
    """A key for a memory that is known only by its text, from which no credential in that text can be guessed."""
    return blake2b(ascii([mask(part) for part in parts]).encode(), digest_size=12).hexdigest()


def role_of(name: object) -> str:
    """A role that is not known is not the user's."""
    return _ROLES.get(text_of(name).strip().lower(), "system")


def day_of(when: object) -> str:
    at = instant(when)
    return "an unknown day" if at is None else times.to_datetime(at).date().isoformat()


def side_file(path: Path, kind: str) -> Path:
    """SQLite's wal, shm or journal file for a database."""
    return Path(f"{path.resolve()}-{kind}")


def row_id(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 20 else None


def tool_call(name: str, **arguments: object) -> str:
    return f"{name}({json_literal(arguments)})"
