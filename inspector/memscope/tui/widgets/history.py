"""A slot's values as bars along the log's time, up to the cursor."""

from collections.abc import Sequence

from rich.text import Text
from textual.widget import Widget

from memscope.render import conflicts, marks, safe
from memscope.render.palette import Palette
from memscope.tui.session import Cursor, Show
from memscope.tui.themes import palette_of
from memscope_store.base import times
from memscope_store.views.facts import Lifetime, lifetimes
from memscope_store.views.lens import Lens

_BARS = 4


class History(Widget):
    DEFAULT_CLASSES = "pane"

    def __init__(self) -> None:
        super().__init__()
        self.border_title = "Believed"
        self.styles.height = _BARS + 3
        self._lives: list[Lifetime] = []
        self._cursor = Cursor()

    def read(self, lens: Lens, cursor: Cursor, slots: Sequence[int]) -> Show:
        """The slots share the bars, so that facts which were believed at the same time are seen to overlap."""
        shown = slots[:_BARS]
        lives = [life for slot in shown for life in lifetimes(lens, slot, _BARS // len(shown))]
        lives.sort(key=lambda life: life.start)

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
        names = conflicts.told_apart([safe.line(life.value, 200) for life in self._lives], label)
        rows = [
            marks.columns((name, label, "bold" if life.end is None else palette.muted))
            + " "
            + self._bar(life, width, palette)
            for name, life in zip(names, self._lives, strict=True)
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
