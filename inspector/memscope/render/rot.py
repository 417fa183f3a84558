"""How RotBench's curves and failing probes look, on the screen and from the command."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from rich.text import Text

from memscope.render.palette import Palette
from memscope.render.plot import Series, plot
from rotbench.ruler import Probe, Score
from rotbench.summary import spreads

TITLES = {"accuracy": "Accuracy: the top answer is right", "stale_wins": "Probes won by a stale value"}
_SIGNS = {"warehouse": "w", "metabolism": "m", "unguarded": "u", "overcautious": "o"}
_SPARE_SIGNS = "+×*#%&"


class Mark(NamedTuple):
    """One more point beside the curves: how a store did on these probes."""

    name: str
    day: float
    probes: Sequence[Probe]

    def value(self, measure: str) -> float:
        if measure == "accuracy":
            return sum(probe.accurate for probe in self.probes) / len(self.probes)
        return sum(probe.stale_wins for probe in self.probes)


def curves(
    scores: Sequence[Score],
    measure: str,
    days: int,
    width: int,
    height: int,
    palette: Palette,
    *,
    mark: Mark | None = None,
) -> Text:
    """Each arm's mean over seeds, by day. The scale rests on the scores given, and hints at no later one."""
    arms = spreads(scores, measure)
    colours, spare = arm_colours(list(arms), palette), cycle(_SPARE_SIGNS)
    series = [
        Series(arm, [(day, at.mean) for day, at in curve.items()], colours[arm], _SIGNS.get(arm) or next(spare))
        for arm, curve in arms.items()
    ]
    if mark:
        series.append(Series(mark.name, [(mark.day, mark.value(measure))], f"bold {palette.accent}", "●", "sign"))
    values = [value for each in series for _, value in each.points]
    share = measure == "accuracy"
    return plot(
        series,
        width,
        height,
        palette,
        x_range=(0, days),
        y_range=(math.floor(min([0.6, *values]) * 5) / 5, 1) if share else (0, math.ceil(max([8, *values]) / 4) * 4),
        x_format=lambda day: f"day {day:.0f}",
        y_format=lambda value: f"{value:.0%}" if share else f"{value:.0f}",
    )


def fault(probe: Probe, palette: Palette) -> Text:
    colours = {"stale": palette.superseded, "outranked": palette.pruned, "missing": palette.gated}
    return Text(probe.fault or "", colours.get(probe.fault or "", ""))


def arm_colours(arms: list[str], palette: Palette) -> dict[str, str]:
    """The presets keep their colours from one picture to the next; other arms take those that are left."""
    fixed = {
        "warehouse": palette.gated,
        "metabolism": palette.accepted,
        "unguarded": palette.pruned,
        "overcautious": palette.superseded,
    }
    spare = [palette.accent, palette.muted, *(colour for arm, colour in fixed.items() if arm not in arms)]
    others = [arm for arm in arms if arm not in fixed]
    return {arm: fixed.get(arm) or spare[others.index(arm) % len(spare)] for arm in arms}
