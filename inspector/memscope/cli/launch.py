"""Start the inspector."""

import gc
import os
import sys
from contextlib import suppress
from threading import Thread

from memscope.cli.options import opened_file
from memscope.cli.signals import quitting_on_q
from memscope.tui.session import Start
from memscope_store.base.errors import InputError, MemscopeError
from memscope_store.base.locations import Location
from memscope_store.database import Database
from memscope_store.views.rejected import rejected_slots


def inspect_file(source: Location, vectors: Location | None = None, start: Start | None = None) -> int:
    """Returns the exit status."""
    with quitting_on_q():
        opened = opened_file(source, vectors, start.scope if start else None)
    with opened:
        need_terminal()
        Thread(target=_read_ahead, args=(opened.database,), name="read ahead", daemon=True).start()
        # Textual reads this on import. At its default of 60, a key's effect waits up to 17 ms to be drawn.
        os.environ.setdefault("TEXTUAL_FPS", "240")
        from memscope.tui.app import Inspector

        # What is loaded stays to the end, and the collector would walk all of it just before the first frame.
        gc.freeze()
        app = Inspector(opened, start)
        app.run()
        for report in app.main.loader.faults.values():
            print(report, file=sys.stderr)
        return app.return_code or 0


def _read_ahead(database: Database) -> None:
    """The first frame's one pass over every slot, made while Textual loads. The frame itself reports any trouble."""
    with suppress(MemscopeError), database.viewing() as lens:
        rejected_slots(lens)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def need_terminal() -> None:
    if not has_terminal():
        raise InputError("the inspector needs a terminal; in a script, use `memscope facts`, `log` or `why`")
