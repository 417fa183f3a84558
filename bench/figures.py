"""A measured figure, its baseline and its target."""

import sys
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

SECONDS, MEGABYTES = "s", "MB"


@dataclass(frozen=True)
class Figure:
    name: str
    # None if it was skipped; `note` then says why.
    value: float | None
    baseline: float | None = None
    against: str = ""
    most: float | None = None
    most_ratio: float | None = None
    unit: str = SECONDS
    note: str = ""

    @property
    def ratio(self) -> float | None:
        return self.value / self.baseline if self.value is not None and self.baseline else None

    @property
    def met(self) -> bool | None:
        """None where there is no target, or nothing to hold against it."""
        limits = [(self.value, self.most), (self.ratio, self.most_ratio)]
        checks = [None if got is None else got <= limit for got, limit in limits if limit is not None]
        return None if not checks or None in checks else all(checks)


def print_figures(figures: list[Figure], machine: str) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("What", "Figure", "Baseline", "Which is", "Ratio", "Target", ""):
        table.add_column(heading, justify="right" if heading in ("Figure", "Baseline", "Ratio") else "left")
    for figure in figures:
        targets = [figure.most_ratio and f"{figure.most_ratio:g}×", _amount(figure.most, figure.unit)]
        verdict = {True: Text("met", "green"), False: Text("MISSED", "bold red"), None: Text()}[figure.met]
        table.add_row(
            figure.name,
            _amount(figure.value, figure.unit) or "skipped",
            _amount(figure.baseline, figure.unit),
            figure.against,
            "" if figure.ratio is None else f"{figure.ratio:.{2 if figure.ratio > 0.1 else 3}f}×",
            ", ".join(f"≤ {target}" for target in targets if target),
            verdict,
        )
    console = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 160)
    console.print(table, "")
    for figure in figures:
        if figure.note:
            console.print(f"{figure.name}: {figure.note}", style="dim")
    verdicts = [figure.met for figure in figures]
    console.print(f"{verdicts.count(True)} met, {verdicts.count(False)} missed. {machine}.")


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == SECONDS and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
