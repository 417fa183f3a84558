"""Commands that only read."""

import sys
from typing import Annotated, Literal

import typer
from rich.text import Text

from memscope.cli import markdown_tables, tables
from memscope.cli.options import AnyStore, AsOf, Json, Scope, Slot, Vectors, instant, looking
from memscope.cli.output import console, print_json, print_json_list, say
from memscope.render import markdown, marks, receipts, safe
from memscope.render.palette import TERMINAL
from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.views.events import EventFilter, list_events
from memscope_store.views.facts import list_facts
from memscope_store.views.markdown_lines import is_markdown
from memscope_store.views.mirror import changes, default_since, newcomers
from memscope_store.views.sources import source_by_id

commands = typer.Typer()
PANEL = "Ask"


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope facts memory.db --as-of 2026-03-01")
def facts(
    store: AnyStore,
    everything: Annotated[bool, typer.Option("--all", help="Add superseded and pruned facts.")] = False,
    slot: Slot = None,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """List what the memory holds."""
    with looking(store, as_of, scope, vectors) as lens:
        empty = tables.why_empty(lens, "No fact is current here. --all shows retired ones, and `log` what was refused.")
        as_lines = is_markdown(lens) and not as_json
        found = list_facts(lens, retired=everything, slot=slot, receipts=not as_lines)
        if as_lines:
            markdown_tables.print_lines(lens, found, empty)
        else:
            tables.print_facts(found, as_json, empty, scopes=tables.shows_scopes(lens))
        tables.say_limits(lens)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope log memory.db --decision superseded")
def log(
    store: AnyStore,
    slot: Slot = None,
    decision: Annotated[
        Literal["accepted", "gated", "superseded", "pruned"] | None,
        typer.Option(case_sensitive=False, help="Only this decision."),
    ] = None,
    rule: Annotated[str | None, typer.Option(metavar="NAME", help="Only decisions of this rule.")] = None,
    role: Annotated[
        Literal["user", "assistant", "tool", "system", "sensor", "participant"] | None,
        typer.Option(case_sensitive=False, help="Only decisions on this role's words."),
    ] = None,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """List decisions, oldest first."""
    with looking(store, as_of, scope, vectors) as lens:
        found = list_events(lens, EventFilter(slot=slot, decision=decision, rule=rule, role=role))
        empty = tables.why_empty(lens, "No decision matches.")
        if is_markdown(lens) and not as_json:
            markdown_tables.print_log(lens, found, empty)
        else:
            tables.print_events(found, as_json, empty, scopes=tables.shows_scopes(lens))
        tables.say_limits(lens)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope mirror memory.db --since 2026-03-01")
def mirror(
    store: AnyStore,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Changes after this. Default: the log's last seven days.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="A git revision: what this branch changed, and what it costs.")
    ] = None,
    form: Annotated[
        Literal["text", "markdown"], typer.Option("--format", help="With --base: markdown, for a job's summary.")
    ] = "text",
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Show what changed while you were away."""
    if form != "text" and (as_json or base is None):
        raise InputError(f"--format {form} goes with --base, and without --json")
    if base is not None:
        from memscope.cli.branch import print_mirror

        if since or as_of or scope or vectors:
            raise InputError("--base compares two versions of a project: drop --since, --as-of, --scope and --vectors")
        print_mirror(store, base, "json" if as_json else form)
        return
    with looking(store, as_of, scope, vectors) as lens:
        start = instant(since, "--since") or default_since(lens)
        found = list(changes(lens, start))[::-1]
        if as_json:
            print_json_list(found)
        elif is_markdown(lens) and (edits := [*found, *newcomers(lens, start, -1)]):
            console().print(Text(f"{markdown.WHAT_CHANGED} after {times.local_day(max(start, times.DAY))}:", "bold"))
            markdown_tables.print_changes(lens, sorted(edits, key=lambda change: change.seq))
        elif not found:
            say(
                tables.why_empty(lens, f"Nothing was updated or pruned after {times.local_day(max(start, times.DAY))}.")
            )
        else:
            out, scopes = console(), tables.shows_scopes(lens)
            out.print(Text(f"While you were away (after {times.local_day(start)}):", "bold"))
            for change in found:
                scope_label = (f"  {safe.line(change.scope)}" if scopes else "", TERMINAL.muted)
                out.print(Text.assemble(marks.change(change, TERMINAL), scope_label), soft_wrap=True)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope source memory.db 12 | sha256sum")
def source(
    store: AnyStore,
    source_id: Annotated[int, typer.Argument(metavar="ID", help="A receipt's source.")],
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Print one turn: its exact bytes, unless the output is a terminal."""
    with looking(store, as_of, scope, vectors) as lens:
        if not (found := source_by_id(lens, source_id)):
            raise InputError(f"{store} has no source {source_id}" + (" there and then" if as_of or scope else ""))
    if not found.intact:
        say(f"Warning: source {found.id} does not match its SHA-256. Run `memscope verify`.")
    if as_json:
        print_json(found)
    elif sys.stdout.isatty():
        about = (
            f"source {found.id} · {found.scope} · {found.role} · {marks.when(found.at)} · {len(found.body):,} bytes "
        )
        console().print(Text.assemble((safe.line(about), TERMINAL.muted), receipts.hash_check(found.intact, TERMINAL)))
        print(safe.block(found.body.decode(errors="replace")))
    else:
        sys.stdout.buffer.write(found.body)
