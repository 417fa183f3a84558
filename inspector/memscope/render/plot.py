"""A plot in braille dots, as text. Every series has a sign of its own, so that none is known by colour alone."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from operator import itemgetter
from statistics import median_low

from rich.cells import cell_len
from rich.text import Text

from memscope.render import safe
from memscope.render.palette import Palette

Point = tuple[float, float]
Range = tuple[float, float]
Format = Callable[[float], str]

_BRAILLE = 0x2800
_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_CELLS_PER_TAG = 18
_STEADY_RUN = 5
BAR_MARGIN, _LEAST_TOP = 6, 4


@dataclass(frozen=True)
class Series:
    """Drawn as a `line`, as loose `dots`, as a `sign` at each point, or as an upright `rule` at each x.

    A line with a sign carries it where it is clear of the others. Later series are drawn over earlier ones.
    """

    name: str
    points: Sequence[Point]
    style: str = ""
    sign: str = ""
    form: str = "line"


def plot(
    series: Sequence[Series],
    width: int,
    height: int,
    palette: Palette,
    *,
    x_range: Range | None = None,
    y_range: Range | None = None,
    x_format: Format | None = None,
    y_format: Format | None = None,
    with_legend: bool = True,
) -> Text:
    """Exactly `height` lines of at most `width` cells, with the axes and the legend.

    What lies outside `y_range` shows as ▲ or ▼ on the edge.
    """
    points = [point for each in series if each.form != "rule" for point in each.points]
    if not points or width < 16 or height < 3:
        return Text("No room for the plot." if points else "Nothing to plot.", palette.muted)
    x_range = x_range or (min(x for x, _ in points), max(x for x, _ in points))
    y_range = _open(y_range or (min(y for _, y in points), max(y for _, y in points)))
    key = legend([*series, *_off_scale(points, y_range, palette)], width) if with_legend else []
    key = key[: max(height - 4, 0)]
    rows = height - 1 - len(key)
    labels = _y_labels(y_range, rows, y_format)
    gutter = min(max(map(cell_len, labels.values())), width // 2)
    canvas = _Canvas(width - gutter - 1, rows, x_range, y_range)
    for each in series:
        canvas.draw(each)
    canvas.tag_lines()
    lines = [
        Text.assemble(
            (labels.get(row, "")[:gutter].rjust(gutter), palette.muted),
            ("┤" if row in labels else "│", palette.faint),
            canvas.line(row),
        )
        for row in range(rows)
    ]
    axis = Text(" " * gutter + "╰", palette.faint) + _x_axis(x_range, canvas.width, x_format or short, palette)
    return Text("\n", no_wrap=True, overflow="crop").join([*lines, axis, *key])


def bars(values: Sequence[float], style: str, height: int, palette: Palette, x_range: Range, x_format: Format) -> Text:
    """A column of blocks for each value, up from zero. It is `BAR_MARGIN` cells wider than there are values."""
    if len(values) < 10 or height < 2:
        return Text("No room for the plot.", palette.muted)
    rows, top = height - 1, max(values)
    # Whatever is more than nothing shows.
    eighths = [math.ceil(value * rows * 8 / max(top, _LEAST_TOP)) for value in values]
    labels = {0: "0", rows - 1: short(max(top, _LEAST_TOP))}
    lines = [
        Text.assemble(
            (labels.get(row, "").rjust(BAR_MARGIN - 1), palette.muted),
            ("┤" if row in labels else "│", palette.faint),
            ("".join(" ▁▂▃▄▅▆▇█"[min(max(each - row * 8, 0), 8)] for each in eighths), style),
        )
        for row in reversed(range(rows))
    ]
    axis = Text("╰".rjust(BAR_MARGIN), palette.faint) + _x_axis(x_range, len(values), x_format, palette)
    return Text("\n", no_wrap=True, overflow="crop").join([*lines, axis])


def steady_range(values: Sequence[float]) -> Range:
    """A range that holds every level that lasted and the noise around it, but no lone spike."""
    # In a long series, a burst too short to fill a column of the plot is a spike too.
    run = min(max(_STEADY_RUN, len(values) // 100), len(values))
    levels = [median_low(values[start : start + run]) for start in range(len(values) - run, -1, -(run // 8 or 1))]
    low, high = min(levels), max(levels)
    gap = median_low([abs(after - before) for before, after in pairwise(values)] or [0.0])
    reach = max((high - low) / 2, 5 * gap) or abs(high) / 4 or 1
    near = [value for value in values if low - reach <= value <= high + reach]
    return min(near), max(near)


def short(value: float, digits: int = 3) -> str:
    if 1e4 <= abs(value) < 1e15:
        thousands = int(math.log10(abs(value))) // 3
        return short(value / 1000**thousands, max(digits, 3)) + " kMGT"[thousands]
    return f"{value:.0f}" if 10**digits - 1 <= abs(value) < 1e4 else f"{value + 0.0:.{digits}g}"


def legend(series: Sequence[Series], width: int) -> list[Text]:
    lines: list[Text] = []
    for each in series:
        if not each.name or not each.points:
            continue
        sample = {"line": f"⠒{each.sign or '⠒'}⠒", "dots": "⠢⠂", "rule": each.sign or "┊"}.get(each.form, each.sign)
        item = Text.assemble((sample, each.style), " ", safe.line(each.name))
        item.truncate(width, overflow="ellipsis")
        if lines and lines[-1].cell_len + 2 + item.cell_len <= width:
            lines[-1].append("  ").append_text(item)
        else:
            lines.append(item)
    return lines


class _Canvas:
    def __init__(self, width: int, height: int, x_range: Range, y_range: Range) -> None:
        self.width, self._height, self._x_range, self._y_range = width, height, x_range, y_range
        self._dots: dict[tuple[int, int], tuple[int, str]] = {}
        self._signs: dict[tuple[int, int], tuple[str, str]] = {}
        self._edges: dict[tuple[int, int], tuple[str, str]] = {}
        self._rules: dict[int, str] = {}
        # Each line's row in every column that it crosses.
        self._lines: list[tuple[Series, dict[int, int]]] = []

    def draw(self, series: Series) -> None:
        points = _thinned(series.points, self.width * 2) if series.form == "line" else series.points
        placed = [self._place(point) for point in points]
        if series.form == "rule":
            for x, _ in placed:
                self._rules[x // 2] = series.style
                if series.sign:
                    self._signs[x // 2, 0] = series.sign, series.style
            return
        self._mark_edges(series, [(x // 2, y < 0) for x, y in placed if not self._inside(y)])
        path = list(_joined(placed)) if series.form == "line" and len(placed) > 1 else placed
        own: dict[tuple[int, int], int] = {}
        for x, y in path:
            if self._inside(y):
                own[x // 2, y // 4] = own.get((x // 2, y // 4), 0) | _DOT_BITS[y % 4][x % 2]
        if series.form == "sign":
            self._signs.update(dict.fromkeys(own, (series.sign, series.style)))
            return
        # A cell has one colour, so the later series has it to itself.
        self._dots.update({cell: (bits, series.style) for cell, bits in own.items()})
        if series.form == "line":
            self._lines.append((series, dict(own.keys())))
            for cell in own:
                self._signs.pop(cell, None)

    def tag_lines(self) -> None:
        """A line's signs go where it stands clearest of the other lines."""
        for series, rows in self._lines:
            others = [theirs for other, theirs in self._lines if other is not series]
            clearance = {
                column: min((abs(theirs[column] - row) for theirs in others if column in theirs), default=2)
                for column, row in (rows.items() if series.sign else ())
            }
            tagged: list[int] = []
            for column in sorted(clearance, key=lambda column: (min(clearance[column], 2), column), reverse=True):
                spaced = not tagged or (clearance[column] and min(abs(column - at) for at in tagged) >= _CELLS_PER_TAG)
                if spaced and not any((column + step, rows[column]) in self._signs for step in (-1, 0, 1)):
                    self._signs[column, rows[column]] = series.sign, series.style
                    tagged.append(column)

    def line(self, row: int) -> Text:
        text = Text()
        for style, cells in groupby((self._cell(column, row) for column in range(self.width)), lambda cell: cell[1]):
            text.append("".join(character for character, _ in cells), style)
        return text

    def _mark_edges(self, series: Series, outside: list[tuple[int, bool]]) -> None:
        """A line may stay outside for long, so it is marked only now and then, and with its sign."""
        free_from = 0
        for column, above in outside:
            row, mark = (0, "▲") if above else (self._height - 1, "▼")
            if series.form != "line":
                self._edges[column, row] = mark, series.style
            elif column >= free_from and not any((column + n, row) in self._edges for n in (-1, 0, 1)):
                self._edges.update(
                    {(column + n, row): (sign, series.style) for n, sign in enumerate(mark + series.sign)}
                )
                free_from = column + _CELLS_PER_TAG

    def _cell(self, column: int, row: int) -> tuple[str, str]:
        if sign := self._edges.get((column, row)) or self._signs.get((column, row)):
            return sign
        if dots := self._dots.get((column, row)):
            return chr(_BRAILLE + dots[0]), dots[1]
        return ("┊", self._rules[column]) if column in self._rules else (" ", "")

    def _inside(self, y: int) -> bool:
        return 0 <= y < self._height * 4

    def _place(self, point: Point) -> tuple[int, int]:
        across, up = _share(point[0], self._x_range), _share(point[1], self._y_range)
        lowest = self._height * 4 - 1
        y = -1 if up > 1 else lowest + 1 if up < 0 else round((1 - up) * lowest)
        return round(max(0, min(across, 1)) * (self.width * 2 - 1)), y


def _thinned(points: Sequence[Point], columns: int) -> Sequence[Point]:
    """Of many points that share a column of dots, only the highest and the lowest can show."""
    if (size := len(points) // columns) < 4:
        return points
    parts = (points[start : start + size] for start in range(0, len(points), size))
    extremes = (sorted((min(part, key=itemgetter(1)), max(part, key=itemgetter(1)))) for part in parts)
    return [points[0], *chain.from_iterable(extremes), points[-1]]


def _joined(placed: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for (x0, y0), (x1, y1) in pairwise(placed):
        steps = max(abs(x1 - x0), abs(y1 - y0), 1)
        for step in range(steps + 1):
            yield round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps)


def _share(value: float, span: Range) -> float:
    # Halves keep the difference of two huge numbers finite.
    whole = span[1] / 2 - span[0] / 2
    return (value / 2 - span[0] / 2) / whole if whole else 1.0


def _between(span: Range, share: float) -> float:
    return span[0] * (1 - share) + span[1] * share


def _open(span: Range) -> Range:
    if span[1] / 2 > span[0] / 2:
        return span
    margin = abs(span[0]) / 100 or 1
    low, high = span[0] - margin, span[1] + margin
    return low if math.isfinite(low) else span[0], high if math.isfinite(high) else span[1]


def _off_scale(points: Sequence[Point], y_range: Range, palette: Palette) -> Iterator[Series]:
    top, bottom = max(y for _, y in points), min(y for _, y in points)
    if top > y_range[1]:
        yield Series(f"up to {short(top)}", points, palette.muted, "▲", "sign")
    if bottom < y_range[0]:
        yield Series(f"down to {short(bottom)}", points, palette.muted, "▼", "sign")


def _y_labels(y_range: Range, rows: int, y_format: Format | None) -> dict[int, str]:
    count = min(1 + (rows + 1) // 3, 5) if rows > 4 else 2
    labelled = sorted({round((rows - 1) * n / (count - 1)) for n in range(count)})
    values = [
        y_range[1],
        *(_between(y_range, 1 - (row * 4 + 1.5) / (rows * 4 - 1)) for row in labelled[1:-1]),
        y_range[0],
    ]
    if y_format:
        return dict(zip(labelled, map(y_format, values), strict=False))
    # As many digits as it takes to place a label to a twentieth of the range.
    size, span = max(map(abs, y_range)), y_range[1] / 2 - y_range[0] / 2
    digits = max(3, min(math.ceil(math.log10(size / span)) + 1, 12))
    return {row: short(value, digits) for row, value in zip(labelled, values, strict=False)}


def _x_axis(x_range: Range, width: int, x_format: Format, palette: Palette) -> Text:
    count = max(2, min(width // (cell_len(x_format(x_range[1])) + 12), 6))
    axis, last = Text(), None
    for n in range(count):
        label = f" {safe.line(x_format(_between(x_range, n / (count - 1))))} "
        centre = round((width - 1) * n / (count - 1))
        start = max(0, min(centre - cell_len(label) // 2, width - cell_len(label)))
        if label != last and start >= axis.cell_len and cell_len(label) <= width:
            axis.append("─" * (start - axis.cell_len), palette.faint).append(label, palette.muted)
            last = label
    return axis.append("─" * (width - axis.cell_len), palette.faint)
