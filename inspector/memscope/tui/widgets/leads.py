"""The answers to a question, one below another, of which one is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message

from memscope.render import explanations
from memscope.render.palette import Palette
from memscope.tui.widgets.text_pane import TextPane
from memscope_store.model.answers import Explanation


class LeadsPane(TextPane, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down,j", "step(1)"), Binding("up,k", "step(-1)")]

    @dataclass
    class Stepped(Message):
        by: int

    def __init__(self) -> None:
        super().__init__("Leads")

    def action_step(self, by: int) -> None:
        self.post_message(self.Stepped(by))

    def show(self, answers: Sequence[Explanation], chosen: int, palette: Palette, *, scopes: bool) -> None:
        blocks: list[list[RenderableType]] = []
        for n, found in enumerate(answers):
            mark = Text(f"▸{n + 1}", f"bold {palette.accent}") if n == chosen else Text(f" {n + 1}", palette.muted)
            opening = [explanations.heading(answers, palette)] if n == 0 else []
            lines: list[RenderableType] = (
                [Text(), explanations.lead(found, palette, mark, scopes=scopes)] if found.line else []
            )
            blocks.append([*opening, *lines])
        self.write(id(answers), *(part for block in blocks for part in block))
        heights = [self.height_of(*block) for block in blocks[: chosen + 1]]
        self.scroll_to_region(Region(0, sum(heights[:-1]), 1, heights[-1]), animate=False, immediate=True)
        self.border_subtitle = Text(f"{chosen + 1} of {len(answers)}" + (" · j k choose" if len(answers) > 1 else ""))
