"""An operator's verdict in words."""

import math

from memscope_store.operators.machines import Belief, Verdict
from memscope_store.operators.tuning import Tuning


def number(value: float, digits: int = 6) -> str:
    """Short, and without an exponent where people would write none."""
    if 1 <= abs(value) < 1e15 and math.log10(abs(round(value, 0))) >= digits:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def reason(tuning: Tuning, belief: Belief, verdict: Verdict, distance: float) -> str:
    if belief.count == 1:
        return "the first reading starts the estimate"
    apart = f"{number(distance, 3)} from the estimate"
    if tuning.operator in ("mean", "ewma", "median"):
        return f"{tuning.operator} takes every reading; {apart}"
    if belief.tolerance:
        apart += f", tolerance {number(belief.tolerance, 2)}"
    return f"{_grounds(tuning, belief, verdict)}; {apart}"


def _grounds(tuning: Tuning, belief: Belief, verdict: Verdict) -> str:
    operator, support = tuning.operator, belief.support
    if operator == "two-channel" and abs(belief.run) >= tuning.run:
        return f"{abs(belief.run)} in a row on one side, so the fast channel speaks"
    if operator in ("gate", "two-channel"):
        return f"support {support} of {tuning.support} needed" if verdict == "held" else f"support {support}"
    if operator == "quorum":
        if verdict == "taken":
            return "within the tolerance" if belief.tolerance else "too few readings yet to judge"
        return (
            f"{support} speakers agree"
            if verdict == "adopted"
            else f"support {support} of {tuning.quorum} speakers needed"
        )
    if belief.count <= tuning.window and not (operator == "cusum" and tuning.sigma):
        so_far = f"the first {belief.count} readings"
        return f"support {support} among {so_far}, far from their median" if verdict == "held" else f"one of {so_far}"
    if verdict == "taken":
        return "within the tolerance"
    if operator == "cusum":
        alarm = number(tuning.cusum_alarm)
        if verdict == "adopted":
            return f"the sum of deviations passed {alarm} in {support} readings"
        return f"sum of deviations {number(max(belief.rise, belief.fall), 2)} of {alarm} needed"
    if verdict == "adopted":
        return f"{tuning.run} readings in a row agree"
    if support >= tuning.run:
        return f"{support} in a row on one side, but they disagree"
    return f"support {support} of {tuning.run} needed in a row"
