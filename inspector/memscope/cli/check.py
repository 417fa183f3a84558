"""Test what questions recall, and fail a build on it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from memscope.cli.options import AnyStore, Json, Vectors, looking
from memscope.cli.output import Cell, console, print_json, print_table, say
from memscope.render import marks, safe
from memscope.render.palette import TERMINAL
from memscope_store.base.errors import InputError

if TYPE_CHECKING:
    from memscope_store.checks import Outcome

commands = typer.Typer()
_LONGEST_SHOWN = 160
_HOW_TO_START = (
    'A check is three lines of TOML: [[expect]], then ask = "which database?", then has = "MySQL". '
    "Or press a in the inspector and paste a wrong reply: c then saves a check for it."
)


@commands.command(rich_help_panel="Ask", epilog="Example: memscope check ~/.mem0/history.db checks.toml")
def check(
    store: AnyStore,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A TOML file of expect tables.")],
    scope: Annotated[str | None, typer.Option(metavar="NAME", help="The scope of checks that name none.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="The time of checks that name none.")] = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Test what questions must and must not recall. Exits 1 if one fails."""
    from memscope_store.checks import read_checks, run_checks
    from memscope_store.views.origins import store_path

    if not file.exists():
        raise InputError(f"{file} does not exist. {_HOW_TO_START}")
    expectations = read_checks(file)
    with looking(store, as_of, scope, vectors) as lens:
        outcomes = run_checks(lens, expectations)
        if not store_path(lens):
            say("Note: the ranking is memscope's, not the agent's. Its own search may order these memories otherwise.")
    failed = sum(not outcome.ok for outcome in outcomes)
    if as_json:
        print_json(outcomes)
    else:
        scopes = len({outcome.scope for outcome in outcomes}) > 1
        rows = (_row(outcome, scopes) for outcome in outcomes)
        print_table(("Result", "Scope", "Ask", "Recalled"), rows, "", wraps=("Scope", "Ask", "Recalled"))
        console().print(f"\n{len(outcomes) - failed:,} of {marks.count(len(outcomes), 'check')} passed.")
    if failed:
        raise typer.Exit(1)


def _row(outcome: "Outcome", scopes: bool) -> list[Cell]:
    shown = outcome.got[:1] if outcome.ok else outcome.got
    lines = [Text(f"{rank}. {safe.line(value, _LONGEST_SHOWN)}") for rank, value in enumerate(shown, 1)]
    lines += [Text(safe.line(problem, 2 * _LONGEST_SHOWN), TERMINAL.warning) for problem in outcome.problems]
    return [
        Text("pass", TERMINAL.accepted) if outcome.ok else Text("FAIL", f"bold {TERMINAL.gated}"),
        safe.line(outcome.scope, 60) * scopes,
        safe.line(outcome.ask, _LONGEST_SHOWN),
        Text("\n").join(lines) or Text("nothing", TERMINAL.muted),
    ]
