"""Most of another program's memories were written once and never touched again. A draft takes those in bulk.

Each is one row here, from which SQLite makes the rows of the log and its projections in half the time that Python
takes. tests/store/test_drafts.py holds the result to that of the usual way.
"""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from memscope_store.base import times
from memscope_store.log import tallies
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.connection import insert_rows
from memscope_store.log.rows import pack
from memscope_store.log.word_index import searched_text
from memscope_store.model.state import Decision
from memscope_store.model.turns import NOTE, Claim, Turn, fold

_TABLE = """
CREATE TABLE lone (
    source, observation, seq, slot, scope, known_at, identity, at, session, role, speaker, source_basis, sha256, body,
    variant, name, key, value, kind, lane, detail, rule, reason, basis, since, stale_at
)
"""
_EXPANSIONS = (
    """INSERT INTO sources SELECT source, scope, identity, at, known_at, session, source, role, speaker, source_basis,
       sha256, :salt, x'', body FROM lone""",
    """INSERT INTO observations SELECT observation, source, slot, 0, coalesce(length(body), 0), name, variant, value,
       kind, lane, 1.0, detail, :salt, x'' FROM lone""",
    """INSERT INTO events SELECT seq, scope, at, known_at, :now, 'accepted', rule, basis, slot, source, observation,
       NULL, observation, value, reason, NULL, :salt, x'', randomblob(16) FROM lone""",
    "INSERT INTO slots SELECT slot, scope, key, variant, name, kind, known_at, 0 FROM lone",
    """INSERT INTO versions SELECT slot, scope, :forever, :forever, NULL, observation, seq, known_at, observation,
       value, kind, coalesce(lane, 'episodic'), 1.0, since, at, stale_at, source, role != 'assistant', 0, NULL, NULL
       FROM lone""",
)


def can_stand_alone(turn: Turn, claim: Claim) -> bool:
    """Whether words behind a named memory are indexed is for the projector to say."""
    return bool(claim.value) and (claim.kind == NOTE or not turn.body)


class LoneFacts:
    """They reach the store when the log is flushed, and are in none of its caches."""

    def __init__(self, log: Appender) -> None:
        self._log = log
        self._rows: list[tuple[Any, ...]] = []
        # Most have the same detail as the one before.
        self._detail: Mapping[str, Any] | None = None
        self._packed: str | None = None
        log.before_flush.append(self._flush)

    def add(
        self, scope: Scope, turn: Turn, claim: Claim, variant: str, accepted: Decision, source_basis: str, basis: str
    ) -> None:
        """A new slot, with the one fact that it will ever hold."""
        log, body, name, value = self._log, turn.body, claim.slot or "", claim.value
        source, observation, seq, slot = log.reserve()
        if claim.detail != self._detail:
            self._detail, self._packed = claim.detail, pack(claim.detail)
        since = None if accepted.rule == "last-write" else turn.at
        self._rows.append((
            source, observation, seq, slot, scope.id, scope.clock, turn.identity, turn.at, turn.session, turn.role,
            turn.speaker, source_basis, sha256(body).digest() if body else None, body or None, variant, name,
            fold(name), value, claim.kind, claim.lane, self._packed, accepted.rule, accepted.reason, basis, since,
            scope.policy.stale_at(claim.lane or "episodic", since),
        ))  # fmt: skip
        words = log.projector.words
        words.add_fact(observation, scope.id, searched_text(name, value, body, (claim.detail or {}).get("words", "")))
        if body:
            words.add_source(source, scope.id, turn.role, turn.speaker, body)

    def _flush(self) -> None:
        if not self._rows:
            return
        connection = self._log.connection
        connection.execute(_TABLE)
        insert_rows(connection, "lone", self._rows)
        self._rows.clear()
        for statement in _EXPANSIONS:
            connection.execute(statement, {"salt": self._log.salt(), "now": times.now(), "forever": times.FOREVER})
        tallies.count_new_facts(connection, "lone")
        connection.execute("DROP TABLE lone")
        self._log.projector.words.flush()
