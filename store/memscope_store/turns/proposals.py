"""Check what an extractor with context proposed, and put it as claims for the rules to decide."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.masking import find_secrets, mask
from memscope_store.base.private import MASK
from memscope_store.model.phrases import short
from memscope_store.model.turns import NOTE, Claim, fold
from memscope_store.turns.parsing import MOST_CLAIMS, parse_claim, safe_claims

Span = tuple[int, int]
_LONGEST_REASON = 300
_LONGEST_NOTE_NAME = 1000
_LINK = "the model named it"


class Target(NamedTuple):
    """A shown fact, as the store has it."""

    slot: str
    value: str


class Proposed(NamedTuple):
    claim: Claim
    why: str


def proposed_claims(given: object, body: bytes, own: Sequence[Span], shown: Mapping[int, Target]) -> list[Proposed]:
    """`own` are the bytes that the extractor saw. Raises InputError if any claim is malformed."""
    if not isinstance(given, list | tuple) or len(given) > MOST_CLAIMS:
        raise InputError(f"claims must be a list of at most {MOST_CLAIMS:,}, not {excerpt(given)}")
    return [each for fields in given for each in _proposed(fields, body, own, shown)]


def stated_reason(text: str, beside: str = "") -> str:
    """One masked line. A credential that is named as one `beside` it is masked too."""
    text = text[: 100 * _LONGEST_REASON].encode(errors="replace").decode()
    return short(mask(text, find_secrets(beside)), _LONGEST_REASON)


def _proposed(given: object, body: bytes, own: Sequence[Span], shown: Mapping[int, Target]) -> list[Proposed]:
    if not isinstance(given, Mapping):
        raise InputError(f"a claim must be a JSON object, not {excerpt(given)}")
    fields = {key: value for key, value in given.items() if value is not None}
    why, quote, replaces = _text(fields, "why"), _text(fields, "quote"), _fact_id(fields.pop("replaces", None))
    span = _found(quote, body, own)
    target = None if replaces is None else shown.get(replaces)
    if fields.get("retract") is True and replaces is not None:
        fields = {"retract": True, "slot": target.slot if target else str(replaces)}
    claim = _parsed(fields, quote or b"\n".join(body[start:end] for start, end in own).decode())
    why = stated_reason(why, f"{claim.slot}: {claim.value}")
    start, end = span or (0, len(body))
    (claim,) = safe_claims(body, (claim._replace(start=start, end=end, gate=None if span else "not-verbatim"),))
    if MASK * 4 in str(claim.value):
        claim = claim._replace(gate=claim.gate or "secret")
    unshown = Claim(None, None, start, end, gate="not-shown")
    if claim.gate:
        claims = [claim]
    elif claim.retract:
        targets = _withdrawn(claim, shown) if replaces is None else [target] if target else []
        claims = [_against(each, claim, {}) for each in targets] or [unshown]
    elif target:
        claims = _replacing(claim, target)
    else:
        claims = [claim] if replaces is None else [claim, unshown]
    return [Proposed(each, why) for each in claims]


def _parsed(fields: dict[str, Any], quote: str) -> Claim:
    if str(fields.get("kind")).strip().lower() != NOTE:
        return parse_claim(fields, quote.encode(errors="replace"))
    claim = parse_claim({**fields, "kind": None, "slot": NOTE, "value": fields.get("value") or quote}, b"")
    return claim._replace(slot=short(claim.value, _LONGEST_NOTE_NAME), kind=None if claim.retract else NOTE)


def _replacing(claim: Claim, target: Target) -> list[Claim]:
    if fold(claim.slot or "") == fold(target.slot) and not claim.rejected:
        return [claim._replace(replaces=target.value)]
    # The writer fills in which fact the newer one is.
    return [claim, _against(target, claim, {"newer": None})]


def _against(target: Target, claim: Claim, detail: dict[str, None]) -> Claim:
    link = {"link": _LINK, **detail}
    return Claim(*target, claim.start, claim.end, retract=True, correction=claim.correction, detail=link)


def _withdrawn(claim: Claim, shown: Mapping[int, Target]) -> list[Target]:
    in_slot = [target for target in shown.values() if fold(target.slot) == fold(claim.slot or "")]
    return [target for target in in_slot if claim.value is None or fold(str(claim.value)) == fold(target.value)]


def _found(quote: str, body: bytes, own: Sequence[Span]) -> Span | None:
    if not quote:
        return own[0][0], own[-1][1]
    wanted = quote.encode(errors="surrogatepass")
    starts = (body.find(wanted, start, end) for start, end in own)
    return next(((start, start + len(wanted)) for start in starts if start >= 0), None)


def _text(fields: dict[str, Any], name: str) -> str:
    if not isinstance(text := fields.pop(name, ""), str):
        raise InputError(f"{name} must be a string, not {excerpt(text)}")
    return text.strip()


def _fact_id(given: object) -> int | None:
    if given is None or (isinstance(given, int) and not isinstance(given, bool)):
        return given
    raise InputError(f"replaces must be a fact's id, not {excerpt(given)}")
