"""The `memscope` command. Commands import what is heavy only when they run, so that each starts quickly."""

import io
import os
import sys

import typer

from memscope.cli import agent, audit, doors, frontier, inspect, look, repair, rot, whatif, write
from memscope.render import crash, safe
from memscope_store.errors import MemscopeError

app = typer.Typer(
    name="memscope",
    help="See why an AI agent believes what it does, and since when. Start with: memscope demo",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (inspect, look, audit, whatif, repair, agent, doors, write, rot, frontier):
    app.add_typer(group.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"memscope {version('memscope-inspector')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    if not context.invoked_subcommand:
        print(context.get_help())


def run(arguments: list[str] | None = None) -> int:
    try:
        status = app(arguments, prog_name="memscope", standalone_mode=False)
        sys.stdout.flush()
    except MemscopeError as error:
        return _refuse(str(error))
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        return _refuse(error.format_message(), f"Try '{context.command_path if context else 'memscope'} --help'.")
    except (typer.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:
        # The reader, say `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return status if isinstance(status, int) else 0


def _refuse(message: str, *hints: str) -> int:
    print(f"memscope: {safe.line(message)}", *hints, sep="\n", file=sys.stderr)
    return 2


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(run())
    except Exception as error:
        print(crash.crash_report(error), file=sys.stderr)
        sys.exit(crash.EXIT_STATUS)
