"""A pane that holds one plot, drawn anew for whatever room it has."""

from collections.abc import Callable

from rich.text import Text
from textual.widget import Widget

from memscope.render.palette import Palette
from memscope.tui.themes import palette_of

# Takes the width, the height and the palette.
Drawing = Callable[[int, int, Palette], Text]


class Chart(Widget):
    DEFAULT_CLASSES = "pane"
    DEFAULT_CSS = "Chart { padding: 0 1; }"
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawing: Drawing | str = ""

    def show(self, title: str, drawing: Drawing | str, note: str = "") -> None:
        """A string in place of a drawing says why there is none."""
        self.border_title, self.border_subtitle, self._drawing = Text(title), Text(note), drawing
        self.refresh()

    def render(self) -> Text:
        if isinstance(self._drawing, str):
            return Text(self._drawing, palette_of(self).muted)
        return self._drawing(self.size.width, self.size.height, palette_of(self))
