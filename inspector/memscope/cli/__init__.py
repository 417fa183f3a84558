"""The `memscope` command. Commands import what is heavy only when they run, so that each starts quickly."""

import gc
import io
import os
import sys

from memscope.cli.commands import dispatch
from memscope.cli.output import refuse
from memscope.render import crash
from memscope_store.base.errors import MemscopeError

_OBJECTS_PER_COLLECTION = 100_000


def run(arguments: list[str] | None = None) -> int:
    try:
        status = dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except MemscopeError as error:
        return refuse(str(error))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, say `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return status


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Imports and bulk work make many objects and few cycles. This process is ours, and no thread has started yet.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        sys.exit(run())
    except Exception as error:
        print(crash.crash_report(error), file=sys.stderr)
        sys.exit(crash.EXIT_STATUS)
