"""Remove the bytes of what was forgotten, wherever its scope keeps them. docs/erase.md says what stays."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memscope_store.base.progress import Progress
from memscope_store.base.words import terms
from memscope_store.database import Database
from memscope_store.log import rewriting
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.rebuild import rebuild
from memscope_store.log.repaired_copies import PLACES, PRINTS
from memscope_store.log.rows import EventRow, ObservationRow, Row, pack, unpack
from memscope_store.model.credit import MODEL
from memscope_store.model.state import ACCEPTED, GATED
from memscope_store.model.turns import ERASED
from memscope_store.repair.erasing_briefs import Briefs
from memscope_store.repair.erasing_links import is_link, reply_after, unreasoned
from memscope_store.repair.erasing_marks import TOMBSTONE, Marks
from memscope_store.repair.erasing_turns import Turns
from memscope_store.repair.erasing_words import Words
from memscope_store.repair.planning import Repair

ERASED_REASON = "The words of this decision were erased."
# In a detail or in evidence, these hold memscope's own words, on which a what-if run depends.
OWN_FIELDS = frozenset(("action", "digests", PRINTS, "gate", "lane", "mood", "operator", MODEL))


@dataclass(frozen=True)
class Reach:
    observations: int
    sources: int
    # Turns that only mention an erased value, and have it masked.
    mentions: int
    briefs: int
    recalls: int
    # Names of sessions and speakers that hold an erased value, and go.
    names: int
    # Slots that stay, and have words masked in a receipt.
    marred: tuple[str, ...]
    is_whole_scope: bool = False


class Erasure:
    def __init__(self, connection: sqlite3.Connection, scope: int, repairs: list[Repair]) -> None:
        self.marks = marks = Marks(connection, scope, repairs)
        self.words = Words(marks)
        self._briefs = Briefs(marks, self.words)
        self.turns = Turns(marks, self.words, self._briefs)
        # Recalls from while an erased session ran, which nothing ties to it.
        self.untied: list[int] = []
        self.observations = {row.id: row for row in self._new_observations()}
        self._erased_changes: set[int] = set()
        self._last_seq = 0
        self.events = {row.seq: row for row in self._new_events()}
        shared = rewriting.recalls_sharing(connection, scope, self.events.values())
        self.events |= {row.seq: without_query(row) for row in shared}

    def reach(self) -> Reach:
        marks, turns = self.marks, self.turns
        own = len(turns.bodies.keys() & (marks.said.keys() | marks.proposed.keys()))
        told = [row.rule for row in self.events.values() if row.decision is None]
        return Reach(
            len(marks.silenced | marks.gone), own, len(turns.bodies) - own, told.count("brief"), told.count("recall"),
            len(turns.sessions) + len(turns.speakers), tuple(turns.marred),
        )  # fmt: skip

    def carry_out(self, log: Appender, scope: Scope, progress: Progress) -> None:
        """Inside the write transaction, after the decisions that forget. Those lose their words too."""
        connection = self.marks.connection
        rewriter = rewriting.Rewriter(connection)
        rows: list[Row] = [*self.events.values(), *self._new_events()]
        rows += [*self.observations.values(), *self.turns.rows.values()]
        for row in rows:
            rewriter.put(row)
        for source, body in self.turns.bodies.items():
            rewriter.put_body(source, body)
        traces = {PRINTS: sorted(self.words.prints), PLACES: self.turns.places}
        evidence = {"digests": rewriter.digests, **{name: trace for name, trace in traces.items() if trace}}
        log.input(scope, "erase", scope.clock, "The bytes of what was forgotten were erased.", evidence)
        log.flush()
        rebuild(connection, connection, progress)

    def _new_observations(self) -> Iterator[ObservationRow]:
        touched = {*self.turns.bodies, *self.marks.said}
        for row in rewriting.observations_in(self.marks.connection, self.marks.scope):
            if (new := self._observation(unreasoned(row, touched))) != row:
                yield new

    def _observation(self, row: ObservationRow) -> ObservationRow:
        marks, words = self.marks, self.words
        if row.source in marks.emptied and row.source in self.turns.bodies:
            row = row._replace(start=0, end=len(ERASED))
        if row.id in marks.gone:
            name = ERASED if row.slot in marks.nameless else row.name
            return row._replace(name=name, value=None if row.value is None else ERASED, detail=TOMBSTONE)
        if not row.detail:
            return row
        detail = reply_after(unpack(row.detail), self.turns.bodies)
        if row.id in marks.silenced and is_link(row):
            detail["link"] = ERASED
        mentions = words.anywhere.finds(row.detail)
        near = mentions or row.source in marks.said or row.slot in marks.slots
        if near and (terms(row.detail) & words.stems) - terms(f"{row.name} {row.value}"):
            # These are kept as stems. Format 1 stored the first two.
            detail = {key: item for key, item in detail.items() if key not in ("frame", "words")}
            detail |= {"link": ERASED} if "link" in detail else {}
        for sought in (words.anywhere, words.of_slot(row.slot)) if near else ():
            detail = {key: item if key in OWN_FIELDS else sought.data(item) for key, item in detail.items()}
        return row if detail == unpack(row.detail) else row._replace(detail=pack(detail))

    def _new_events(self) -> Iterator[EventRow]:
        """Those that change, of the events that were logged since the last call."""
        marks = self.marks
        first, last = rewriting.session_span(marks.connection, marks.scope, marks.session)
        for row in rewriting.events_in(marks.connection, marks.scope, self._last_seq):
            self._last_seq = max(self._last_seq, row.seq)
            new = row
            if row.slot in marks.slots:
                new = self._decision(row)
                self._erased_changes.add(row.seq)
            elif row.observation in self.observations and not self.words.anywhere.finds(str(row.value)):
                # Its reason quotes a commit's message, and that may quote the erased line.
                new = row._replace(reason=self.words.anywhere.text(row.reason))
            elif row.decision is None and row.rule in ("brief", "recall", "repair"):
                new = self._input(row)
            if new != row:
                yield new
            elif row.rule == "recall" and first < row.seq < last and unpack(row.evidence).get("query") != ERASED:
                self.untied.append(row.seq)

    def _decision(self, row: EventRow) -> EventRow:
        gone = self.marks.gone
        about = (
            row.observation if row.observation and row.decision in (ACCEPTED, GATED) else row.fact or row.observation
        )
        evidence = unpack(row.evidence)
        # An operator's state holds the last few readings.
        evidence.pop("state", None)
        if about in gone:
            standing: dict[str, Any] = {key: evidence[key] for key in ("held", "adopted", "newer") if key in evidence}
            sound_fact = row.fact and row.fact not in gone
            standing |= {"estimate": evidence["estimate"]} if sound_fact and "estimate" in evidence else {}
            value = None if row.value is None else ERASED
            return row._replace(value=value, reason=ERASED_REASON, evidence=pack(standing))
        reason = self.words.anywhere.text(self.words.of_slot(row.slot).text(row.reason))
        return row._replace(reason=reason, evidence=pack(evidence))

    def _input(self, row: EventRow) -> EventRow:
        evidence = unpack(row.evidence)
        if "text" in evidence:
            changes = (seq in self._erased_changes for seq in evidence.get("changes", ()))
            evidence["text"] = self._briefs.recorded(evidence["text"], changes, evidence.get("facts", ()))
        elif evidence.get("session") in self.turns.sessions:
            evidence["session"] = self.turns.sessions[evidence["session"]]
        elif "query" in evidence and self._is_about_erased(evidence):
            return without_query(row)
        return row._replace(evidence=pack(evidence))

    def _is_about_erased(self, recall: dict[str, Any]) -> bool:
        gave_fact = not self.marks.gone.isdisjoint(recall.get("facts", ()))
        gave_passage = any(source in self.marks.emptied for source, _, _ in recall.get("passages", ()))
        return gave_fact or gave_passage or self.words.is_in_query(recall["query"])


def without_query(recall: EventRow) -> EventRow:
    evidence = {**unpack(recall.evidence), "query": ERASED}
    return recall._replace(reason="The agent asked something that was erased.", evidence=pack(evidence))


def awaits_scrub(database: Database) -> bool:
    with database.connected() as connection:
        return rewriting.has_unscrubbed_erasure(connection)


def scrub(database: Database) -> bool:
    """Clear what an erasure left in free pages and the WAL. False if another program still reads the old pages."""
    with database.connected() as connection:
        if not rewriting.wipe_free_space(connection):
            return False
    with database.writing() as writer:
        writer.log.input(writer.log.everywhere, "scrub", None, "Free pages and the WAL were cleared.")
    return True
