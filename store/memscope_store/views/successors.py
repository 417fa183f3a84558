"""From a fact that was replaced, or may have been, to the one that holds in its place."""

from typing import NamedTuple

from memscope_store.model.answers import Fact
from memscope_store.model.state import ACCEPTED, RETIRING, SUPERSEDED
from memscope_store.views.facts import CURRENT, fact_by_id, slot_facts
from memscope_store.views.lens import Lens

FADED = "faded"
_LONGEST_CHAIN = 50


class Retirement(NamedTuple):
    seq: int
    rule: str
    # When the words that retired it were said or, for a repair or a sleep, when that was done.
    at: int
    source: int | None
    # The fact that took its place, in its own slot or in another.
    newer: int | None


def retirement(lens: Lens, fact: Fact) -> Retirement | None:
    """The decision that ended a fact which is retired at the cursor."""
    sql = f"""
    SELECT e.seq, e.rule, coalesce(e.at, e.known_at), e.source, coalesce(json_extract(e.evidence, '$.newer'), (
        SELECT n.fact FROM events n WHERE n.slot = e.slot AND n.known_at = e.known_at AND n.observation = e.observation
        AND n.decision = '{ACCEPTED}' AND (e.decision = '{SUPERSEDED}' OR e.rule = 'corrected')))
    FROM events e WHERE e.decision IN {RETIRING} AND e.known_at <= :until AND e.seq = (
        SELECT to_seq FROM versions WHERE slot = :slot AND fact = :fact AND known_from <= :until
        ORDER BY from_seq DESC LIMIT 1)
    """
    row = lens.rows(sql, slot=fact.slot_id, fact=fact.id).fetchone()
    return Retirement._make(row) if row else None


def was_forgotten(lens: Lens, fact: Fact, ended: Retirement) -> bool:
    """A fact that has faded is not pruned again, so there only the request tells of it."""
    sql = """
    SELECT 1 FROM events e INDEXED BY inputs_by_rule
    CROSS JOIN observations o ON o.id = json_extract(e.evidence, '$.observation')
    WHERE e.decision IS NULL AND e.rule = 'repair' AND e.scope = :scope AND e.known_at <= :until AND e.seq > :seq
      AND json_extract(e.evidence, '$.action') = 'forget' AND o.slot = :slot
      AND (NOT json_extract(e.evidence, '$.one_value') OR lower(o.value) = lower(:value))
    """
    if ended.rule != FADED:
        return ended.rule == "forgotten"
    return bool(lens.scalar(sql, seq=ended.seq, slot=fact.slot_id, value=fact.value))


def has_only_faded(lens: Lens, fact: Fact | None) -> bool:
    """Sleep pruned it, and nobody has replaced it or had it forgotten since."""
    if not (fact and (ended := retirement(lens, fact)) and ended.rule == FADED):
        return False
    sql = """
    SELECT 1 FROM events WHERE slot = :slot AND known_at <= :until AND seq > :seq AND decision = :accepted
    AND fact != :fact
    """
    restated = fact.kind != "many" and lens.scalar(
        sql, slot=fact.slot_id, seq=ended.seq, accepted=ACCEPTED, fact=fact.id
    )
    return not (restated or was_forgotten(lens, fact, ended))


def successor(lens: Lens, fact: Fact | None) -> Fact | None:
    """The current fact, without its receipt, that a retired one leads to. A current fact leads to itself."""
    for _ in range(_LONGEST_CHAIN):
        if fact is None or fact.status == CURRENT:
            return fact
        if fact.kind != "many" and (held := slot_facts(lens, fact.slot_id, most=1, receipts=False)):
            return held[0]
        ended = retirement(lens, fact)
        if not (ended and ended.newer and ended.newer != fact.id):
            return None
        fact = fact_by_id(lens, ended.newer, receipts=False)
    return None


def newer_facts(lens: Lens, fact: Fact) -> list[Fact]:
    """The current facts that may have replaced this one, or each other in turn. The latest comes first."""
    chain = {fact.id: fact}
    while fact.outdated_by and len(chain) < _LONGEST_CHAIN:
        newer = successor(lens, fact_by_id(lens, fact.outdated_by, receipts=False))
        if newer is None or newer.id in chain:
            break
        fact = chain[newer.id] = newer
    return list(chain.values())[:0:-1]
