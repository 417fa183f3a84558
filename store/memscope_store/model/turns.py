"""A turn and the claims it makes, once checked."""

import math
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

ROLES = ("user", "assistant", "tool", "system", "sensor")
KINDS = ("one", "many", "reading", "topic")
LANES = ("standing", "episodic", "status")
DEFAULT_SCOPE = "default"
# A slot of this kind is a whole sentence, so its name would only repeat its value.
NOTE = "note"
# Slots of these kinds follow an operator. Their kind is also their variant, so no statement ever lands in one.
READING, TOPIC = CONSOLIDATED = ("reading", "topic")
# What stands in place of a name or value that was erased.
ERASED = "(erased)"
# The role, and the gate, of a turn that its own program took back. Its speaker is the role that it had.
UNDONE = "undone"

Value = str | float


class Claim(NamedTuple):
    """What a span of a turn says about a slot. Without a slot it only marks text that was refused."""

    slot: str | None
    value: Value | None
    start: int
    end: int
    kind: str | None = None
    lane: str | None = None
    confidence: float = 1.0
    retract: bool = False
    correction: bool = False
    replaces: str | None = None
    rejected: bool = False
    gate: str | None = None
    detail: Mapping[str, Any] | None = None
    # It only casts doubt on the fact that has this value.
    suspects: bool = False


class Turn(NamedTuple):
    body: bytes
    at: int | None = None
    scope: str = DEFAULT_SCOPE
    session: str | None = None
    role: str = "user"
    speaker: str | None = None
    # None asks capture to find the claims; an empty tuple says that there are none.
    claims: tuple[Claim, ...] | None = None
    identity: bytes | None = None
    # Whether the identity comes from an id, which another text could reuse.
    named: bool = False
    # Identities under which an earlier release may have stored these words.
    formerly: tuple[bytes, ...] = ()
    # The same, from an id that other texts share, so that the stored text has to match too.
    former_id: bytes | None = None
    # What was masked in it, until turns/repeated_secrets.py has taken note. These are never stored.
    secrets: tuple[str, ...] = ()
    # A whole line of an export. It is restored, and not decided again.
    exported: dict[str, Any] | None = None


def time_prefix(at: int) -> bytes:
    """Opens the identity of a dated turn that has no id, so that the index of identities grows at one end."""
    return at.to_bytes(8)


def fold(text: str) -> str:
    """The form in which keys and values are compared: no regard to case or spacing."""
    if text.isascii():
        return " ".join(text.lower().split())
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def show_value(value: Value | None) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e5 <= abs(value) < 1e12 else f"{value:.5g}"
    return value or ""


def as_number(value: Value | None) -> float | None:
    try:
        number = float(value) if value is not None and "_" not in str(value) else math.nan
    except ValueError:
        return None
    # Adding zero turns -0.0, which SQLite would not give back, into 0.0.
    return number + 0.0 if math.isfinite(number) else None
