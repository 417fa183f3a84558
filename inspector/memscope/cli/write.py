"""Commands that make and check a store."""

from contextlib import ExitStack, closing
from typing import Annotated

import typer

from memscope.cli.language_model import ExtractorUrl, ModelName, reached, with_tokens
from memscope.cli.options import AnyStore, Json, OwnStore, PolicyName, Settings, Vectors, own_store, source
from memscope.cli.output import print_json, progress, say
from memscope.cli.signals import tidying_on_signals
from memscope.render import marks, safe
from memscope_store.base.locations import Location
from memscope_store.database import Database
from memscope_store.intake.opening import Opened
from memscope_store.policy.loading import load_policy
from memscope_store.views.overview import head

commands = typer.Typer()
PANEL = "Keep"


@commands.command(
    rich_help_panel=PANEL,
    epilog="Examples: memscope ingest memory.db turns.jsonl\n\n"
    "memscope ingest record.db ~/.engram/engram.db --follow\n\n"
    'memscope ingest memory.db latency.csv --slot "api latency"',
)
def ingest(
    store: OwnStore,
    files: Annotated[
        list[Location],
        typer.Argument(
            metavar="FILE...", parser=source, help="Turns, or any supported file, folder or URL; - is stdin."
        ),
    ],
    follow: Annotated[bool, typer.Option("--follow", help="Keep importing as the files change, until Ctrl+C.")] = False,
    slot: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="Read a table as this slot's readings. {COLUMN} makes a slot for each label."),
    ] = None,
    scope: Annotated[
        str | None, typer.Option(metavar="NAME", help="The scope of those readings, or the one to read from a URL.")
    ] = None,
    vectors: Vectors = None,
    policy: PolicyName = None,
    settings: Settings = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Keep the good lines and report the others.")] = False,
    extractor: ExtractorUrl = None,
    model: ModelName = None,
    as_json: Json = False,
) -> None:
    """Create or extend a store. All input is checked before anything is written."""
    from memscope.cli import ingesting
    from memscope_store.intake.ingest import Ingest

    load_policy(policy, settings or ())
    inputs = ingesting.Inputs(store, files, vectors, slot, scope, follow)
    with ExitStack() as stack:
        reader = stack.enter_context(reached(extractor, model, totals=False))
        with (
            progress() as shown,
            closing(Ingest(skip_bad=skip_bad, progress=with_tokens(shown, reader), extractor=reader)) as job,
        ):
            existing = stack.enter_context(own_store(store)) if store.is_file() else None
            with tidying_on_signals():
                job.check(inputs.first(), existing)
            database = existing or stack.enter_context(Database.open(store))
            if policy or settings:
                with database.writing() as writer:
                    writer.log.set_policy(load_policy(policy, settings or (), base=writer.log.policy))
            report = job.write(database)
        ingesting.say_problems(report)
        if follow:
            inputs.follow(database, report, reader)
    if as_json:
        print_json(report)
    else:
        print(ingesting.summary(report))


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope verify memory.db")
def verify(
    store: AnyStore,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="First make the projections again from the log.")] = False,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Check the hash chain, every receipt and the projections. Exits 1 if anything is wrong."""
    from memscope_store import verifying

    with tidying_on_signals(), progress() as report, Opened(store, vectors, report, verifiable=True) as opened:
        if rebuild:
            with own_store(store) as database:
                verifying.mend(database, report)
        problems = verifying.verify(opened.database, report)
        with opened.database.viewing() as lens:
            events = head(lens)
        outdated = verifying.has_outdated_projections(opened.database)
    if not opened.is_native:
        say(f"{store} has no hash chain of its own: this checked only what memscope made of it.")
    if outdated:
        say("Its projections are another release's, so they were not used or checked. The next write renews them.")
    if as_json:
        print_json({"ok": not problems, "problems": problems})
    elif problems:
        print(*(f"✗ {safe.line(problem)}" for problem in problems), sep="\n")
    else:
        checked = "The chain and the receipts" if outdated else "The chain, the receipts and the projections"
        print(f"✓ {checked} agree, over {marks.count(events, 'log row')}.")
    if problems:
        raise typer.Exit(1)
