"""The what-if command."""

from pathlib import Path

import typer
from rich.text import Text

from memscope.cli import tables
from memscope.cli.options import AnyStore, AsOf, Json, PolicyName, Scope, Settings, Vectors, looking
from memscope.cli.output import Cell, print_json_list, print_table, progress, say
from memscope.cli.repair import PANEL
from memscope.render import marks, safe
from memscope.render.palette import TERMINAL
from memscope_store.intake.opening import is_store

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope whatif memory.db --set trust.gate_tool_output=false")
def whatif(
    store: AnyStore,
    policy: PolicyName = None,
    settings: Settings = None,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """List the slots that would differ under another policy. Writes nothing."""
    from memscope.render import whatif as shown
    from memscope_store.whatif.compare import Difference
    from memscope_store.whatif.trial import Trial

    def fields(found: Difference) -> dict[str, object]:
        parting = trial.parting(lens, found)._asdict()
        return {name: getattr(found, name) for name in ("scope", "slot", "actual", "would_be")} | {"parting": parting}

    def row(found: Difference) -> list[Cell]:
        actual, would_be = trial.parting(lens, found)
        first = actual or would_be
        day = marks.when(first.known_at, "%Y-%m-%d") if first else ""
        return [
            safe.line(found.scope) if scopes else "",
            "" if found.slot in found.actual else safe.line(found.slot),
            shown.side(found.actual, found.would_be, TERMINAL.accepted, TERMINAL),
            shown.side(found.would_be, found.actual, TERMINAL.warning, TERMINAL),
            Text.assemble(f"{day} ", shown.verdict(actual, TERMINAL), " → ", shown.verdict(would_be, TERMINAL)),
        ]

    native = isinstance(store, Path) and is_store(store)
    with Trial(policy, settings or (), native=native) as trial, looking(store, as_of, scope, vectors) as lens:
        with progress() as report:
            differences = trial.differences(lens, report)
        scopes = tables.shows_scopes(lens)
        if as_json:
            print_json_list(map(fields, differences))
        else:
            headings = "Scope", "Slot", "Actual", "Would be", "Where they part"
            print_table(headings, map(row, differences), shown.NO_DIFFERENCE, wraps=headings)
        if trial.erased_slots:
            say(shown.not_rerun(trial.erased_slots))
