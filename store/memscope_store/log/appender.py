"""Append rows to the log, chain them, and keep the projections in step."""

import os
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from memscope_store.base import times
from memscope_store.log.connection import insert_rows
from memscope_store.log.drafts import UNSEALED, is_draft
from memscope_store.log.policies import policy_at
from memscope_store.log.projector import Projector
from memscope_store.log.rewinds import rewound_sources
from memscope_store.log.rows import (
    ALL_SCOPES,
    DIGEST_SIZE,
    GENESIS,
    RECORDED,
    EventRow,
    ObservationRow,
    SourceRow,
    digest,
    link,
    pack,
)
from memscope_store.model.state import Decision
from memscope_store.model.turns import Claim, Turn
from memscope_store.policy.loading import as_data, policy_name
from memscope_store.policy.values import Policy
from memscope_store.rules import RULES_VERSION

_TABLES = ("sources", "observations", "events")


@dataclass(slots=True)
class Scope:
    id: int
    name: str
    clock: int
    policy: Policy


@dataclass(slots=True)
class Heard:
    """A source that has been appended, and the latest observation drawn from it."""

    scope: Scope
    source: SourceRow
    body: bytes | None
    source_digest: bytes
    said: ObservationRow | None = None
    said_digest: bytes = b""
    # The fact that its latest statement made or confirmed.
    stated: int | None = None


class Appender:
    """Valid while it is the only one to have written. Use it inside a write transaction, and flush before commit."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.projector = Projector(connection)
        self.slots = self.projector.slots
        head = connection.execute("SELECT seq, chain FROM events ORDER BY seq DESC LIMIT 1").fetchone()
        self.seq: int = head[0] if head else 0
        self._chain: bytes = head[1] if head else GENESIS
        self.last_source: int = self._highest("sources")
        self.last_observation: int = self._highest("observations")
        self.everywhere = Scope(ALL_SCOPES, "", 0, policy_at(connection, ALL_SCOPES))
        self._scopes: dict[str, Scope] = {}
        self._pending: dict[str, list[tuple[Any, ...]]] = {table: [] for table in _TABLES}
        self._identities: set[bytes] = set()
        self._rewound: dict[int, set[int]] = {}
        self._salts: list[bytes] = []
        self.before_flush: list[Callable[[], None]] = []
        self.is_draft = is_draft(connection)

    @property
    def policy(self) -> Policy:
        return self.everywhere.policy

    def scope(self, name: str) -> Scope:
        if not (scope := self._scopes.get(name)):
            scope = self._scopes[name] = self._load_scope(name)
        return scope

    def has_scope(self, name: str) -> bool:
        return name in self._scopes or bool(
            self.connection.execute("SELECT 1 FROM scopes WHERE name = ?", (name,)).fetchone()
        )

    def scope_of(self, scope_id: int) -> Scope:
        return self.scope(self.connection.execute("SELECT name FROM scopes WHERE id = ?", (scope_id,)).fetchone()[0])

    def scope_names(self) -> list[str]:
        return [name for (name,) in self.connection.execute("SELECT name FROM scopes ORDER BY id")]

    def has_seen(self, identity: bytes) -> bool:
        sql = "SELECT 1 FROM sources WHERE identity = ?"
        return identity in self._identities or bool(self.connection.execute(sql, (identity,)).fetchone())

    def rewound(self, scope: int) -> set[int]:
        """The scope's sources that no longer count. Whoever logs a rewind adds to it."""
        if scope not in self._rewound:
            self._rewound[scope] = rewound_sources(self.connection, scope)
        return self._rewound[scope]

    def set_policy(self, policy: Policy) -> None:
        """Record a policy for the store. Each scope takes it up at its own clock, so its past keeps the old one."""
        if policy == self.policy and self.seq:
            return
        scopes = [self.scope(name) for name in self.scope_names()]
        name = policy_name(policy)
        self.everywhere.policy = policy
        evidence = {"name": name, "rules": RULES_VERSION, "policy": as_data(policy)}
        recorded = self.input(self.everywhere, "policy", None, f"The policy is {name}.", evidence)
        self.flush()
        for scope in scopes:
            restates = scope.policy.lanes != policy.lanes
            scope.policy = policy
            evidence = {"seq": recorded.seq, "restates_staleness": restates}
            self.input(scope, "policy", scope.clock, f"The policy is now {name}.", evidence)

    def source(self, turn: Turn, snapshot: int | None = None, *, kept: bool = True, basis: str = RECORDED) -> Heard:
        """`kept` is false for an outside record whose words were never stored."""
        scope = self.scope(turn.scope)
        if turn.at is not None and turn.at > scope.clock:
            scope.clock = turn.at
        self.last_source += 1
        body = turn.body if kept else None
        row = SourceRow(
            self.last_source, scope.id, turn.identity, turn.at, scope.clock, turn.session, snapshot or self.last_source,
            turn.role, turn.speaker, basis, sha256(turn.body).digest() if kept else None, self.salt(),
        )  # fmt: skip
        heard = Heard(scope, row, body, UNSEALED if self.is_draft else digest(row))
        self._pending["sources"].append((*row, heard.source_digest, body))
        if turn.identity:
            self._identities.add(turn.identity)
        return heard

    def observation(self, heard: Heard, claim: Claim, slot: int | None, variant: str = "") -> int:
        self.last_observation += 1
        # SQLite stores -0.0 in a REAL column as 0.0, which would change the digest.
        confidence = claim.confidence + 0.0
        heard.said = row = ObservationRow(
            self.last_observation, heard.source.id, slot, claim.start, claim.end, claim.slot, variant, claim.value,
            claim.kind, claim.lane, confidence, pack(claim_detail(claim)), self.salt(),
        )  # fmt: skip
        heard.said_digest = UNSEALED if self.is_draft else digest(row)
        self._pending["observations"].append((*row, heard.said_digest))
        return row.id

    def decided(self, heard: Heard, decision: Decision, basis: str = RECORDED) -> None:
        """Record a decision on the latest observation of a source."""
        scope, said = heard.scope, heard.said
        assert said
        row = EventRow(
            self.seq + 1, scope.id, heard.source.at, scope.clock, times.now(), decision.decision, decision.rule, basis,
            said.slot, said.source, said.id, decision.prior, decision.fact, decision.value, decision.reason,
            pack(decision.evidence), self.salt(),
        )  # fmt: skip
        self._append(row, scope, heard.said_digest, heard.source_digest)
        self.projector.decision(row, said, heard.source, heard.body, scope.policy)

    def ruled(self, scope: Scope, slot: int, decision: Decision) -> None:
        """Record a decision that no turn caused. It follows the input, a sleep or a repair, that did."""
        row = EventRow(
            self.seq + 1, scope.id, scope.clock, scope.clock, times.now(), decision.decision, decision.rule, RECORDED,
            slot, None, None, decision.prior, decision.fact, decision.value, decision.reason, pack(decision.evidence),
            self.salt(),
        )  # fmt: skip
        self._append(row, scope, b"", b"")
        self.projector.decision(row, None, None, None, scope.policy)

    def input(
        self, scope: Scope, rule: str, at: int | None, reason: str, evidence: Mapping[str, Any] | None = None
    ) -> EventRow:
        """Record something that later decisions depend on."""
        scope.clock = max(scope.clock, at or 0)
        row = EventRow(
            self.seq + 1, scope.id, at, scope.clock, times.now(), None, rule, RECORDED, None, None, None, None, None,
            None, reason, pack(evidence), self.salt(),
        )  # fmt: skip
        self._append(row, scope, b"", b"")
        self.projector.input(row, scope.policy)
        return row

    def reserve(self) -> tuple[int, int, int, int]:
        """The ids of a source, an observation, an event and a slot, for rows that the caller adds to a draft."""
        self.last_source += 1
        self.last_observation += 1
        self.seq += 1
        self.slots.last_id += 1
        return self.last_source, self.last_observation, self.seq, self.slots.last_id

    def salt(self) -> bytes:
        if not self._salts:
            pool = os.urandom(256 * DIGEST_SIZE)
            self._salts = [pool[start : start + DIGEST_SIZE] for start in range(0, len(pool), DIGEST_SIZE)]
        return self._salts.pop()

    def flush(self) -> None:
        for step in self.before_flush:
            step()
        if not any(self._pending.values()):
            return
        for table, rows in self._pending.items():
            insert_rows(self.connection, table, rows)
            rows.clear()
        self._identities.clear()
        self.projector.flush()

    def _append(self, row: EventRow, scope: Scope, observation: bytes, source: bytes) -> None:
        if self.is_draft:
            # Readers tell one state of a log from another by its last link, so even a draft's must differ.
            own, self._chain = UNSEALED, row.salt
        else:
            own = digest(row)
            self._chain = link(self._chain, own, observation, source, scope.name)
        self.seq = row.seq
        self._pending["events"].append((*row, own, self._chain))

    def _highest(self, table: str) -> int:
        return int(self.connection.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0])

    def _load_scope(self, name: str) -> Scope:
        if not self.seq:
            self.set_policy(self.policy)
        sql = "SELECT id, (SELECT max(known_at) FROM events WHERE scope = scopes.id) FROM scopes WHERE name = ?"
        row = self.connection.execute(sql, (name,)).fetchone()
        if not row:
            row = self.connection.execute("INSERT INTO scopes (name) VALUES (?)", (name,)).lastrowid, 0
        return Scope(row[0], name, row[1] or 0, self.policy)


def claim_detail(claim: Claim) -> dict[str, Any]:
    """The parts of a claim that have no column of their own."""
    detail = dict(claim.detail) if claim.detail else {}
    if claim.retract or claim.correction or claim.replaces or claim.rejected or claim.gate or claim.suspects:
        detail |= {name: getattr(claim, name) for name in CLAIM_MARKS if getattr(claim, name)}
    return detail


CLAIM_MARKS = ("retract", "correction", "replaces", "rejected", "gate", "suspects")
