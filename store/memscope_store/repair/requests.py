"""What a person asks for, by key and value, as repairs. A request that could mean two things is refused."""

from dataclasses import dataclass

from memscope_store.base.errors import AmbiguousError, InputError, excerpt
from memscope_store.base.masking.labels import stored_label
from memscope_store.log.appender import Appender
from memscope_store.log.scope_names import held_scope
from memscope_store.log.slot_history import observation_row, session_scopes, slot_history
from memscope_store.model.phrases import named
from memscope_store.model.state import ACCEPTED, SlotState
from memscope_store.model.turns import ERASED, NOTE, Value, fold, show_value
from memscope_store.repair.planning import CONFIRM, FORGET, REVERT, SETTLE, Repair
from memscope_store.rules.repairs import last_filling
from memscope_store.views.lens import Lens, storable
from memscope_store.views.slots import slots_named


@dataclass(frozen=True)
class Request:
    action: str
    # A key, or the id of a slot that is already known.
    slot: str | int | None = None
    value: Value | None = None
    session: str | None = None
    scope: str | None = None
    erase: bool = False
    at: int | None = None
    # For `set` on a many-valued slot: the value that gives way.
    replaces: str | None = None
    # For `forget`: all of the scope.
    everything: bool = False


class NothingNamedError(InputError):
    """The store has no such slot, value or session."""


def resolve(log: Appender, request: Request) -> tuple[str, list[Repair]]:
    """The scope, and a repair for each slot in it that has the key."""
    if (request.slot is None) == (request.session is None):
        raise InputError("name either a slot or a session, or everything of a scope", "slot")
    if request.session is not None:
        if request.value is not None:
            raise InputError("a value goes with a slot, not with a session", "value")
        return _of_session(log, storable(request.session), request)
    scope, slots = named_slots(log, request)
    if request.action == FORGET and request.value is None:
        _refuse_several_sentences(log, slots, request)
    repairs = [repair for slot in slots if (repair := _of_slot(log, slot, request))]
    if request.value is not None and not repairs:
        raise NothingNamedError(f"{named(slots[0].name)} has no such value as {named(request.value)}", "value")
    return scope, repairs


def _refuse_several_sentences(log: Appender, slots: list[SlotState], request: Request) -> None:
    """A sentence's key is only its opening words, which a sentence on another matter may share."""
    sentences = {}
    for slot in slots if len(slots) > 1 else ():
        if slot.kind == NOTE and (slot.held or request.erase):
            stated = [past.value for past in slot_history(log.connection, slot.id) if past.decision == ACCEPTED]
            for value in [held.value for held in slot.held.values()] or stated[-1:]:
                sentences[fold(str(value))] = value
    sentences.pop(ERASED, None)
    if len(sentences) > 1:
        values = ", ".join(f"“{value}”" for value in list(sentences.values())[:4])
        raise AmbiguousError(f"{len(sentences)} sentences have this key, so name one as the value: {values}", "value")


def _of_session(log: Appender, given: str, request: Request) -> tuple[str, list[Repair]]:
    """A name with a credential in it is stored masked, but an earlier release stored it as it was given."""
    wanted = request.scope and held_scope(log.connection, storable(request.scope))
    found = [
        (scope, session)
        for session in dict.fromkeys([given, stored_label(given)])
        for scope in session_scopes(log.connection, session)
        if wanted in (None, scope)
    ]
    scope = _sole(list(dict(found)), f"session {excerpt(stored_label(given))}", request)
    return scope, [Repair(FORGET, session=session) for _, session in found]


def named_slots(log: Appender, request: Request) -> tuple[str, list[SlotState]]:
    """The scope, and each slot in it that has the key."""
    if isinstance(request.slot, int):
        slots = [log.slots.get(request.slot)]
    else:
        slots = list(map(log.slots.get, slots_named(Lens(log.connection, scope=request.scope), request.slot or "")))
    return _sole([log.scope_of(slot.scope).name for slot in slots], f"slot {excerpt(request.slot)}", request), slots


def choices(log: Appender, slot: SlotState) -> list[Value]:
    """The values between which a contested slot can be settled."""
    rivals = [observation_row(log.connection, held.disputed_by) for held in slot.held.values() if held.disputed_by]
    return [*(held.value for held in slot.held.values()), *(row.value for row in rivals if row and row.value)]


def _sole(scopes: list[str], what: str, request: Request) -> str:
    if not scopes:
        place = "" if request.scope is None else f" in scope {excerpt(request.scope)}"
        raise NothingNamedError(f"there is no {what}{place}", "slot")
    if len(names := list(dict.fromkeys(scopes))) > 1:
        raise AmbiguousError(f"{what} is in several scopes, so name one as the scope: {', '.join(names[:8])}", "scope")
    return scopes[0]


def _of_slot(log: Appender, slot: SlotState, request: Request) -> Repair | None:
    action, wanted = request.action, request.value
    history = slot_history(log.connection, slot.id)

    def meant(value: Value | None) -> bool:
        return wanted is None or fold(show_value(value)) == fold(show_value(wanted))

    if action == REVERT:
        fact = next((past.fact for past in reversed(history) if past.retires and meant(past.value)), None)
        fact = (last_filling(history) if wanted is None else None) or fact
        return Repair(action, fact, True) if fact else None
    contested = [held for held in slot.held.values() if held.contested]
    if wanted is None and contested and action in (CONFIRM, SETTLE):
        values = ", ".join(map(named, choices(log, slot)[:8]))
        raise AmbiguousError(f"{named(slot.name)} is contested, so name the right value: {values}", "value")
    if wanted is None:
        return Repair(action, history[0].observation)
    standing = [held.fact for held in slot.held.values() if meant(held.value)]
    stated = [past.observation for past in history if past.observation and not past.retires and meant(past.value)]
    disputes = [held.disputed_by for held in contested if held.disputed_by in stated]
    late = [past.observation for past in history if past.rule == "backfill" and meant(past.value)]
    observation = next(iter(standing + disputes + stated + late), None)
    return Repair(action, observation, True) if observation else None
