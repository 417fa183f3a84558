"""Take one turn: store it, find its claims, decide each and log the decisions."""

import sqlite3
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.base.private import MASK, private_spans
from memscope_store.log.appender import Appender, Heard
from memscope_store.log.scope_history import Snapshots, is_stored_masked_otherwise, reuses_id, withdrawn_at
from memscope_store.log.scope_names import held_scope
from memscope_store.model.state import ACCEPTED, Decision, Saying, SlotState
from memscope_store.model.turns import CONSOLIDATED, Claim, Turn
from memscope_store.rules.gates import gate
from memscope_store.rules.rejections import filed
from memscope_store.rules.statements import decide_statement
from memscope_store.write.readings import Consolidator
from memscope_store.write.stored_secrets import StoredSecrets

if TYPE_CHECKING:
    from memscope_store.write.claims import ClaimFinder

REUSED_ID = "this id was already used in its scope, for another text"


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.log = Appender(connection)
        # Set once rows were changed behind the caches' back.
        self.spent = False
        # Then no other release wrote here, which spares a new store's readings a search each.
        self._began_empty = not self.log.last_source
        self._snapshots = Snapshots(self.log)
        self.secrets = StoredSecrets(self.log)
        self._consolidator = Consolidator(self.log)

    @cached_property
    def _finder(self) -> "ClaimFinder":
        # Imported here, since another program's memories are logged without capture.
        from memscope_store.write.claims import ClaimFinder

        return ClaimFinder(self.log)

    def take(self, turn: Turn, noted: Mapping[str, Any] | None = None) -> list[Decision] | None:
        """None if the store already has the turn. What is `noted` is logged with each of its claims."""
        if MASK in turn.scope and not self.log.has_scope(turn.scope):
            turn = turn._replace(scope=held_scope(self.log.connection, turn.scope))
        if self.has(turn):
            return None
        if (masked := self.secrets.masked(turn)) is not turn and self.has(turn := masked):
            return None
        self.secrets.note(turn)
        heard = self.hear(turn)
        claims = self._finder.claims(heard, turn)
        if noted:
            claims = (claim._replace(detail={**(claim.detail or {}), **noted}) for claim in claims)
        return [decision for claim in claims for decision in self.decide(heard, claim)]

    def has(self, turn: Turn) -> bool:
        if not turn.identity:
            return False
        if self.log.has_seen(turn.identity):
            if reuses_id(self.log.connection, turn):
                raise InputError(REUSED_ID, "id")
            return True
        return self._was_stored_otherwise(turn)

    def _was_stored_otherwise(self, turn: Turn) -> bool:
        if turn.former_id and self.log.has_seen(turn.former_id):
            return not reuses_id(self.log.connection, turn._replace(identity=turn.former_id, named=True))
        if any(map(self.log.has_seen, turn.formerly)) or self.secrets.was_stored(turn):
            return True
        if turn.named or turn.at is None or not self.log.has_scope(turn.scope):
            return False
        if turn.session is None and self._began_empty:
            return False
        scope = self.log.scope(turn.scope)
        return turn.at <= scope.clock and is_stored_masked_otherwise(self.log.connection, scope.id, turn)

    def hear(self, turn: Turn) -> Heard:
        scope = self.log.scope(turn.scope)
        at = turn.at
        if at is None:
            turn = turn._replace(at=(at := max(times.now(), scope.clock)))
        return self.log.source(turn, self._snapshots.of_next_source(scope, turn.session, at))

    def decide(self, heard: Heard, claim: Claim) -> list[Decision]:
        log, scope, source = self.log, heard.scope, heard.source
        at = source.at or scope.clock
        if claim.detail and "newer" in claim.detail:
            # Which fact that is depends on how the statement before it was decided, in a what-if run too.
            claim = claim._replace(detail={**claim.detail, "newer": heard.stated})
        if claim.gate == "secret" and claim.slot is None and _is_private(heard, claim):
            claim = claim._replace(gate="private")
        if claim.rejected:
            claim = filed(claim, heard.body or b"", scope.policy)
        claim = self._consolidator.with_kind(scope.id, claim, source.role)
        slot, variant = None, claim.kind if claim.kind in CONSOLIDATED else ""
        if claim.slot is not None:
            slot = log.slots.find(scope.id, claim.slot, variant) or SlotState(
                log.slots.last_id + 1, scope.id, claim.slot, claim.kind or "one"
            )
        late = slot and at < scope.clock and not variant
        withdrawn = withdrawn_at(log, slot.id, claim.value, at) if slot and late else 0
        observation = log.observation(heard, claim, slot.id if slot else None, variant)
        saying = Saying(observation, at, source.snapshot, source.role, source.speaker, withdrawn)
        if refusal := gate(claim, saying, scope.policy):
            decisions = [refusal]
        elif slot and variant and not claim.retract:
            decisions = self._consolidator.decide(slot, claim, saying, scope.policy)
        else:
            assert slot
            decisions = decide_statement(slot, claim._replace(value=None) if variant else claim, saying, scope.policy)
        for decision in decisions:
            log.decided(heard, decision)
        self._finder.kept.note(heard, decisions)
        if not (claim.retract or claim.suspects):
            heard.stated = decisions[0].fact if decisions[0].decision == ACCEPTED else None
        return decisions


def _is_private(heard: Heard, claim: Claim) -> bool:
    """Capture sees only stars, and takes them all for a credential."""
    return bool(private_spans((heard.body or b"")[claim.start : claim.end].decode(errors="ignore")))
