"""The operator experiments."""

from pathlib import Path
from typing import Annotated

import typer

from memscope.cli.options import Json
from memscope.cli.output import console, print_json, progress
from memscope.cli.rot import PANEL

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope frontier --turns world/turns.jsonl")
def frontier(
    turns: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Also test topics on these texts (JSON or JSON Lines). Needs the embed extra."
        ),
    ] = None,
    claims: Annotated[bool, typer.Option("--claims", help="Only the claims, and whether each held.")] = False,
    as_json: Json = False,
) -> None:
    """Test the operators on spikes, jumps and attackers, and see which claims about them hold."""
    from memscope.render.frontier import report
    from rotbench.frontier import judge, run_frontier
    from rotbench.frontier.vectors import read_turns

    texts = read_turns(turns) if turns else None
    with progress() as show:
        results = run_frontier(texts, show)
    verdicts = judge(results)
    if as_json:
        print_json(verdicts if claims else list(results))
        return
    out = console()
    for part in report(results, verdicts, min(out.width, 100), figures=not claims):
        out.print(part, width=min(out.width, 100))
