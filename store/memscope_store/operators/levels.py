"""When a new level has taken over: once for a real jump, never for noise or drift, whatever the operator.

Three things must hold. The readings have left the old level and agree on another: `confirm`, `cusum` and `quorum`
decide that themselves, and for the rest a scout runs `confirm` beside them. The move is larger than the noise
explains. And the estimate has come at least half way, so that memory does believe it.
"""

from dataclasses import dataclass
from itertools import pairwise

from memscope_store.operators.machines import FEWEST_TO_JUDGE, Belief, Verdict, confirm
from memscope_store.operators.tuning import Tuning
from memscope_store.operators.window import Window, blend, distance, follow_noise, median

_LEAPING = ("confirm", "cusum", "quorum")
# A leap lands beyond the tolerance by its very definition, so it needs a margin to count as evidence.
_CLEARLY = 1.5


@dataclass(slots=True)
class Watch:
    """`level` follows the readings while they drift, and stands still once they have `left` it with a jump."""

    level: float
    scout: float
    run: int = 0
    noise: float = 0.0
    left: bool = False


def displaced_level(tuning: Tuning, watch: Watch, belief: Belief, window: Window, verdict: Verdict) -> float | None:
    """The level that this reading brought to an end, if it did."""
    adopted = _scout(tuning, watch, belief, window, verdict) == "adopted"
    watch.noise = follow_noise(watch.noise, window.recent, belief.count - tuning.window)
    if belief.count < FEWEST_TO_JUDGE:
        watch.level = window.median
        return None
    # A young estimate of the noise is often too low.
    noise = tuning.sigma or (belief.noise or watch.noise) * (1 + FEWEST_TO_JUDGE / belief.count)
    explained = max(tuning.tolerance * noise, window.floor)
    old, new, last = watch.level, watch.scout, window.recent[-tuning.run :]
    if abs(window.value - old) <= explained:
        watch.level, watch.left = blend(old, window.value, 0.1), False
        return None
    watch.left = watch.left or adopted or any(distance(*pair) > explained for pair in pairwise(window.recent[-2:]))
    move = distance(new, old)
    if not watch.left:
        watch.level = median(last)
        return None
    settled = all(abs(each - new) <= explained < abs(each - old) for each in last)
    agreed = move > explained if settled else adopted and move > _CLEARLY * explained
    if not agreed or verdict == "held" or distance(belief.estimate, new) >= move / 2:
        return None
    watch.level, watch.left = median(last) if settled else new, False
    return old


def _scout(tuning: Tuning, watch: Watch, belief: Belief, window: Window, verdict: Verdict) -> Verdict:
    if tuning.operator in _LEAPING:
        watch.scout, watch.run = belief.estimate, 0
        return verdict
    scout = Belief(watch.scout, belief.count, watch.run)
    found = confirm(tuning, scout, window)
    watch.scout, watch.run = scout.estimate, scout.run
    return found
