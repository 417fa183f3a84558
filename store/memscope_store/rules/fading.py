"""Non-use fades, and sleep prunes."""

import math

from memscope_store.base.times import DAY, duration
from memscope_store.capture.personal import is_personal
from memscope_store.model.phrases import named
from memscope_store.model.state import PRUNED, Decision, Held, SlotState
from memscope_store.model.turns import LANES
from memscope_store.policy.values import Policy


def shortest_fade(policy: Policy) -> int | None:
    """How long a fact must lie idle before it could be pruned in any lane; None if nothing ever is."""
    half_lives = [days for lane in LANES if (days := policy.lane(lane).half_life_days)]
    if not (policy.fading.enabled and policy.fading.prune_below and half_lives):
        return None
    return min(int(min(half_lives) * -math.log2(policy.fading.prune_below) * DAY), 1000 * 365 * DAY)


def is_spared(slot: SlotState, held: Held, quote: str) -> bool:
    """A given claim, or an earlier release, may have put what is personal in a lane that fades."""
    has_older_rival = held.rivalled and any(other.rivalled and other.fact < held.fact for other in slot.held.values())
    return has_older_rival or (held.lane != "standing" and is_personal(f"{slot.name} {held.value} {quote}"))


def fade(held: Held, idle: int, policy: Policy) -> Decision | None:
    if (strength := policy.strength(held.lane, idle)) >= policy.fading.prune_below:
        return None
    reason = (
        f"{named(held.value)} faded: it was neither confirmed nor used for {duration(idle)}. In the {held.lane} lane "
        f"that leaves {strength:.1%} of its strength, and sleep prunes below {policy.fading.prune_below:.1%}."
    )
    return Decision(PRUNED, "faded", reason, held.value, held.fact, held.observation, {"strength": round(strength, 4)})
