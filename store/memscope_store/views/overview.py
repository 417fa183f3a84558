"""The shape of the whole log: its span, its scopes, and counts over time."""

import json
from itertools import accumulate, pairwise
from operator import add, sub
from typing import NamedTuple

from memscope_store.log.rows import ALL_SCOPES, unpack
from memscope_store.log.tallies import BLOCK, NOTHING_SAID, QUARTER
from memscope_store.model.turns import LANES
from memscope_store.views.lens import HOLDS, Lens

_IS_COUNTED = f"+rule != '{NOTHING_SAID}'"
_HELD_COUNTS = "count(*), total(v.stale_at <= :now), total(v.rivalled OR v.disputed_by IS NOT NULL)"


class Counts(NamedTuple):
    current: int = 0
    stale: int = 0
    contested: int = 0
    gated: int = 0


class Activity(NamedTuple):
    decisions: int
    changes: int


class Provenance(NamedTuple):
    """An outside format that the store's contents came from, and what that format cannot know."""

    format: str
    limits: tuple[str, ...]
    # Whether its history was ever compared with all that the agent is served.
    served: bool = False
    # Whether it tells of calls that a record of an agent had to drop.
    is_gap: bool = False


def head(lens: Lens) -> int:
    return int(lens.scalar("SELECT coalesce(max(seq), 0) FROM events"))


def tip(lens: Lens) -> bytes | None:
    """The end of the hash chain. It differs after any write, and for any other store, so caches can go by it."""
    chain: bytes | None = lens.scalar("SELECT chain FROM events ORDER BY seq DESC LIMIT 1")
    return chain


def scope_tip(lens: Lens) -> bytes | None:
    """As `tip`, but a write to another scope leaves it as it was."""
    if lens.scope_name is None:
        return tip(lens)
    sql = f"SELECT chain FROM events e WHERE {lens.in_scope('e')} ORDER BY known_at DESC, seq DESC LIMIT 1"
    chain: bytes | None = lens.scalar(sql)
    return chain


def log_span(lens: Lens, *, to_cursor: bool = False) -> tuple[int, int] | None:
    """The first and last `known_at`. Events of the whole store have no time."""
    events = f"FROM events e WHERE {lens.in_scope('e')} AND known_at > 0 {'AND known_at <= :until' * to_cursor}"
    first, last = lens.rows(f"SELECT (SELECT min(known_at) {events}), (SELECT max(known_at) {events})").fetchone()
    return None if first is None else (first, last)


def scope_names(lens: Lens, most: int = -1) -> list[str]:
    known = "EXISTS (SELECT 1 FROM events e WHERE e.scope = scopes.id AND e.known_at <= :until)"
    return [
        name for (name,) in lens.rows(f"SELECT name FROM scopes WHERE {known} ORDER BY name LIMIT :most", most=most)
    ]


def counts(lens: Lens) -> Counts:
    if lens.as_of is not None and (lens.as_of + 1) % QUARTER:
        return _counts_within_quarter(lens) or _scanned_counts(lens)
    known = _tallied(lens, -1, lens.until)
    return Counts(*known[:4])._replace(stale=known[1] if lens.now >= lens.until else _tallied(lens, -1, lens.now)[1])


def counts_at(lens: Lens, instants: list[int]) -> list[Counts]:
    """Counts at the ends of rising days, in one pass."""
    steps = (Counts(*_tallied(lens, *span)[:4]) for span in pairwise([-1, *instants]))
    return list(accumulate(steps, lambda total, step: Counts(*map(add, total, step))))


def activity(lens: Lens, ends: list[int]) -> list[Activity]:
    """What was decided in each stretch up to one of these rising day ends."""
    return [Activity(*_tallied(lens, *span)[4:]) for span in pairwise([-1, *ends])]


def _tallied(lens: Lens, after: int, last: int) -> list[int]:
    """The sums from the quarter after one instant to that of another: whole blocks, and the quarters at either edge."""
    start, stop = after // QUARTER + 1, last // QUARTER + 1
    inner_start = min(start + -start % BLOCK, stop)
    inner_stop = max(stop - stop % BLOCK, inner_start)
    part = "SELECT * FROM tallies WHERE scope = :scope AND span = {} AND quarter >= :{} AND quarter < :{}"
    parts = " UNION ALL ".join(part.format(*each) for each in ((1, "a", "b"), (BLOCK, "b", "c"), (1, "c", "d")))
    sql = f"SELECT sum(current), sum(stale), sum(contested), sum(gated), sum(decisions), sum(changes) FROM ({parts})"
    return [total or 0 for total in lens.rows(sql, a=start, b=inner_start, c=inner_stop, d=stop).fetchone()]


def next_change(lens: Lens, after: tuple[int, int], *, forward: bool = True) -> tuple[int, int, int] | None:
    """The (time, position, slot) of the nearest supersession or prune beyond a (time, position)."""
    sign, direction = (">", "ASC") if forward else ("<", "DESC")
    sql = f"""
    SELECT known_at, seq, slot FROM events e
    WHERE {lens.in_scope("e")} AND known_at {sign}= :at AND (known_at {sign} :at OR seq {sign} :seq)
      AND decision IN ('superseded', 'pruned') ORDER BY known_at {direction}, seq {direction} LIMIT 1
    """
    found: tuple[int, int, int] | None = lens.rows(sql, at=after[0], seq=after[1]).fetchone()
    return found


def provenance(lens: Lens) -> list[Provenance]:
    sql = (
        f"SELECT evidence FROM events WHERE decision IS NULL AND rule = 'import' AND scope = {ALL_SCOPES} ORDER BY seq"
    )
    imports = [unpack(evidence) for (evidence,) in lens.rows(sql)]
    served = {found["name"] for found in imports if found.get("served")}
    formats = {found["name"]: found for found in imports}
    origins = [Provenance(name, tuple(each["limits"]), name in served, "gap" in each) for name, each in formats.items()]
    # A gap comes first, since the inspector has one row for all of these.
    return sorted(origins, key=lambda origin: not origin.is_gap)


def _counts_within_quarter(lens: Lens) -> Counts | None:
    """The tallies at the start of the cursor's quarter hour, and what has changed since in the few slots that can.

    Those are the slots with a decision in that quarter, and those that turn stale in it. None unless they account for
    the quarter's own tally, which a statement that arrived late or a change of policy may keep them from doing.
    """
    before = lens.until // QUARTER * QUARTER - 1
    end, policy = before + QUARTER, lens.policy(lens.scope)
    during = f"FROM events e WHERE {lens.in_scope('e')} AND known_at > :before - :delay AND known_at <= :end - :delay"
    if lens.scalar(f"SELECT 1 {during} AND +rule = 'policy'", before=before, end=end, delay=0):
        return None
    delays = {0, *(policy.stale_at(lane, 0) or 0 for lane in LANES)}
    found = (lens.rows(f"SELECT slot {during}", before=before, end=end, delay=delay) for delay in delays)
    slots = json.dumps([slot for rows in found for (slot,) in rows])
    sql = f"SELECT {_HELD_COUNTS} FROM versions v WHERE slot IN (SELECT value FROM json_each(:slots)) AND {HOLDS}"
    first, now, last = (lens.rows(sql, slots=slots, until=at, now=at).fetchone() for at in (before, lens.until, end))
    if list(map(sub, last, first)) != _tallied(lens, before, end)[:3]:
        return None
    gated = lens.scalar(
        f"SELECT count(*) {during} AND +decision = 'gated' AND {_IS_COUNTED}", before=before, end=lens.until, delay=0
    )
    return Counts(*map(int, map(add, _tallied(lens, -1, before), [*map(sub, now, first), gated])))


def _scanned_counts(lens: Lens) -> Counts:
    sql = f"""
    SELECT {_HELD_COUNTS},
           (SELECT count(*) FROM events e WHERE {lens.in_scope("e")} AND known_at <= :until
            AND decision = 'gated' AND {_IS_COUNTED})
    FROM versions v WHERE {lens.in_scope("v")} AND {HOLDS}
    """
    return Counts(*map(int, lens.rows(sql).fetchone()))
