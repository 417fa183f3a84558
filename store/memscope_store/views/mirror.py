"""The Mirror: the net change over a span of the log."""

from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.model.answers import Change, Fact
from memscope_store.model.phrases import closed
from memscope_store.model.state import SUPERSEDED
from memscope_store.model.turns import ERASED, NOTE, Value, fold, show_value
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import HOLDS, HOLDS_IN_PLACE, Lens
from memscope_store.views.overview import activity, log_span
from memscope_store.views.successors import successor

DEFAULT_SPAN = 7 * times.DAY
_LISTED_VALUES = 5
_FEW_DECISIONS = 5000
# Such a line has the time when its file was last saved, and may be far older.
_FOUND_IN_A_FILE = "v.since IS NULL AND s.variant GLOB 'Markdown:*'"


class _Retirement(NamedTuple):
    seq: int
    slot: int
    scope: int
    decision: str
    rule: str
    known_at: int
    fact: int
    # The statement that replaced it, where that is in another slot.
    newer: int | None


def default_since(lens: Lens) -> int:
    """The start of the last seven days of the log."""
    return (log_span(lens, to_cursor=True) or (0, 0))[1] - DEFAULT_SPAN


def changes(lens: Lens, since: int, *, after_seq: int | None = None) -> Iterator[Change]:
    """Latest first, and lazily. `after_seq` starts the span at a log position, where several share the time `since`."""
    if after_seq is None:
        start, held_then = "e.known_at > :since", "v.known_from <= :since AND v.known_to > :since"
    else:
        start, held_then = (
            "e.known_at >= :since AND e.seq > :seq",
            "v.known_to >= :since AND v.from_seq <= :seq AND v.to_seq > :seq",
        )
    sql = f"""
    SELECT e.seq, e.slot, e.scope, e.decision, e.rule, e.known_at, e.fact, json_extract(e.evidence, '$.newer')
    FROM events e
    WHERE {lens.in_scope("e")} AND {start} AND e.known_at <= :until
      AND e.decision IN ('superseded', 'pruned') AND +e.slot <= :last_slot
      AND (SELECT known_from FROM slots WHERE id = e.slot) <= :since
    ORDER BY e.known_at DESC, e.seq DESC
    """
    seen: set[int] = set()
    rows = lens.rows(sql, since=since, seq=after_seq, last_slot=_slot_bound(lens, since))
    for last in map(_Retirement._make, rows):
        if last.slot not in seen and last.rule != "backfill":
            seen.add(last.slot)
            # The other copy remains, so memory says what it said.
            if last.rule == "duplicate":
                continue
            before = _held(lens, last.slot, held_then, since, after_seq)
            if before and (change := _change(lens, last, before, _held(lens, last.slot, HOLDS, since, after_seq))):
                yield change


def newcomers(lens: Lens, since: int, most: int) -> list[Change]:
    """Slots that held nothing at `since` and hold a value now. They are news, but no part of the Mirror proper."""
    sql = f"""
    SELECT e.seq, e.slot, e.scope, s.name, v.kind, v.value FROM events e
    CROSS JOIN versions v ON v.slot = e.slot AND v.fact = e.fact AND {HOLDS_IN_PLACE}
    CROSS JOIN slots s ON s.id = e.slot
    WHERE {lens.in_scope("e")} AND e.known_at > :since AND e.known_at <= :until AND e.fact = e.observation
      AND NOT ({_FOUND_IN_A_FILE}) AND (v.kind = 'many' OR NOT EXISTS (
          SELECT 1 FROM versions w WHERE w.slot = e.slot AND w.known_from <= :since AND w.known_to > :since))
    ORDER BY e.known_at DESC, e.seq DESC LIMIT :most
    """
    news = []
    for seq, slot, scope, name, kind, value in lens.rows(sql, since=since, most=most).fetchall():
        line = closed(f"New: {show_value(value)}" if kind == NOTE else f"New: {name} — {show_value(value)}")
        news.append(Change(lens.name_of(scope), name, slot, "new", value, None, line, seq))
    return news


def _slot_bound(lens: Lens, since: int) -> int:
    """No slot that existed at `since` has a higher id. From early in a long log, that rules out most changes unread."""
    if activity(lens, [since])[0].decisions > _FEW_DECISIONS:
        return times.FOREVER
    sql = f"SELECT coalesce(max(+slot), 0) FROM events e WHERE {lens.in_scope('e')} AND known_at <= :since"
    return int(lens.scalar(sql, since=since))


def _held(lens: Lens, slot: int, when: str, since: int, seq: int | None) -> dict[str | int, Value]:
    """Statements are the same if their values are. A reading drifts, so it is the same while its level holds."""
    sql = f"SELECT v.fact, v.value FROM versions v WHERE v.slot = :slot AND {when} ORDER BY v.observation DESC"
    rows = lens.rows(sql, slot=slot, since=since, seq=seq)
    return {fold(value) if isinstance(value, str) else fact: value for fact, value in rows}


def _change(
    lens: Lens, last: _Retirement, before: dict[str | int, Value], after: dict[str | int, Value]
) -> Change | None:
    if not (gone := [value for key, value in before.items() if key not in after and value != ERASED]):
        return None
    sql = """
    SELECT s.name, v.kind, v.confirmed_at FROM slots s JOIN versions v ON v.slot = s.id
    WHERE s.id = :slot AND v.fact = :fact AND v.from_seq <= :seq ORDER BY v.from_seq DESC LIMIT 1
    """
    name, kind, confirmed_at = lens.rows(sql, slot=last.slot, fact=last.fact, seq=last.seq).fetchone()
    successors = list(after.values())
    if kind == "many":
        replaced = last.decision == SUPERSEDED or last.rule in ("corrected", "reverted")
        successors = [value for key, value in after.items() if key not in before and replaced]
    was, now = listed(gone), listed(successors) if successors else None
    if now is None and last.newer and (newer := successor(lens, fact_by_id(lens, last.newer, receipts=False))):
        now = newer.value
        subject = "" if kind == NOTE else f"{name} — "
        line = closed(f"Updated: {subject}now {_stated(newer)}, was {f'“{was}”' if kind == NOTE else show_value(was)}")
    elif now is None:
        cause = _cause(lens, last, confirmed_at)
        line = f"Pruned: “{was}” — {cause}." if kind == NOTE else f"Pruned: {name} — was {show_value(was)}, {cause}."
    elif kind == NOTE:
        line = closed(f"Updated: now “{now}”, was “{was}”")
    else:
        line = closed(f"Updated: {name} — now {show_value(now)}, was {show_value(was)}")
    return Change(
        lens.name_of(last.scope), name, last.slot, "pruned" if now is None else "updated", now, was, line, last.seq
    )


def _cause(lens: Lens, last: _Retirement, confirmed_at: int | None) -> str:
    if last.rule != "faded":
        return {"gone": "gone from the file", "newer-statement": "replaced"}.get(last.rule, last.rule)
    sql = "SELECT max(known_at) FROM uses WHERE slot = :slot AND fact = :fact AND seq < :seq"
    used_at = lens.scalar(sql, slot=last.slot, fact=last.fact, seq=last.seq)
    return f"unused for {times.span(last.known_at - max(confirmed_at or 0, used_at or 0))}"


def listed(values: list[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    more = f" and {len(values) - _LISTED_VALUES} more" if len(values) > _LISTED_VALUES else ""
    return " / ".join(map(show_value, values[:_LISTED_VALUES])) + more


def _stated(fact: Fact) -> str:
    return f"“{fact.value}”" if fact.kind == NOTE else f"{show_value(fact.value)} ({fact.slot})"
