"""Markdown memory as a reader thinks of it: lines that stand in files, and the edits to them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from memscope_store.log.rows import unpack
from memscope_store.model.answers import Event, Receipt
from memscope_store.model.state import SUPERSEDED
from memscope_store.views.events import EventFilter, event_by_seq, list_events
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import MARKDOWN, opened_path
from memscope_store.views.paging import Seek

_VERBS = " added this ", " edited this ", " removed this "
_DETAIL = f"SELECT o.detail FROM {{}} AND o.variant GLOB '{MARKDOWN}:*'"
_OF_FACT = _DETAIL.format("observations o WHERE o.id = :fact")
_OF_SLOT = _DETAIL.format(
    "observations o WHERE o.id = (SELECT max(fact) FROM versions WHERE slot = :slot AND known_from <= :until)"
)
_OF_RECEIPT = _DETAIL.format("""
sources s CROSS JOIN events e ON e.scope = s.scope AND e.known_at = s.known_at AND e.source = s.id
CROSS JOIN observations o ON o.id = e.observation WHERE s.id = :source AND o.start = :start
""")


class Spot(NamedTuple):
    """Where one wording of a line last stood, and the commit that wrote it."""

    file: str = ""
    line: int = 0
    commit: str | None = None
    headings: tuple[str, ...] = ()
    not_loaded: str | None = None
    trace: Mapping[str, Any] = {}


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


def spot_of_fact(lens: Lens, fact: int | None) -> Spot | None:
    return _spot(lens.scalar(_OF_FACT, fact=fact))


def spot_of_slot(lens: Lens, slot: int) -> Spot | None:
    return _spot(lens.scalar(_OF_SLOT, slot=slot))


def spot_of_receipt(lens: Lens, receipt: Receipt) -> Spot | None:
    return _spot(lens.scalar(_OF_RECEIPT, source=receipt.source, start=receipt.start))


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
    # A removal has no source of its own, so the reason is the one place that names every change's commit.
    told, _, message = event.reason.partition(": “")
    doing, found, commit = told.rstrip(".").rpartition(" in commit ")
    author = next((doing.partition(verb)[0] for verb in _VERBS if verb in doing), "")
    if not (found and author):
        return Deed(spot)
    return Deed(spot, author, commit, message.removesuffix(".").removesuffix("”").partition(" — ")[0])


def deed_at(lens: Lens, seq: int) -> Deed:
    # Looking back from a marked day, the decision lies after the cursor.
    whole = Lens(lens.connection)
    return deed_of(whole, event) if (event := event_by_seq(whole, seq)) else Deed()


def _spot(detail: str | None) -> Spot | None:
    noted = unpack(detail)
    if not (origin := noted.get("origin")):
        return None
    marks = noted.get("markdown", {})
    where = origin.get("file") or "", origin.get("line") or 0, origin.get("commit")
    return Spot(*where, tuple(marks.get("headings", ())), marks.get("not_loaded"), marks.get("trace") or {})
