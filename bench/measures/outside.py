"""Another program's file, which is read whole each time that it is opened."""

import shutil
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter

from bench.figures import Figure
from bench.measures.launch import inspector, launches
from bench.workshop import Workshop
from memscope_store import Store
from rotbench.outside_stores import build_mem0

# Of mem0's default embedder.
_DIMENSIONS = 1536
# Each of its words is in hundreds of the memories.
_REPLY = "Your billing service is still on PostgreSQL, and is hosted in Frankfurt. I'd back it up before Tuesday."


def measure(workshop: Workshop) -> Iterator[Figure]:
    memories, file, empty = workshop.sized(20_000), workshop.scratch / "history.db", workshop.scratch / "empty.db"
    (folder := workshop.scratch / "one owner").mkdir()
    build_mem0(file, memories, dimensions=_DIMENSIONS)
    one_owners = build_mem0(folder / "history.db", memories, dimensions=_DIMENSIONS, per_owner=memories + 1)
    Store.open(empty).close()
    opened, floor = launches(workshop, inspector(file), (inspector(empty)[0], lambda text: " 0 current" in text))
    yield Figure(f"mem0 file, {memories:,} memories: launch", opened, floor, "an empty store", most_ratio=4)
    rounds = [[_audit(workshop, path) for path in (file, one_owners, empty)] for _ in range(workshop.repeats)]
    *audits, floor = map(median, zip(*rounds, strict=True))
    for name, audit in zip(("audit", "audit, with one owner"), audits, strict=True):
        yield Figure(f"mem0 file, {memories:,} memories: {name}", audit, floor, "an empty store", most_ratio=12)
    shutil.rmtree(folder)
    opening, asking = _first_why(file)
    yield Figure(f"mem0 file, {memories:,} memories: first why", asking, opening, "opening it", most=1)


def _audit(workshop: Workshop, path: Path) -> float:
    return workshop.memscope("audit", path, "--json", statuses=(0, 1)).seconds


def _first_why(file: Path) -> tuple[float, float]:
    """In a process of its own, so that the imports and every cache are paid for."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(_open_and_ask, (file,))


def _open_and_ask(file: Path) -> tuple[float, float]:
    from memscope.cli.options import looking

    began = perf_counter()
    with looking(file, None, None, None) as lens:
        opened = perf_counter()
        from memscope_store.views.why import why

        assert why(lens, _REPLY)
        return opened - began, perf_counter() - opened
