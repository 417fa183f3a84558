"""Which stored turns their own program has taken back since."""

import sqlite3

from memscope_store.base.times import FOREVER

# The rule of the input that names them.
REWIND = "rewind"


def rewound_sources(connection: sqlite3.Connection, scope: int, until: int = FOREVER) -> set[int]:
    sql = f"""
    SELECT turn.value FROM events e INDEXED BY inputs_by_rule, json_each(e.evidence, '$.sources') turn
    WHERE e.decision IS NULL AND e.rule = '{REWIND}' AND e.scope = ? AND e.known_at <= ?
    """
    return {source for (source,) in connection.execute(sql, (scope, until))}


def slots_touched(connection: sqlite3.Connection, scope: int, sources: set[int]) -> list[int]:
    sql = """
    SELECT slot FROM events WHERE scope = ?1 AND known_at = (SELECT known_at FROM sources WHERE id = ?2)
    AND +source = ?2 AND slot IS NOT NULL
    """
    return sorted({slot for source in sources for (slot,) in connection.execute(sql, (scope, source))})


def observations_from(connection: sqlite3.Connection, slot: int, sources: set[int]) -> set[int]:
    rows = connection.execute("SELECT source, observation FROM events WHERE slot = ?", (slot,)) if sources else ()
    return {observation for source, observation in rows if source in sources}


def closed_without(connection: sqlite3.Connection, slot: int, sources: set[int]) -> int:
    """What a slot's `closed_at` would be, had these turns retired nothing."""
    sql = """
    SELECT source, iif(rule = 'faded', (SELECT max(confirmed_at) FROM versions WHERE slot = ?1 AND fact = e.fact), at)
    FROM events e WHERE slot = ?1 AND fact AND rule != 'backfill' AND (
        (decision = 'pruned' AND rule != 'corrected')
        OR (decision = 'superseded' AND json_extract(evidence, '$.newer')))
    """
    return max((at or 0 for source, at in connection.execute(sql, (slot,)) if source not in sources), default=0)
