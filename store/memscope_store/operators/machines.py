"""The operators. Each moves a belief on by one reading and says what it did with the reading."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Literal

from memscope_store.operators.tuning import Tuning
from memscope_store.operators.window import EPSILON, LARGEST, Window, blend, follow_noise, median

# "adopted" is a leap of the estimate to the readings, where "taken" moves it part of the way.
Verdict = Literal["taken", "held", "adopted"]
# Fewer readings than this have no spread worth the name.
FEWEST_TO_JUDGE = 4


@dataclass(slots=True)
class Belief:
    """`count` includes the current reading. `run` is negative for a run below the estimate."""

    estimate: float
    count: int = 1
    run: int = 0
    slow: float = 0.0
    fast: float = 0.0
    rise: float = 0.0
    fall: float = 0.0
    noise: float = 0.0
    # What the last verdict rested on.
    support: int = 0
    tolerance: float = 0.0


def believing(estimate: float, count: int = 1) -> Belief:
    return Belief(estimate, count, slow=estimate, fast=estimate)


def extend_run(run: int, above: bool) -> int:
    if above:
        return run + 1 if run > 0 else 1
    return run - 1 if run < 0 else -1


def accumulate(tuning: Tuning, total: float, deviation: float) -> float:
    """One side of Page's CUSUM, with the deviation in standard deviations."""
    clip = tuning.cusum_clip or LARGEST
    return max(0.0, min(total + max(-clip, min(deviation, clip)) - tuning.cusum_slack, LARGEST))


def mean(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    belief.estimate = blend(belief.estimate, window.value, 1 / belief.count)
    return "taken"


def ewma(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    belief.estimate = blend(belief.estimate, window.value, tuning.rate)
    return "taken"


def moving_median(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    belief.estimate = window.median
    return "taken"


def gate(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    belief.support, belief.tolerance = window.support, window.tolerance
    if window.support < tuning.support:
        return "held"
    belief.estimate = blend(belief.estimate, window.value, tuning.gate_rate)
    return "taken"


def two_channel(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    belief.support, belief.tolerance = window.support, window.tolerance
    value, supported = window.value, window.support >= tuning.support
    if supported:
        belief.slow = blend(belief.slow, value, tuning.rate)
    if abs(value - belief.slow) > window.tolerance:
        belief.fast = blend(belief.fast, value, tuning.fast_rate)
        belief.run = extend_run(belief.run, value > belief.slow)
    else:
        belief.run, belief.fast = 0, belief.slow
    persistent = abs(belief.run) >= tuning.run
    belief.estimate = belief.fast if persistent else belief.slow
    return "taken" if supported or persistent else "held"


def confirm(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    value, tolerance = window.value, window.tolerance
    belief.tolerance = tolerance
    if belief.count <= tuning.window:
        belief.estimate, belief.support = window.median, window.support
        far = belief.count >= FEWEST_TO_JUDGE and abs(value - window.median) > tolerance
        return "held" if far else "taken"
    if abs(value - belief.estimate) <= tolerance:
        belief.estimate, belief.run = blend(belief.estimate, value, tuning.rate), 0
        return "taken"
    belief.run = extend_run(belief.run, value > belief.estimate)
    belief.support = abs(belief.run)
    if belief.support >= tuning.run:
        last = window.recent[-tuning.run :]
        level = median(last)
        if all(abs(each - level) <= tolerance for each in last):
            belief.estimate, belief.run = level, 0
            return "adopted"
    return "held"


def cusum(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    if not tuning.sigma:
        belief.noise = follow_noise(belief.noise, window.recent, belief.count - tuning.window)
        if belief.count <= tuning.window:
            return confirm(tuning, belief, window)
    tolerance = belief.tolerance = _noise_tolerance(tuning, belief, window)
    offset = window.value - belief.estimate
    deviation = offset / tolerance * tuning.tolerance
    belief.rise, belief.fall = accumulate(tuning, belief.rise, deviation), accumulate(tuning, belief.fall, -deviation)
    belief.run = extend_run(belief.run, belief.rise > belief.fall) if belief.rise or belief.fall else 0
    if max(belief.rise, belief.fall) > tuning.cusum_alarm:
        # The sum may have left zero by chance before the shift, so the later half of its climb gives the level.
        belief.support = abs(belief.run)
        belief.estimate = median(window.recent[-(belief.support // 2 | 1) :])
        belief.rise, belief.fall, belief.run = 0.0, 0.0, 0
        return "adopted"
    if abs(offset) > tolerance:
        return "held"
    belief.estimate = blend(belief.estimate, window.value, tuning.rate)
    return "taken"


def quorum(tuning: Tuning, belief: Belief, window: Window) -> Verdict:
    if not tuning.sigma:
        _learn_from_the_many(tuning, belief, window)
        if belief.count < FEWEST_TO_JUDGE:
            belief.estimate = window.median
            return "taken"
    tolerance = belief.tolerance = _noise_tolerance(tuning, belief, window)
    value, estimate = window.value, belief.estimate
    if abs(value - estimate) <= tolerance:
        belief.estimate = blend(estimate, value, tuning.rate)
        return "taken"
    belief.support = len(
        {
            speaker
            for each, speaker in zip(window.recent, window.speakers, strict=True)
            if abs(each - value) <= tolerance < abs(each - estimate)
        }
    )
    if belief.support < tuning.quorum:
        return "held"
    belief.estimate = value
    return "adopted"


def _learn_from_the_many(tuning: Tuning, belief: Belief, window: Window) -> None:
    """A speaker must not widen the tolerance with its own readings and then walk in under it."""
    heard, speakers = list(window.recent), list(window.speakers)
    voices = set(speakers)
    if belief.count > FEWEST_TO_JUDGE and belief.tolerance and (belief.count > tuning.window or len(voices) > 1):
        busiest = max(voices, key=speakers.count)
        flooding = busiest if 2 * speakers.count(busiest) > len(speakers) and len(voices) > tuning.quorum else None
        far = [abs(each - belief.estimate) > belief.tolerance for each in heard]
        dissenters = list(compress(speakers, far))
        loudest = max(dissenters, key=dissenters.count, default=None)
        heard = [
            each
            for each, speaker, wild in zip(heard, speakers, far, strict=True)
            if speaker != flooding and not (wild and speaker == loudest)
        ]
    if len(heard) >= min(belief.count, FEWEST_TO_JUDGE - 1):
        belief.noise = follow_noise(belief.noise, heard, belief.count - tuning.window)


def _noise_tolerance(tuning: Tuning, belief: Belief, window: Window) -> float:
    if tuning.sigma:
        return max(tuning.tolerance * tuning.sigma, tuning.floor, 1 / LARGEST)
    # The window's own floor follows its median, which a flood of equal readings would set.
    size = abs(belief.estimate) if window.median else max(abs(belief.estimate), 1)
    flat = tuning.flat_floor * size if window.floor > tuning.floor or not belief.noise else 0
    return min(max(tuning.tolerance * (belief.noise + EPSILON), tuning.floor, flat), LARGEST)


Machine = Callable[[Tuning, Belief, Window], Verdict]
MACHINES: dict[str, Machine] = {
    "confirm": confirm,
    "mean": mean,
    "ewma": ewma,
    "median": moving_median,
    "gate": gate,
    "two-channel": two_channel,
    "cusum": cusum,
    "quorum": quorum,
}
