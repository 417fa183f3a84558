"""Start the inspector."""

import os
import sys
from typing import TYPE_CHECKING

from memscope.cli.options import opened_file
from memscope.cli.signals import quitting_on_q
from memscope.tui.session import Start
from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location

if TYPE_CHECKING:
    from memscope.tui.app import Inspector


def inspect_file(source: Location, vectors: Location | None = None, start: Start | None = None) -> int:
    """Returns the exit status."""
    with quitting_on_q():
        opened = opened_file(source, vectors, start.scope if start else None, personal=True)
    with opened:
        need_terminal()
        app = inspector_class()(opened, start)
        app.run()
        for report in app.main.loader.faults.values():
            print(report, file=sys.stderr)
        return app.return_code or 0


def inspector_class() -> type["Inspector"]:
    # Textual reads this on import. At its default of 60, a key's effect waits up to 17 ms to be drawn.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    from memscope.tui.app import Inspector

    return Inspector


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def need_terminal() -> None:
    if not has_terminal():
        raise InputError("the inspector needs a terminal; in a script, use `memscope facts`, `log` or `why`")
