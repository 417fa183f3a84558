"""The one interface to the operators: a state and a reading in, a decision and the next state out."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from memscope_store.base.errors import InputError, excerpt
from memscope_store.operators.levels import Watch, displaced_level
from memscope_store.operators.machines import MACHINES, Belief, Verdict, believing
from memscope_store.operators.tuning import Tuning
from memscope_store.operators.window import Window, distance, measure
from memscope_store.operators.wording import number, reason

Outcome = Literal["accepted", "gated", "level"]
# What each operator must remember besides its estimate. A change of operator starts these afresh.
_OWN = {
    "confirm": ("run",),
    "two-channel": ("run", "slow", "fast"),
    "cusum": ("run", "rise", "fall", "noise"),
    "quorum": ("noise", "tolerance"),
}


@dataclass(frozen=True)
class Step:
    """`evidence` holds `distance` (from the estimate before), `tolerance` and `support`.

    At a new level it adds `was`, the level that ended. With a slow operator that is not the estimate of a moment ago.
    """

    state: dict[str, Any]
    estimate: float
    outcome: Outcome
    evidence: dict[str, float]
    reason: str


def step(tuning: Tuning, state: Mapping[str, Any] | None, value: float, speaker: str | None = None) -> Step:
    value = _finite(value)
    belief, watch = _resumed(tuning, state) if state else (believing(value), Watch(value, value))
    recent = [*(state["recent"] if state else ()), value][-tuning.window :]
    speakers = _speakers(state, speaker, len(recent)) if tuning.operator == "quorum" else []
    window = measure(tuning, recent, speakers)
    apart = distance(value, belief.estimate)
    verdict: Verdict = MACHINES[tuning.operator](tuning, belief, window) if state else "taken"
    was = displaced_level(tuning, watch, belief, window, verdict)

    evidence = {"distance": apart, "tolerance": belief.tolerance or window.tolerance, "support": window.support}
    outcome: Outcome = "gated" if verdict == "held" else "accepted"
    words = reason(tuning, belief, verdict, apart)
    if was is not None:
        outcome, evidence["was"] = "level", was
        words = f"a new level near {number(watch.level, 4)} takes over from {number(was, 4)}: {words}"
    return Step(_saved(tuning, belief, watch, window), belief.estimate, outcome, evidence, words)


def trace(tuning: Tuning, windows: Iterable[Window]) -> list[float]:
    """The estimates that `step` gives, without the evidence. Operators can share one series' `window.windows`."""
    machine, rest = MACHINES[tuning.operator], iter(windows)
    if (first := next(rest, None)) is None:
        return []
    belief, estimates = believing(first.value), [first.value]
    for window in rest:
        belief.count += 1
        machine(tuning, belief, window)
        estimates.append(belief.estimate)
    return estimates


def _finite(value: object) -> float:
    try:
        if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
            return float(value)
    except OverflowError:
        raise InputError("a reading must be a finite number, and this one is too large", "value") from None
    raise InputError(f"a reading must be a finite number, not {excerpt(value)}", "value")


def _resumed(tuning: Tuning, state: Mapping[str, Any]) -> tuple[Belief, Watch]:
    belief = believing(state["estimate"], state["count"] + 1)
    watch = Watch(*state["watch"])
    if state["operator"] == tuning.operator:
        for name in _OWN.get(tuning.operator, ()):
            setattr(belief, name, state[name])
    elif "noise" in _OWN.get(tuning.operator, ()):
        belief.noise = watch.noise
    return belief, watch


def _saved(tuning: Tuning, belief: Belief, watch: Watch, window: Window) -> dict[str, Any]:
    state = {
        "operator": tuning.operator,
        "count": belief.count,
        "estimate": belief.estimate,
        "recent": window.recent,
        "watch": [watch.level, watch.scout, watch.run, watch.noise, watch.left],
        **{name: getattr(belief, name) for name in _OWN.get(tuning.operator, ())},
    }
    return {**state, "speakers": window.speakers} if window.speakers else state


def _speakers(state: Mapping[str, Any] | None, speaker: str | None, length: int) -> list[str]:
    """Digests keep the state small. Readings from before the quorum was chosen count as this speaker's."""
    tag = hashlib.sha256((speaker or "").strip().casefold().encode(errors="replace")).hexdigest()[:10]
    known = state.get("speakers", ()) if state else ()
    return [*[tag] * length, *known, tag][-length:]
