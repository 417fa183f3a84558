"""Robust statistics of the last few readings, in arithmetic that stays finite for any finite input."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import isfinite
from operator import sub
from typing import NamedTuple

from memscope_store.operators.tuning import Tuning

LARGEST = sys.float_info.max
EPSILON = 1e-9
_SIGMAS_PER_MAD = 1.4826
# For normal noise, the median gap between neighbouring readings is 0.954 standard deviations.
_SIGMAS_PER_GAP = 1 / 0.954


class Window(NamedTuple):
    """The last readings, refused ones included, ending with the current one."""

    value: float
    recent: Sequence[float]
    speakers: Sequence[str]
    median: float
    floor: float
    tolerance: float
    support: int


def measure(tuning: Tuning, recent: Sequence[float], speakers: Sequence[str]) -> Window:
    value, middle = recent[-1], median(recent)
    spread = median([abs(each - middle) for each in recent])
    floor = tuning.floor
    if spread <= abs(middle) * sys.float_info.epsilon * 16:
        # Only a window with no spread gets this floor: on any other, the operators are exactly as published.
        floor = max(floor, tuning.flat_floor * (abs(middle) or 1), _flicker(recent, middle))
    tolerance = min(max(tuning.tolerance * _SIGMAS_PER_MAD * (spread + EPSILON), floor), LARGEST)
    support = len([each for each in recent if abs(each - value) <= tolerance])
    return Window(value, recent, speakers, middle, floor, tolerance, support)


def _flicker(recent: Sequence[float], level: float) -> float:
    """A count that has been one off and come back may be one off again, but not two."""
    return 1.5 * any(abs(before - level) == 1 and after == level for before, after in pairwise(recent))


def windows(tuning: Tuning, values: Sequence[float], speakers: Sequence[str] | None = None) -> Iterator[Window]:
    speakers = speakers or [""] * len(values)
    for end in range(1, len(values) + 1):
        start = max(end - tuning.window, 0)
        yield measure(tuning, values[start:end], speakers[start:end])


def follow_noise(noise: float, recent: Sequence[float], age: int) -> float:
    """A steadier standard deviation than one window gives. It rests on gaps, which a jump does not widen.

    `age` counts the readings since the window filled.
    """
    gaps = list(map(abs, map(sub, recent[1:], recent)))
    if not gaps:
        return noise
    now = min(median(gaps) * _SIGMAS_PER_GAP, LARGEST)
    if age <= 0:
        return now
    noise = blend(noise, now, max(1 / (age + 1), 0.03))
    # The cap lets it forget a wild burst as soon as the window has. A few gaps are too often all small.
    return min(noise, 4 * now or max(gaps)) if len(gaps) > 4 else noise


def median(values: Iterable[float]) -> float:
    ordered = sorted(values)
    half = len(ordered) // 2
    return ordered[half] if len(ordered) % 2 else ordered[half - 1] / 2 + ordered[half] / 2


def blend(old: float, new: float, rate: float) -> float:
    blended = old + rate * (new - old)
    if isfinite(blended):
        return blended
    return max(-LARGEST, min((1 - rate) * old + rate * new, LARGEST))


def distance(one: float, other: float) -> float:
    return min(abs(one - other), LARGEST)
