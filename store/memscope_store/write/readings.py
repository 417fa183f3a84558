"""Take readings and topic observations. An operator's state travels in the evidence of each decision."""

from memscope_store.log.appender import Appender
from memscope_store.log.scope_history import last_state
from memscope_store.model.state import Decision, Saying, SlotState
from memscope_store.model.turns import CONSOLIDATED, READING, Claim, as_number
from memscope_store.policy.values import Policy
from memscope_store.rules.readings import LastStep, decide_observation

_CACHED_SLOTS = 10_000


class Consolidator:
    def __init__(self, log: Appender) -> None:
        self._log = log
        # By slot: the fact that the step belongs to. A repair may put another in its place.
        self._last_steps: dict[int, tuple[int | None, LastStep]] = {}

    def with_kind(self, scope: int, claim: Claim, role: str) -> Claim:
        """A feed need not repeat the kind, nor a retraction know it. A person's number stays a statement."""
        find = self._log.slots.find
        if claim.kind or claim.slot is None or not (claim.retract or role == "sensor"):
            return claim
        if claim.retract:
            kinds = (kind for kind in CONSOLIDATED if find(scope, claim.slot, kind) and not find(scope, claim.slot))
            return claim._replace(kind=next(kinds, None))
        if (number := as_number(claim.value)) is not None and find(scope, claim.slot, READING):
            return claim._replace(kind=READING, value=number)
        return claim

    def decide(self, slot: SlotState, claim: Claim, saying: Saying, policy: Policy) -> list[Decision]:
        decisions = decide_observation(slot, self._last_step(slot), claim, saying, policy)
        if evidence := decisions[0].evidence:
            if len(self._last_steps) > _CACHED_SLOTS:
                self._last_steps.clear()
            self._last_steps[slot.id] = decisions[0].fact, LastStep(evidence["state"], saying.at)
        return decisions

    def _last_step(self, slot: SlotState) -> LastStep:
        if (fact := next(iter(slot.held), None)) is None:
            return LastStep()
        cached_fact, step = self._last_steps.get(slot.id, (None, LastStep()))
        return step if cached_fact == fact else LastStep(*last_state(self._log, slot.id, fact))
