"""The `memscope` command. Commands import what is heavy only when they run, so that each starts quickly."""

import gc
import io
import sys

from memscope.cli.commands import dispatch
from memscope.cli.output import outliving_its_reader, refuse
from memscope.render import crash
from memscope_store.base.errors import AmbiguousError, MemscopeError
from memscope_store.log.connection import bind_faster

_OBJECTS_PER_COLLECTION = 100_000


def run(arguments: list[str] | None = None) -> int:
    try:
        status = dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except AmbiguousError as error:
        return refuse(str(error), f"The option is --{error.field}.")
    except MemscopeError as error:
        return refuse(str(error))
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        return refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return status


def main() -> None:
    sys.stdout, sys.stderr = outliving_its_reader(sys.stdout), outliving_its_reader(sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Imports and bulk work make many objects and few cycles. This process is ours, and no thread has started yet.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    bind_faster()
    try:
        sys.exit(run())
    except Exception as error:
        print(crash.crash_report(error), file=sys.stderr)
        sys.exit(crash.EXIT_STATUS)
    finally:
        # Python would otherwise search every module for cycles on its way out, a tenth of a short command's time.
        gc.freeze()
