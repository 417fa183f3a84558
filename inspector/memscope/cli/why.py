"""From a wrong sentence to its cause."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.padding import Padding
from rich.text import Text

from memscope.cli import tables
from memscope.cli.options import AnyStore, AsOf, ByMeaning, Json, Scope, Vectors, looking
from memscope.cli.output import console, print_json_list, say
from memscope.render import explanations, marks, report, safe
from memscope.render.palette import TERMINAL
from memscope.render.report_file import check_destination
from memscope_store.base.errors import InputError
from memscope_store.base.text_files import as_text
from memscope_store.model.answers import Explanation
from memscope_store.views.lens import Lens, storable
from memscope_store.views.why import why as explain

commands = typer.Typer()
_SHOWN_EVENTS = 6


@commands.command(rich_help_panel="Ask", epilog='Example: memscope why memory.db "you are still on Postgres"')
def why(
    store: AnyStore,
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="What the agent said, a slot key or a value. - reads stdin.")
    ],
    report_file: Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Also write the first answer as .md or .html.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Let the report replace a file.")] = False,
    meaning: ByMeaning = False,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Explain why the agent believes something, or why it does not."""
    query = storable(as_text(sys.stdin.buffer).read() if query == "-" else query)
    if report_file:
        check_destination(report_file, store)
        if os.path.lexists(report_file) and not force:
            raise InputError(f"{report_file} already exists. Name another file, or add --force to replace it")
    with looking(store, as_of, scope, vectors) as lens:
        lens.kept.by_meaning = meaning
        found = explain(lens, query)
        if as_json:
            print_json_list(found)
        elif found:
            _print(lens, found)
        if not found:
            say(tables.why_empty(lens, "Never seen: no stored turn or fact says this."))
        if report_file:
            first = next(iter(found), None) or _never_seen(lens)
            report.write_report(lens, query, first, report_file)
            say(f"The report is in {report_file}.")
        tables.say_limits(lens)


def _never_seen(lens: Lens) -> Explanation:
    return Explanation(lens.scope_name or "all", None, "never seen", "No stored turn or fact says this.", (), ())


def _print(lens: Lens, found: list[Explanation]) -> None:
    out, first = console(), found[0]
    out.print(explanations.card(lens, first, TERMINAL))
    if len(first.events) > 1:
        out.print()
        if len(first.events) > _SHOWN_EVENTS:
            out.print(Text("     `memscope log --slot` lists the earlier decisions.", TERMINAL.muted))
        for event in first.events[-_SHOWN_EVENTS:]:
            day = (f"{marks.when(event.known_at, '%Y-%m-%d')} ", TERMINAL.muted)
            decision = marks.decision(marks.outcome(event.decision, event.rule), TERMINAL)
            line = Text.assemble(day, decision, f" {marks.event_value(event, 80)}", (f"  {event.rule}", TERMINAL.muted))
            out.print(Padding(line, (0, 0, 0, 5), expand=False))
    for other in found[1:]:
        out.print()
        out.print(Text.assemble(("Also: ", TERMINAL.muted), explanations.title(other, TERMINAL)))
        out.print(safe.line(other.summary))
