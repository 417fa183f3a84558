"""The Rot tab on Markdown: what the instructions cost, how much they change, and what is wrong in them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from itertools import pairwise

from rich.text import Text
from textual.app import ComposeResult

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.render.plot import BAR_MARGIN, bars
from memscope.tui.background import Background
from memscope.tui.messages import Outdated
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Tab, why_empty
from memscope.tui.widgets.chart import Chart, Drawing
from memscope_store.base import times
from memscope_store.base.progress import Progress
from memscope_store.views.audit.report import Report, audit
from memscope_store.views.lens import Lens
from memscope_store.views.loading import tokens_given
from memscope_store.views.overview import tip
from memscope_store.views.trend import churn, was_wrong

# The files as they are now, which may have gone wrong since they last changed.
_NOW = date.max
_Spread = Callable[[Mapping[int, int], list[range]], list[int]]
_AT_LEAST = "past days omit dead references that were later mended"


@dataclass
class _Measured:
    """Each day on which a figure may have changed. Filled in the background, and drawn as it fills."""

    stamp: object = None
    days: list[date] = field(default_factory=list)
    tokens: dict[date, int] = field(default_factory=dict)
    findings: dict[date, int] = field(default_factory=dict)
    today: Report | None = None


class LineTrendTab(Tab):
    HINTS = ("d date",)

    def __init__(self) -> None:
        super().__init__()
        self._size_chart, self._churn, self._findings = Chart("tokens"), Chart("churn"), Chart("open")
        self._measurer: Background[None] | None = None
        self._measured, self._day = _Measured(), _NOW

    def compose(self) -> ComposeResult:
        yield from (self._size_chart, self._churn, self._findings)

    def focus_first(self) -> None:
        self.screen.set_focus(None)

    def on_hide(self) -> None:
        if self._measurer:
            self._measurer.stop()

    on_unmount = on_hide

    def reader(self, cursor: Cursor) -> Read:
        measurer = self._measurer = self._measurer or Background(
            self.loader, self._measure, lambda: self.post_message(Outdated())
        )

        def read(lens: Lens) -> Show:
            self._day = _NOW if cursor.as_of is None else cursor.day
            answer = measurer.answer(replace(cursor, as_of=None), lens)
            measured = self._measured if self._measured.stamp == (tip(lens), lens.scope) else _Measured()
            busy = safe.line(answer.trouble) if answer and answer.trouble else measurer.busy("Measuring")
            changed, empty = churn(lens), why_empty(lens, "", "")
            days = [day for day in measured.days if day <= self._day]
            end = max([cursor.day, *(day for day in days if day != _NOW)])
            tokens, findings = (
                {min(day, end): figures[day] for day in days if day in figures}
                for figures in (measured.tokens, measured.findings)
            )
            size, wrong = (each.get(days[-1]) if days else None for each in (measured.tokens, measured.findings))
            least = "" if cursor.as_of is None else "At least "

            def chart(figures: Mapping[date, int], spread: _Spread, tone: str) -> Drawing | str:
                return partial(_drawn, figures, (cursor.first_day, end), spread, tone) if figures else empty

            def show() -> None:
                cost = "Size" if size is None else f"About {marks.count(size, 'token')}"
                self._size_chart.show(
                    cost, chart(tokens, _levels, "accent"), "given to the agent at the project's root"
                )
                total = f"{marks.count(sum(changed.values()), 'change')} on {marks.count(len(changed), 'day')}"
                self._churn.show(total, chart(changed, _sums, "superseded"), "lines added, edited or removed")
                found = "Open findings" if wrong is None else least + marks.count(wrong, "open finding")
                found = "No finding is known" if least and wrong == 0 else found
                self._findings.show(found, chart(findings, _levels, "gated"), busy or _AT_LEAST)

            return show

        return read

    def _measure(self, lens: Lens, progress: Progress) -> None:
        if self._measured.stamp != (stamp := (tip(lens), lens.scope)):
            self._measured = _Measured(stamp, [*churn(lens), _NOW])
        measured = self._measured

        def on(day: date) -> Lens:
            return lens if day == _NOW else Lens(lens.connection, times.day_end(day), lens.scope_name, kept=lens.kept)

        for day in self._pending(measured.days, measured.tokens):
            progress("Sizing", 0, None)
            measured.tokens[day] = tokens_given(on(day))
        if not measured.today:
            measured.today = audit(lens, lambda *_: progress("Auditing", 0, None))
            went_wrong = {each.since.astimezone().date() for each in measured.today.findings if each.since}
            measured.findings[_NOW] = len(measured.today.findings)
            measured.days = sorted({*measured.days, *(day for day in went_wrong if day > measured.days[0])})
        for day in self._pending(measured.days, measured.findings):
            then = on(day)
            report = audit(then, lambda *_: progress("Auditing", len(measured.findings), len(measured.days)))
            # A check that needs the project's files cannot run on an earlier day, but today's findings are dated.
            dated = (each for each in measured.today.findings if each.check in report.not_run)
            measured.findings[day] = len(report.findings) + sum(was_wrong(each.since, then) for each in dated)
            if day not in measured.tokens:
                measured.tokens[day] = tokens_given(then)

    def _pending(self, days: list[date], done: Mapping[date, int]) -> Iterator[date]:
        """The cursor's first, and then from coarse to fine, so that the whole curve is soon there in outline."""
        for n in sorted(range(len(days)), key=lambda n: -(n & -n or len(days))):
            wanted = max((day for day in days if day <= self._day), default=days[n])
            yield from (day for day in (wanted, days[n]) if day not in done)


def _levels(figures: Mapping[int, int], columns: list[range]) -> list[int]:
    """Each figure holds until the next. A column shows its last day's."""
    days, levels = list(figures), [0, *figures.values()]
    return [levels[bisect_right(days, column[-1])] for column in columns]


def _sums(figures: Mapping[int, int], columns: list[range]) -> list[int]:
    return [sum(figures.get(day, 0) for day in column) for column in columns]


def _drawn(
    figures: Mapping[date, int],
    span: tuple[date, date],
    spread: _Spread,
    tone: str,
    width: int,
    height: int,
    palette: Palette,
) -> Text:
    first, last = (day.toordinal() for day in span)
    count, form = max(width - BAR_MARGIN, 1), "%b %d" if span[0].year == span[1].year else "%Y-%m-%d"
    edges = [first + n * (last + 1 - first) // count for n in range(count + 1)]
    columns = [range(start, max(end, start + 1)) for start, end in pairwise(edges)]
    values = spread({day.toordinal(): figure for day, figure in figures.items()}, columns)
    return bars(
        values,
        getattr(palette, tone),
        height,
        palette,
        (first, last),
        lambda day: f"{date.fromordinal(round(day)):{form}}",
    )
