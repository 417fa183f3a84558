"""Commands that make worlds and measure."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from memscope.cli.language_model import ExtractorUrl, ModelName, reached
from memscope.cli.options import Json
from memscope.cli.output import print_json, progress, say
from memscope.cli.signals import tidying_on_signals
from memscope.render import safe
from memscope_store.base.errors import InputError, excerpt

commands = typer.Typer()
PANEL = "Measure"
Seed = Annotated[int, typer.Option(help="The same seed gives the same world.")]
Days = Annotated[int, typer.Option(min=1, max=3650, help="The world's length.")]
Level = Annotated[Literal["normal", "hard"], typer.Option(help="Hard adds backfill, echoes, look-alikes and more.")]
_SEEDS = re.compile(r"(-?\d{1,18})(?:-(\d{1,18}))?")
_MOST_SEEDS = 1000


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


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope rotbench --seed 1-3 --arm metabolism --gate")
def rotbench(
    arm: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="warehouse, metabolism, passages, unguarded, overcautious, mem0, inspeximus, zep, supermemory, "
            "a policy's .toml file, or module:Class. Repeat for more. Default: warehouse and metabolism.",
        ),
    ] = None,
    seed: Annotated[
        list[str] | None,
        typer.Option(metavar="N", help="A seed, or a range such as 1-10. Repeat for more. Default: 42."),
    ] = None,
    days: Days = 90,
    level: Level = "normal",
    every: Annotated[int, typer.Option(metavar="DAYS", min=1, help="Days between checkpoints.")] = 15,
    claims: Annotated[bool, typer.Option("--claims", help="Hand over the true claims, in place of capture.")] = False,
    door: Annotated[Literal["python", "http"], typer.Option(help="How memscope's own arms are reached.")] = "python",
    gate: Annotated[
        bool,
        typer.Option("--gate", help="Exit 1 unless each arm never trails the warehouse and ends ahead, unpoisoned."),
    ] = False,
    failures: Annotated[bool, typer.Option("--failures", help="Also list the probes that failed.")] = False,
    keep: Annotated[Path | None, typer.Option(metavar="DIR", help="Leave each arm's store here, to open.")] = None,
    svg: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw the curves in this file.")] = None,
    extractor: ExtractorUrl = None,
    model: ModelName = None,
    as_json: Json = False,
) -> None:
    """Measure how memories rot: stream a world through each, and score it against the truth."""
    from memscope.cli import rot_report
    from memscope.render.rot_svg import curves_svg
    from rotbench.arms import find_arm
    from rotbench.bench import Plan, run_plan
    from rotbench.gate import BASELINE

    names = list(dict.fromkeys(arm or [BASELINE, "metabolism"]))
    if gate and BASELINE not in names:
        names.insert(0, BASELINE)
    if claims and extractor:
        raise InputError("--claims hands over the true claims, which leaves --extractor nothing to read")
    if svg and (svg.is_dir() or not (svg.parent.is_dir() or svg.parent == keep)):
        raise InputError(f"--svg takes a file in a folder that exists, not {svg}")
    with tidying_on_signals(), reached(extractor, model) as reader, progress() as report:
        plan = Plan(
            [find_arm(name, door, reader) for name in names], _seeds(seed or ["42"]), days, level, every, claims
        )
        for sender in plan.arms:
            if sender.notice:
                say(f"{sender.name}: {sender.notice}")
        results = run_plan(plan, keep, report)
    rot_report.print_results(plan, results, as_json=as_json, failures=failures)
    if svg:
        svg.write_text(curves_svg(results.scores, rot_report.describe(plan)), encoding="utf-8")
    if keep and (stores := [kept for kept in plan.arms if kept.is_store]):
        say(f"Look inside, on the Rot tab (5): memscope open {keep / stores[-1].file_name(plan.seeds[0])}")
    if gate and not rot_report.print_gate(results.scores, [name for name in names if name != BASELINE] or names):
        raise typer.Exit(1)


def _seeds(given: list[str]) -> list[int]:
    seeds: dict[int, None] = {}
    for part in ",".join(given).split(","):
        if not (match := _SEEDS.fullmatch(part.strip())):
            raise InputError(f"--seed takes a whole number or a range such as 1-10, not {excerpt(part)}")
        first, last = int(match[1]), int(match[2] or match[1])
        if not 0 <= last - first < _MOST_SEEDS:
            raise InputError(f"--seed {part} must run upwards, over {_MOST_SEEDS:,} seeds at most")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)
