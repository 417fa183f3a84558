"""Decide a claim on a slot that holds statements."""

from memscope_store.base.times import DAY, duration
from memscope_store.model.credit import is_proposed
from memscope_store.model.participants import PARTICIPANT, UNVOUCHED, is_hearsay
from memscope_store.model.phrases import closed, named, who
from memscope_store.model.state import ACCEPTED, GATED, PRUNED, SUPERSEDED, SUSPECTED, Decision, Held, Saying, SlotState
from memscope_store.model.turns import Claim
from memscope_store.policy.values import Policy

# In the detail of a claim that a person made with the repair `set`.
BY_REPAIR = "set"


def decide_statement(slot: SlotState, claim: Claim, saying: Saying, policy: Policy) -> list[Decision]:
    if claim.detail and claim.detail.get(BY_REPAIR):
        return _stated(slot, claim, saying)
    if claim.suspects:
        return [_suspicion(slot, claim, saying, policy)]
    if claim.retract:
        return _retraction(slot, claim, saying, policy)
    same = slot.holding(claim.value)
    rivals = _deciding_rivals(slot, claim, same, saying, policy) if policy.supersession.enabled else []
    if same and (saying.role == PARTICIPANT or (is_hearsay(same) and saying.role == "assistant")):
        reason = f"{named(same.value)} was repeated by {who(saying)}, which confirms nothing, so its age stands."
        return [Decision(GATED, "echo", reason, claim.value, same.fact, same.observation)]
    if same and same.vouched and saying.role == "assistant" and policy.trust.gate_echo:
        reason = (
            f"The assistant repeated {closed(named(same.value))} Only a user confirms a user's word, so its age stands."
        )
        return [Decision(GATED, "echo", reason, claim.value, same.fact, same.observation)]
    if same:
        return _corroboration(same, rivals, claim, saying, policy)
    if policy.supersession.enabled and (late := _backfill(slot, rivals, claim, saying, policy)):
        return [late]
    if stronger := _stronger(rivals, saying, policy):
        return [_outranked(stronger, claim, saying, f"said {named(claim.value)}")]
    if protected := _protected(rivals, claim, saying, policy):
        return [protected]
    if not rivals:
        place = "A further value" if slot.held else "The first value" if not slot.closed_at else "A new value"
        reason = f"{place} for this slot: {who(saying)} said {closed(named(claim.value))}"
        return [Decision(ACCEPTED, "new", reason, claim.value, saying.observation)]
    if saying.role == PARTICIPANT:
        # Any other participant may be the owner.
        reason = (
            f"A participant's word retires nothing, so {named(claim.value)} and {named(rivals[0].value)} both stay."
        )
        return [Decision(ACCEPTED, "same-snapshot", reason, claim.value, saying.observation, rivals[0].observation)]
    return _replacement(rivals, claim, saying, policy)


def _stated(slot: SlotState, claim: Claim, saying: Saying) -> list[Decision]:
    """A person's repair holds under every policy."""
    same, new = slot.holding(claim.value), named(claim.value)
    rivals = _rivals(slot, claim, same)
    prior = next((held.observation for held in (*rivals, same) if held), None)
    reason = f"{new} was stated by a repair, as the user's word."
    decisions = [Decision(ACCEPTED, "stated", reason, claim.value, same.fact if same else saying.observation, prior)]
    for rival in rivals:
        reason = f"{named(rival.value)} was replaced by {new} in a repair."
        decisions.append(Decision(SUPERSEDED, "stated", reason, rival.value, rival.fact, rival.observation))
    return decisions


def _rivals(slot: SlotState, claim: Claim, same: Held | None) -> list[Held]:
    """The facts that cannot be true beside the claim, the latest first."""
    if slot.kind == "many" or claim.kind == "many":
        replaced = slot.holding(claim.replaces)
        return [replaced] if replaced and replaced is not same else []
    return sorted((held for held in slot.held.values() if held is not same), key=lambda held: -held.observation)


def _deciding_rivals(slot: SlotState, claim: Claim, same: Held | None, saying: Saying, policy: Policy) -> list[Held]:
    """A claim that only joins a contest retires nothing, so the latest rival and the user's latest speak for all."""
    may_join = len(slot.held) > 1 and not claim.correction and "many" not in (slot.kind, claim.kind)
    if may_join and (sitting := slot.sitting()) and _shares_snapshot(sitting.latest, saying, policy):
        days = policy.supersession.protect_after_days
        if not days or saying.at - sitting.since < days * DAY:
            return [] if same else [held for held in (sitting.latest, sitting.latest_vouched) if held]
    return _rivals(slot, claim, same)


def _shares_snapshot(held: Held, saying: Saying, policy: Policy) -> bool:
    return policy.supersession.snapshot_guard and held.snapshot == saying.snapshot


def _yields(held: Held, saying: Saying) -> bool:
    """A participant's word gives way to the user's, whichever came first."""
    return saying.role == "user" and is_hearsay(held)


def _stronger(facts: list[Held], saying: Saying, policy: Policy) -> Held | None:
    if saying.role not in UNVOUCHED or not policy.trust.gate_weaker_source:
        return None
    return next((held for held in facts if held.vouched and not is_hearsay(held)), None)


def _outranked(held: Held, claim: Claim, saying: Saying, deed: str) -> Decision:
    if saying.role == PARTICIPANT:
        # It names no fact: a contest would carry a stranger's words into every brief.
        reason = f"A participant {deed}, but the user had said {closed(named(held.value))} The user's word stands."
        return Decision(GATED, "weaker-source", reason, claim.value, None, held.observation)
    reason = (
        f"The assistant {deed}, but the user had said {closed(named(held.value))} The user's word stands, as contested."
    )
    return Decision(GATED, "weaker-source", reason, claim.value, held.fact, held.observation)


def _protected(rivals: list[Held], claim: Claim, saying: Saying, policy: Policy) -> Decision | None:
    if not (days := policy.supersession.protect_after_days):
        return None
    for held in rivals:
        if (stood := saying.at - (held.since or saying.at)) >= days * DAY:
            reason = (
                f"{named(claim.value)} was refused: {named(held.value)} had stood for {duration(stood)}, "
                f"and this policy protects a fact after {days:g} days."
            )
            return Decision(GATED, "protected", reason, claim.value, held.fact, held.observation)
    return None


def _corroboration(same: Held, rivals: list[Held], claim: Claim, saying: Saying, policy: Policy) -> list[Decision]:
    gap = saying.at - (same.confirmed_at or saying.at)
    effect = f"{duration(gap)} later, which resets its age" if gap >= 0 else "at an earlier time, so its age stands"
    reason = f"{named(same.value)} was said again by {who(saying)}, {effect}."
    decisions = [Decision(ACCEPTED, "corroborated", reason, claim.value, same.fact, same.observation)]
    for rival in rivals:
        if saying.at >= (rival.confirmed_at or 0) and not _stronger([rival], saying, policy):
            decisions += _retire(rival, claim, saying, policy)
    return decisions


def _backfill(slot: SlotState, rivals: list[Held], claim: Claim, saying: Saying, policy: Policy) -> Decision | None:
    newer = [r for r in rivals if (r.confirmed_at or 0) > saying.at and not _shares_snapshot(r, saying, policy)]
    newer = [rival for rival in newer if not _yields(rival, saying)]
    closed_at = max(saying.withdrawn_at, 0 if "many" in (slot.kind, claim.kind) else slot.closed_at)
    if newer:
        settled_at, prior = newer[0].confirmed_at or 0, newer[0].observation
        since = f"{named(newer[0].value)} was last confirmed"
    elif closed_at > saying.at:
        settled_at, prior, since = closed_at, None, "this slot was last settled"
    else:
        return None
    gap = settled_at - saying.at
    reason = f"{named(claim.value)} arrived late: it was said {duration(gap)} before {since}, so it is only history."
    return Decision(SUPERSEDED, "backfill", reason, claim.value, saying.observation, prior)


def _replacement(rivals: list[Held], claim: Claim, saying: Saying, policy: Policy) -> list[Decision]:
    retired = {rival.fact: _retire(rival, claim, saying, policy) for rival in rivals}
    new = named(claim.value)
    if staying := [rival for rival in rivals if not retired[rival.fact]]:
        prior, rule = staying[0], "same-snapshot"
        reason = f"{new} and {named(prior.value)} were said in one conversation, so both stay, as contested."
    elif retired[rivals[0].fact][0].decision == PRUNED:
        prior, rule = rivals[0], "correction"
        reason = f"{new} corrects {named(prior.value)}, said earlier in the same conversation."
    else:
        prior, rule = rivals[0], "newer-statement"
        reason = f"{new} takes over from {named(prior.value)}: {who(saying)} said so {_later(prior, saying)}."
    accepted = Decision(ACCEPTED, rule, reason, claim.value, saying.observation, prior.observation)
    return [accepted, *(decision for decisions in retired.values() for decision in decisions)]


def _retire(rival: Held, claim: Claim, saying: Saying, policy: Policy) -> list[Decision]:
    old, new = named(rival.value), named(claim.value)
    if _yields(rival, saying) or not _shares_snapshot(rival, saying, policy):
        reason = f"{old} was replaced by {new}: {who(saying)} said so {_later(rival, saying)}."
        return [Decision(SUPERSEDED, "newer-statement", reason, rival.value, rival.fact, rival.observation)]
    if claim.correction and saying.at >= (rival.confirmed_at or 0):
        reason = f"{old} was corrected to {new} by {who(saying)}, within the same conversation."
        return [Decision(PRUNED, "corrected", reason, rival.value, rival.fact, rival.observation)]
    return []


def _later(held: Held, saying: Saying) -> str:
    place = "the same" if held.snapshot == saying.snapshot else "another"
    gap = saying.at - (held.confirmed_at or saying.at)
    return f"{duration(abs(gap))} {'earlier' if gap < 0 else 'later'}, in {place} conversation"


def _retraction(slot: SlotState, claim: Claim, saying: Saying, policy: Policy) -> list[Decision]:
    if not policy.supersession.enabled:
        return [Decision(GATED, "keep-everything", "This policy never retires a fact.", claim.value)]
    named_fact = slot.holding(claim.value)
    targets = list(slot.held.values()) if claim.value is None else [named_fact] if named_fact else []
    if not targets:
        reason = f"{named(claim.value) or 'A value'} was said to hold no longer, but it was not a current fact."
        return [Decision(GATED, "nothing-to-retract", reason, claim.value)]
    if is_proposed(claim.detail) and "newer" in (claim.detail or {}):
        return [_proposed_replacement(targets[0], claim, saying, policy)]
    return [_retract(target, claim, saying, policy) for target in targets]


def _proposed_replacement(target: Held, claim: Claim, saying: Saying, policy: Policy) -> Decision:
    """A model says that its statement in another slot replaces this fact. The guards of a slot hold here too."""
    value, newer = named(target.value), (claim.detail or {})["newer"]
    if not newer:
        reason = f"{value} stays: the statement that was to replace it was not accepted."
        return Decision(GATED, "nothing-to-retract", reason, claim.value)
    retired = _retract(target, claim, saying, policy)
    if retired.rule != "newer-statement":
        return retired
    if protected := _protected([target], claim._replace(value="Its replacement"), saying, policy):
        return protected._replace(value=claim.value)
    if _shares_snapshot(target, saying, policy) and not claim.correction:
        reason = f"{value} may be outdated, but both were said in one conversation, so nothing was retired."
        return Decision(GATED, SUSPECTED, reason, target.value, target.fact, target.observation, {"newer": newer})
    return retired


def _retract(target: Held, claim: Claim, saying: Saying, policy: Policy) -> Decision:
    value = named(target.value)
    if (gap := (target.confirmed_at or 0) - saying.at) > 0:
        reason = f"This retraction arrived late: it was said {duration(gap)} before {value} was last confirmed."
        return Decision(SUPERSEDED, "backfill", reason, target.value, None, target.observation)
    if _stronger([target], saying, policy):
        return _outranked(target, claim, saying, "said that it no longer holds")
    if saying.role == PARTICIPANT:
        reason = f"A participant's word retires nothing, so {value} stays."
        return Decision(GATED, "weaker-source", reason, claim.value, None, target.observation)
    if newer := (claim.detail or {}).get("newer"):
        reason = f"{value} was replaced by a later statement: {who(saying)} said so {_later(target, saying)}."
        return Decision(
            SUPERSEDED, "newer-statement", reason, target.value, target.fact, target.observation, {"newer": newer}
        )
    reason = f"{value} no longer holds: {who(saying)} said so {_later(target, saying)}."
    return Decision(PRUNED, "retracted", reason, target.value, target.fact, target.observation)


def _suspicion(slot: SlotState, claim: Claim, saying: Saying, policy: Policy) -> Decision:
    """The claim names the fact that a statement may have replaced."""
    held, newer = slot.holding(claim.value), (claim.detail or {}).get("newer")
    if not policy.supersession.enabled:
        return Decision(GATED, "keep-everything", "This policy never doubts a fact.", claim.value)
    if not held or not newer or saying.at < (held.confirmed_at or 0) or _stronger([held], saying, policy):
        reason = (
            f"This casts no doubt on {named(claim.value)}: only a later word of as much weight can, on a current fact."
        )
        return Decision(GATED, "nothing-to-retract", reason, None)
    reason = (
        f"{named(held.value)} may be outdated by what {who(saying)} said {_later(held, saying)}. "
        "The ground is not sure, so nothing was retired."
    )
    return Decision(GATED, SUSPECTED, reason, held.value, held.fact, held.observation, {"newer": newer})
