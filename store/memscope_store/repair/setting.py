"""State a slot's right value. Logged as a user's turn, it has a receipt, and is run again and erased like one."""

from memscope_store.base.errors import AmbiguousError, InputError
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.slot_history import slot_variant
from memscope_store.model.phrases import named
from memscope_store.model.state import Decision, Held, Saying, SlotState
from memscope_store.model.turns import CONSOLIDATED, ERASED, NOTE, show_value
from memscope_store.repair import planning
from memscope_store.repair.planning import SET, Repair, Step
from memscope_store.repair.requests import NothingNamedError, Request, named_slots
from memscope_store.rules.gates import gate
from memscope_store.rules.statements import BY_REPAIR, decide_statement
from memscope_store.turns.parsing import parse_turn


def can_be_set(slot: SlotState) -> bool:
    return slot.kind not in CONSOLIDATED and slot.name != ERASED


class Setting:
    def __init__(self, log: Appender, request: Request) -> None:
        self.scope, slots = named_slots(log, request)
        self._log = log
        self._slot = slot = _sole(slots, request.replaces)
        value = _checked(slot, show_value(request.value).strip())
        replaced = _replaced(slot, request.replaces)
        text = value if slot.kind == NOTE else f"{slot.name}: {value}"
        self._turn = parse_turn({"text": text, "claims": [{"slot": slot.name, "value": value}]})
        (claim,) = self._turn.claims or ()
        self._claim = claim._replace(
            slot=slot.name,
            kind=slot.kind,
            lane=replaced.lane if replaced else None,
            replaces=str(replaced.value) if replaced and slot.kind == "many" else None,
            detail={BY_REPAIR: True},
        )

    def steps(self, scope: Scope, at: int) -> tuple[Step, ...]:
        # The new fact has no id yet, and a write to another slot must not outdate the preview.
        return tuple(Step(self._slot.id, self._slot.name, each) for each in self._decisions(scope, 0, at))

    def record(self, scope: Scope, at: int) -> None:
        log, slot = self._log, self._slot
        planning.record(log, scope, Repair(SET), at)
        heard = log.source(self._turn._replace(at=at, scope=scope.name))
        observation = log.observation(heard, self._claim, slot.id, slot_variant(log.connection, slot.id))
        for decision in self._decisions(scope, observation, at):
            log.decided(heard, decision)

    def _decisions(self, scope: Scope, observation: int, at: int) -> list[Decision]:
        saying = Saying(observation, at, 0, "user")
        if refusal := gate(self._claim, saying, scope.policy):
            return [refusal]
        return decide_statement(self._slot, self._claim, saying, scope.policy)


def _sole(slots: list[SlotState], replaces: str | None) -> SlotState:
    fitting, name = [slot for slot in slots if can_be_set(slot)], named(slots[0].name)
    if not fitting:
        cause = "was erased" if slots[0].name == ERASED else "is an estimate made from readings"
        raise InputError(f"{name} {cause}, so it cannot be set", "slot")
    # Another program's memories may share a key.
    if len(fitting := [slot for slot in fitting if slot.holding(replaces)] or fitting) > 1:
        raise AmbiguousError(f"{len(fitting)} slots have the key {name}, so name the wrong value", "replaces")
    return fitting[0]


def _checked(slot: SlotState, value: str) -> str:
    if not value:
        raise InputError("the value is empty; `forget` empties a slot", "value")
    if slot.kind == NOTE and value.isascii() and " " not in value:
        raise InputError("this slot is a sentence kept whole, so give the whole sentence as it should read", "value")
    return value


def _replaced(slot: SlotState, wanted: str | None) -> Held | None:
    if wanted is not None:
        if not (held := slot.holding(wanted)):
            raise NothingNamedError(f"{named(slot.name)} has no such value as {named(wanted)}", "replaces")
        return held
    if slot.kind == "many" and len(slot.held) > 1:
        values = ", ".join(named(held.value) for held in list(slot.held.values())[:8])
        raise AmbiguousError(f"{named(slot.name)} holds several values, so name the wrong one: {values}", "replaces")
    return next(iter(slot.held.values()), None)
