"""The repairs that make sense for one decision, for a menu."""

from typing import NamedTuple

from memscope_store.log.appender import Appender
from memscope_store.log.slot_history import slot_history
from memscope_store.model.answers import Event
from memscope_store.model.phrases import short
from memscope_store.model.turns import NOTE
from memscope_store.repair.planning import ACCEPT, CONFIRM, DISMISS, FORGET, MANY, REVERT, SET, SETTLE, plan
from memscope_store.repair.requests import Request, choices, resolve
from memscope_store.repair.setting import can_be_set
from memscope_store.views.lens import Lens

_MOST_VALUES = 6


class Offer(NamedTuple):
    label: str
    request: Request
    # Set where the request still needs a value: the text that a prompt for it starts with.
    draft: str | None = None


def offers(lens: Lens, event: Event) -> list[Offer]:
    """They apply to the slot as it stands now, wherever the cursor is."""
    found = _on_slot(lens, event.slot_id, event) if event.slot_id else []
    if event.receipt and (session := event.receipt.session):
        for verb, erase in (("Forget", False), ("Erase", True)):
            request = Request(FORGET, session=session, scope=event.scope, erase=erase)
            found.append(Offer(f"{verb} all that came from session {short(session, 30)}", request))
    return sorted(found, key=lambda offer: offer.request.erase)


def setting_offer(lens: Lens, event: Event) -> Offer | None:
    """In a many-valued slot it replaces the value that the decision is about."""
    if not event.slot_id or not can_be_set(slot := Appender(lens.connection).slots.get(event.slot_id)):
        return None
    held = slot.held.get(event.fact or 0) or next(reversed(slot.held.values()), None)
    if held and slot.kind == "many":
        request = Request(SET, slot.id, replaces=str(held.value))
        return Offer(f"Set the right value in place of {short(held.value, 40)}", request, "")
    if slot.kind == NOTE:
        return Offer("Set the right wording", Request(SET, slot.id), str(held.value) if held else "")
    return Offer("Set the right value", Request(SET, slot.id), "")


def _on_slot(lens: Lens, slot_id: int, event: Event) -> list[Offer]:
    log = Appender(lens.connection)
    slot = log.slots.get(slot_id)
    retirements = [past for past in slot_history(log.connection, slot_id) if past.retires]
    found = []
    for fact in [fact for fact in slot.held.values() if fact.doubted_by][:_MOST_VALUES]:
        found.append(Offer(f"Accept: {short(fact.value, 40)} is outdated", Request(ACCEPT, slot_id, fact.value)))
        found.append(Offer(f"Dismiss: {short(fact.value, 40)} is not outdated", Request(DISMISS, slot_id, fact.value)))
    for past in [past for past in retirements if past.seq == event.seq] or retirements[-1:]:
        scope, repairs = resolve(log, request := Request(REVERT, slot_id, past.value))
        if plan(log, log.scope(scope), repairs[0], 0):
            found.append(Offer(f"Revert: bring back {short(past.value, 50)}", request))
    if any(held.contested for held in slot.held.values()):
        values = choices(log, slot)[:_MOST_VALUES]
        found += [Offer(f"Settle on {short(value, 50)}", Request(SETTLE, slot_id, value)) for value in values]
    elif slot.held:
        found.append(Offer("Confirm: it still holds", Request(CONFIRM, slot_id)))
    if setting := setting_offer(lens, event):
        found.append(setting)
    if slot.kind == "one":
        found.append(Offer("Mark the slot as many-valued", Request(MANY, slot_id)))
    if len(slot.held) > 1 and (held := slot.held.get(event.fact or 0)):
        found.append(Offer(f"Forget only {short(held.value, 50)}", Request(FORGET, slot_id, held.value)))
    if slot.held:
        every = f", with all {len(slot.held):,} of its values" if len(slot.held) > 1 else ""
        found.append(Offer(f"Forget the slot{every}", Request(FORGET, slot_id)))
    return [*found, Offer("Erase the slot, with its history and its bytes", Request(FORGET, slot_id, erase=True))]
