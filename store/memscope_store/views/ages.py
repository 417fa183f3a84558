"""Every version of a fact in the order of its last confirmation, kept in memory for a large store.

Age depends on the cursor, so no index in the file holds this order. This one only names the slots to ask first. The
answers still come from the file, and are the same without it.
"""

import json
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memscope_store.base.times import HOUR
from memscope_store.log.projections import are_current
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.model.turns import LANES
from memscope_store.views.lens import Lens
from memscope_store.views.overview import head, tip

# Up to this many, asking every slot is quick enough.
FEW_SLOTS = 2000
_MOST_EVENTS_BEHIND = 2000
# Each round adds this many times the rows that are wanted, in each lane.
_WIDTHS = (1.25, 8, 32)
_RUN, _BATCH = 64, 4096
_SORTING_KB, _LOOKING_KB = 1000, 10_000
_LAST_HOUR = 2**31 - 1
_SORT = f"""
CREATE TEMP TABLE by_age AS
SELECT iif(confirmed_at <= known_from, lane, NULL) AS lane, confirmed_at, slot,
       min(known_to / {HOUR}, {_LAST_HOUR}) AS last_hour
FROM versions ORDER BY confirmed_at, slot
"""
# Whole columns at a time, since fetching row by row would keep taking the interpreter from the screen.
_COLUMNS = f"""
SELECT json_group_array(confirmed_at), json_group_array(slot), json_group_array(last_hour) FROM temp.by_age
WHERE rowid > :done AND rowid <= :done + {_BATCH} AND lane = :lane
"""
_SCOPES = "SELECT json_group_array(id), json_group_array(scope) FROM slots"

# When a fact was last confirmed, and its slot.
Position = tuple[int, int]


class Shortlist(NamedTuple):
    slots: list[int]
    # For each lane that has more, its next position. No fact in a slot that is left out comes before that.
    edges: dict[str, Position]


class _Lane:
    """Three columns, of 16 bytes a version in all."""

    def __init__(self, lens: Lens, name: str) -> None:
        self.confirmed, self.slots, self._last_hours = columns = array("q"), array("i"), array("i")
        for done in range(0, lens.scalar("SELECT coalesce(max(rowid), 0) FROM temp.by_age"), _BATCH):
            for column, values in zip(columns, lens.rows(_COLUMNS, done=done, lane=name).fetchone(), strict=True):
                column.fromlist(json.loads(values))
        # The last hour of each run of rows. Most old versions have ended, and are passed over a run at a time.
        self._runs_end = array("i", (max(self._last_hours[n : n + _RUN]) for n in range(0, len(self.slots), _RUN)))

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
    def __init__(self, lens: Lens) -> None:
        """Reads the whole store, whatever the cursor and the scope. Use a connection that nothing waits for."""
        self._seq, self._tip = head(lens), tip(lens)
        # SQLite would fill its whole cache, and as much again to sort, with pages that it reads once.
        lens.rows(f"PRAGMA cache_size = -{_SORTING_KB}")
        lens.rows(_SORT)
        self._lanes = {name: _Lane(lens, name) for name in LANES}
        # Slots with a fact that is undated, or dated after it was known. These are always asked.
        self._irregular = {slot for (slot,) in lens.rows("SELECT DISTINCT slot FROM temp.by_age WHERE lane IS NULL")}
        lens.rows("DROP TABLE temp.by_age")
        slots, scopes = map(json.loads, lens.rows(_SCOPES).fetchone())
        self._scopes = array("i", [ALL_SCOPES]) * (max(slots, default=0) + 1)
        for slot, scope in zip(slots, scopes, strict=True):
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
            edges, most = {}, int(width * wanted) + 2
            for name, walk in walks.items():
                found = list(islice(walk, most))
                slots.update(slot for _, slot in found)
                if len(found) == most:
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


def make_room_for_ages(lens: Lens) -> None:
    """With them no key reads every slot, so the page cache can give up the memory that they take."""
    lens.kept.ages = None
    lens.rows(f"PRAGMA cache_size = -{_LOOKING_KB}")


def _has_many_slots(lens: Lens) -> bool:
    return bool(lens.scalar(f"SELECT 1 FROM slots s WHERE {lens.in_scope('s')} LIMIT 1 OFFSET {FEW_SLOTS}"))
