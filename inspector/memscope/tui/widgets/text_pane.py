"""A pane of prose that scrolls up and down, and leaves the other arrows to the time cursor."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

SCROLL_KEYS: list[BindingType] = [
    Binding("down,j", "scroll_down"),
    Binding("up,k", "scroll_up"),
    Binding("pagedown,ctrl+d", "page_down"),
    Binding("pageup,ctrl+u", "page_up"),
    Binding("g", "scroll_home"),
    Binding("G", "scroll_end"),
]


class TextPane(ScrollView, can_focus=True, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = SCROLL_KEYS
    DEFAULT_CLASSES = "pane"

    def __init__(self, title: str, *, below: bool = False) -> None:
        super().__init__()
        self.set_class(below, "below")
        self.border_title = Text(title)
        self._content: RenderableType = ""
        self._subject: object = None
        self._lines: list[Strip] = []
        self._base = Style()

    def write(self, subject: object, *parts: RenderableType) -> None:
        """The scroll position stays for as long as the subject does."""
        self._content = Group(*parts)
        self._lay_out()
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False, immediate=True)

    def height_of(self, *parts: RenderableType) -> int:
        return len(self._rendered(Group(*parts)))

    def on_resize(self) -> None:
        self._lay_out()

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        line = self._lines[row] if row < len(self._lines) else Strip([])
        return line.adjust_cell_length(self.size.width).apply_style(self._base)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works this out afresh each time that it is asked.
        self._base = self.rich_style
        return super().render_lines(crop)

    @property
    def _width(self) -> int:
        # One column is left for the scrollbar, so that its coming and going does not wrap the text anew.
        return max(self.size.width - 1, 10)

    def _rendered(self, content: RenderableType) -> list[Strip]:
        options = self.app.console.options.update(width=self._width, height=None)
        return Strip.from_lines(self.app.console.render_lines(content, options, pad=False))

    def _lay_out(self) -> None:
        if not self.size.width:
            return
        self._lines = self._rendered(self._content)
        self.virtual_size = Size(self._width, max(len(self._lines), self.size.height))
        # Left to itself, a scrollbar would stay after the text has become short again.
        if (overflow := "scroll" if len(self._lines) > self.size.height else "hidden") != self.styles.overflow_y:
            self.styles.overflow_y = overflow
        self.refresh()
