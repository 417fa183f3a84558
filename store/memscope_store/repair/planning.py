"""Turn a repair into decisions, on the slot as it stands."""

from typing import NamedTuple

from memscope_store.log.appender import Appender, Scope
from memscope_store.log.rows import ObservationRow
from memscope_store.log.slot_history import last_standing, observation_row, session_observations, slot_history
from memscope_store.model.state import ACCEPTED, Decision, Held, SlotState
from memscope_store.model.turns import fold
from memscope_store.rules import repairs as rules
from memscope_store.rules.repairs import Past
from memscope_store.write.doubts import with_standing_doubt
from memscope_store.write.taking_back import without

REVERT, CONFIRM, SETTLE, MANY, FORGET = "revert", "confirm", "settle", "many", "forget"
ACCEPT, DISMISS, SET = "accept", "dismiss", "set"
ACTIONS = REVERT, CONFIRM, SETTLE, MANY, FORGET, ACCEPT, DISMISS, SET


class Repair(NamedTuple):
    """It names an observation and never a log position, so that it carries over into a what-if run."""

    action: str
    # Any observation of the slot or, with `one_value`, one that states the value meant.
    # `set` names none: its decisions are those of the turn that follows it.
    observation: int | None = None
    one_value: bool = False
    session: str | None = None


class Step(NamedTuple):
    slot: int
    name: str
    decision: Decision


def plan(log: Appender, scope: Scope, repair: Repair, at: int) -> list[Step]:
    log.flush()
    if repair.session is not None:
        by_slot = session_observations(log.connection, scope.id, repair.session)
        slots = [log.slots.get(slot) for slot in sorted(filter(None, by_slot))]
        return [Step(slot.id, slot.name, step) for slot in slots for step in without(log, slot, by_slot[slot.id])]
    if not (said := observation_row(log.connection, repair.observation or 0)) or said.slot is None:
        return []
    slot = log.slots.get(said.slot)
    steps = [Step(slot.id, slot.name, decision) for decision in _decisions(log, slot, said, repair, at)]
    return _undoubted(log, slot, said, repair) + steps if repair.action == FORGET else steps


def record(log: Appender, scope: Scope, repair: Repair, at: int) -> None:
    steps = plan(log, scope, repair, at)
    log.input(scope, "repair", at, f"A person asked for a repair: {repair.action}.", repair._asdict())
    for step in steps:
        log.ruled(scope, step.slot, step.decision)


def _decisions(log: Appender, slot: SlotState, said: ObservationRow, repair: Repair, at: int) -> list[Decision]:
    named = slot.held.get(said.id) or slot.holding(said.value)
    facts = list(slot.held.values()) if not repair.one_value else [named] if named else []
    if repair.action == REVERT:
        return _revert(log, slot, said)
    if repair.action == CONFIRM:
        return rules.confirm(facts, at)
    if repair.action == ACCEPT:
        return rules.accept(facts)
    if repair.action == DISMISS:
        return rules.dismiss(facts)
    if repair.action == SETTLE:
        winner = named or _assistants_claim(slot, said, at)
        return rules.settle(slot, winner, at) if winner else []
    return rules.many(slot) if repair.action == MANY else rules.forget(facts)


def _undoubted(log: Appender, slot: SlotState, said: ObservationRow, repair: Repair) -> list[Step]:
    """End the doubts cast by the slot's retired values. Those of a current one end as it is forgotten."""
    retired = {
        past.fact
        for past in slot_history(log.connection, slot.id)
        if past.retires and (not repair.one_value or fold(str(past.value)) == fold(str(said.value)))
    }
    doubted = [pair for fact in sorted(filter(None, retired - set(slot.held))) for pair in log.slots.doubted_by(fact)]
    others = [(log.slots.get(other), fact) for other, fact in doubted if repair.one_value or other != slot.id]
    return [Step(other.id, other.name, rules.undoubt(other.held[fact])) for other, fact in others]


def _assistants_claim(slot: SlotState, said: ObservationRow, at: int) -> Held | None:
    disputed = next((held for held in slot.held.values() if held.disputed_by == said.id), None)
    if disputed is None or said.value is None:
        return None
    return disputed._replace(fact=said.id, observation=said.id, value=said.value, since=at)


def _revert(log: Appender, slot: SlotState, said: ObservationRow) -> list[Decision]:
    history = slot_history(log.connection, slot.id)
    if rules.last_filling(history) == said.id:
        return rules.unset(slot.held[said.id])
    retirements = [past for past in reversed(history) if past.retires]
    same_value = (past for past in retirements if fold(str(past.value)) == fold(str(said.value)))
    if not (last := next((past for past in retirements if past.fact == said.id), None) or next(same_value, None)):
        return []
    together = _decided_with(history, last)
    retired = [last_standing(log.connection, slot.id, past.fact) for past in together if past.retires and past.fact]
    newcomers = [
        past.fact
        for past in together
        if past.fact and past.decision == ACCEPTED and (past.fact == past.observation or past.rule == "restored")
    ]
    returning = [with_standing_doubt(log, history, held) for held in retired if held]
    return rules.revert(slot, returning, newcomers, was_set=last.rule == "stated")


def _decided_with(history: list[Past], one: Past) -> list[Past]:
    """The decisions with the same cause: one claim, or one sleep or repair, whose decisions are consecutive."""
    if one.observation:
        return [past for past in history if past.observation == one.observation]
    ruled = {past.seq: past for past in history if not past.observation}
    first = last = one.seq
    while first - 1 in ruled:
        first -= 1
    while last + 1 in ruled:
        last += 1
    return [ruled[seq] for seq in range(first, last + 1)]
