"""From starting the process to data on the screen."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from statistics import median

from bench.baselines import hello
from bench.figures import Figure
from bench.histories import LAST_DAY, slot_name
from bench.running import MEMSCOPE, Command
from bench.terminal import Terminal, Test
from bench.workshop import Workshop

Program = tuple[Command, Test]
HELLO: Program = [sys.executable, hello.__file__], lambda text: "Hello, world" in text
# The inspector is still starting its follower, and reading again at its real size.
_SETTLING_SECONDS = 0.5


def inspector(store: Path, *options: str) -> Program:
    return [*MEMSCOPE, "open", store, *options], _shows_data


def _shows_data(screen: str) -> bool:
    """The header's counts and a selected row."""
    return bool(re.search(r"\d current", screen)) and "▸" in screen


@contextmanager
def inspecting(workshop: Workshop, store: Path) -> Iterator[Terminal]:
    command, shows_data = inspector(store)
    with Terminal(command, workshop.environment()) as terminal:
        terminal.wait(terminal.started, shows_data)
        terminal.settle(_SETTLING_SECONDS)
        yield terminal


def launches(workshop: Workshop, *programs: Program) -> list[float]:
    """The median of each, after one launch to warm the caches. They take turns, so that any load falls on all."""
    seconds: list[list[float]] = [[] for _ in programs]
    for _ in range(1 + workshop.repeats):
        for (command, shows_data), taken in zip(programs, seconds, strict=True):
            with Terminal(command, workshop.environment()) as terminal:
                taken += terminal.wait(terminal.started, shows_data)
    return [median(taken[1:]) for taken in seconds]


def measure(workshop: Workshop) -> Iterator[Figure]:
    store, slot = workshop.store(workshop.big), workshop.big.slots // 2
    options = "--as-of", f"{LAST_DAY - timedelta(30)}T12:05:00Z", "--scope", workshop.big.scope(slot)
    ways = {
        "Launch to first data": inspector(store),
        "With --as-of, --scope and --slot": inspector(store, *options, "--slot", slot_name(slot)),
    }
    *ours, floor = launches(workshop, *ways.values(), HELLO)
    for name, seconds in zip(ways, ours, strict=True):
        yield Figure(name, seconds, floor, "Textual hello-world", most_ratio=1.6)


def demo(workshop: Workshop) -> Iterator[Figure]:
    """Nothing of the demo is kept, so every launch is a first one."""
    seconds, floor = launches(workshop, ([*MEMSCOPE, "demo"], _shows_data), HELLO)
    yield Figure("The demo's first frame", seconds, floor, "Textual hello-world", most_ratio=3)
