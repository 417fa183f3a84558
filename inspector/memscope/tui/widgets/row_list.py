"""A list that holds only its visible rows. Keys say where to go; the next read gets there."""

from itertools import zip_longest
from typing import ClassVar, Generic, NamedTuple, TypeVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from memscope.render.palette import Palette
from memscope.tui.keys import LIST_KEYS
from memscope.tui.messages import Outdated
from memscope.tui.themes import palette_of
from memscope.tui.window import Place, Window
from memscope_store.views.paging import Key

T = TypeVar("T")
_WHEEL_ROWS = 3


class Line(NamedTuple):
    # The row's position in the window, or None for a heading between rows.
    row: int | None
    text: Text


class RowList(Widget, Generic[T], can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [Binding(key.keys, key.action) for key in LIST_KEYS]
    COMPONENT_CLASSES: ClassVar[set[str]] = {"row-list--selected"}
    DEFAULT_CLASSES = "pane"
    ALLOW_SELECT = False
    # How many such panes fit one above the other, for a read that is made before this one has a size.
    FIT_ON_SCREEN = 1

    def __init__(self, title: str, *, at_end: bool = False) -> None:
        super().__init__()
        self.border_title = Text(title)
        self.window: Window[T] = Window()
        # Whether the user has moved the selection, after which a replay leaves it alone.
        self.steered = False
        self._place = Place(at_end=at_end)
        self._jumped = False
        self._empty = ""
        self._lines: list[Strip] | None = None
        self._blank = Strip([])
        self._rows_by_line: dict[int, int] = {}
        # The last lines drawn, by what they show. Most keys leave most of them as they are.
        self._drawn: dict[object, Strip] = {}
        self._captions: tuple[Text, Text] | None = None

    def key_of(self, row: T) -> Key:
        raise NotImplementedError

    def draw(self, rows: tuple[T, ...], width: int, palette: Palette) -> list[Text]:
        raise NotImplementedError

    def lines_of(self, width: int, palette: Palette) -> list[Line]:
        # The first read had to guess the height, and may have fetched far more.
        rows = self.window.rows[: self.size.height]
        return [Line(*drawn) for drawn in enumerate(self.draw(rows, width, palette))]

    @property
    def selected(self) -> T | None:
        return self.window.selected

    def take_place(self) -> Place:
        """Where the next read should look. Moves made from now on belong to the read after it."""
        place = self._place._replace(height=self.size.height or self.app.size.height // self.FIT_ON_SCREEN)
        self._place, self._jumped = self._place._replace(move=0), False
        return place

    def jump(self, anchor: Key | None = None, *, at_end: bool = False) -> None:
        self._place, self._jumped = self._place._replace(anchor=anchor, at_end=at_end, move=0), True

    def show(self, window: Window[T], empty: str = "", *, anchor: bool = True) -> None:
        """Without `anchor` the list keeps aiming at its old row, which a later cursor may bring back."""
        self.window, self._empty = window, empty
        if anchor and not self._jumped and (row := window.selected) is not None:
            self._place = self._place._replace(anchor=self.key_of(row), line=window.line)
        before, self._lines = self._lines, self._draw_lines() if self._lines is not None else None
        if before is None or self._lines is None:
            self.refresh()
        elif changed := [y for y, (old, new) in enumerate(zip_longest(before, self._lines)) if old is not new]:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def caption(self, title: str | Text, *notes: str) -> None:
        # Headings may have pushed some of the window's rows out of the pane.
        drawn = self._rows_by_line.values() if self._lines and self._rows_by_line else range(len(self.window.rows))
        above, below = min(drawn, default=0) > 0, max(drawn, default=0) < len(self.window.rows) - 1
        more = ("↑" if self.window.more_above or above else "") + ("↓" if self.window.more_below or below else "")
        captions = Text.assemble(title), Text(" · ".join(note for note in (*notes, more) if note))
        # Setting either repaints the whole pane.
        if captions != self._captions:
            self.border_title, self.border_subtitle = self._captions = captions

    def action_move(self, rows: int) -> None:
        self.steered = True
        self._place = self._place._replace(move=self._place.move + rows)
        self.post_message(Outdated())

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 1, 1))

    def action_edge(self, at_end: bool) -> None:
        self.jump(at_end=at_end)
        self.action_move(0)

    async def on_click(self, event: events.Click) -> None:
        point = event.get_content_offset(self)
        if point and (row := self._rows_by_line.get(point.y)) is not None and row < len(self.window.rows):
            self.jump(self.key_of(self.window.rows[row]))
            self._place = self._place._replace(line=row)
            self.action_move(0)
            if event.chain == 2:
                self.screen.call_later(self.screen.run_action, "open")

    def on_mouse_scroll_down(self) -> None:
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-_WHEEL_ROWS)

    def on_resize(self) -> None:
        self._lines = None
        self.post_message(Outdated())

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._lines = None
        self.post_message(Outdated())

    def render_line(self, y: int) -> Strip:
        if self._lines is None:
            self._lines = self._draw_lines()
        return self._lines[y] if y < len(self._lines) else self._blank

    def _draw_lines(self) -> list[Strip]:
        palette, width, plain = palette_of(self), self.size.width, self.rich_style
        self._blank, chosen = Strip.blank(width, plain), self.get_component_rich_style("row-list--selected")
        if self.window.rows:
            arranged = self.lines_of(width - 1, palette)
        else:
            wrapped = Text(self._empty, palette.muted).wrap(self.app.console, max(width - 2, 1))
            arranged = [Line(None, text) for text in wrapped]
        self._rows_by_line = {y: line.row for y, line in enumerate(arranged) if line.row is not None}
        known, self._drawn, lines = self._drawn, {}, []
        for row, text in arranged:
            mark, base = (("▸", palette.accent), chosen) if row == self.window.line else (" ", plain)
            key = text.plain, tuple(text.spans), text.style, mark, base, width
            self._drawn[key] = known.get(key) or self._strip(Text.assemble(mark, text), base, width)
            lines.append(self._drawn[key])
        return lines

    def _strip(self, text: Text, base: Style, width: int) -> Strip:
        text.truncate(width, overflow="ellipsis", pad=True)
        return Strip(Segment.apply_style(text.render(self.app.console), base), width)


class ShortList(RowList[tuple[int, T]]):
    """A list over values that are all in memory; see `window.listed`."""

    def key_of(self, row: tuple[int, T]) -> Key:
        return 0, row[0]

    def draw(self, rows: tuple[tuple[int, T], ...], width: int, palette: Palette) -> list[Text]:
        return [self.draw_item(item, width, palette) for _, item in rows]

    def draw_item(self, item: T, width: int, palette: Palette) -> Text:
        raise NotImplementedError

    @property
    def item(self) -> T | None:
        return self.selected[1] if self.selected else None
