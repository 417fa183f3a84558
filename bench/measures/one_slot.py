"""Thousands of values in one session. Each is timed in a process that has already started, so that growth shows."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import process_time

from bench.figures import Figure
from bench.histories import Turn, word
from bench.running import MeasureError
from bench.workshop import Workshop, say
from memscope.cli import run
from memscope_store import Store

_GROWTH, _WARM_UP = 13, 20
_START = datetime(2025, 1, 1, tzinfo=UTC)
# What is said of each value, and the kind of its claim. Without one, capture reads the words.
_WAYS = {
    "contested": ("The database is {}.", "one"),
    "collected": ("The team uses {}.", "many"),
    "replaced, by capture": ("The database is {}.", None),
    "collected, by capture": ("I like {}.", None),
    "notes, by capture": ("Never deploy {} on a Friday without telling me.", None),
}
_COMMANDS = {
    "facts": (),
    "why": ("database",),
    "brief": (),
    "audit": (),
    "verify": (),
    "whatif": ("--policy", "overcautious"),
}


def measure(workshop: Workshop) -> Iterator[Figure]:
    tenth = workshop.sized(500)
    for way in _WAYS:
        say(f"  {way}")
        with get_context("spawn").Pool(1) as pool:
            _, few, many = (pool.apply(_seconds, (workshop.scratch, way, n)) for n in (_WARM_UP, tenth, 10 * tenth))
        for step in many:
            name = f"{10 * tenth:,} values, {way}: {step}"
            yield Figure(name, many[step], few[step], "a tenth as many", most_ratio=_GROWTH)


def _seconds(folder: Path, way: str, count: int) -> dict[str, float]:
    file, ingested, observed = (folder / name for name in ("values.jsonl", "ingested.db", "observed.db"))
    turns = [_turn(number, *_WAYS[way]) for number in range(count)]
    file.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    steps: dict[str, Callable[[], None]] = {
        "ingest": partial(_memscope, "ingest", ingested, file),
        "observe": partial(_observe, observed, turns),
    }
    if way == "contested":
        steps |= {name: partial(_memscope, name, ingested, *options) for name, options in _COMMANDS.items()}
    seconds = {}
    for name, step in steps.items():
        began = process_time()
        step()
        seconds[name] = process_time() - began
    ingested.unlink()
    observed.unlink()
    return seconds


def _turn(number: int, wording: str, kind: str | None) -> Turn:
    value = f"{word(number).title()}n"
    turn: Turn = {"text": wording.format(value), "session": "s", "at": (_START + timedelta(seconds=number)).isoformat()}
    return turn | {"claims": [{"slot": "database", "value": value, "kind": kind}]} if kind else turn


def _observe(path: Path, turns: list[Turn]) -> None:
    with Store.open(path, durable=False) as store:
        for turn in turns:
            store.observe(**turn)


def _memscope(command: str, *arguments: str | Path) -> None:
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        status = run([command, *map(str, arguments), "--json"])
    # An audit exits 1 when it finds something.
    if status and (command, status) != ("audit", 1):
        raise MeasureError(f"memscope {command} exited with {status}")
