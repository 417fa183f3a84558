"""The operator experiments as tables, a plot and verdicts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from memscope.render.palette import TERMINAL as PALETTE
from memscope.render.plot import Series, plot
from rotbench.frontier import Claim, Result, Results, detection

_VERDICTS = {"held": ("✓", PALETTE.accepted), "in part": ("◐", PALETTE.warning), "failed": ("✕", PALETTE.gated)}
_CURVES = (
    ("ewma", "rate", "e", PALETTE.gated),
    ("gate", "support", "g", PALETTE.superseded),
    ("two-channel", "run", "t", PALETTE.accent),
    ("median", "", "m", PALETTE.pruned),
    ("confirm", "", "C", f"bold {PALETTE.accepted}"),
)
# Slower tunings lie far to the right, and would squeeze the corner where the choice is made.
_WIDEST_JUMP_ERROR = 0.8


def report(results: Results, claims: Sequence[Claim], width: int, *, figures: bool = True) -> Iterator[RenderableType]:
    for experiment, title, method, drawn in _SECTIONS:
        if not results.of(experiment):
            continue
        yield Rule(Text(title, "bold"), align="left", style=PALETTE.faint)
        if figures:
            yield Text(method + "\n", PALETTE.muted)
            for part in drawn(results, width):
                yield from (part, "")
        for claim in claims:
            if claim.experiment == experiment:
                yield from (_claim(claim), "")
    tally = Counter(claim.verdict for claim in claims)
    yield Text(
        f"{len(claims)} claims: {tally['held']} held, {tally['in part']} in part, {tally['failed']} failed.", "bold"
    )
    if not results.of("topic-jump"):
        yield Text("Topics were not tested: name a file of turns with --turns.", PALETTE.muted)


def _claim(claim: Claim) -> Table:
    sign, style = _VERDICTS[claim.verdict]
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=9, justify="right")
    grid.add_row(Text(f"{sign} {claim.verdict}", style), Text(claim.claim, "bold"))
    grid.add_row("", Text(f"Refuted if {claim.falsifier}.", PALETTE.muted))
    for check in claim.checks:
        grid.add_row(Text(*_VERDICTS["held" if check.held else "failed"]), Text(check.finding))
    return grid


def _table(labels: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str | float]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in labels:
        table.add_column(heading)
    for heading in figures:
        table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, str) else _figure(cell) for cell in row))
    return table


def _figure(error: float) -> str:
    return (
        f"{error:.4f}"
        if error < 0.01
        else f"{error:.3f}"
        if error < 10
        else f"{error:.1f}"
        if error < 1000
        else f"{error:,.0f}"
    )


def _grouped(results: Iterable[Result], key: Callable[[Result], tuple[str, ...]]) -> list[list[str | float]]:
    rows: dict[tuple[str, ...], list[str | float]] = {}
    for result in results:
        rows.setdefault(key(result), [*key(result)]).append(result.error)
    return list(rows.values())


def _by_operator(results: Sequence[Result], heading: str) -> Table:
    operators = dict.fromkeys(f"{each.operator}\n{each.tuning}".strip() for each in results)
    return _table([heading], list(operators), _grouped(results, lambda each: (str(each.setting),)))


def _trade_offs(results: Results, width: int) -> Iterator[RenderableType]:
    rows = [(each.operator, each.tuning, jump, poison, jump + poison) for each, jump, poison in results.trade_offs()]
    yield _table(["operator", "tuning"], ["jump", "poison", "sum"], rows)
    lines, signs = [], []
    for operator, swept, sign, style in _CURVES:
        points = [(x, y) for _, x, y in results.trade_offs(operator, swept) if x < _WIDEST_JUMP_ERROR]
        lines.append(Series("", points, style))
        signs.append(Series(f"{operator} by {swept}" if swept else operator, points, style, sign, "sign"))
    top = max((y for each in signs for _, y in each.points), default=1)
    title = Text("Poison error (up) against jump error (right); the lower left is best\n", PALETTE.muted)
    yield title + plot([*lines, *signs], width, 20, PALETTE, y_range=(0, top), x_format=_two, y_format=_two)


def _two(value: float) -> str:
    return f"{value:.2f}"


def _delays(results: Results, width: int) -> Iterator[RenderableType]:
    both = results.of(detection.CLEAN) + results.of(detection.SPIKED)
    rows = _grouped(both, lambda each: (each.experiment.removeprefix("delay-"), each.operator, each.tuning))
    shown = [[cell if isinstance(cell, str) else f"{cell:#.3g}".rstrip(".") for cell in row] for row in rows]
    yield _table(["noise", "rule", "tuning"], [f"{shift}σ" for shift in detection.SHIFTS], shown)


def _topics(results: Results, width: int) -> Iterator[RenderableType]:
    both = sorted(results.of("topic-jump") + results.of("topic-poison"), key=lambda each: str(each.setting))
    headings = dict.fromkeys(f"{each.experiment.removeprefix('topic-')}\nnoise {each.setting}" for each in both)
    yield _table(["operator", "tuning"], list(headings), _grouped(both, lambda each: (each.operator, each.tuning)))


_SECTIONS: tuple[tuple[str, str, str, Callable[[Results, int], Iterable[RenderableType]]], ...] = (
    (
        "spike",
        "Spike size",
        "Mean error when 8% of the readings are heavy-tailed spikes, by their scale.",
        lambda results, width: [_by_operator(results.of("spike"), "scale")],
    ),
    (
        "jump",
        "Following jumps, resisting poison",
        "Mean error when the truth jumps on 1% of steps, and when 8% of the readings are ±12.",
        _trade_offs,
    ),
    (
        detection.CLEAN,
        "CUSUM against a fixed run",
        "Readings until a shift is noticed, with one false alarm in 10,000.",
        _delays,
    ),
    (
        "attack",
        "The patient attacker",
        "Mean error when an attacker adds 12 to its share of the readings. Four honest sources take turns. "
        "With sigma=1 the quorum is told the noise; without, it learns it.",
        lambda results, width: [_by_operator(results.of("attack"), "attack")],
    ),
    (
        "topic-jump",
        "Topics",
        "1 − cosine to the truth, on centred embeddings of your turns.",
        _topics,
    ),
)
