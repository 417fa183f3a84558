"""Colours by meaning. Every meaning also has a word or a sign, so none rests on colour alone."""

from typing import NamedTuple


class Palette(NamedTuple):
    accent: str
    muted: str
    faint: str
    accepted: str
    gated: str
    superseded: str
    pruned: str
    warning: str
    # The span that a receipt points at.
    span: str
    code: str
    # The two sides of a word diff.
    removed: str
    added: str
    # Without colour, signs have to say what it would have said.
    in_colour: bool = True

    def of(self, decision: str) -> str:
        return {
            "accepted": self.accepted,
            "current": self.accepted,
            "gated": self.gated,
            "superseded": self.superseded,
            "pruned": self.pruned,
            "suspected": self.warning,
        }.get(decision, self.muted)


TERMINAL = Palette(
    "cyan",
    "dim",
    "dim",
    "green",
    "red",
    "yellow",
    "magenta",
    "yellow",
    "bold underline",
    "cyan",
    "strike red",
    "bold green",
    # Output may go to a pipe.
    in_colour=False,
)
DARK = Palette(
    "#6cc4f5",
    "#8b95a9",
    "#434c60",
    "#7fd99a",
    "#f7808f",
    "#f2c16b",
    "#c3a0f5",
    "#f0a574",
    "underline #ffffff on #2b4263",
    "#86d5cc",
    "strike #f7808f on #3a1f28",
    "bold #7fd99a on #173324",
)
LIGHT = Palette(
    "#0b64a8",
    "#5f6878",
    "#b9bfca",
    "#17753a",
    "#bd2540",
    "#8f5c00",
    "#7141b8",
    "#ad4a0a",
    "underline #10151f on #cfe4fb",
    "#0a6870",
    "strike #bd2540 on #fbe3e6",
    "bold #17753a on #dcf3e1",
)
