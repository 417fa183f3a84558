"""The repairs that make sense for one decision, for a menu."""

from typing import NamedTuple

from memscope_store.log.appender import Appender
from memscope_store.log.slot_history import slot_history
from memscope_store.model.answers import Event
from memscope_store.model.phrases import short
from memscope_store.repair.planning import CONFIRM, FORGET, MANY, REVERT, SETTLE, plan
from memscope_store.repair.requests import Request, choices, resolve
from memscope_store.views.lens import Lens

_MOST_VALUES = 6


class Offer(NamedTuple):
    label: str
    request: Request


def offers(lens: Lens, event: Event) -> list[Offer]:
    """They apply to the slot as it stands now, wherever the cursor is."""
    found = _on_slot(Appender(lens.connection), event.slot_id, event) if event.slot_id else []
    if event.receipt and (session := event.receipt.session):
        for verb, erase in (("Forget", False), ("Erase", True)):
            request = Request(FORGET, session=session, scope=event.scope, erase=erase)
            found.append(Offer(f"{verb} all that came from session {short(session, 30)}", request))
    return sorted(found, key=lambda offer: offer.request.erase)


def _on_slot(log: Appender, slot_id: int, event: Event) -> list[Offer]:
    slot = log.slots.get(slot_id)
    retirements = [past for past in slot_history(log.connection, slot_id) if past.retires]
    found = []
    for past in [past for past in retirements if past.seq == event.seq] or retirements[-1:]:
        scope, repairs = resolve(log, request := Request(REVERT, slot_id, past.value))
        if plan(log, log.scope(scope), repairs[0], 0):
            found.append(Offer(f"Revert: bring back {short(past.value, 50)}", request))
    if any(held.contested for held in slot.held.values()):
        values = choices(log, slot)[:_MOST_VALUES]
        found += [Offer(f"Settle on {short(value, 50)}", Request(SETTLE, slot_id, value)) for value in values]
    elif slot.held:
        found.append(Offer("Confirm: it still holds", Request(CONFIRM, slot_id)))
    if slot.kind == "one":
        found.append(Offer("Mark the slot as many-valued", Request(MANY, slot_id)))
    if len(slot.held) > 1 and (held := slot.held.get(event.fact or 0)):
        found.append(Offer(f"Forget only {short(held.value, 50)}", Request(FORGET, slot_id, held.value)))
    if slot.held:
        found.append(Offer("Forget the slot", Request(FORGET, slot_id)))
    return [*found, Offer("Erase the slot, with its history and its bytes", Request(FORGET, slot_id, erase=True))]
