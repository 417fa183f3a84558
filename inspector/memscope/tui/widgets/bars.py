"""The one-line bars at the top and bottom of the screen."""

from rich.text import Text
from textual import events
from textual.widget import Widget

from memscope.render import safe
from memscope.tui.session import Cursor
from memscope.tui.themes import palette_of
from memscope_store.base import times
from memscope_store.views.overview import Counts


class StatusBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, file_name: str) -> None:
        super().__init__()
        self._file_name = safe.line(file_name, 24)
        self._shown: tuple[Cursor, Counts, str, bool] | None = None

    def show(self, cursor: Cursor, counts: Counts, state: str, *, ages_from_today: bool) -> None:
        self._shown = cursor, counts, state, ages_from_today
        self.refresh()

    def render(self) -> Text:
        palette = palette_of(self)
        brand = Text.assemble((" memscope", f"bold {palette.accent}"))
        if not self._shown:
            return brand
        cursor, counts, state, ages_from_today = self._shown
        day = (cursor.day - cursor.first_day).days + 1
        idle = ages_from_today and cursor.day < times.local_day(times.now())
        # Each part with the order in which it is given up when the terminal is narrow.
        left = [
            (0, brand),
            (7, Text(self._file_name)),
            (1 if cursor.scope else 8, Text.assemble(("scope ", palette.muted), safe.line(cursor.scope or "all", 24))),
            (0, Text.assemble((f"{cursor.day}" if cursor.span else "empty", "bold"))),
            (5, Text.assemble((f"day {day} of {cursor.days}" * (0 < day <= cursor.days > 1), palette.muted))),
            (0, Text.assemble((state, palette.muted if state == "paused" else palette.accepted))),
            (3, Text.assemble(("ages as of today" * idle, palette.muted))),
        ]
        right = [
            (rank, Text.assemble((f"{number:,}", f"bold {colour}"), (f" {noun}", palette.muted)))
            for rank, number, noun, colour in (
                (2, counts.current, "current", palette.accepted),
                (4, counts.stale, "stale", palette.warning),
                (9, counts.contested, "contested", palette.superseded),
                (6, counts.gated, "gated", palette.gated),
            )
            if number or noun != "contested"
        ]
        for kept in range(9, -1, -1):
            start, end = (
                Text("  ").join(part for rank, part in side if part and rank <= kept) for side in (left, right)
            )
            if (gap := self.size.width - start.cell_len - end.cell_len - 1) >= 2:
                break
        return Text.assemble(start, " " * gap, end, no_wrap=True)


class TabStrip(Widget):
    ALLOW_SELECT = False

    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self._labels = {name: f" {number} {name.title()} " for number, name in enumerate(names, 1)}
        self.active = names[0]

    def activate(self, name: str) -> None:
        self.active = name
        if name not in self._labels:
            self._labels[name] = " What if "
        self.refresh(layout=True)

    def render(self) -> Text:
        palette = palette_of(self)
        styles = {self.active: f"bold reverse {palette.accent}"}
        return Text.assemble(*((label, styles.get(name, palette.muted)) for name, label in self._labels.items()))

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for name, label in self._labels.items():
            if edge <= event.x < (edge := edge + len(label)):
                self.screen.call_later(self.screen.run_action, f"tab('{name}')")


class KeyHints(Widget):
    """Hints are "key what it does". Those that do not fit are dropped, but never the last two."""

    ALLOW_SELECT = False

    def __init__(self, *hints: str) -> None:
        super().__init__()
        self._hints = hints

    def show(self, *hints: str) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def render(self) -> Text:
        hints, palette = list(self._hints), palette_of(self)
        while len(hints) > 2 and sum(len(hint) + 2 for hint in hints) > self.size.width:
            del hints[-3]
        text = Text(" ", no_wrap=True)
        for key, _, does in (hint.partition(" ") for hint in hints):
            text.append(key, f"bold {palette.accent}").append(f" {does}  ", palette.muted)
        return text
