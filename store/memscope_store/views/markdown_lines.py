"""Markdown memory as a reader thinks of it: lines that stand in files, and the edits to them."""

from dataclasses import replace
from typing import NamedTuple

from memscope_store.model.answers import Event
from memscope_store.model.state import SUPERSEDED
from memscope_store.views.events import EventFilter, event_by_seq, list_events
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import Spot, commit_of, opened_path, spot_of_fact, spot_of_receipt
from memscope_store.views.paging import Seek


class Deed(NamedTuple):
    """Where a change was made and, if a commit made it, by whom and with which subject."""

    spot: Spot = Spot()
    author: str = ""
    commit: str = ""
    subject: str = ""


def is_markdown(lens: Lens) -> bool:
    """Whether all that the lens sees is Markdown. A store that ingested some may hold anything beside it."""
    if is_markdown not in lens.worked_out:
        lens.worked_out[is_markdown] = opened_path(lens) is not None
    return bool(lens.worked_out[is_markdown])


def as_edit(lens: Lens, event: Event) -> Event:
    """An edit is two decisions: one takes the new wording in, and the next retires the old. This joins them."""
    if not (event.said and event.prior):
        return event
    if event.decision == SUPERSEDED:
        taken, retired = event_by_seq(lens, event.seq - 1) or event, event
    else:
        taken, retired = event, event_by_seq(lens, event.seq + 1) or event
    if (taken.decision, retired.decision, taken.said) == ("accepted", SUPERSEDED, retired.said):
        return replace(retired, fact=taken.fact, value=taken.value)
    return event


def edits(lens: Lens, only: EventFilter, seek: Seek) -> list[Event]:
    """Like `list_events`, with one row for an edit."""
    twice = seek._replace(limit=2 * seek.limit + 2) if seek.limit > 0 else seek
    found = (as_edit(lens, event) for event in list_events(lens, only, twice))
    rows = {event.seq: event for event in found if only.decision in (None, event.decision)}
    # Just before the key lies the first half of the key's own edit.
    if seek.key and not seek.inclusive:
        rows.pop(seek.key[1], None)
    return list(rows.values())[: seek.limit if seek.limit > 0 else None]


def deed_of(lens: Lens, event: Event) -> Deed:
    written = spot_of_receipt(lens, event.receipt) if event.receipt else None
    spot = written or spot_of_fact(lens, event.fact) or Spot()
    return Deed(spot, *commit_of(lens, event))


def deed_at(lens: Lens, seq: int) -> Deed:
    # Looking back from a marked day, the decision lies after the cursor.
    event = event_by_seq(Lens(lens.connection), seq)
    return deed_of(lens, event) if event else Deed()
