"""What views return. Attributes are the JSON fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from functools import cache
from typing import Any

from memscope_store.base.times import iso
from memscope_store.model.turns import Value


@dataclass(frozen=True, slots=True)
class Receipt:
    source: int
    session: str | None
    role: str
    speaker: str | None
    at: datetime | None
    start: int
    end: int
    quote: str
    # "inferred" where an outside store kept the text but no link to it.
    basis: str = "recorded"
    # The proposal or the question that these words answer.
    replies_to: "Receipt | None" = None


@dataclass(frozen=True, slots=True)
class Origin:
    """Where another program keeps a fact."""

    format: str
    # That program's own id.
    id: str | None = None
    file: str | None = None
    line: int | None = None
    commit: str | None = None
    # What else that program needs to find it. Only fixes use this.
    address: tuple[str, ...] = field(default=(), kw_only=True, repr=False)


@dataclass(frozen=True, slots=True)
class Fact:
    id: int
    scope: str
    slot: str
    slot_id: int
    kind: str
    value: Value
    status: str
    lane: str
    confidence: float
    since: datetime | None
    confirmed_at: datetime | None
    age: str | None
    strength: float
    flags: tuple[str, ...]
    # What the assistant said against it, while that is unsettled.
    disputed_by: Value | None
    receipt: Receipt | None
    # The id of the later fact that may have replaced it, while that is unsettled.
    outdated_by: int | None = field(default=None, kw_only=True)
    # None for a fact of our own.
    origin: Origin | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class Recalled(Fact):
    score: float
    relevance: float
    # Each word of the query that was found, and where.
    matched: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Side:
    """One of the two statements that met in a decision."""

    value: Value | None
    receipt: Receipt | None


@dataclass(frozen=True, slots=True)
class Event:
    seq: int
    at: datetime | None
    known_at: datetime
    scope: str
    slot: str | None
    slot_id: int | None
    fact: int | None
    value: Value | None
    decision: str
    rule: str
    reason: str
    basis: str
    # The words that led to the decision; for one that no turn caused, the fact's latest receipt.
    receipt: Receipt | None
    said: Side | None
    prior: Side | None
    evidence: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Change:
    """One line of the Mirror."""

    scope: str
    slot: str
    slot_id: int
    kind: str
    now: Value | None
    was: Value | None
    line: str
    seq: int


@dataclass(frozen=True, slots=True)
class BriefFile:
    file: str
    # "given", "on-demand" or "never".
    load: str
    reason: str
    # What it costs when it is loaded.
    tokens: int
    # The user's own, and no part of the project.
    personal: bool = False


@dataclass(frozen=True, slots=True)
class Brief:
    text: str
    mirror: tuple[Change, ...]
    facts: tuple[Fact, ...]
    # Current facts that did not fit the budget.
    omitted: int
    # "recorded" only for what a transcript shows that a session was given.
    basis: str = "inferred"
    # An estimate.
    tokens: int = 0
    # Only on Markdown: whose brief it is, and each file in the order of loading.
    agent: str | None = None
    files: tuple[BriefFile, ...] = ()


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    scope: str
    session: str | None
    role: str
    speaker: str | None
    at: datetime | None
    sha256: str
    intact: bool
    body: bytes


@dataclass(frozen=True, slots=True)
class Handout:
    """One recorded time that an agent was handed a line. What does not apply is None."""

    at: datetime
    query: str | None
    # From 1.
    rank: int | None
    session: str | None


@dataclass(frozen=True, slots=True)
class Explanation:
    scope: str
    slot: str | None
    verdict: str
    summary: str
    facts: tuple[Fact, ...]
    events: tuple[Event, ...]
    # The live facts that contradict the first fact or may outdate it. Of a lead, later ones that may bear on it.
    rivals: tuple[Fact, ...] = ()
    # "outdated", "not-from-memory", "tool", "not-loaded" or "breaks-rule"; None if nothing is known to be wrong.
    cause: str | None = None
    # The part of the query that this explains.
    statement: str = ""
    # The decision at which it went wrong or, failing that, the one to look at first.
    turning_point: Event | None = None
    # What to do about it, in the terms of the program that owns the memory.
    fix: str | None = None
    # It is a lead, and no verdict.
    only_near: bool = False
    # Not even a good match: only the nearest.
    weak: bool = False
    # The memory, field or sentence that was found, and those of its words that the query has.
    line: str = ""
    matched: tuple[str, ...] = ()
    # What a verdict rests on; and when and why the line came and went.
    ground: str = ""
    history: tuple[str, ...] = ()
    # The latest first.
    given: tuple[Handout, ...] = ()


@dataclass(frozen=True, slots=True)
class Remains:
    """A place where words of an erasure still are."""

    cause: str
    reason: str
    place: str
    # False where they are in another scope, or in the store's own notes.
    in_scope: bool


@dataclass(frozen=True, slots=True)
class Forgotten:
    events: list[Event]
    remains: list[Remains]
    # False if erased words are somewhere that they should not be.
    complete: bool


def plain(value: Any) -> Any:
    """Any answer as the lists, dicts and scalars of its JSON form. A field that `repr` hides is left out."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, datetime):
        return iso(value)
    if names := _shown_fields(value.__class__):
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return [plain(item) for item in value]


@cache
def _shown_fields(kind: type) -> list[str]:
    return [each.name for each in fields(kind) if each.repr] if is_dataclass(kind) else []
