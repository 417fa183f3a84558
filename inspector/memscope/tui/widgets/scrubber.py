"""The log's days in one line: how much was decided on each, and where memory changed."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from memscope.render import marks
from memscope.tui.messages import Outdated
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.themes import palette_of
from memscope_store.base import times
from memscope_store.views.lens import Lens
from memscope_store.views.overview import Activity, activity, tip

_LEVELS = "▁▂▃▄▅▆▇"
_IDLE = Activity(0, 0)


class Scrubber(Widget):
    ALLOW_SELECT = False

    @dataclass
    class Dragged(Message):
        day: date

    def __init__(self) -> None:
        super().__init__()
        self._cursor = Cursor()
        # The last day of each stretch, and what happened in it.
        self._stretches: list[tuple[date, Activity]] = []
        self._stamp: object = None

    def reader(self, cursor: Cursor) -> Read:
        count = max(min(self.size.width, cursor.days), 1)

        def read(lens: Lens) -> Show:
            stamp, stretches = (count, cursor.scope, tip(lens)), self._stretches
            if stamp != self._stamp:
                days = [cursor.first_day + timedelta((n + 1) * cursor.days // count - 1) for n in range(count)]
                stretches = list(zip(days, activity(lens, list(map(times.day_end, days))), strict=True))

            def show() -> None:
                self._cursor, self._stretches, self._stamp = cursor, stretches, stamp
                self.refresh()

            return show

        return read

    def render(self) -> Text:
        palette, width, text = palette_of(self), self.size.width, Text(no_wrap=True)
        if not (count := len(self._stretches)) or not self._cursor.span:
            return text
        here, knob = self._stretch_of(self._cursor.day), self._column_of(self._cursor.day)
        # What lies beyond the cursor stays hidden, even from the scale.
        busiest = max((stretch.decisions for _, stretch in self._stretches[:here]), default=0) or 1
        past = (self._stretches[n][1] if (n := column * count // width) < here else _IDLE for column in range(knob))
        for changed, run in groupby(past, lambda stretch: stretch.changes > 0):
            bars = "".join(_LEVELS[stretch.decisions * (len(_LEVELS) - 1) // busiest] for stretch in run)
            text.append(bars, palette.superseded if changed else palette.faint)
        text.append("●", f"bold {palette.accent}").append("·" * (width - knob - 1), palette.faint)
        return self._marked(text, knob, self._cursor.mark, palette.accent) if self._cursor.mark else text

    def _marked(self, text: Text, knob: int, mark: date, colour: str) -> Text:
        column = self._column_of(mark)
        sign = Text("◉" if column == knob else marks.MARK, f"bold {colour}")
        marked = Text.assemble(text[:column], sign, text[column + 1 :], no_wrap=True)
        marked.stylize(colour, min(column, knob), max(column, knob))
        return marked

    def _stretch_of(self, day: date) -> int:
        return next((n for n, (last, _) in enumerate(self._stretches) if last >= day), len(self._stretches) - 1)

    def _column_of(self, day: date) -> int:
        return max(-(-(self._stretch_of(day) + 1) * self.size.width // len(self._stretches)) - 1, 0)

    def on_resize(self) -> None:
        self.post_message(Outdated())

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        if self._stretches and event.button == 1:
            n = min(event.x * len(self._stretches) // max(self.size.width, 1), len(self._stretches) - 1)
            self.post_message(self.Dragged(self._stretches[n][0]))

    on_mouse_move = on_mouse_down
