"""A fix as it is shown. A patch keeps its lines apart, and its signs in a column of their own."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from memscope.render import safe
from memscope.render.palette import Palette
from memscope_store.views.fixes import is_patch


def shown(fix: str, palette: Palette) -> RenderableType:
    if not is_patch(fix):
        return Text(safe.block(fix), "bold")
    parts: list[RenderableType] = []
    colours, hunk = {"-": palette.gated, "+": palette.accepted}, None
    for line in safe.block(fix.replace("\t", "⇥")).removesuffix("\n").split("\n"):
        if hunk is not None and line.startswith(("-", "+", " ")):
            hunk.add_row(line[0], Text(line[1:]), style=colours.get(line[0], ""))
            continue
        parts.append(Text(line, palette.muted, overflow="fold"))
        hunk = _hunk() if line.startswith(("@@", "\\")) else None
        if hunk is not None:
            parts.append(hunk)
    return Group(*parts)


def _hunk() -> Table:
    grid = Table.grid()
    grid.add_column(no_wrap=True, width=1)
    grid.add_column(overflow="fold")
    return grid
