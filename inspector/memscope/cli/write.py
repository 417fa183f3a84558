"""Commands that make and check a store."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memscope.cli.options import AnyStore, Json, OwnStore, PolicyName, Settings
from memscope.cli.output import print_json, progress, say
from memscope.render import marks, safe
from memscope_store.database import Database
from memscope_store.opening import Opened
from memscope_store.settings import load_policy
from memscope_store.views.overview import head

if TYPE_CHECKING:
    from memscope_store.formats.records import Contents
    from memscope_store.intake.ingest import Report

commands = typer.Typer()
PANEL = "Keep"


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope ingest memory.db turns.jsonl")
def ingest(
    store: OwnStore,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Turns, or any supported file; - is stdin.")],
    policy: PolicyName = None,
    settings: Settings = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Keep the good lines and report the others.")] = False,
    as_json: Json = False,
) -> None:
    """Create or extend a store. All input is checked before anything is written."""
    from memscope_store.intake.ingest import Ingest

    load_policy(policy, settings or ())
    with ExitStack() as stack:
        job = stack.enter_context(closing(Ingest(skip_bad=skip_bad, progress=stack.enter_context(progress()))))
        existing = stack.enter_context(Database.open(store)) if store.exists() else None
        job.check(_inputs(files), existing)
        database = existing or stack.enter_context(Database.open(store))
        if policy or settings:
            with database.writing() as writer:
                writer.log.set_policy(load_policy(policy, settings or (), base=writer.log.policy))
        report = job.write(database)
    _print_report(report, as_json)


def _inputs(files: list[Path]) -> Iterator["Contents"]:
    from memscope_store.formats.detect import read, read_stream
    from memscope_store.formats.text import as_text

    for file in files:
        yield read_stream(as_text(sys.stdin.buffer), "stdin") if str(file) == "-" else read(file)


def _print_report(report: "Report", as_json: bool) -> None:
    for problem in report.problems:
        say(f"Skipped {problem}")
    if report.skipped > len(report.problems):
        say(f"Skipped {report.skipped - len(report.problems):,} more.")
    if as_json:
        print_json(report)
        return
    print(
        f"Added {marks.count(report.turns, 'turn')}: {report.accepted:,} accepted, {report.gated:,} gated, "
        f"{report.superseded:,} superseded, {report.pruned:,} pruned."
        + f" {report.duplicates:,} already stored." * bool(report.duplicates)
        + f" {report.skipped:,} skipped." * bool(report.skipped)
    )


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope verify memory.db")
def verify(
    store: AnyStore,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="First make the projections again from the log.")] = False,
    as_json: Json = False,
) -> None:
    """Check the hash chain, every receipt and the projections. Exits 1 if anything is wrong."""
    from memscope_store import checking

    with Opened(store) as opened, progress() as report:
        if rebuild:
            with Database.open(store) as database:
                checking.mend(database, lambda done, total: report("Rebuilding", done, total))
        problems = checking.verify(opened.database, lambda done, total: report("Verifying", done, total))
        with opened.database.reading() as lens:
            events = head(lens)
    if not opened.is_native:
        say(f"{store} has no hash chain of its own: this checked only memscope's reading of it.")
    if as_json:
        print_json({"ok": not problems, "problems": problems})
    elif problems:
        print(*(f"✗ {safe.line(problem)}" for problem in problems), sep="\n")
    else:
        print(f"✓ The chain, the receipts and the projections agree, over {marks.count(events, 'log row')}.")
    if problems:
        raise typer.Exit(1)
