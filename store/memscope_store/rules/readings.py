"""Decide a claim on a slot that follows an operator: a reading, or a topic."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from memscope_store.base.errors import InputError
from memscope_store.base.times import duration
from memscope_store.model.state import ACCEPTED, GATED, SUPERSEDED, Decision, Held, Saying, SlotState
from memscope_store.model.turns import TOPIC, Claim, show_value
from memscope_store.operators.stepping import step
from memscope_store.operators.topics import topic_step
from memscope_store.policy.values import Policy


class LastStep(NamedTuple):
    """An operator's state, and the time of the last observation that it took."""

    state: Mapping[str, Any] | None = None
    at: int = 0


def decide_observation(slot: SlotState, last: LastStep, claim: Claim, saying: Saying, policy: Policy) -> list[Decision]:
    held = next(iter(slot.held.values()), None)
    if (gap := max(last.at, slot.closed_at) - saying.at) > 0:
        reason = f"This arrived late: it is from {duration(gap)} before the slot's latest, so it is only history."
        return [Decision(SUPERSEDED, "backfill", reason, claim.value, None, held.observation if held else None)]
    if claim.kind == TOPIC:
        return [_topic(held, last, claim, saying, policy)]
    return _reading(slot.name, held, last, claim, saying, policy)


def _reading(
    name: str, held: Held | None, last: LastStep, claim: Claim, saying: Saying, policy: Policy
) -> list[Decision]:
    assert isinstance(claim.value, float)
    tuning = policy.tuning(name)
    taken = step(tuning, last.state, claim.value, saying.speaker)
    evidence = {"operator": tuning.operator, "estimate": taken.estimate + 0.0, **taken.evidence, "state": taken.state}
    reason = f"{show_value(claim.value)} was {'held back' if taken.outcome == 'gated' else 'taken'}: {taken.reason}."
    if held is None or taken.outcome != "level":
        decision, rule = (GATED, "outlier") if taken.outcome == "gated" else (ACCEPTED, "reading")
        return [
            Decision(decision, rule, reason, claim.value, held.fact if held else saying.observation, None, evidence)
        ]
    ended = taken.evidence["was"] + 0.0
    retirement = f"The level of {show_value(ended)} ended: {taken.reason}."
    return [
        Decision(ACCEPTED, "new-level", reason, claim.value, saying.observation, held.observation, evidence),
        Decision(SUPERSEDED, "new-level", retirement, ended, held.fact, held.observation),
    ]


def _topic(held: Held | None, last: LastStep, claim: Claim, saying: Saying, policy: Policy) -> Decision:
    try:
        taken = topic_step(policy.topic, last.state, (claim.detail or {})["vector"])
    except InputError as error:
        return Decision(GATED, "wrong-size", f"This cannot be compared with the topic: {error}.", claim.value)
    evidence = {"drift": taken.drift, "state": taken.state}
    fact = held.fact if held else saying.observation
    return Decision(ACCEPTED, "topic", f"This was blended in: {taken.reason}.", claim.value, fact, None, evidence)
