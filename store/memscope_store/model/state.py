"""What a rule is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memscope_store.model.turns import Value, fold

ACCEPTED, GATED, SUPERSEDED, PRUNED = DECISIONS = ("accepted", "gated", "superseded", "pruned")
# The rules by which an outside store's history is brought to what its agent is really served.
DRIFT_LOST, DRIFT_CHANGED = "drift-lost", "drift-changed"
DRIFT_UNDELETED, DRIFT_UNRECORDED = "drift-undeleted", "drift-unrecorded"
DRIFTS = (DRIFT_LOST, DRIFT_CHANGED, DRIFT_UNDELETED, DRIFT_UNRECORDED)
RETIRING = (SUPERSEDED, PRUNED)
# The rule of a gated decision that casts doubt on a fact, and the flag that the fact then has.
SUSPECTED, POSSIBLY_OUTDATED = "suspected", "possibly-outdated"


class Held(NamedTuple):
    """A current fact. Its id is that of the observation that first stated it."""

    fact: int
    from_seq: int
    known_from: int
    observation: int
    value: Value
    kind: str
    lane: str
    confidence: float
    since: int | None
    confirmed_at: int | None
    stale_at: int | None
    snapshot: int
    vouched: bool
    rivalled: bool
    disputed_by: int | None
    # The later fact that may have replaced it.
    doubted_by: int | None = None

    @property
    def contested(self) -> bool:
        return bool(self.rivalled or self.disputed_by)


class Sitting(NamedTuple):
    """A slot's facts in brief, where one snapshot stated them all."""

    snapshot: int
    latest: Held
    latest_vouched: Held | None
    # None of them has stood since before this.
    since: int

    def joined_by(self, held: Held) -> "Sitting | None":
        if held.snapshot != self.snapshot:
            return None
        vouched = _later(held, self.latest_vouched) if held.vouched else self.latest_vouched
        return Sitting(self.snapshot, _later(held, self.latest), vouched, min(self.since, held.since or 0))


def _later(held: Held, other: Held | None) -> Held:
    return other if other and other.observation > held.observation else held


@dataclass(slots=True)
class SlotState:
    id: int
    scope: int
    name: str
    kind: str
    # When a value last left the slot for good. Statements older than this are history.
    closed_at: int = 0
    held: dict[int, Held] = field(default_factory=dict)
    _by_value: dict[str, int] = field(default_factory=dict)
    # How many of the facts are rivalled.
    rivalled: int = 0
    _sitting: Sitting | None = field(default=None, compare=False)

    def sitting(self) -> Sitting | None:
        """Once asked for it is kept in step, so that a further value need not meet each of the others."""
        if not self._sitting and (first := next(iter(self.held.values()), None)):
            self._sitting = Sitting(first.snapshot, first, None, first.since or 0)
            for held in self.held.values():
                self._sitting = self._sitting and self._sitting.joined_by(held)
        return self._sitting

    def holding(self, value: Value | None) -> Held | None:
        return self.held.get(self._by_value.get(fold(value), 0)) if isinstance(value, str) else None

    def hold(self, held: Held) -> None:
        if before := self.held.get(held.fact):
            self.rivalled -= before.rivalled
            # A repair can put back an earlier standing.
            if held.observation < before.observation or held.vouched < before.vouched:
                self._sitting = None
        elif isinstance(held.value, str):
            self._by_value[fold(held.value)] = held.fact
        self.held[held.fact] = held
        self.rivalled += held.rivalled
        if self._sitting:
            self._sitting = self._sitting.joined_by(held)

    def release(self, fact: int) -> None:
        held = self.held.pop(fact)
        self.rivalled -= held.rivalled
        if self._sitting and held in (self._sitting.latest, self._sitting.latest_vouched):
            self._sitting = None
        if isinstance(held.value, str) and self._by_value.get(key := fold(held.value)) == fact:
            del self._by_value[key]


class Saying(NamedTuple):
    """The circumstances of one claim."""

    observation: int
    at: int
    snapshot: int
    role: str
    speaker: str | None = None
    # The last time at which this very value was retracted or forgotten.
    withdrawn_at: int = 0


class Decision(NamedTuple):
    decision: str
    rule: str
    reason: str
    value: Value | None
    fact: int | None = None
    # The standing observation that the claim met, if any.
    prior: int | None = None
    evidence: Mapping[str, Any] | None = None
