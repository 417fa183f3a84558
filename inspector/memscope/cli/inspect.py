"""Commands that open the inspector."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from memscope.cli.launch import has_terminal, inspect_file, inspector_class, need_terminal
from memscope.cli.options import AsOf, Scope, Vectors, instant, source
from memscope.cli.output import print_table, progress, say
from memscope.cli.signals import tidying_on_signals
from memscope.render import safe
from memscope.tui.session import Start
from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location

commands = typer.Typer()
PANEL = "Inspect"


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope demo")
def demo(
    seed: Annotated[int, typer.Option(help="Another seed gives another world.")] = 42,
    keep: Annotated[Path | None, typer.Option(metavar="STORE", help="Only build it, as this new file.")] = None,
) -> None:
    """Build 90 days of an agent's memory and replay them, with a one-minute tour."""
    if keep:
        if keep.exists():
            raise InputError(f"{keep} already exists; name a new file")
        from rotbench.demo import build_demo

        with progress() as report:
            build_demo(keep, seed, report)
        say(f"The demo is in {keep}. `memscope open` takes that path.")
        return
    need_terminal()
    from memscope.cli.demo_store import growing_demo

    with tidying_on_signals(), growing_demo(seed, meanwhile=inspector_class) as path:
        from rotbench.demo_story import SCOPE

        raise typer.Exit(inspect_file(path, start=Start(scope=SCOPE, replay=True, guided=True)))


@commands.command("open", rich_help_panel=PANEL, epilog='Example: memscope open memory.db --slot "orders database"')
def open_store(
    store: Annotated[
        Location | None,
        typer.Argument(metavar="[STORE]", parser=source, help="A file, folder or Postgres URL. Default: choose one."),
    ] = None,
    slot: Annotated[str | None, typer.Option(metavar="KEY", help="Select this slot and its latest decision.")] = None,
    as_of: AsOf = None,
    scope: Scope = None,
    vectors: Vectors = None,
) -> None:
    """Open a store in the inspector, read-only, and follow it live."""
    start = Start(slot=slot, as_of=instant(as_of), scope=scope)
    chosen = store or _choose()
    if chosen and not isinstance(chosen, str):
        raise typer.Exit(inspect_file(chosen, vectors, start))
    if chosen == "demo":
        demo()


def _choose() -> Path | Literal["demo"] | None:
    from memscope_store.formats.places import find_stores

    found = find_stores()
    if has_terminal():
        from memscope.tui.screens.chooser import Chooser

        return Chooser(found).run()
    rows = ([store.format, store.age, safe.line(str(store.path))] for store in found)
    print_table(("Format", "Changed", "Path"), rows, "No store was found in the usual places.", wraps=("Path",))
    say("Open one with `memscope open PATH`, or see a made-up one with `memscope demo`.")
    return None
