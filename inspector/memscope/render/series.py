"""A reading slot or a topic as a plot."""

from collections.abc import Callable, Mapping, Sequence

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.render.plot import Range, Series, plot, short, steady_range
from memscope_store.base import times
from memscope_store.views.series import Reading, Trust
from memscope_store.views.topics import TopicCourse

_SIGNS = {"cusum": "u", "median": "d"}
# Below this height the legend names only what needs explaining.
_ROOMY = 10


def readings_plot(
    readings: Sequence[Reading],
    others: Mapping[str, Sequence[float]],
    selected: int | None,
    width: int,
    height: int,
    palette: Palette,
) -> Text:
    """Readings stand evenly apart, whatever their times. `selected` is the seq of a decision to point at."""
    roomy, places = height >= _ROOMY and not others, list(enumerate(readings))
    colours = (palette.warning, palette.accepted, palette.pruned, palette.superseded)
    here = [(n, 0.0) for n, each in places if selected in (each.seq, each.seq + each.new_level)]
    series = [
        Series("", here, palette.faint, form="rule", sign="▾"),
        Series(
            "reading" if roomy else "",
            [(n, each.value) for n, each in places if not each.gated],
            palette.muted,
            form="dots",
        ),
        *(
            Series(f"{name} {short(line[-1])}", list(enumerate(line)), colours[n % 4], _SIGNS.get(name, name[0]))
            for n, (name, line) in enumerate(others.items())
            if line
        ),
        Series("gated", [(n, each.value) for n, each in places if each.gated], palette.gated, "×", "sign"),
        Series("estimate" if height >= _ROOMY else "", [(n, each.estimate) for n, each in places], palette.accent),
        Series(
            "new level", [(n, each.estimate) for n, each in places if each.new_level], palette.superseded, "◆", "sign"
        ),
    ]
    x_range, x_format = _time_axis([each.at for each in readings])
    y_range = _scale(readings) if readings else None
    return plot(series, width, height, palette, x_range=x_range, y_range=y_range, x_format=x_format)


def trust_line(speakers: Sequence[Trust], palette: Palette) -> Text:
    shares = [
        Text.assemble(
            f"{safe.line(speaker, 24)} " if speaker else ("unnamed " if len(speakers) > 1 else ""),
            (f"{gated:,} of {readings:,}", palette.gated if 4 * gated > readings else ""),
            f" ({gated / readings:.0%})",
        )
        for speaker, readings, gated in speakers
    ]
    return Text.assemble(("Trust, by share gated: ", palette.muted), Text(", ").join(shares))


def topic_plot(course: TopicCourse, selected: int | None, width: int, height: int, palette: Palette) -> Text:
    nearest = course.nearest[: max(height // 2 - 1, 1)]
    turned = [(n, each.turned) for n, each in enumerate(course.sightings)]
    here = [(n, 0.0) for n, each in enumerate(course.sightings) if each.seq == selected]
    x_range, x_format = _time_axis([each.at for each in course.sightings])
    drift = plot(
        [Series("", here, palette.faint, "▾", "rule"), Series("", turned, palette.accent)],
        width,
        height - len(nearest) - 1,
        palette,
        x_range=x_range,
        y_range=(0, max([10, *(angle for _, angle in turned)])),
        x_format=x_format,
        y_format=lambda angle: f"{angle:.0f}°",
    )
    lines = [
        marks.columns((f"{each.similarity:5.2f}", 5, palette.accent), (safe.line(each.words, 300), width - 6, ""))
        for each in nearest
    ]
    return Text("\n", no_wrap=True).join([drift, Text("Nearest observations, by cosine", palette.muted), *lines])


def _scale(readings: Sequence[Reading]) -> Range:
    """A level that has only just taken over is on the scale, however short it is so far."""
    low, high = steady_range([each.value for each in readings])
    recent = readings[-(len(readings) // 100 + 1) :]
    if any(each.new_level for each in recent):
        return min(low, recent[-1].estimate), max(high, recent[-1].estimate)
    return low, high


def _time_axis(instants: Sequence[int]) -> tuple[Range, Callable[[float], str]]:
    length = instants[-1] - instants[0] if instants else 0
    form = "%H:%M:%S" if length < times.HOUR else "%b %d %H:%M" if length < 4 * times.DAY else "%b %d"
    form = "%Y-%m-%d" if length > 300 * times.DAY else form
    return (0, max(len(instants) - 1, 0)), lambda x: marks.when(times.to_datetime(instants[round(x)]), form)
