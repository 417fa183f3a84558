"""One write and one recall beside inspeximus, a keyed memory that also needs no model."""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from bench.figures import Figure
from bench.histories import slot_name, statement, value_name
from bench.running import timed
from bench.workshop import Workshop
from memscope_store import Store

_CALLS_PER_REPEAT = 8
_OURS = "memscope commits with WAL and synchronous=FULL, and with NORMAL when not durable and for a recall."
_THEIRS = "uses a rollback journal and synchronous=NORMAL, and is flushed after each write. It has no embedder."
_ABSENT = "inspeximus is not installed, so there is no baseline: pip install inspeximus"


def measure(workshop: Workshop) -> Iterator[Figure]:
    facts, calls, path = workshop.sized(10_000), _CALLS_PER_REPEAT * workshop.repeats, workshop.scratch / "ours.db"
    slots = [facts * n // calls for n in range(calls)]
    with Store.open(path, durable=False) as store:
        for slot in range(facts):
            store.observe(**statement(slot, value_name(slot)))
        hasty = _each(slots, lambda slot: store.observe(**statement(slot, f"Other{slot}")))
    with Store.open(path) as store:
        write = _each(slots, lambda slot: store.observe(**statement(slot, f"New{slot}")))
        recall = _each(slots, lambda slot: store.recall(_question(slot))[0].value == f"New{slot}")
        look = _each(slots, lambda slot: store.recall(_question(slot), record=False)[0].value == f"New{slot}")
    their_write = their_recall = None
    against, note = "", _ABSENT
    if find_spec("inspeximus"):
        their_write, their_recall = _inspeximus(workshop.scratch, facts, slots)
        against = f"inspeximus {version('inspeximus')}"
        note = f"{against} {_THEIRS}"
    yield Figure(f"One durable write, {facts:,} facts", write, their_write, against, None, 0.1, note=f"{_OURS} {note}")
    yield Figure("One write, not durable", hasty, their_write, against)
    yield Figure("One recall, its use recorded", recall, their_recall, against, None, 0.1)
    yield Figure("One recall, not recorded", look, their_recall, against)


def _inspeximus(folder: Path, facts: int, slots: list[int]) -> tuple[float, float]:
    def remember(slot: int, value: str) -> Any:
        return store.remember(statement(slot, value)["text"], key=slot_name(slot), object=value)

    def write(slot: int) -> Any:
        stored = remember(slot, f"New{slot}")
        store.flush()
        return stored

    # No update check, and its keys and settings stay out of the user's home.
    with patch.dict(os.environ, INSPEXIMUS_NO_UPDATE_CHECK="1", XDG_CONFIG_HOME=str(folder / "config")):
        store = import_module("inspeximus").Inspeximus(str(folder / "theirs.db"))
        for slot in range(facts):
            remember(slot, value_name(slot))
        store.flush()
        return _each(slots, write), _each(slots, lambda slot: store.recall(_question(slot), k=5))


def _question(slot: int) -> str:
    return f"what is the {slot_name(slot)}?"


def _each(slots: list[int], call: Callable[[int], object]) -> float:
    return median(timed(lambda: call(slot)) for slot in slots)  # noqa: B023
