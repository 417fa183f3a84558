"""A slot's values as bars along the log's time, up to the cursor."""

from rich.text import Text
from textual.widget import Widget

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.tui.session import Cursor, Show
from memscope.tui.themes import palette_of
from memscope_store.base import times
from memscope_store.views.facts import Lifetime, lifetimes
from memscope_store.views.lens import Lens
from memscope_store.views.slots import SlotRow

_BARS = 4


class History(Widget):
    DEFAULT_CLASSES = "pane"

    def __init__(self) -> None:
        super().__init__()
        self.border_title = "Believed"
        self.styles.height = _BARS + 3
        self._lives: list[Lifetime] = []
        self._cursor = Cursor()

    def read(self, lens: Lens, cursor: Cursor, slot: SlotRow | None) -> Show:
        lives = lifetimes(lens, slot.id, _BARS) if slot else []

        def show() -> None:
            self._lives, self._cursor = lives, cursor
            self.refresh()

        return show

    def render(self) -> Text:
        palette, cursor = palette_of(self), self._cursor
        if not self._lives:
            return Text("Nothing has been believed here.", palette.muted)
        label = min(16, self.size.width // 3)
        width = max(self.size.width - label - 1, 2)
        rows = [
            marks.columns((safe.line(life.value, 80), label, "bold" if life.end is None else palette.muted))
            + " "
            + self._bar(life, width, palette)
            for life in self._lives
        ]
        ends = f"{cursor.first_day:%b %d}", f"{cursor.day:%b %d}"
        axis = Text(" " * (label + 1) + ends[0] + ends[1].rjust(width - len(ends[0])), palette.muted)
        return Text("\n", no_wrap=True).join([*rows, *[Text()] * (_BARS - len(rows)), axis])

    def _bar(self, life: Lifetime, width: int, palette: Palette) -> Text:
        first, last = times.day_start(self._cursor.first_day), self._cursor.instant
        start, end = (
            min(max((instant - first) * width // max(last - first, 1), 0), width - 1)
            for instant in (life.start, life.end or last)
        )
        bar = "━" * (end - start) + marks.SIGNS[life.status]
        return Text.assemble(("·" * start, palette.faint), (bar, palette.of(life.status)))
