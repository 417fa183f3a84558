"""The one-line bars at the top and bottom of the screen."""

from rich.text import Text
from textual import events
from textual.widget import Widget

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.tui.header_counts import HeaderCounts
from memscope.tui.session import Cursor
from memscope.tui.themes import palette_of
from memscope_store.base import times
from memscope_store.views.overview import Counts


class StatusBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, file_name: str, *, of_markdown: bool = False) -> None:
        super().__init__()
        self._of_markdown = of_markdown
        self._file_name = safe.line(file_name, 24)
        self._shown: tuple[Cursor, Counts, HeaderCounts, str, bool] | None = None

    def show(
        self, cursor: Cursor, counts: Counts, header_counts: HeaderCounts, state: str, *, ages_from_today: bool
    ) -> None:
        self._shown = cursor, counts, header_counts, state, ages_from_today
        self.refresh()

    def render(self) -> Text:
        palette = palette_of(self)
        brand = Text.assemble((" memscope", f"bold {palette.accent}"))
        if not self._shown:
            return brand
        cursor, counts, header_counts, state, ages_from_today = self._shown
        day = (cursor.day - cursor.first_day).days + 1
        idle = ages_from_today and cursor.day < times.local_day(times.now())
        scope = Text.assemble(("scope ", palette.muted), safe.line(cursor.scope or "all", 24))
        # Each part with the order in which it is given up when the terminal is narrow.
        left = [
            (0, brand),
            (5 if self._of_markdown else 10, Text(self._file_name)),
            (1 if cursor.scope else 11, Text() if self._of_markdown else scope),
            (0, Text.assemble((f"{cursor.day}" if cursor.span else "empty", "bold"))),
            (8, Text.assemble((f"day {day} of {cursor.days}" if 0 < day <= cursor.days > 1 else "", palette.muted))),
            (0, Text.assemble((state, palette.muted if state == "paused" else palette.accepted))),
            (6, Text.assemble(("ages as of today" if idle else "", palette.muted))),
        ]
        right = _tallies(counts, header_counts, palette)
        if self._of_markdown:
            right = [
                (2, _conflicts(header_counts, palette)),
                (4, Text(marks.count(counts.current, "line"), palette.muted)),
            ]
        for kept in range(max(rank for rank, _ in left + right), -1, -1):
            start, end = (
                Text("  ").join(part for rank, part in side if part and rank <= kept) for side in (left, right)
            )
            if (gap := self.size.width - start.cell_len - end.cell_len - 1) >= 2:
                break
        return Text.assemble(start, " " * gap, end, no_wrap=True)


def _tallies(counts: Counts, header_counts: HeaderCounts, palette: Palette) -> list[tuple[int, Text]]:
    """Rejected options are counted apart, as the slot list keeps them apart."""

    def tally(number: int, noun: str, colour: str, *, even_none: bool = False) -> Text:
        shown = Text.assemble((f"{number:,}", f"bold {colour}"), (f" {noun}", palette.muted))
        return shown if number or even_none else Text()

    rejected = header_counts.rejected
    return [
        (2, _conflicts(header_counts, palette)),
        (3, tally(counts.contested, "contested", palette.superseded)),
        (4, tally(header_counts.doubted, "outdated?", palette.warning)),
        (5, tally(counts.current - rejected.current, "current", palette.accepted, even_none=True)),
        (9, tally(rejected.current, "rejected", palette.muted)),
        (7, tally(max(counts.stale - rejected.stale, 0), "stale", palette.warning, even_none=True)),
        (9, tally(counts.gated, "gated", palette.gated, even_none=True)),
    ]


def _conflicts(header_counts: HeaderCounts, palette: Palette) -> Text:
    if header_counts.trouble:
        return Text.assemble(("conflicts not checked", palette.warning))
    if found := header_counts.conflicts.count:
        words = marks.count(found, "conflict") + ("…" if header_counts.lagging else "")
        return Text.assemble((f"{marks.CONFLICT} {words}", f"bold {palette.gated}"))
    return Text.assemble(("seeking conflicts…" if header_counts.lagging else "", palette.muted))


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
