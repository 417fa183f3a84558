"""Commands that open the inspector."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from memscope.cli.options import AsOf, Scope, Vectors, instant
from memscope.cli.output import print_table, progress, say
from memscope.render import safe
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
    store: Annotated[
        Path | None,
        typer.Argument(metavar="[STORE]", help="Any supported file or folder. Default: choose among those found."),
    ] = None,
    slot: Annotated[str | None, typer.Option(metavar="KEY", help="Select this slot and its latest decision.")] = None,
    as_of: AsOf = None,
    scope: Scope = None,
    vectors: Vectors = None,
) -> None:
    """Open a store in the inspector, read-only, and follow it live."""
    from memscope.tui.session import Start

    start = Start(slot=slot, as_of=instant(as_of), scope=scope)
    chosen = store or _choose()
    if isinstance(chosen, Path):
        with progress() as shown:
            opened = Opened(chosen, vectors, shown)
        with opened:
            _need_terminal()
            _run(opened, start)
    elif chosen == "demo":
        demo()


def _choose() -> Path | Literal["demo"] | None:
    from memscope_store.places import find_stores

    found = find_stores()
    if _has_terminal():
        from memscope.tui.screens.chooser import Chooser

        return Chooser(found).run()
    rows = ([store.format, store.age, safe.line(str(store.path))] for store in found)
    print_table(("Format", "Changed", "Path"), rows, "No store was found in the usual places.", wraps=("Path",))
    say("Open one with `memscope open PATH`, or see a made-up one with `memscope demo`.")
    return None


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _need_terminal() -> None:
    if not _has_terminal():
        raise InputError("the inspector needs a terminal; in a script, use `memscope facts`, `log` or `why`")


def _run(opened: Opened, start: "Start") -> None:
    from memscope.tui.app import Inspector

    app = Inspector(opened, start)
    app.run()
    if app.return_code:
        raise typer.Exit(app.return_code)
