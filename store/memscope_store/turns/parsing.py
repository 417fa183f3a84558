"""Check the mappings of memscope's own turn format."""

import math
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from itertools import islice
from typing import Any
from uuid import UUID

from memscope_store.base import times
from memscope_store.base.errors import InputError, excerpt, one_of
from memscope_store.base.masking import find_secrets, hide_known, mask, mask_credentials, secret_spans
from memscope_store.base.masking.labels import stored_label
from memscope_store.base.private import hide_private
from memscope_store.model.phrases import short
from memscope_store.model.turns import (
    DEFAULT_SCOPE,
    KINDS,
    LANES,
    READING,
    ROLES,
    TOPIC,
    Claim,
    Turn,
    Value,
    as_number,
    time_prefix,
)
from memscope_store.operators.topics import unit
from memscope_store.turns.exported import LOGGED, checksum, with_whole_numbers
from memscope_store.turns.private_claims import without_private

MOST_TURN_BYTES = 16 * 2**20
MOST_CLAIMS = 1000
MOST_NAME_CHARACTERS = 1000
MOST_VALUE_CHARACTERS = 100_000
_LONGEST_LABEL = 200

_TURN_KEYS = frozenset(("text", "at", "session", "scope", "role", "speaker", "claims", "id", LOGGED))
_CLAIM_KEYS = ("slot", "value", "quote", "kind", "lane", "confidence", "retract", "correction", "rejected", "vector")
_CLAIM_KEY_SET = frozenset(_CLAIM_KEYS)
_OTHER_NAMES = {"content": "text", "timestamp": "at", "time": "at", "created_at": "at", "session_id": "session"}
READ_KEYS = _TURN_KEYS | _OTHER_NAMES.keys()
_OTHER_ROLES = {"human": "user", "ai": "assistant", "function": "tool", "developer": "system"}


def parse_turn(given: object) -> Turn:
    """The turn has an identity unless it has neither an id nor a time."""
    fields = _fields(given, "a turn", _TURN_KEYS)
    if LOGGED in fields:
        return _exported(dict(fields))
    text = fields.get("text")
    if not isinstance(text, str):
        raise InputError('"text" is missing' if text is None else f"text must be a string, not {excerpt(text)}", "text")
    body = _encoded(text, "text")
    if len(body) > MOST_TURN_BYTES:
        raise InputError(f"text is {len(body):,} bytes; the limit for a turn is {MOST_TURN_BYTES // 2**20} MB", "text")
    role = _role(fields.get("role"))
    scope = scope_name(fields.get("scope")) or DEFAULT_SCOPE
    at = _time(fields.get("at"))
    body, claims, secrets = _masked(text, body, _claims(fields.get("claims"), body))
    session, speaker = checked_name(fields.get("session"), "session"), checked_name(fields.get("speaker"), "speaker")
    given_id = checked_name(fields.get("id"), "id")
    turn = _with_identity(Turn(body, at, scope, session, role, speaker, claims), given_id)
    names = scope, session, speaker, given_id
    labels = (
        stored_label(scope),
        session and stored_label(session),
        speaker and stored_label(speaker),
        given_id and stored_label(given_id),
    )
    if labels != names:
        # An earlier release knew the turn by the names as they were given.
        formerly = (turn.identity,) if turn.identity else ()
        turn = _with_identity(Turn(body, at, labels[0], labels[1], role, labels[2], claims), labels[3])
        turn = turn._replace(formerly=formerly)
    return turn._replace(secrets=tuple(dict.fromkeys(secrets))) if secrets else turn


def _exported(line: dict[str, Any]) -> Turn:
    if not isinstance(line[LOGGED], dict) or line[LOGGED].get("check") != checksum(line):
        raise InputError(f'it was changed after its export; without its "{LOGGED}" key it is read as a new turn')
    if any(isinstance(line[LOGGED].get(key), float) for key in ("line", "known_at")):
        line = with_whole_numbers(line)
    return Turn(b"", scope=stored_label(scope_name(line.get("scope")) or DEFAULT_SCOPE), exported=line)


def _with_identity(turn: Turn, given_id: str | None) -> Turn:
    if given_id is not None:
        return Turn(*turn[:7], identity_of("id", turn.scope, given_id), True)
    return turn if turn.at is None else Turn(*turn[:7], time_prefix(turn.at) + content_identity(turn))


def without_known(turn: Turn, secrets: list[str]) -> Turn:
    """The turn with credentials from elsewhere hidden, also from an identity that was made of its text."""
    if not secrets:
        return turn
    body = hide_known(turn.body.decode(), secrets).encode()
    claims = turn.claims and _masked_claims(turn.claims, secrets)
    if (body, claims) == (turn.body, turn.claims):
        return turn
    turn = turn._replace(body=body, claims=claims)
    return turn if turn.named else _with_identity(turn._replace(identity=None), None)


def scope_name(given: object) -> str | None:
    """A scope as a turn would name it. A credential in it is still to be masked."""
    return None if given is None else checked_name(given, "scope") or DEFAULT_SCOPE


def extracted(turn: Turn, given: Iterable[object]) -> Turn:
    """The turn with an extractor's claims. One whose quote is not in the turn is kept, to be gated."""
    claims = []
    for fields in islice(given, MOST_CLAIMS):
        try:
            claims.append(parse_claim(fields, turn.body))
        except InputError as error:
            if error.field != "quote" or not isinstance(fields, Mapping):
                raise InputError(f"the extractor gave a bad claim: {error}", error.field) from None
            claims.append(parse_claim({**fields, "quote": None}, turn.body)._replace(gate="not-verbatim"))
    body, safe, _ = _masked(turn.body.decode(), turn.body, tuple(claims))
    return turn._replace(body=body, claims=safe)


def safe_claims(body: bytes, claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
    """Claims on a turn that is already masked, with any credential or private text of their own hidden."""
    return _masked(body.decode(), body, claims)[1] or ()


def _masked(
    text: str, body: bytes, claims: tuple[Claim, ...] | None
) -> tuple[bytes, tuple[Claim, ...] | None, list[str]]:
    """Credentials and private text go here, at the door, so that not even a temporary file ever holds them."""
    hidden = hide_private(text)
    stated = _stated(claims)
    if claims and ("<" in stated or "<" in text):
        stated = _stated(claims := without_private(claims, text, hidden))
    if hidden is not text:
        text, body = hidden, hidden.encode()
    spans = secret_spans(text)
    if not (secrets := [text[start:end] for start, end in spans] + (find_secrets(stated) if stated else [])):
        return body, claims, secrets
    # Masking begins with the search that was just made, and for a tool's output that is most of the work.
    masked = mask_credentials(hide_private(text), secrets, lambda each: spans if each is text else secret_spans(each))
    return masked.encode(), claims and _masked_claims(claims, secrets), secrets


def _masked_claims(claims: tuple[Claim, ...], secrets: list[str]) -> tuple[Claim, ...]:
    safe = []
    for claim in claims:
        value = mask(claim.value, secrets) if isinstance(claim.value, str) else claim.value
        gate = "secret" if value != claim.value else claim.gate
        safe.append(claim._replace(slot=claim.slot and mask(claim.slot, secrets), value=value, gate=gate))
    return tuple(safe)


def _stated(claims: tuple[Claim, ...] | None) -> str:
    return "\n".join([f"{claim.slot}: {claim.value}" for claim in claims]) if claims else ""


def identity_of(*parts: object) -> bytes:
    return blake2b(ascii(parts).encode(), digest_size=16).digest()


def content_identity(turn: Turn) -> bytes:
    claims = turn.claims and [(claim.slot, claim.value, claim.start, claim.end, claim.retract) for claim in turn.claims]
    return blake2b(ascii((*turn[1:6], claims)).encode() + turn.body, digest_size=16).digest()


def parse_claim(given: object, body: bytes) -> Claim:
    fields = _fields(given, "a claim", _CLAIM_KEY_SET)
    if not _CLAIM_KEY_SET.issuperset(fields):
        raise one_of("claim field", next(key for key in fields if key not in _CLAIM_KEY_SET), _CLAIM_KEYS)
    if (slot := checked_name(fields.get("slot"), "slot")) is None:
        raise InputError('a claim needs a "slot"', "slot")
    retract = _switch(fields, "retract")
    start, end = _span(fields.get("quote"), body)
    kind, lane = _choice(fields, "kind", KINDS), _choice(fields, "lane", LANES)
    if kind == TOPIC and not isinstance(fields.get("value"), str | int | float | None) and "vector" not in fields:
        fields = {**fields, "value": None, "vector": fields["value"]}
    value, detail = _value(fields.get("value")), None
    if kind == READING and value is not None:
        value = _reading(value)
    elif kind == TOPIC or "vector" in fields:
        kind, value, detail = _topic(fields, kind, value, body[start:end])
    if value is None and not retract:
        raise InputError(f'the claim on {excerpt(slot)} needs a "value"', "value")
    confidence = _confidence(fields.get("confidence"))
    correction, rejected = _switch(fields, "correction"), _switch(fields, "rejected")
    return Claim(slot, value, start, end, kind, lane, confidence, retract, correction, None, rejected, None, detail)


def _fields(given: object, what: str, known: frozenset[str]) -> Mapping[str, Any]:
    if not isinstance(given, dict | Mapping):
        raise InputError(f"{what} must be a JSON object, not {excerpt(given)}", "claims" if "slot" in known else None)
    if known.issuperset(given):
        return given
    fields: dict[str, Any] = {}
    for key, value in given.items():
        if fields.setdefault(name := str(key).strip().lower(), value) != value:
            raise InputError(f"{excerpt(name)} is given twice, with different values", name)
    for other, name in _OTHER_NAMES.items():
        if other in fields and name in known and fields.get(name) is None:
            fields[name] = fields.pop(other)
    return fields


def _encoded(text: str, field: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{field} is not valid Unicode; save the file as UTF-8", field) from None


def checked_name(value: object, field: str) -> str | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | UUID):
        raise InputError(f"{field} must be a string, not {excerpt(value)}", field)
    name = str(value).strip()
    if len(name) > MOST_NAME_CHARACTERS:
        raise InputError(f"{field} is longer than {MOST_NAME_CHARACTERS} characters", field)
    if not name.isascii():
        _encoded(name, field)
    return name or None


def _role(value: object) -> str:
    role = "user" if value is None else str(value).strip().lower()
    if (role := _OTHER_ROLES.get(role, role)) not in ROLES:
        raise one_of("role", value, ROLES)
    return role


def _time(value: object) -> int | None:
    if value is None or value == "":
        return None
    if (at := times.parse_instant(value)) > times.now() + times.DAY:
        raise InputError(f"at {excerpt(value)} is more than a day ahead, and would move its scope's clock", "at")
    return at


def _claims(given: object, body: bytes) -> tuple[Claim, ...] | None:
    if given is None:
        return None
    if not isinstance(given, list | tuple):
        raise InputError(f"claims must be a list, not {excerpt(given)}", "claims")
    if len(given) > MOST_CLAIMS:
        raise InputError(f"the turn has {len(given):,} claims; the limit is {MOST_CLAIMS:,}", "claims")
    return tuple([parse_claim(claim, body) for claim in given])


def _value(value: object) -> Value | None:
    if value is None:
        return None
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"value {value} is not a finite number", "value")
    if not isinstance(value, str | int | float):
        raise InputError(f"value must be a string or a number, not {excerpt(value)}", "value")
    text = str(value).lower() if isinstance(value, bool) else str(value).strip()
    if len(text) > MOST_VALUE_CHARACTERS:
        raise InputError(f"value is longer than {MOST_VALUE_CHARACTERS:,} characters", "value")
    if not text.isascii():
        _encoded(text, "value")
    return text or None


def _reading(value: Value) -> float:
    if (number := as_number(value)) is None:
        raise InputError(f"a reading must be a finite number, not {excerpt(value)}", "value")
    return number


def _topic(
    fields: Mapping[str, Any], kind: str | None, value: Value | None, quote: bytes
) -> tuple[str | None, Value | None, dict[str, Any] | None]:
    """A topic's value is a label, which defaults to the quote."""
    vector = fields.get("vector")
    if vector is not None and kind not in (None, TOPIC):
        raise InputError(f'only a claim of kind "topic" takes a vector, and this one is {excerpt(kind)}', "vector")
    if vector is None and kind is None:
        return kind, value, None
    label = value or short(quote.decode(errors="ignore"), _LONGEST_LABEL) or "(no text)"
    # NumPy arrays, which is what embedding libraries return.
    vector = vector.tolist() if vector is not None and hasattr(vector, "tolist") else vector
    return TOPIC, label, None if vector is None else {"vector": [round(each, 7) for each in unit(vector)]}


def _span(quote: object, body: bytes) -> tuple[int, int]:
    if quote is None or quote == "":
        return 0, len(body)
    if not isinstance(quote, str):
        raise InputError(f"quote must be a string, not {excerpt(quote)}", "quote")
    wanted = _encoded(quote, "quote")
    if (start := body.find(wanted)) < 0:
        raise InputError(f"quote {excerpt(quote)} does not occur in the text", "quote")
    return start, start + len(wanted)


def _choice(fields: Mapping[str, Any], name: str, valid: tuple[str, ...]) -> str | None:
    if (value := fields.get(name)) is None:
        return None
    if (choice := str(value).strip().lower()) not in valid:
        raise one_of(name, value, valid)
    return choice


def _switch(fields: Mapping[str, Any], name: str) -> bool:
    if (value := fields.get(name)) is None or isinstance(value, bool):
        return bool(value)
    return _choice(fields, name, ("true", "false")) == "true"


def _confidence(value: Any) -> float:
    try:
        number = 1.0 if value is None else math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number <= 1:
        raise InputError(f"confidence must be a number from 0 to 1, not {excerpt(value)}", "confidence")
    return number
