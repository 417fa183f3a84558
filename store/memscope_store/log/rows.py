"""The three sorts of row in the log, and the digests that chain them."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from hashlib import blake2b
from operator import itemgetter
from typing import Any, NamedTuple

from memscope_store.model.turns import Value

DIGEST_SIZE = 16
GENESIS = bytes(DIGEST_SIZE)
# Events of the whole store, and tallies of all scopes together, carry this in place of a scope.
ALL_SCOPES = 0
# In a recall's evidence: its search spanned scopes, and each of them has a recall at the same time.
SHARED = "shared"
RECORDED, INFERRED = "recorded", "inferred"


class SourceRow(NamedTuple):
    id: int
    scope: int
    identity: bytes | None
    at: int | None
    known_at: int
    session: str | None
    snapshot: int
    role: str
    speaker: str | None
    basis: str
    sha256: bytes | None
    salt: bytes


class ObservationRow(NamedTuple):
    id: int
    source: int
    slot: int | None
    start: int
    end: int
    name: str | None
    variant: str
    value: Value | None
    kind: str | None
    lane: str | None
    confidence: float
    detail: str | None
    salt: bytes


class EventRow(NamedTuple):
    """A decision or, with `decision` None, an input: a policy, recall, brief, sleep, repair or erasure."""

    seq: int
    scope: int
    at: int | None
    known_at: int
    recorded_at: int
    decision: str | None
    rule: str
    basis: str
    slot: int | None
    source: int | None
    observation: int | None
    prior: int | None
    fact: int | None
    value: Value | None
    reason: str
    evidence: str | None
    salt: bytes


Row = SourceRow | ObservationRow | EventRow


def columns(row_type: type[Row], alias: str = "") -> str:
    return ", ".join(f"{alias}.{name}" if alias else name for name in row_type._fields)


# What a digest covers in format 1, in order. Never edit these: every released store was hashed so.
_FORMAT_1 = {
    "SourceRow": "id scope identity at known_at session snapshot role speaker basis sha256",
    "ObservationRow": "id source slot start end name variant value kind lane confidence detail",
    "EventRow": "seq scope at known_at recorded_at decision rule basis slot source observation prior fact value reason "
    "evidence",
}


@cache
def _coverage(row_type: type[Row]) -> tuple[Callable[[Row], tuple[Any, ...]], list[str]]:
    """How to get a row's fields of format 1, and the names of those added since."""
    first, fields = _FORMAT_1[row_type.__name__].split(), row_type._fields
    return itemgetter(*map(fields.index, first)), sorted(set(fields) - {*first, "salt"})


def digest(row: Row) -> bytes:
    """Covers every field, the salt first. A source's bytes are covered through their SHA-256.

    A field added after format 1 counts only where it is set, so it cannot change the digest of an older row.
    """
    first, added = _coverage(type(row))  # type: ignore[arg-type]  # mypy takes a class for unhashable
    fields = first(row)
    if isinstance(row, SourceRow):
        fields = (*fields[:2], _as_hex(row.identity), *fields[3:-1], _as_hex(row.sha256))
    if added:
        fields += tuple((name, value) for name in added if (value := getattr(row, name)) is not None)
    return blake2b(row.salt + ascii(fields).encode(), digest_size=DIGEST_SIZE).digest()


def _as_hex(field: object) -> object:
    return field.hex() if field and isinstance(field, bytes) else field


def link(chain: bytes, event: bytes, observation: bytes, source: bytes, scope_name: str) -> bytes:
    return blake2b(chain + event + observation + source + scope_name.encode(), digest_size=DIGEST_SIZE).digest()


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def pack(values: Mapping[str, Any] | None) -> str | None:
    return _encode(values) if values else None


def unpack(text: str | None) -> dict[str, Any]:
    return json.loads(text) if text else {}
