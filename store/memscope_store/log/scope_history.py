"""What a writer needs to know of a scope's past, beyond its slots."""

import sqlite3
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from memscope_store.base.private import differ_only_in_stars
from memscope_store.base.times import FOREVER, HOUR
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.rows import pack, unpack
from memscope_store.model.turns import Turn, Value, fold, time_prefix
from memscope_store.policy.values import Policy

_WITHDRAWALS = "'retracted', 'nothing-to-retract', 'forgotten', 'reverted'"
_CACHED_SESSIONS = 10_000
_NEIGHBOUR = """
SELECT s.at, s.snapshot, first.at FROM sources s JOIN sources first ON first.id = s.snapshot
WHERE s.scope = ? AND s.session = ? AND s.at {} ? ORDER BY s.at {} LIMIT 1
"""


class Snapshots:
    """Finds the snapshot that a turn continues. A snapshot is named by the id of its first source."""

    def __init__(self, log: Appender) -> None:
        self._log = log
        # By session: its latest turn's time, that turn's snapshot, and when the snapshot began.
        self._latest: dict[tuple[int, str], tuple[int, int, int]] = {}

    def of_next_source(self, scope: Scope, session: str | None, at: int) -> int:
        own = self._log.last_source + 1
        if session is None:
            return own
        key = scope.id, session
        latest = self._latest.get(key) or self._neighbour("<=", scope, session, FOREVER)
        if latest and latest[0] > at:
            self._log.flush()
            around = [self._neighbour(side, scope, session, at) for side in ("<=", ">")]
            return next((near[1] for near in around if near and _continues(near, at, scope.policy)), own)
        joined = latest[1:] if latest and _continues(latest, at, scope.policy) else (own, at)
        if len(self._latest) > _CACHED_SESSIONS:
            self._log.flush()
            self._latest.clear()
        self._latest[key] = at, *joined
        return joined[0]

    def _neighbour(self, side: str, scope: Scope, session: str, at: int) -> tuple[int, int, int] | None:
        sql = _NEIGHBOUR.format(side, "DESC, s.id DESC" if side == "<=" else "ASC, s.id")
        found: tuple[int, int, int] | None = self._log.connection.execute(sql, (scope.id, session, at)).fetchone()
        return found


def _continues(neighbour: tuple[int, int, int], at: int, policy: Policy) -> bool:
    said_at, _, began_at = neighbour
    limits = policy.snapshot
    return abs(at - said_at) < limits.silence_hours * HOUR and abs(at - began_at) <= limits.longest_hours * HOUR


def withdrawn_at(log: Appender, slot: int, value: Value | None, after: int) -> int:
    """When this value, or the whole slot, was last withdrawn, if that was after `after`."""
    log.flush()
    sql = f"""
    SELECT at, value, source FROM events WHERE slot = ?1 AND known_at > ?2 AND at > ?2
    AND (rule IN ({_WITHDRAWALS}) OR (decision = 'superseded' AND json_extract(evidence, '$.newer')))
    """
    rows = log.connection.execute(sql, (slot, after))
    rewound = log.rewound(log.slots.get(slot).scope) if slot <= log.slots.last_id else set()
    standing = ((at, gone) for at, gone, source in rows if source not in rewound)
    return max((at for at, gone in standing if gone is None or fold(str(gone)) == fold(str(value))), default=0)


def last_state(log: Appender, slot: int, fact: int) -> tuple[dict[str, Any] | None, int]:
    """The operator's state after the last observation that it took for a fact, and that observation's time."""
    log.flush()
    sql = """
    SELECT evidence, at FROM events WHERE slot = ? AND fact = ? AND observation AND decision IN ('accepted', 'gated')
    ORDER BY known_at DESC, seq DESC LIMIT 1
    """
    evidence, at = log.connection.execute(sql, (slot, fact)).fetchone() or (None, 0)
    return unpack(evidence).get("state"), at


def reuses_id(connection: sqlite3.Connection, turn: Turn) -> bool:
    """Whether the store has this identity with other bytes. An erased source has no bytes left to compare."""
    row = connection.execute("SELECT sha256, salt FROM sources WHERE identity = ?", (turn.identity,)).fetchone()
    if not (row and row[0] and row[1]) or row[0] == sha256(turn.body).digest():
        return False
    return not differ_only_in_stars(turn.body, stored_body(connection, turn.identity))


def stored_body(connection: sqlite3.Connection, identity: bytes | None) -> bytes:
    row = connection.execute("SELECT CAST(body AS BLOB) FROM sources WHERE identity = ?", (identity,)).fetchone()
    return (row and row[0]) or b""


def is_stored_masked_otherwise(connection: sqlite3.Connection, scope: int, turn: Turn) -> bool:
    return stored_masked_otherwise(connection, scope, turn) is not None


def stored_masked_otherwise(connection: sqlite3.Connection, scope: int, turn: Turn) -> bytes | None:
    """Its identity there. That covers a turn's masked text, and releases differ in what they mask."""
    # Without a session, only the index of identities leads to the turns of one time.
    of_its_time = (
        "identity > ?4 AND identity < ?5" if turn.session is None else "scope = ?1 AND session = ?2 AND at = ?3"
    )
    sql = f"""
    SELECT coalesce(identity, x''), CAST(body AS BLOB)
    FROM (SELECT identity, body, scope, session FROM sources WHERE {of_its_time} LIMIT 20)
    WHERE scope = ?1 AND session IS ?2 AND length(CAST(body AS BLOB)) = ?6
    """
    at = turn.at or 0
    rows = connection.execute(sql, (scope, turn.session, at, time_prefix(at), time_prefix(at + 1), len(turn.body)))
    return next((found for found, body in rows if body != turn.body and differ_only_in_stars(body, turn.body)), None)


def has_input(connection: sqlite3.Connection, rule: str, evidence: Mapping[str, Any]) -> bool:
    sql = "SELECT 1 FROM events WHERE decision IS NULL AND rule = ? AND evidence = ?"
    return bool(connection.execute(sql, (rule, pack(evidence))).fetchone())


def outside_slots_from(connection: sqlite3.Connection, format_name: str, file: str) -> list[str]:
    """The outside ids of the current facts that one file last wrote."""
    sql = f"""
    SELECT s.variant FROM slots s JOIN versions v ON v.slot = s.id JOIN observations o ON o.id = v.observation
    WHERE s.variant != '' AND s.variant BETWEEN ?1 || ':' AND ?1 || ';' AND v.known_to = {FOREVER}
      AND json_extract(o.detail, '$.file') = ?2 ORDER BY s.id
    """
    return [variant for (variant,) in connection.execute(sql, (format_name, file))]


def outside_slots_last_decided_by(connection: sqlite3.Connection, rules: Sequence[str]) -> list[str]:
    """The outside ids of the slots whose latest decision had one of these rules."""
    sql = f"""
    SELECT s.variant FROM events e CROSS JOIN slots s ON s.id = e.slot
    WHERE e.rule IN ({", ".join("?" * len(rules))}) AND s.variant != ''
      AND e.seq = (SELECT max(seq) FROM events WHERE slot = e.slot AND decision IS NOT NULL) ORDER BY s.id
    """
    return [variant for (variant,) in connection.execute(sql, rules)]


def last_slept(log: Appender, scope: int) -> int:
    log.flush()
    sql = "SELECT max(known_at) FROM events WHERE decision IS NULL AND rule = 'sleep' AND scope = ?"
    return int(log.connection.execute(sql, (scope,)).fetchone()[0] or 0)


def idle_facts(log: Appender, scope: int, before: int) -> list[tuple[int, int, int]]:
    """The (slot, fact, last confirmation or use) of our own current facts that have lain idle since `before`."""
    log.flush()
    sql = f"""
    SELECT v.slot, v.fact, max(v.confirmed_at, coalesce(
        (SELECT max(known_at) FROM uses u WHERE u.slot = v.slot AND u.fact = v.fact), 0)) AS touched_at
    FROM slots s CROSS JOIN versions v ON v.slot = s.id
    WHERE s.scope = ? AND NOT instr(s.variant, ':') AND v.known_to = {FOREVER} AND touched_at < ? ORDER BY v.fact
    """
    return log.connection.execute(sql, (scope, before)).fetchall()
