"""The two looks, and the palette that goes with whichever theme is on."""

from textual.dom import DOMNode
from textual.theme import Theme

from memscope.render.palette import DARK, LIGHT, Palette


def _theme(name: str, palette: Palette, background: str, foreground: str, panel: str) -> Theme:
    return Theme(
        name=name,
        dark=palette is DARK,
        primary=palette.accent,
        accent=palette.accent,
        success=palette.accepted,
        warning=palette.superseded,
        error=palette.gated,
        background=background,
        surface=background,
        foreground=foreground,
        panel=panel,
        variables={"border-blurred": palette.faint, "text-muted": palette.muted},
    )


NIGHT = _theme("memscope-dark", DARK, "#10141c", "#d9dfeb", "#1b2230")
DAY = _theme("memscope-light", LIGHT, "#fbfbf9", "#1d2330", "#e9ecf1")


def palette_of(node: DOMNode) -> Palette:
    palette = DARK if node.app.current_theme.dark else LIGHT
    return palette._replace(in_colour=False) if node.app.no_color else palette
