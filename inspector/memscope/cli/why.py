"""From a wrong sentence to its cause."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.text import Text

from memscope.cli import tables
from memscope.cli.options import AnyStore, AsOf, Json, Scope, Vectors, looking
from memscope.cli.output import console, palette_for, print_json_list, progress, say
from memscope.render import explanations, report
from memscope.render.palette import TERMINAL
from memscope.render.report_file import check_destination
from memscope_store.base.errors import InputError
from memscope_store.base.text_files import as_text
from memscope_store.model.answers import Explanation
from memscope_store.views.lens import Lens, storable
from memscope_store.views.overview import scope_names
from memscope_store.views.why import why as explain
from memscope_store.views.why.limits import limits_that_bear
from memscope_store.views.why.meaning import Meaning

commands = typer.Typer()
UsesMeaning = Annotated[bool, typer.Option(help="Also search by meaning, where the embed extra is installed.")]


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
    meaning: UsesMeaning = True,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Find the lines of memory behind what the agent said or ran."""
    query = storable(as_text(sys.stdin.buffer).read() if query == "-" else query)
    if report_file:
        check_destination(report_file, store)
        if os.path.lexists(report_file) and not force:
            raise InputError(f"{report_file} already exists. Name another file, or add --force to replace it")
    with looking(store, as_of, scope, vectors, personal=True) as lens:
        found = explain(lens, query, embed=prepared_meaning(meaning).embed(lens))
        if as_json:
            print_json_list(found)
        elif found:
            _print(lens, found)
        if not found:
            say(tables.why_empty(lens, explanations.NOTHING_FOUND))
        if report_file:
            report.write_report(lens, query, next(iter(found), None), report_file)
            say(f"The report is in {report_file}.")
        for limit in limits_that_bear(lens, found):
            say(f"Note: {limit}")


def prepared_meaning(wanted: bool) -> Meaning:
    meaning = Meaning(say)
    if wanted:
        with progress() as report:
            meaning.prepare(report)
    return meaning


def _print(lens: Lens, found: list[Explanation]) -> None:
    """The first answer in full, and the others with when they came and went."""
    out, scopes = console(), lens.scope_name is None and len(scope_names(lens, 2)) > 1
    out.print(explanations.heading(found, TERMINAL))
    for number, each in enumerate((each for each in found if each.line), 1):
        below: list[RenderableType] = [*explanations.story(each, TERMINAL, TERMINAL.muted)]
        if number == 1:
            below += explanations.testimony(lens, each, TERMINAL)
        elif not found[0].only_near:
            out.print(Text("\nOther leads", "bold") if number == 2 else "")
        if number == 1 or found[0].only_near:
            out.print()
        out.print(explanations.lead(each, palette_for(out), Text(str(number), TERMINAL.accent), *below, scopes=scopes))
