"""Commands that go through a whole store: their speed, and how it grows."""

import sys
from collections.abc import Iterator

from bench.baselines import plain_insert
from bench.figures import MEGABYTES, Figure
from bench.running import run
from bench.workshop import Workshop, say

_GROWTH = 13
# "Flat": ten times the turns may fill caches that a tenth did not, but no more than that.
_FLAT = 1.5
_COMMANDS = {"Verify": ("verify",), "Audit": ("audit",), "What-if": ("whatif", "--policy", "warehouse")}


def ingest(workshop: Workshop) -> Iterator[Figure]:
    tenth, big = workshop.build(workshop.tenth), workshop.build(workshop.big)
    table, events = workshop.scratch / "plain.db", workshop.big.events
    plain = run([sys.executable, plain_insert.__file__, table, workshop.turns(workshop.big)], workshop.environment())
    table.unlink()
    size = workshop.store(workshop.big).stat().st_size
    note = f"{events / big.seconds:,.0f} events a second, into a file of {size / 1e6:,.0f} MB."
    yield Figure(f"Ingest, {events:,} events", big.seconds, plain.seconds, "parse and insert", None, 15, note=note)
    yield Figure("Ingest, peak memory", big.megabytes, tenth.megabytes, "a tenth the size", None, _FLAT, MEGABYTES)
    yield Figure("Ingest, ten times the size", big.seconds, tenth.seconds, "a tenth the size", None, _GROWTH)


def growth(workshop: Workshop) -> Iterator[Figure]:
    stores = workshop.store(workshop.tenth), workshop.store(workshop.big)
    for name, (command, *options) in _COMMANDS.items():
        say(f"  {command}")
        # An audit exits 1 when it finds something; from verify that would be a fault.
        statuses = (0, 1) if command == "audit" else (0,)
        tenth, big = (workshop.memscope(command, store, *options, "--json", statuses=statuses) for store in stores)
        note = f"peak memory {big.megabytes:,.0f} MB, and {tenth.megabytes:,.0f} MB at a tenth."
        yield Figure(
            f"{name}, ten times the size", big.seconds, tenth.seconds, "a tenth the size", None, _GROWTH, note=note
        )
