"""Where a rejected option is filed."""

from memscope_store.model.turns import Claim, fold
from memscope_store.policy.values import Policy

REJECTED = " (rejected)"
_LONGEST_RECORD = 400


def filed(claim: Claim, body: bytes, policy: Policy) -> Claim:
    """A rejection is a true record with its reason, kept beside its slot and never as a value of it."""
    option = str(claim.value)
    quote = body[claim.start : claim.end].decode(errors="ignore").strip()
    record = quote if fold(option) in fold(quote) and len(quote) <= _LONGEST_RECORD else f"{option} was rejected"
    # What-if files the claim again under another policy, so the claim as it came is kept.
    detail = {**(claim.detail or {}), "about": claim.slot, "option": option}
    if policy.supersession.rejections_compete:
        return claim._replace(value=record, kind=None, detail=detail)
    return claim._replace(slot=f"{claim.slot}{REJECTED}", value=record, kind="many", detail=detail)


def unfiled(claim: Claim) -> Claim:
    """A logged rejection as it came."""
    detail = dict(claim.detail or {})
    return claim._replace(slot=detail.pop("about"), value=detail.pop("option"), kind=None, detail=detail)
