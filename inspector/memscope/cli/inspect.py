"""Commands that open the inspector."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from memscope.cli.options import AnyStore, AsOf, Scope, instant
from memscope_store.errors import InputError
from memscope_store.opening import Opened

if TYPE_CHECKING:
    from memscope.tui.session import Start

commands = typer.Typer()
PANEL = "Inspect"


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope demo")
def demo(
    seed: Annotated[int, typer.Option(help="Another seed gives another world.")] = 42,
    keep: Annotated[Path | None, typer.Option(metavar="STORE", help="Only build it, as this new file.")] = None,
) -> None:
    """Build 90 days of an agent's memory and replay them."""
    from memscope.tui.session import Start
    from rotbench.demo import build_demo

    if keep:
        if keep.exists():
            raise InputError(f"{keep} already exists; name a new file")
        build_demo(keep, seed)
        return
    _need_terminal()
    with TemporaryDirectory(prefix="memscope-") as folder:
        build_demo(path := Path(folder, "demo.db"), seed)
        with Opened(path) as opened:
            _run(opened, Start(replay=True))


@commands.command("open", rich_help_panel=PANEL, epilog='Example: memscope open memory.db --slot "orders database"')
def open_store(
    store: AnyStore,
    slot: Annotated[str | None, typer.Option(metavar="KEY", help="Select this slot and its latest decision.")] = None,
    as_of: AsOf = None,
    scope: Scope = None,
) -> None:
    """Open a store in the inspector, read-only, and follow it live."""
    from memscope.tui.session import Start

    start = Start(slot=slot, as_of=instant(as_of), scope=scope)
    with Opened(store) as opened:
        _need_terminal()
        _run(opened, start)


def _need_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the inspector needs a terminal; in a script, use `memscope facts`, `log` or `why`")


def _run(opened: Opened, start: "Start") -> None:
    from memscope.tui.app import Inspector

    app = Inspector(opened, start)
    app.run()
    if app.return_code:
        raise typer.Exit(app.return_code)
