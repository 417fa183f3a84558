"""Commands that make worlds and measure."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from memscope.cli.options import Json
from memscope.cli.output import print_json
from memscope.render import safe

commands = typer.Typer()
PANEL = "Measure"
Seed = Annotated[int, typer.Option(help="The same seed gives the same world.")]
Days = Annotated[int, typer.Option(min=1, max=3650, help="The world's length.")]
Level = Annotated[Literal["normal", "hard"], typer.Option(help="Hard adds backfill, echoes, look-alikes and more.")]


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope world --out world --seed 7")
def world(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where turns.jsonl and truth.json go.")],
    seed: Seed = 42,
    days: Days = 90,
    level: Level = "normal",
    claims: Annotated[bool, typer.Option("--claims", help="Give each turn its true claims.")] = False,
    as_json: Json = False,
) -> None:
    """Write a RotBench world: conversations, and the truth behind them."""
    from rotbench.world import build_world

    built = build_world(seed, days, level)
    turns = [json.dumps(turn, ensure_ascii=False) + "\n" for turn in built.turns(claims)]
    out.mkdir(parents=True, exist_ok=True)
    (out / "turns.jsonl").write_bytes("".join(turns).encode())
    (out / "truth.json").write_bytes(json.dumps(built.truth_json(), ensure_ascii=False, indent=1).encode())
    if as_json:
        print_json({"turns": len(turns), "sessions": len(built.sessions), "slots": len(built.truths)})
    else:
        print(f"Wrote {len(turns):,} turns of {len(built.sessions):,} sessions to {safe.line(str(out))}.")
