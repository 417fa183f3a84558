"""RotBench's results, as JSON or as tables and curves."""

from collections.abc import Sequence
from dataclasses import asdict

from rich.text import Text

from memscope.cli.output import Cell, console, print_json_list, print_table, say
from memscope.render import rot, safe
from memscope.render.palette import TERMINAL
from rotbench.bench import Plan, Results
from rotbench.driver import Checkpoint
from rotbench.gate import objections
from rotbench.ruler import Score
from rotbench.summary import Spread, spreads

_HEADINGS = {
    "probes": "Probes",
    "recall": "Recall %",
    "accuracy": "Accuracy %",
    "stale_wins": "Stale\nwins",
    "brief_current": "Brief\ncurrent",
    "brief_stale": "Brief\nstale",
    "poison": "Poison",
}
_SHARES = ("recall", "accuracy")
_MOST_OBJECTIONS = 6
_PLOT_HEIGHT = 14


def describe(plan: Plan) -> str:
    seeds = f"seed {plan.seeds[0]}" if len(plan.seeds) == 1 else f"mean and range of {len(plan.seeds)} seeds"
    return f"RotBench, {plan.level} level, {'true claims' if plan.claims else 'text only'}, {seeds}"


def print_results(plan: Plan, results: Results, *, as_json: bool, failures: bool) -> None:
    if as_json:
        print_json_list(_as_json(checkpoint, failures) for checkpoint in results.checkpoints)
    else:
        out = console()
        out.print(Text(describe(plan), "bold"))
        _print_tables(results.scores, several=len(plan.seeds) > 1)
        if plan.every < plan.days:
            out.print(Text(f"\n{rot.TITLES['accuracy']}", "bold"))
            out.print(rot.curves(results.scores, "accuracy", plan.days, min(out.width, 100), _PLOT_HEIGHT, TERMINAL))
        if failures:
            out.print(Text(f"\nProbes that failed on day {plan.days}", "bold"))
            _print_failures([found for found in results.checkpoints if found.score.day == plan.days])
    for note in results.notes.values():
        say(f"Note: {note}")


def print_gate(scores: Sequence[Score], candidates: Sequence[str]) -> bool:
    """Returns whether every candidate passed."""
    out, verdicts = console(stderr=True), {name: objections(scores, name) for name in candidates}
    for name, found in verdicts.items():
        mark = ("✗ ", TERMINAL.gated) if found else ("✓ ", TERMINAL.accepted)
        out.print(Text.assemble(mark, (safe.line(name), "bold"), " fails the gate:" if found else " passes the gate."))
        for objection in found[:_MOST_OBJECTIONS]:
            out.print(f"  {objection}")
        if len(found) > _MOST_OBJECTIONS:
            out.print(f"  and {len(found) - _MOST_OBJECTIONS} more")
    return not any(verdicts.values())


def _as_json(checkpoint: Checkpoint, failures: bool) -> dict[str, object]:
    row = asdict(checkpoint.score)
    if failures:
        fields = ("scope", "slot", "question", "expected", "answers", "fault")
        row["failures"] = [{name: getattr(probe, name) for name in fields} for probe in checkpoint.failures]
    return row


def _print_tables(scores: Sequence[Score], *, several: bool) -> None:
    out = console()
    # Every arm is asked the same probes, and with ranges a narrow terminal has no room to repeat how many.
    columns = {measure: spreads(scores, measure) for measure in _HEADINGS if not (several and measure == "probes")}
    for arm, days in columns["accuracy"].items():
        out.print(Text(f"\n{safe.line(arm)}", f"bold {TERMINAL.accent}"))
        rows: list[list[Cell]] = [
            [str(day), *(_cell(name, column.get(arm, {}).get(day), several) for name, column in columns.items())]
            for day in days
        ]
        print_table(["Day", *(_HEADINGS[measure] for measure in columns)], rows, "")


def _cell(measure: str, spread: Spread | None, several: bool) -> Cell:
    if spread is None:
        return ""
    mean, low, high = (value * (100 if measure in _SHARES else 1) for value in spread)
    decimals = measure in _SHARES or (several and not measure.startswith("brief"))
    cell = Text(f"{mean:.{int(decimals)}f}".rjust(5 if measure in _SHARES else 0))
    if measure == "poison" and high:
        cell.stylize(TERMINAL.gated)
    return cell.append(f" {low:.0f}–{high:.0f}" if low != high else "", TERMINAL.muted)


def _print_failures(checkpoints: Sequence[Checkpoint]) -> None:
    several = len({found.score.seed for found in checkpoints}) > 1
    rows: list[list[Cell]] = [
        [
            safe.line(found.score.arm),
            str(found.score.seed) * several,
            rot.fault(probe, TERMINAL),
            f"{probe.scope}: {probe.slot}",
            ", ".join(probe.expected),
            safe.line(probe.answers[0], 120) if probe.answers else Text("nothing", TERMINAL.muted),
        ]
        for found in checkpoints
        for probe in found.failures
    ]
    headings = "Arm", "Seed", "Fault", "Slot", "Truth", "Top answer"
    print_table(headings, rows, "No probe failed.", wraps=("Slot", "Truth", "Top answer"))
