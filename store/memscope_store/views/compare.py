"""What memory held at one time, against what it holds at the cursor. Either may be the earlier."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from memscope_store.base.progress import Progress, unwatched
from memscope_store.model.answers import Change
from memscope_store.model.turns import NOTE, Value, fold, show_value
from memscope_store.views.lens import Lens
from memscope_store.views.mirror import listed

ADDED, CHANGED, GONE = KINDS = ("added", "changed", "gone")
MOST_ROWS = 1000
_SLOTS_AT_ONCE = 200
_DECIDED_BETWEEN = "FROM events e WHERE {} AND e.known_at > :early AND e.known_at <= :late"


@dataclass(frozen=True, slots=True)
class Difference(Change):
    """`was` is the value at the other time and `now` that at the cursor. `seq` is the decision between the two."""

    known_at: int
    # A note's slot is named after its first words, so the name says nothing more.
    is_note: bool


class Comparison(NamedTuple):
    # The latest first. Where there are too many, those of the slots that were decided on last.
    rows: tuple[Difference, ...]
    counts: Counter[str]


class _Held(NamedTuple):
    fact: int
    value: Value
    kind: str


class _Turnover(NamedTuple):
    """In the order of the log: what a slot stopped holding, and what it came to hold."""

    slot: int
    left: list[_Held]
    came: list[_Held]


def decisions_between(lens: Lens, other: int, most: int) -> int:
    """A measure of the work that `compare` has to do, counted no further than `most`."""
    sql = f"SELECT count(*) FROM (SELECT 1 {_DECIDED_BETWEEN.format(lens.in_scope('e'))} LIMIT :most)"
    return int(lens.scalar(sql, **_span(lens, other), most=most))


def compare(lens: Lens, other: int, progress: Progress = unwatched, *, most: int = MOST_ROWS) -> Comparison:
    """The net difference from the instant `other` to the cursor: all of it counted, and up to `most` rows."""
    span, backwards = _span(lens, other), other > lens.until
    rows: list[Difference] = []
    counts: Counter[str] = Counter()
    for slots in _decided_slots(lens, span, progress):
        for turnover in _turnovers(lens, slots, span):
            was, now = (turnover.came, turnover.left) if backwards else (turnover.left, turnover.came)
            kind = CHANGED if was and now else GONE if was else ADDED
            counts[kind] += 1
            if len(rows) < most:
                rows.append(_difference(lens, turnover, span, kind, was, now))
    return Comparison(tuple(sorted(rows, key=lambda row: (row.known_at, row.seq), reverse=True)), counts)


def _span(lens: Lens, other: int) -> dict[str, int]:
    return {"early": min(other, lens.until), "late": max(other, lens.until)}


def _decided_slots(lens: Lens, span: dict[str, int], progress: Progress) -> Iterator[list[int]]:
    sql = f"""
    SELECT DISTINCT e.slot {_DECIDED_BETWEEN.format(lens.in_scope("e"))}
    AND e.decision != 'gated' AND +e.slot IS NOT NULL ORDER BY e.known_at DESC, e.seq DESC
    """
    found, done = lens.rows(sql, **span), 0
    while batch := found.fetchmany(_SLOTS_AT_ONCE):
        progress("Comparing", done := done + len(batch), None)
        yield [slot for (slot,) in batch]


def _turnovers(lens: Lens, slots: list[int], span: dict[str, int]) -> Iterator[_Turnover]:
    before, after = (_held(lens, slots, span[end]) for end in ("early", "late"))
    for slot in slots:
        left = [held for key, held in before[slot].items() if key not in after[slot]]
        came = [held for key, held in after[slot].items() if key not in before[slot]]
        if any(held.kind == "many" for held in left + came):
            # Among many values, one does not take the place of another.
            yield from (_Turnover(slot, [], [held]) for held in came)
            yield from (_Turnover(slot, [held], []) for held in left)
        elif left or came:
            yield _Turnover(slot, left, came)


def _held(lens: Lens, slots: list[int], instant: int) -> dict[int, dict[str | int, _Held]]:
    """As in the Mirror, statements are the same if their values are, and a reading while its level holds."""
    sql = f"""
    SELECT v.slot, v.fact, v.value, v.kind FROM versions v WHERE v.slot IN ({", ".join(map(str, slots))})
    AND v.known_from <= :instant AND v.known_to > :instant ORDER BY v.observation DESC
    """
    held: dict[int, dict[str | int, _Held]] = defaultdict(dict)
    for slot, fact, value, kind in lens.rows(sql, instant=instant):
        held[slot][fold(value) if isinstance(value, str) else fact] = _Held(fact, value, kind)
    return held


def _difference(
    lens: Lens, turnover: _Turnover, span: dict[str, int], kind: str, was: list[_Held], now: list[_Held]
) -> Difference:
    subject = (turnover.came or turnover.left)[0]
    if turnover.came:
        decision = "SELECT min(from_seq) FROM versions WHERE slot = :slot AND fact = :fact AND known_from > :early"
    else:
        decision = "SELECT max(to_seq) FROM versions WHERE slot = :slot AND fact = :fact AND known_to <= :late"
    sql = (
        f"SELECT s.scope, s.name, e.seq, e.known_at FROM slots s, events e WHERE s.id = :slot AND e.seq = ({decision})"
    )
    scope, name, seq, known_at = lens.rows(sql, slot=turnover.slot, fact=subject.fact, **span).fetchone()
    old, new = (listed([held.value for held in side]) if side else None for side in (was, now))
    is_note = subject.kind == NOTE
    values = " → ".join(show_value(value) for value in (old, new) if value is not None)
    line = f"{kind.title()}: {values}" if is_note else f"{kind.title()}: {name} — {values}"
    return Difference(lens.name_of(scope), name, turnover.slot, kind, new, old, line, seq, known_at, is_note)
