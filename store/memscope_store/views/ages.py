"""Every version of a fact in the order of its last confirmation, kept in memory for a large store.

Age depends on the cursor, so no index in the file holds this order. This one only names the slots to ask first. The
answers still come from the file, and are the same without it.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memscope_store.base.progress import Progress, unwatched
from memscope_store.base.times import HOUR
from memscope_store.log.projections import are_current
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.model.turns import LANES
from memscope_store.views.lens import Lens
from memscope_store.views.overview import head, tip

# Up to this many, asking every slot is quick enough.
FEW_SLOTS = 2000
_MOST_EVENTS_BEHIND = 2000
# Each round names this many times the rows that are wanted, in each lane.
_WIDTHS = (2, 8, 32)
_RUN, _BATCH, _SORTING_KB = 64, 2000, 2000
_LAST_HOUR = 2**31 - 1
_IS_REGULAR = "coalesce(confirmed_at <= known_from, 0)"
_VERSIONS = f"""
SELECT iif({_IS_REGULAR}, lane, NULL), confirmed_at, slot, min(known_to / {HOUR}, {_LAST_HOUR}) FROM versions
ORDER BY 2, 3
"""

# When a fact was last confirmed, and its slot.
Position = tuple[int, int]


class Shortlist(NamedTuple):
    slots: list[int]
    # For each lane that has more, its next position. No fact in a slot that is left out comes before that.
    edges: dict[str, Position]


class _Lane:
    """Three columns, of 16 bytes a version in all."""

    def __init__(self) -> None:
        self.confirmed, self.slots, self._last_hours = array("q"), array("i"), array("i")
        # The last hour of each run of rows. Most old versions have ended, and are passed over a run at a time.
        self._runs_end = array("i")

    def add(self, confirmed_at: int, slot: int, last_hour: int) -> None:
        if len(self.slots) % _RUN == 0:
            self._runs_end.append(last_hour)
        elif last_hour > self._runs_end[-1]:
            self._runs_end[-1] = last_hour
        self.confirmed.append(confirmed_at)
        self.slots.append(slot)
        self._last_hours.append(last_hour)

    def holding(self, until: int, start: Position | None, *, forward: bool) -> Iterator[int]:
        """The rows that may hold at `until`, from `start` on or back."""
        first, stop = 0, bisect_right(self.confirmed, until)
        if start:
            ties = bisect_left(self.confirmed, start[0]), bisect_right(self.confirmed, start[0])
            if forward:
                first = bisect_left(self.slots, start[1], *ties)
            else:
                stop = min(stop, bisect_right(self.slots, start[1], *ties))
        step, hour = 1 if forward else -1, min(until // HOUR, _LAST_HOUR)
        for run in range(first // _RUN, -(-stop // _RUN))[::step]:
            if self._runs_end[run] >= hour:
                rows = range(max(first, run * _RUN), min(stop, (run + 1) * _RUN))[::step]
                yield from (row for row in rows if self._last_hours[row] >= hour)


class Ages:
    def __init__(self, lens: Lens, progress: Progress = unwatched) -> None:
        """Reads the whole store, whatever the cursor and the scope. Use a connection that nothing waits for."""
        self._seq, self._tip = head(lens), tip(lens)
        self._lanes = {lane: _Lane() for lane in LANES}
        # Slots with a fact that is undated, or dated after it was known. These are always asked.
        self._irregular: set[int] = set()
        # SQLite would fill its whole cache, and as much again to sort, with pages that it reads once.
        lens.rows(f"PRAGMA cache_size = -{_SORTING_KB}")
        rows, done = lens.rows(_VERSIONS), 0
        while batch := rows.fetchmany(_BATCH):
            for name, confirmed_at, slot, last_hour in batch:
                if lane := self._lanes.get(name):
                    lane.add(confirmed_at, slot, last_hour)
                else:
                    self._irregular.add(slot)
            progress("Ordering by age", done := done + len(batch), None)
        self._scopes = array("i", [0]) * (1 + lens.scalar("SELECT coalesce(max(id), 0) FROM slots"))
        for slot, scope in lens.rows("SELECT id, scope FROM slots"):
            self._scopes[slot] = scope

    def describes(self, lens: Lens) -> bool:
        """Whether the log is the one that was read, with at most a few more events and no erasure among them."""
        if head(lens) - self._seq > _MOST_EVENTS_BEHIND:
            return False
        erased = lens.scalar("SELECT 1 FROM events WHERE seq > :seq AND +rule = 'erase'", seq=self._seq)
        return not erased and lens.scalar("SELECT chain FROM events WHERE seq = :seq", seq=self._seq) == self._tip

    def shortlists(self, lens: Lens, wanted: int, start: Position | None, *, forward: bool) -> Iterator[Shortlist]:
        """A few lists, each longer than the last, of the slots whose facts come first from `start` on, or back."""
        sql = "SELECT slot FROM events WHERE seq > :seq AND +slot IS NOT NULL"
        slots = self._irregular | {slot for (slot,) in lens.rows(sql, seq=self._seq)}
        walks = {name: self._walk(lane, lens, start, forward) for name, lane in self._lanes.items()}
        for width in _WIDTHS:
            edges = {}
            for name, walk in walks.items():
                found = list(islice(walk, width * wanted + 1))
                slots.update(slot for _, slot in found)
                if len(found) > width * wanted:
                    edges[name] = found[-1]
            yield Shortlist(sorted(slots), edges)

    def _walk(self, lane: _Lane, lens: Lens, start: Position | None, forward: bool) -> Iterator[Position]:
        for row in lane.holding(lens.until, start, forward=forward):
            if lens.scope in (ALL_SCOPES, self._scopes[lane.slots[row]]):
                yield lane.confirmed[row], lane.slots[row]


def ages_for(lens: Lens) -> Ages | None:
    """None unless they have been read, are still of use, and would save this lens any work."""
    ages: Ages | None = lens.kept.ages
    return ages if ages and _has_many_slots(lens) and ages.describes(lens) else None


def ages_are_due(lens: Lens) -> bool:
    """A store from an older release is left alone, since another connection would have to project it all again."""
    whole = lens.within(None)
    return _has_many_slots(whole) and not ages_for(whole) and are_current(lens.connection)


def _has_many_slots(lens: Lens) -> bool:
    return bool(lens.scalar(f"SELECT 1 FROM slots s WHERE {lens.in_scope('s')} LIMIT 1 OFFSET {FEW_SLOTS}"))
