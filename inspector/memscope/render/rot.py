"""How RotBench's curves and failing probes look, on the screen and from the command."""

from rich.text import Text

from memscope.render.palette import Palette
from rotbench.ruler import Probe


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
