"""A Claude Code folder, which is mostly tool output, and is read whole each time that it is opened."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from bench.figures import MEGABYTES, Figure
from bench.measures.launch import inspector, launches
from bench.running import MeasureError, Run
from bench.transcripts import Shape, build
from bench.workshop import Workshop, say

_MOST_RATIO, _GROWTH, _MOST_MEGABYTES = 50, 13, 1000
_REPLY = "The timeout for the database is 30 seconds."
# Many small results cost more for their size, and so does a prompt before every call.
_OTHER_SHAPES = {
    "results of 500 bytes": ((500,), 8),
    "a prompt for each result": ((4000,), 1),
}


def measure(workshop: Workshop) -> Iterator[Figure]:
    size = workshop.sized(200_000) / 1000
    folder, store = workshop.scratch / "projects", workshop.scratch / "transcripts.db"
    name = f"Claude Code folder, {size:g} MB"

    _write(folder, Shape(size / 10))
    tenth = _facts(workshop, folder)
    parsing = _write(folder, Shape(size))
    facts = _facts(workshop, folder)
    yield Figure(f"{name}: facts", facts.seconds, parsing, "json.loads", most_ratio=_MOST_RATIO)
    yield Figure(f"{name}: ten times the size", facts.seconds, tenth.seconds, "a tenth the size", most_ratio=_GROWTH)
    others = {
        "why": workshop.memscope("why", folder, "database", "--json"),
        "audit": workshop.memscope("audit", folder, "--json", statuses=(0, 1)),
        "ingest": workshop.memscope("ingest", store, folder, "--json"),
    }
    store.unlink()
    for command, run in others.items():
        yield Figure(f"{name}: {command}", run.seconds, parsing, "json.loads", most_ratio=_MOST_RATIO)
    peak = max(run.megabytes for run in (facts, *others.values()))
    yield Figure(f"{name}: peak memory", peak, most=_MOST_MEGABYTES, unit=MEGABYTES)

    for what, (results, calls) in _OTHER_SHAPES.items():
        parsing = _write(folder, Shape(size / 5, results, projects=1, calls_for_prompt=calls))
        name, seconds = f"Claude Code folder, {size / 5:g} MB, {what}", _facts(workshop, folder).seconds
        yield Figure(name, seconds, parsing, "json.loads", most_ratio=_MOST_RATIO)

    parsing = _write(folder, Shape(size / 5, (10_000,), projects=1, reads_code=True))
    times = {"facts": _facts(workshop, folder).seconds, "launch": launches(workshop, inspector(folder))[0]}
    times["why"] = workshop.memscope("why", folder, _REPLY, "--json", "--no-meaning").seconds
    times["audit"] = workshop.memscope("audit", folder, "--json", statuses=(0, 1)).seconds
    for command, seconds in times.items():
        name = f"Claude Code folder, {size / 5:g} MB, 10 kB of code in each result: {command}"
        yield Figure(name, seconds, parsing, "json.loads", most_ratio=_MOST_RATIO)
    shutil.rmtree(folder)


def _write(folder: Path, shape: Shape) -> float:
    """Returns the seconds that it takes to read the folder's lines and parse each."""
    say(f"  writing {shape.megabytes:g} MB")
    shutil.rmtree(folder, ignore_errors=True)
    files = list(build(folder, shape).rglob("*.jsonl"))
    began = perf_counter()
    for path in files:
        with path.open(encoding="utf-8") as file:
            for line in file:
                json.loads(line)
    return perf_counter() - began


def _facts(workshop: Workshop, folder: Path) -> Run:
    run = workshop.memscope("facts", folder, "--json")
    if '"slot"' not in run.output:
        raise MeasureError(f"no fact was found in {folder}")
    return run
