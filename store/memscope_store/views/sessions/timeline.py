"""The sessions that were given a line, as rows of its timeline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from zlib import crc32

from memscope_store.base import times
from memscope_store.model.answers import Event
from memscope_store.views.events import EventFilter, event_key, list_events
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import spot_of_fact
from memscope_store.views.paging import Seek
from memscope_store.views.sessions.loadings import Loadings

GIVEN = "given"


def given_rows(lens: Lens, loadings: Loadings, slots: Sequence[int], seek: Seek) -> list[Event]:
    """Those on the wanted side of the key, in no order. They are in no log, so their `seq` is below zero."""
    rows = {row.seq: row for slot in reversed(slots) for row in _rows(lens, loadings, slot)}
    return [row for row in rows.values() if _is_sought(row, seek)]


def _rows(lens: Lens, loadings: Loadings, slot: int) -> Iterator[Event]:
    for written in list_events(lens, EventFilter(slot_id=slot, decision="accepted")):
        spot = spot_of_fact(lens, written.fact)
        for at, session in loadings.sessions_given(spot.file, str(written.value), lens.until) if spot else ():
            moment, agent = times.to_datetime(at), session.transcript.agent_name
            yield replace(
                written,
                seq=-1 - crc32(f"{at} {session.id}".encode()),
                at=moment,
                known_at=moment,
                decision=GIVEN,
                rule="session",
                reason=f"{agent} recorded that session {session.id} was given this line.",
                basis="recorded",
                prior=None,
                evidence={"session": session.id, "agent": agent},
            )


def _is_sought(row: Event, seek: Seek) -> bool:
    if seek.key is None:
        return True
    return seek.inclusive if event_key(row) == seek.key else (event_key(row) > seek.key) == seek.forward
