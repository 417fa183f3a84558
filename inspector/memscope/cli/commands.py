"""Parse the arguments, and run the command that they name."""

from importlib import import_module

import typer

from memscope.cli.help import Commands
from memscope.cli.output import refuse
from memscope.cli.repeated_options import StrictCommand

# Each module's commands, in the order of the help.
_MODULES = {
    "inspect": ("demo", "open"),
    "why": ("why",),
    "look": ("facts", "log", "mirror", "source"),
    "audit": ("audit",),
    "check": ("check",),
    "whatif": ("whatif",),
    "repair": ("revert", "confirm", "settle", "set", "accept", "dismiss", "many", "forget"),
    "export": ("export",),
    "agent": ("recall", "brief", "sleep"),
    "doors": ("serve", "mcp"),
    "write": ("ingest", "verify"),
    "rot": ("world", "rotbench"),
    "talk": ("talk", "replies"),
    "frontier": ("frontier",),
}


def build(command: str | None = None) -> typer.Typer:
    """With a known command, only its module is loaded."""
    app = typer.Typer(
        name="memscope",
        cls=Commands,
        help="See why an AI agent believes what it does, and since when. Start with: memscope demo",
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_overview)
    for module in [name for name, commands in _MODULES.items() if command in commands] or _MODULES:
        group = import_module(f"memscope.cli.{module}").commands
        for registered in group.registered_commands:
            registered.cls = StrictCommand
        app.add_typer(group)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"memscope {version('memscope-inspector')}")
        raise typer.Exit


def _overview(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    if not context.invoked_subcommand:
        print(context.get_help())


def dispatch(arguments: list[str]) -> int:
    try:
        status = build(*arguments[:1])(arguments, prog_name="memscope", standalone_mode=False)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        return refuse(error.format_message(), f"Try '{context.command_path if context else 'memscope'} --help'.")
    except typer.Abort:
        raise KeyboardInterrupt from None
    return status if isinstance(status, int) else 0
