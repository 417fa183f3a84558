"""RotBench's curves as an SVG: accuracy and stale wins by day, with each arm's range over seeds as a band."""

import math
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from memscope.render import safe
from memscope.render.palette import LIGHT
from memscope.render.rot import TITLES, arm_colours
from rotbench.ruler import Score
from rotbench.summary import Spread, spreads

_WIDTH, _TOP, _PANEL_WIDTH, _PANEL_HEIGHT = 880, 76, 360, 230
_LEFTS = (60, 494)
_LEGEND_TOP, _LEGEND_COLUMNS, _LEGEND_ROW = _TOP + _PANEL_HEIGHT + 62, 4, 22
_INK, _PAPER, _GRID = "#1d2330", "#fbfbf9", "#e2e5ea"
# So that no arm is told by colour alone.
_DASHES = ("none", "7 4", "2 4", "10 3 2 3", "14 5", "4 2")
_MOST_DAY_LABELS = 8


def curves_svg(scores: Sequence[Score], title: str) -> str:
    accuracy, stale = spreads(scores, "accuracy"), spreads(scores, "stale_wins")
    colours = arm_colours(list(accuracy), LIGHT)
    pens = {
        arm: f'fill="none" stroke="{colour}" stroke-width="2.2" stroke-dasharray="{_DASHES[n % len(_DASHES)]}"'
        for n, (arm, colour) in enumerate(colours.items())
    }
    floor = min(math.floor(min(score.accuracy for score in scores) * 10), 8)
    step = max(math.ceil(max(score.stale_wins for score in scores) / 25), 1) * 5
    shares = {tenth / 10: f"{tenth * 10}%" for tenth in range(floor, 11)}
    height = _LEGEND_TOP + _LEGEND_ROW * math.ceil(len(pens) / _LEGEND_COLUMNS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}" '
        f'role="img" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12" fill="{_INK}">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{_WIDTH}" height="{height}" rx="8" fill="{_PAPER}"/>',
        _text(24, 30, title, 'font-size="15" font-weight="600"'),
        *_panel(_LEFTS[0], TITLES["accuracy"], accuracy, shares, colours, pens),
        *_panel(_LEFTS[1], TITLES["stale_wins"], stale, {n * step: str(n * step) for n in range(6)}, colours, pens),
        *_legend(pens),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


def _panel(
    left: int,
    heading: str,
    curves: dict[str, dict[int, Spread]],
    ticks: dict[float, str],
    colours: dict[str, str],
    pens: dict[str, str],
) -> Iterator[str]:
    days, bottom = sorted({day for curve in curves.values() for day in curve}), _TOP + _PANEL_HEIGHT
    muted = f'fill="{LIGHT.muted}" text-anchor='

    def x(day: int) -> float:
        return left + _PANEL_WIDTH * (0.03 + 0.94 * (day - days[0]) / (days[-1] - days[0] or 1))

    def y(value: float) -> float:
        return bottom - _PANEL_HEIGHT * (value - min(ticks)) / (max(ticks) - min(ticks))

    def points(pairs: Iterable[tuple[int, float]]) -> str:
        return " ".join(f"{x(day):.1f},{y(value):.1f}" for day, value in pairs)

    yield _text(left, _TOP - 16, heading, 'font-size="13" font-weight="600"')
    for value, label in ticks.items():
        yield f'<path d="M{left} {y(value):.1f}h{_PANEL_WIDTH}" stroke="{_GRID}"/>'
        yield _text(left - 8, y(value) + 4, label, f'{muted}"end"')
    for day in days[:: -math.ceil(len(days) / _MOST_DAY_LABELS)]:
        yield _text(x(day), bottom + 18, str(day), f'{muted}"middle"')
    yield _text(left + _PANEL_WIDTH / 2, bottom + 35, "day", f'{muted}"middle"')
    for arm, curve in curves.items():
        edge = [*((day, at.high) for day, at in curve.items()), *((day, at.low) for day, at in reversed(curve.items()))]
        yield f'<polygon points="{points(edge)}" fill="{colours[arm]}" fill-opacity="0.1"/>'
    for arm, curve in curves.items():
        yield f'<polyline points="{points((day, at.mean) for day, at in curve.items())}" {pens[arm]}/>'
        for day, at in curve.items():
            yield f'<circle cx="{x(day):.1f}" cy="{y(at.mean):.1f}" r="2.6" fill="{colours[arm]}"/>'


def _legend(pens: dict[str, str]) -> Iterator[str]:
    for n, (arm, pen) in enumerate(pens.items()):
        row, column = divmod(n, _LEGEND_COLUMNS)
        x, y = _LEFTS[0] + column * 200, _LEGEND_TOP + row * _LEGEND_ROW
        yield f'<path d="M{x} {y - 4}h30" {pen}/>'
        yield _text(x + 38, y, safe.line(arm, 22), 'font-size="13"')


def _text(x: float, y: float, text: str, attributes: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'
