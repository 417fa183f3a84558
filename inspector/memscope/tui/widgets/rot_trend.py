"""The Rot tab on any store: four counts over time."""

from datetime import date
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from memscope.render.palette import Palette
from memscope.render.plot import Series, plot, short
from memscope.tui.session import Show
from memscope.tui.tabs.base import why_empty
from memscope.tui.widgets.chart import Chart
from memscope_store.views.lens import Lens
from memscope_store.views.overview import Counts
from memscope_store.views.trend import trend

_MEANINGS = {
    "current": "facts that hold",
    "stale": "not confirmed for too long",
    "contested": "two values at once",
    "gated": "refused so far",
}


class TrendPanes(Container):
    DEFAULT_CSS = "TrendPanes { layout: grid; grid-size: 2 2; }"

    def __init__(self) -> None:
        super().__init__()
        self._charts = {name: Chart(name) for name in Counts._fields}

    def compose(self) -> ComposeResult:
        yield from self._charts.values()

    def read(self, lens: Lens) -> Show:
        series, empty = trend(lens), why_empty(lens, "", "")

        def show() -> None:
            for name, chart in self._charts.items():
                if series:
                    day, latest = series[-1]
                    title = f"{getattr(latest, name):,} {name} on {day}"
                    chart.show(title, partial(_draw, series, name), _MEANINGS[name])
                else:
                    chart.show(name.title(), empty if name == "current" else "")

        return show


def _draw(series: list[tuple[date, Counts]], name: str, width: int, height: int, palette: Palette) -> Text:
    colours = Counts._fields, (palette.accepted, palette.warning, palette.pruned, palette.gated)
    points = [(day.toordinal(), getattr(counts, name)) for day, counts in series]
    form = "%b %d" if series[0][0].year == series[-1][0].year else "%Y-%m-%d"
    return plot(
        [Series("", points, dict(zip(*colours, strict=True))[name], "●" if len(points) == 1 else "")],
        width,
        height,
        palette,
        y_range=(0, max(4, *(count for _, count in points))),
        x_format=lambda ordinal: date.fromordinal(round(ordinal)).strftime(form),
        y_format=lambda count: short(round(count)),
    )
