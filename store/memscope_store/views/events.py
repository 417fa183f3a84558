"""Decisions as of the cursor: the whole log, or one slot's timeline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from memscope_store.base import times
from memscope_store.log.rows import EventRow, columns, unpack
from memscope_store.model.answers import Event, Side
from memscope_store.model.credit import credited
from memscope_store.model.turns import fold
from memscope_store.views.lens import Lens, storable
from memscope_store.views.paging import EVERYTHING, Key, Seek

_EVENTS = f"SELECT {columns(EventRow, 'e')}, (SELECT name FROM slots WHERE id = e.slot) FROM events e"
# Bookkeeping that only the writer reads.
_PRIVATE_EVIDENCE = ("state", "held", "adopted")


class EventFilter(NamedTuple):
    slot: str | None = None
    slot_id: int | None = None
    decision: str | None = None
    rule: str | None = None
    role: str | None = None
    text: str | None = None


def event_key(event: Event) -> Key:
    return times.parse_instant(event.known_at), event.seq


def list_events(lens: Lens, only: EventFilter | None = None, seek: Seek = EVERYTHING) -> Iterator[Event]:
    """Oldest first, or newest first when seeking backwards."""
    only = only or EventFilter()
    by_slot = only.slot is not None or only.slot_id is not None
    conditions = {
        "e.decision IS NOT NULL": True,
        lens.in_scope("e"): not by_slot,
        f"e.slot IN (SELECT id FROM slots s WHERE key = :key AND {lens.in_scope('s')})": only.slot is not None,
        "e.slot = :slot": only.slot_id is not None,
        "e.decision = :decision": only.decision,
        "e.rule = :rule": only.rule,
        "(SELECT role FROM sources WHERE id = e.source) = :role": only.role,
        "(instr(lower(e.value), lower(:text)) OR instr((SELECT key FROM slots WHERE id = e.slot), :folded))": only.text,
    }
    # SQLite seeks by one upper bound only, so it must be the tighter one.
    bound = min(lens.until, seek.key[0]) if seek.key and not seek.forward else lens.until
    position, tail = seek.sql("e.known_at", "e.seq")
    if seek.key and not seek.forward:
        position = position.replace("e.known_at", "+e.known_at")
    where = " AND ".join(["e.known_at <= :bound", position, *(sql for sql, used in conditions.items() if used)])
    text = storable(only.text or "")
    values = {"key": fold(storable(only.slot or "")), "slot": only.slot_id, "text": text, "folded": fold(text)}
    values |= {"decision": only.decision, "rule": storable(only.rule or ""), "role": only.role, "bound": bound}
    rows = lens.rows(f"{_EVENTS} WHERE {where} {tail}", **values, **seek.values)
    return (_event(lens, row) for row in rows)


def timeline(lens: Lens, slot: int, seek: Seek) -> list[Event]:
    """A slot's decisions, and among them the recorded recalls that used its facts, with the decision "used"."""
    position, tail = seek.sql("u.known_at", "u.seq")
    sql = f"""
    SELECT {columns(EventRow, "e")}, s.name, max(u.fact) FROM uses u JOIN events e ON e.seq = u.seq
    JOIN slots s ON s.id = u.slot
    WHERE e.decision IS NULL AND u.slot = :slot AND u.known_at <= :until AND {position}
    GROUP BY u.known_at, u.seq {tail}
    """
    rows = list(list_events(lens, EventFilter(slot_id=slot), seek))
    for *row, fact in lens.rows(sql, slot=slot, **seek.values).fetchall():
        held, _ = _side(lens, fact)
        use = _event(lens, tuple(row))
        use = replace(use, evidence={**use.evidence, "rank": rank_in(use.evidence, fact)})
        rows.append(
            replace(use, decision="used", slot_id=slot, fact=fact, value=held.value if held else None, said=held)
        )
    return sorted(rows, key=event_key, reverse=not seek.forward)[: seek.limit if seek.limit > 0 else None]


def rank_in(recall: Mapping[str, Any], fact: int) -> int | None:
    """A fetch with no query ranks nothing. Passages stand between facts, and earlier releases did not record where."""
    if recall.get("query") == "" or fact not in recall.get("facts", ()):
        return None
    place: int = recall["facts"].index(fact)
    if "ranks" in recall:
        return int(recall["ranks"][place])
    return None if "passages" in recall else place + 1


def joint_timeline(lens: Lens, slots: Sequence[int], seek: Seek) -> list[Event]:
    """Several slots' timelines as one. A recall that used more than one of them is listed once, for the first."""
    rows = {event.seq: event for slot in reversed(slots) for event in timeline(lens, slot, seek)}
    return sorted(rows.values(), key=event_key, reverse=not seek.forward)[: seek.limit if seek.limit > 0 else None]


def events_between(lens: Lens, after: int, last: int) -> list[Event]:
    sql = f"{_EVENTS} WHERE e.seq > :after AND e.seq <= :last AND e.decision IS NOT NULL AND +e.known_at <= :until"
    return [_event(lens, row) for row in lens.rows(sql, after=after, last=last).fetchall()]


def receipt_event(lens: Lens, slot: int, fact: int) -> Event | None:
    """The decision that gave a fact its latest receipt."""
    sql = """
    SELECT seq FROM events WHERE slot = :slot AND known_at <= :until AND fact = :fact AND decision = 'accepted'
    ORDER BY known_at DESC, seq DESC LIMIT 1
    """
    return event_by_seq(lens, seq) if (seq := lens.scalar(sql, slot=slot, fact=fact)) else None


def event_by_seq(lens: Lens, seq: int) -> Event | None:
    return next(iter(events_between(lens, seq - 1, seq)), None)


def latest_events(lens: Lens, slot: int, most: int) -> list[Event]:
    """A slot's last decisions, oldest first."""
    return list(list_events(lens, EventFilter(slot_id=slot), Seek(forward=False, limit=most)))[::-1]


def events_of_source(lens: Lens, source: int, most: int = 200) -> list[Event]:
    """All that one turn caused. Its events are consecutive, and share its time."""
    sql = f"""
    {_EVENTS} JOIN sources s ON s.id = :source AND e.scope = s.scope AND e.known_at = s.known_at
    WHERE e.source = s.id AND e.known_at <= :until ORDER BY e.seq LIMIT :most
    """
    return [_event(lens, row) for row in lens.rows(sql, source=source, most=most).fetchall()]


def _event(lens: Lens, row: tuple[Any, ...]) -> Event:
    event = EventRow._make(row[:-1])
    (said, detail), (prior, _) = _side(lens, event.observation), _side(lens, event.prior)
    evidence = {key: value for key, value in unpack(event.evidence).items() if key not in _PRIVATE_EVIDENCE}
    noted = unpack(detail)
    if link := noted.get("link"):
        evidence["link"] = link
    return Event(
        seq=event.seq,
        at=times.maybe_datetime(event.at),
        known_at=times.to_datetime(event.known_at),
        scope=lens.name_of(event.scope),
        slot=row[-1],
        slot_id=event.slot,
        fact=event.fact,
        value=event.value,
        decision=event.decision or "",
        rule=event.rule,
        reason=credited(event.reason, noted),
        basis=event.basis,
        receipt=said.receipt if said else prior.receipt if prior else None,
        said=said,
        prior=prior,
        evidence=evidence,
    )


def _side(lens: Lens, observation: int | None) -> tuple[Side | None, str | None]:
    row = observation and lens.rows("SELECT value, detail FROM observations WHERE id = :id", id=observation).fetchone()
    return (Side(row[0], lens.receipt(observation)), row[1]) if row else (None, None)
