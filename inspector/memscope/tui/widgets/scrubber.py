"""The log's days in one line: how much was decided on each, and where memory changed."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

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
        today = self._cursor.day
        here = next((n for n, (day, _) in enumerate(self._stretches) if day >= today), count - 1)
        knob = max(-(-(here + 1) * width // count) - 1, 0)
        # What lies beyond the cursor stays hidden, even from the scale.
        busiest = max((stretch.decisions for _, stretch in self._stretches[:here]), default=0) or 1
        past = (self._stretches[n][1] if (n := column * count // width) < here else _IDLE for column in range(knob))
        for changed, run in groupby(past, lambda stretch: stretch.changes > 0):
            bars = "".join(_LEVELS[stretch.decisions * (len(_LEVELS) - 1) // busiest] for stretch in run)
            text.append(bars, palette.superseded if changed else palette.faint)
        return text.append("●", f"bold {palette.accent}").append("·" * (width - knob - 1), palette.faint)

    def on_resize(self) -> None:
        self.post_message(Outdated())

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        if self._stretches and event.button == 1:
            n = min(event.x * len(self._stretches) // max(self.size.width, 1), len(self._stretches) - 1)
            self.post_message(self.Dragged(self._stretches[n][0]))

    on_mouse_move = on_mouse_down
