"""python -m bench"""

import json
import os
import platform
import sqlite3
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bench.figures import Figure, print_figures
from bench.measures import MEASURES
from bench.running import MeasureError
from bench.workshop import Workshop, say

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
_CACHE = Path(__file__).parent.parent / ".bench_cache"


@app.command(epilog="Example: python -m bench launch keys --scale 0.1")
def main(
    measures: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(MEASURES)}. Default: all.")] = None,
    scale: Annotated[float, typer.Option(min=0.0001, help="Multiplies every size. Targets are meant for 1.")] = 1,
    repeats: Annotated[int, typer.Option(min=1, help="Launches, and rounds of keys, for each median.")] = 5,
    cache: Annotated[Path, typer.Option(help="Where built stores are kept between runs.")] = _CACHE,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Measure memscope against its speed targets. A missed target is a result; only a failed measure exits 1."""
    if unknown := sorted(set(measures or ()) - MEASURES.keys()):
        raise typer.BadParameter(f"{unknown[0]!r} is not known; use any of: {', '.join(MEASURES)}")
    if sys.platform != "linux":
        raise typer.BadParameter("the benchmark reads memory from /proc, so it needs Linux")
    machine = (
        f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f} at the start, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, scale {scale:g}"
    )
    figures: list[Figure] = []
    failures = []
    cache.mkdir(parents=True, exist_ok=True)
    # Not in the system's temporary folder, which may be memory, where a durable write costs nothing.
    with tempfile.TemporaryDirectory(dir=cache, prefix="run-") as scratch:
        workshop = Workshop(cache.resolve(), Path(scratch).resolve(), scale, repeats)
        for name in [name for name in MEASURES if not measures or name in measures]:
            say(f"Measuring {name}")
            try:
                for figure in MEASURES[name](workshop):
                    figures.append(figure)
            except MeasureError as error:
                failures.append(f"{name}: {error}")
    if as_json:
        rows = [asdict(figure) | {"ratio": figure.ratio, "met": figure.met} for figure in figures]
        print(json.dumps({"machine": machine, "figures": rows, "failures": failures}, indent=2))
    else:
        print_figures(figures, machine)
    for failure in failures:
        say(f"Failed to measure {failure}")
    raise typer.Exit(bool(failures))


if __name__ == "__main__":
    app(prog_name="python -m bench")
