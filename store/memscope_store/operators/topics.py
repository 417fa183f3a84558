"""A topic is a unit vector under exponential decay. It is never gated: a unit vector has bounded influence.

Vectors arrive centred. The centre belongs to the embedding model, not to a slot: a slot's own mean is its topic,
and subtracting that would leave only noise. `embedding.embed` centres what it makes.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import mul
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.operators.tuning import TopicTuning
from memscope_store.operators.wording import number

MOST_DIMENSIONS = 8192
# Embeddings are 32-bit floats, so further digits would only fill the log.
_DECIMALS = 7


@dataclass(frozen=True)
class TopicStep:
    """`state["vector"]` is the topic. `drift` is 1 − cosine between the topic before and after."""

    state: dict[str, Any]
    drift: float
    reason: str


def topic_step(tuning: TopicTuning, state: Mapping[str, Any] | None, vector: Sequence[float]) -> TopicStep:
    seen = unit(vector)
    if not state:
        return TopicStep({"vector": _short(seen), "length": 1.0}, 0.0, "the first observation starts the topic")
    before = state["vector"]
    if len(seen) != len(before):
        raise InputError(f"this topic has {len(before)} dimensions, and the vector has {len(seen)}", "vector")
    # The decayed sum keeps its length, so that scattered observations, which shorten it, do not slow the decay.
    blended = [decayed(old * state["length"], new, tuning.rate) for old, new in zip(before, seen, strict=True)]
    length = math.hypot(*blended)
    # Opposites at equal weight leave no direction.
    after = unit(blended) if length > 1e-6 else seen
    drift = max(0.0, 1 - cosine(before, after))
    words = f"similarity {cosine(before, seen):.2f} to the topic, which turned {number(degrees(drift), 2)}°"
    return TopicStep({"vector": _short(after), "length": length}, drift, words)


def decayed(old: Any, new: Any, rate: float) -> Any:
    """Takes numbers or whole arrays."""
    return old + rate * (new - old)


def unit(vector: Sequence[float]) -> list[float]:
    if not isinstance(vector, list | tuple) or not 2 <= len(vector) <= MOST_DIMENSIONS:
        raise InputError(f"a vector is a list of 2 to {MOST_DIMENSIONS} numbers", "vector")
    try:
        finite = all(not isinstance(each, bool) and math.isfinite(each) for each in vector)
    except (TypeError, OverflowError):
        finite = False
    if not finite:
        raise InputError("a vector holds finite numbers only", "vector")
    if not (largest := max(map(abs, vector))):
        raise InputError("a vector of zeros has no direction", "vector")
    scaled = [each / largest for each in vector]
    length = math.hypot(*scaled)
    return [each / length for each in scaled]


def cosine(one: Sequence[float], other: Sequence[float]) -> float:
    lengths = math.hypot(*one) * math.hypot(*other)
    return max(-1.0, min(math.fsum(map(mul, one, other)) / lengths, 1.0))


def degrees(drift: float) -> float:
    return round(math.degrees(math.acos(max(-1.0, 1 - drift))), 2)


def _short(vector: list[float]) -> list[float]:
    return [round(each, _DECIMALS) for each in vector]
