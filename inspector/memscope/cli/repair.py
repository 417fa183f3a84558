"""Commands that repair a memory. Each previews first, and asks when someone is there to answer."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from memscope.cli import tables
from memscope.cli.options import At, Json, OwnStore, Scope, instant, own_store
from memscope.cli.output import console, print_json_list, progress, say
from memscope.render.palette import TERMINAL
from memscope_store.base.errors import InputError

commands = typer.Typer()
PANEL = "Try a change, and repair"
Key = Annotated[str, typer.Option("--slot", metavar="KEY", help="The slot to repair.")]
Value = Annotated[str | None, typer.Option("--value", metavar="VALUE", help="Only this value of the slot.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be done, and do nothing.")]


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope revert memory.db --slot region")
def revert(
    store: OwnStore, slot: Key, value: Value = None, scope: Scope = None, at: At = None,
    yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """Undo a slot's last supersession or prune."""
    _repair(store, "revert", slot, value, scope, at, yes, dry_run, as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope confirm memory.db --slot deadline")
def confirm(
    store: OwnStore, slot: Key, value: Value = None, scope: Scope = None, at: At = None,
    yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """Vouch for a fact: reset its age, and clear "unconfirmed"."""
    _repair(store, "confirm", slot, value, scope, at, yes, dry_run, as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope settle memory.db --slot cache --value Wren")
def settle(
    store: OwnStore, slot: Key, value: Value = None, scope: Scope = None, at: At = None,
    yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """Choose the right value of a contested slot."""
    _repair(store, "settle", slot, value, scope, at, yes, dry_run, as_json)


@commands.command("set", rich_help_panel=PANEL, epilog="Example: memscope set memory.db --slot region --value Sable")
def set_value(
    store: OwnStore, slot: Key,
    value: Annotated[str, typer.Option("--value", metavar="VALUE", help="The right value.")],
    replaces: Annotated[
        str | None, typer.Option(metavar="VALUE", help="In a many-valued slot, the value that gives way.")
    ] = None,
    scope: Scope = None, at: At = None, yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """State a slot's right value, as the user's word."""
    _repair(store, "set", slot, value, scope, at, yes, dry_run, as_json, replaces=replaces)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope accept memory.db --slot database")
def accept(
    store: OwnStore, slot: Key, value: Value = None, scope: Scope = None, at: At = None,
    yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """Retire a possibly-outdated fact: the later statement does replace it."""
    _repair(store, "accept", slot, value, scope, at, yes, dry_run, as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope dismiss memory.db --slot database")
def dismiss(
    store: OwnStore, slot: Key, value: Value = None, scope: Scope = None, at: At = None,
    yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """Keep a possibly-outdated fact, and clear its flag."""
    _repair(store, "dismiss", slot, value, scope, at, yes, dry_run, as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope many memory.db --slot languages")
def many(
    store: OwnStore, slot: Key, scope: Scope = None, at: At = None,
    yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """Mark a slot as many-valued, so that its values stand side by side."""
    _repair(store, "many", slot, None, scope, at, yes, dry_run, as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope forget memory.db --slot clinic --erase")
def forget(
    store: OwnStore,
    slot: Annotated[str | None, typer.Option(metavar="KEY", help="The slot to forget, with all its values.")] = None,
    value: Value = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="All that came from this session. What it displaced comes back.")
    ] = None,
    everything: Annotated[bool, typer.Option("--everything", help="All of the scope that --scope names.")] = False,
    erase: Annotated[bool, typer.Option("--erase", help="Remove the bytes too. This cannot be undone.")] = False,
    scope: Scope = None, at: At = None, yes: Yes = False, dry_run: DryRun = False, as_json: Json = False,
) -> None:  # fmt: skip
    """Prune a slot, all that came from one session, or a whole scope."""
    _repair(
        store, "forget", slot, value, scope, at, yes, dry_run, as_json,
        session=session, erase=erase, everything=everything,
    )  # fmt: skip


def _repair(
    store: Path, action: str, slot: str | None, value: str | None, scope: str | None, at: str | None,
    yes: bool, dry_run: bool, as_json: bool, *, session: str | None = None, erase: bool = False,
    replaces: str | None = None, everything: bool = False,
) -> None:  # fmt: skip
    from memscope.render.repairs import notes, preview_lines, report_lines
    from memscope_store.repair import applying
    from memscope_store.repair.remainders import Cause
    from memscope_store.repair.requests import Request

    request = Request(action, slot, value, session, scope, erase, instant(at, "--at"), replaces, everything)
    with own_store(store, readonly=dry_run) as database:
        if not dry_run and applying.finishes_erasure(database, request):
            tables.print_events([], as_json, "An erasure that had been cut short is now complete.")
            say("Its words were already gone, so the file could not be searched for them.")
            return
        asks = not yes and sys.stdin.isatty() and sys.stderr.isatty()
        preview = applying.preview(database, request, foresee=dry_run or asks)
        shown = preview_lines(preview, TERMINAL, store) if dry_run or asks or erase else notes(preview, TERMINAL)
        _show(shown, stderr=not dry_run or as_json)
        if dry_run:
            if as_json:
                print_json_list(
                    {"scope": preview.scope, "slot": name, **{key: getattr(step, key) for key in _PREVIEWED}}
                    for _, name, step in preview.steps
                )
            return
        if erase and not yes and not asks:
            raise InputError("--erase cannot be undone, so it needs --yes when there is no terminal to ask on")
        if asks and not typer.confirm("Go ahead?", err=True):
            say("Nothing was changed.")
            raise typer.Exit(130)
        with progress() as report:
            outcome = applying.apply(database, request, preview, report)
    if not outcome.has(Cause.HELD_OPEN):
        empty = "The scope is gone." if everything and erase else "No fact of it was still current."
        tables.print_events(outcome.events, as_json, empty)
    if outcome.remainders is not None:
        sys.stdout.flush()
        _show(report_lines(outcome.remainders, TERMINAL, store), stderr=True)
    if outcome.has(Cause.HELD_OPEN):
        raise applying.held_open(database)
    if outcome.has(Cause.UNEXPLAINED):
        raise typer.Exit(1)


def _show(lines: list[Text], *, stderr: bool) -> None:
    # Not broken at the terminal's edge, so that a command can be copied.
    for line in lines:
        console(stderr=stderr).print(line, soft_wrap=True)


_PREVIEWED = ("value", "decision", "rule", "reason")
