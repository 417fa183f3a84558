"""The `memscope` command. Commands import what is heavy only when they run, so that each starts quickly."""

import io
import os
import sys
from pathlib import Path

from memscope.cli.output import refuse
from memscope.render import crash
from memscope_store.errors import MemscopeError
from memscope_store.process import tune_process


def run(arguments: list[str] | None = None) -> int:
    try:
        status = _started(sys.argv[1:] if arguments is None else arguments)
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


def _started(arguments: list[str]) -> int:
    # Typer, which loads pydantic, would be a fifth of the launch, and a bare `open PATH` has nothing to parse.
    if len(arguments) == 2 and arguments[0] == "open" and not arguments[1].startswith("-"):
        from memscope.cli.launch import inspect_file

        return inspect_file(Path(arguments[1]))
    from memscope.cli.commands import dispatch

    return dispatch(arguments)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    tune_process()
    try:
        sys.exit(run())
    except Exception as error:
        print(crash.crash_report(error), file=sys.stderr)
        sys.exit(crash.EXIT_STATUS)
