"""Facts as of the cursor."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from memscope_store.base import times
from memscope_store.log.slots import HELD_COLUMNS
from memscope_store.model.answers import Fact, Receipt
from memscope_store.model.state import POSSIBLY_OUTDATED, Held
from memscope_store.model.turns import LANES, Value, fold
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.ages import ages_for
from memscope_store.views.lens import HOLDS, HOLDS_IN_PLACE, Lens, storable
from memscope_store.views.origins import origin_of

CURRENT = "current"
_RANK = 3
_COLUMNS = ", ".join(f"v.{column}" for column in HELD_COLUMNS.split(", "))
_LAST_USE = "(SELECT max(known_at) FROM uses u WHERE u.slot = v.slot AND u.fact = v.fact AND u.known_at <= :until)"
_FIELDS = f"s.id, s.scope, s.name, s.variant, iif(v.known_to > :until, '{CURRENT}', v.ending), {_LAST_USE}, {_COLUMNS}"
_FACTS = f"SELECT {_FIELDS} FROM slots s CROSS JOIN versions v ON v.slot = s.id"
# The last version of a fact that was known: the one that holds, or the one that it ended with.
LAST_VERSION = """
v.known_from <= :until AND (v.known_to > :until OR v.ending IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM versions w
    WHERE w.slot = v.slot AND w.fact = v.fact AND w.from_seq > v.from_seq AND w.known_from <= :until))
"""
# When the last of the `most` latest retired facts ended, so that a long history is not sorted whole.
_CUT_OFF = f"""
SELECT known_to FROM versions v WHERE slot = :slot AND known_to <= :until AND {LAST_VERSION}
ORDER BY known_to DESC LIMIT 1 OFFSET :most
"""


def list_facts(lens: Lens, *, retired: bool = False, slot: str | None = None, receipts: bool = True) -> Iterator[Fact]:
    """By scope and slot. Within a slot, current facts come first, and the later before the earlier."""
    where = f"{lens.in_scope('s')} AND {LAST_VERSION if retired else HOLDS}"
    if slot is not None:
        where += " AND s.key = :key"
    order = "s.scope, s.key, s.id, v.known_to > :until DESC, v.confirmed_at DESC, v.observation DESC"
    rows = lens.rows(f"{_FACTS} WHERE {where} ORDER BY {order}", key=fold(storable(slot or "")))
    return (_fact(lens, row, receipts) for row in rows)


def slot_facts(lens: Lens, slot: int, *, retired: bool = False, most: int = -1, receipts: bool = True) -> list[Fact]:
    # Every current version must sort alike, whatever happens to it after the cursor.
    order = "min(v.known_to, :until + 1) DESC, v.confirmed_at DESC, v.observation DESC"
    where = LAST_VERSION if retired else HOLDS
    if retired and most > 0:
        where += f" AND v.known_to >= coalesce(({_CUT_OFF}), 0)"
    sql = f"{_FACTS} WHERE s.id = :slot AND {where} ORDER BY {order} LIMIT :most"
    return [_fact(lens, row, receipts) for row in lens.rows(sql, slot=slot, most=most).fetchall()]


def strongest(lens: Lens, most: int) -> list[Fact]:
    """The current facts of one scope, by falling strength and then by recency."""
    policy = lens.policy(lens.scope)
    half_lives = {lane: policy.lane(lane).half_life_days * policy.fading.enabled for lane in LANES}
    rates = {lane: 1 / days if days else 0.0 for lane, days in half_lives.items()}
    ages = ages_for(lens) if most > 0 else None
    for shortlist in ages.shortlists(lens, most, None, forward=False) if ages else ():
        # A use makes a fact as strong as one that was confirmed then.
        since = min((at for lane, (at, _) in shortlist.edges.items() if rates[lane]), default=times.FOREVER)
        rows = _ranked(lens, most, rates, shortlist.slots + _slots_used(lens, since))
        # The best rank that a fact could have which the list leaves out, for each lane.
        rivals = [(False, (lens.now - at) * rates[lane], -at) for lane, (at, _) in shortlist.edges.items()]
        if all(len(rows) == most and rows[-1][:_RANK] < rival for rival in rivals):
            break
    else:
        rows = _ranked(lens, most, rates)
    return [_fact(lens, row[_RANK:], receipts=False) for row in rows]


def _ranked(lens: Lens, most: int, rates: dict[str, float], among: list[int] | None = None) -> list[tuple[Any, ...]]:
    """Each row begins with its rank: whether it is a rejection, how far it has faded, and how long ago it was said."""
    decay = "CASE v.lane WHEN 'standing' THEN :standing WHEN 'status' THEN :status ELSE :episodic END"
    idle = f"(:now - max(coalesce(v.confirmed_at, :now), coalesce({_LAST_USE}, 0)))"
    rank = f"s.name LIKE '%{REJECTED}', {idle} * {decay}, coalesce(-v.confirmed_at, {times.FOREVER})"
    slots = (
        "s.scope = :scope" if among is None else "+s.scope = :scope AND s.id IN (SELECT value FROM json_each(:among))"
    )
    sql = f"""
    SELECT {rank}, {_FIELDS} FROM slots s CROSS JOIN versions v ON v.slot = s.id
    WHERE {slots} AND {HOLDS_IN_PLACE} ORDER BY 1, 2, 3, v.fact DESC LIMIT :most
    """
    return lens.rows(sql, most=most, among=json.dumps(among), **rates).fetchall()


def _slots_used(lens: Lens, since: int) -> list[int]:
    sql = "SELECT DISTINCT slot FROM uses WHERE +known_at BETWEEN :since AND :until"
    return [slot for (slot,) in lens.rows(sql, since=since)]


def fact_by_id(lens: Lens, fact: int, *, receipts: bool = True) -> Fact | None:
    slot = "(SELECT slot FROM observations WHERE id = :fact)"
    where = f"s.id = {slot} AND v.fact = :fact AND v.known_from <= :until ORDER BY v.from_seq DESC LIMIT 1"
    row = lens.rows(f"{_FACTS} WHERE {where}", fact=fact).fetchone()
    return _fact(lens, row, receipts) if row else None


def receipt_of(lens: Lens, fact: Fact) -> Receipt | None:
    """For a fact that was read without its receipt."""
    where = "slot = :slot AND fact = :fact AND known_from <= :until ORDER BY from_seq DESC LIMIT 1"
    return lens.receipt(lens.scalar(f"SELECT observation FROM versions WHERE {where}", slot=fact.slot_id, fact=fact.id))


def _fact(lens: Lens, row: tuple[Any, ...], receipts: bool) -> Fact:
    slot, scope, name, variant, status, used_at = row[:6]
    held = Held._make(row[6:])
    policy = lens.policy(scope)
    marks = {
        "stale": held.stale_at is not None and held.stale_at <= lens.now,
        "unconfirmed": held.confidence < policy.trust.unconfirmed_below or not held.vouched,
        "contested": held.contested,
        POSSIBLY_OUTDATED: held.doubted_by is not None,
    }
    dated = held.since is not None and held.confirmed_at is not None
    return Fact(
        id=held.fact,
        scope=lens.name_of(scope),
        slot=name,
        slot_id=slot,
        kind=held.kind,
        value=held.value,
        status=status,
        lane=held.lane,
        confidence=held.confidence,
        since=times.maybe_datetime(held.since),
        confirmed_at=times.maybe_datetime(held.confirmed_at),
        age=times.age(lens.now - (held.confirmed_at or 0)) if dated else None,
        strength=round(policy.strength(held.lane, lens.now - max(held.confirmed_at or lens.now, used_at or 0)), 4),
        flags=tuple(mark for mark, applies in marks.items() if applies and status == CURRENT),
        disputed_by=held.disputed_by
        and lens.scalar("SELECT value FROM observations WHERE id = :id", id=held.disputed_by),
        receipt=lens.receipt(held.observation) if receipts else None,
        outdated_by=held.doubted_by if status == CURRENT else None,
        origin=origin_of(lens, variant, scope, name, held),
    )


class Lifetime(NamedTuple):
    value: Value
    start: int
    end: int | None
    status: str


def lifetimes(lens: Lens, slot: int, most: int) -> list[Lifetime]:
    """When each of a slot's latest facts was believed, oldest first. `end` is None while it still is."""
    sql = f"""
    SELECT v.value, (SELECT min(known_from) FROM versions w WHERE w.slot = v.slot AND w.fact = v.fact) AS start,
           iif(v.known_to > :until, NULL, v.known_to), iif(v.known_to > :until, '{CURRENT}', v.ending)
    FROM versions v WHERE v.slot = :slot AND v.fact IN (
        SELECT DISTINCT fact FROM versions WHERE slot = :slot AND known_from <= :until ORDER BY fact DESC LIMIT :most)
    AND {LAST_VERSION} ORDER BY v.fact
    """
    return list(map(Lifetime._make, lens.rows(sql, slot=slot, most=most)))
