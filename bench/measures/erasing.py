"""Erasing ten times as many values. It is timed inside this process, so that starting a program hides no growth."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from bench.figures import Figure
from bench.running import MeasureError
from bench.workshop import Workshop
from memscope_store import Store
from memscope_store.database import Database
from memscope_store.repair import applying
from memscope_store.repair.requests import Request

_GROWTH, _MOST_RATIO = 10, 13
_SLOT, _SESSION = "customers", "the import"
_CASES = {
    "a slot of {:,} values": ("many", Request("forget", slot=_SLOT, erase=True)),
    "a slot that has had {:,} values": ("one", Request("forget", slot=_SLOT, erase=True)),
    "a session of {:,} values": ("many", Request("forget", session=_SESSION, erase=True)),
}


def measure(workshop: Workshop) -> Iterator[Figure]:
    few = workshop.sized(300)
    for name, (kind, request) in _CASES.items():
        # The first run pays for imports.
        _seconds(workshop.scratch, 1, kind, request)
        small, large = (
            median(_seconds(workshop.scratch, size, kind, request) for _ in range(min(workshop.repeats, 3)))
            for size in (few, few * _GROWTH)
        )
        yield Figure(
            f"Erase {name.format(few * _GROWTH)}, CPU", large, small, f"{few:,} values", most_ratio=_MOST_RATIO
        )


def _seconds(scratch: Path, size: int, kind: str, request: Request) -> float:
    """What the command does: the preview, the erase, and the search for what is left."""
    with TemporaryDirectory(dir=scratch) as folder, Database.open(Path(folder, "m.db"), durable=False) as database:
        store = Store(database)
        for number in range(size):
            claim = {"slot": _SLOT, "value": f"Customer {number * 7919:x} Ltd", "kind": kind}
            session = _SESSION if kind == "many" else str(number)
            store.observe(f"We signed {claim['value']} today.", session=session, claims=[claim])
        start = process_time()
        outcome = applying.apply(database, request, applying.preview(database, request, foresee=False))
        seconds = process_time() - start
        if outcome.remainders or store.facts():
            raise MeasureError(f"the erase left something: {outcome.remainders}")
    return seconds
