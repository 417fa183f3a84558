"""Remove the bytes of what was forgotten, wherever its scope keeps them. docs/repair.md says what stays."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memscope_store.base.errors import StoreError
from memscope_store.base.progress import Progress
from memscope_store.base.words import terms
from memscope_store.database import Database
from memscope_store.log import rewriting
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.rebuild import rebuild
from memscope_store.log.rows import EventRow, ObservationRow, SourceRow, pack, unpack
from memscope_store.log.slot_history import observation_row, session_observations, slot_history
from memscope_store.model.state import ACCEPTED, GATED
from memscope_store.model.turns import CONSOLIDATED, ERASED, Value, fold
from memscope_store.repair.erasing_links import is_link, proposal, reply_after, unreasoned
from memscope_store.repair.planning import Repair
from memscope_store.rules.redaction import Redactor, blanked, brief_without
from memscope_store.rules.repairs import tainted

_ERASED_REASON = "The words of this decision were erased."
# Inputs that hold text. The others hold settings, ids and digests.
_TOLD = ("brief", "recall")


@dataclass(frozen=True)
class Reach:
    observations: int
    sources: int
    # Turns that only mention an erased value, and have it masked.
    mentions: int
    # Slots that have an erased value as their own, and keep it.
    left: tuple[str, ...]


class Erasure:
    def __init__(self, connection: sqlite3.Connection, scope: int, repairs: list[Repair]) -> None:
        self._connection, self._scope = connection, scope
        # Observations that lose their words, and those of them that lose their value too.
        self._silenced: set[int] = set()
        self._gone: set[int] = set()
        self._slots: set[int] = set()
        for repair in repairs:
            self._mark(repair)
        of_slots = rewriting.observations_of(connection, self._slots)
        self._mark_links(of_slots)
        self._nameless = self._slots - {row.slot for row in of_slots if row.id not in self._gone}
        still_stated = {fold(str(row.value)) for row in of_slots if row.id not in self._gone}
        values = [value for row in of_slots if row.id in self._gone for value in _stated(row)]
        values = [value for value in values if fold(value) not in still_stated]
        self._anywhere, self._where_said = Redactor(values), Redactor(values, shortest=1)
        self._left: dict[str, None] = {}
        self._bodies = list(self._new_bodies())

    def reach(self) -> Reach:
        own = sum(own for _, _, own in self._bodies)
        return Reach(len(self._silenced), own, len(self._bodies) - own, tuple(self._left))

    def carry_out(self, log: Appender, scope: Scope, progress: Progress) -> None:
        """Inside the write transaction, after the decisions that forget."""
        connection = self._connection
        emptied = {row.id for row, body, _ in self._bodies if body == ERASED.encode()}
        own = {row.id for row, _, own in self._bodies if own}
        bodies = {row.id: body for row, body, _ in self._bodies}
        touched = {*bodies, *(row.source for said in self._silenced if (row := observation_row(connection, said)))}
        observations = [
            new
            for row in rewriting.observations_in(connection, self._scope)
            if (new := self._observation(unreasoned(row, touched), row.source in emptied, row.source in own, bodies))
            != row
        ]
        rewriter = rewriting.Rewriter(connection)
        for event in list(self._new_events()):
            rewriter.put(event)
        for observation in observations:
            rewriter.put(observation)
        for source, body, _ in self._bodies:
            rewriter.put_source(source, body)
        log.input(
            scope, "erase", scope.clock, "The bytes of what was forgotten were erased.", {"digests": rewriter.digests}
        )
        log.flush()
        rebuild(connection, connection, progress)

    def _mark(self, repair: Repair) -> None:
        if repair.session is not None:
            for slot, said in session_observations(self._connection, self._scope, repair.session).items():
                history = slot_history(self._connection, slot) if slot else []
                # A fact that others have stated too keeps its value.
                sound = {past.fact for past in history} - tainted(history, said) - {None}
                self._silenced |= said
                self._gone |= said - sound
                self._slots |= {slot} if slot else set()
        elif (named := observation_row(self._connection, repair.observation or 0)) and named.slot:
            for row in rewriting.observations_of(self._connection, [named.slot]):
                if (
                    not repair.one_value
                    or row.variant in CONSOLIDATED
                    or fold(str(row.value)) == fold(str(named.value))
                ):
                    self._silenced.add(row.id)
                    self._gone.add(row.id)
            self._slots.add(named.slot)

    def _mark_links(self, of_slots: list[ObservationRow]) -> None:
        """A link has an older fact's value and a later statement's words. It loses each with its owner."""
        stated = {(row.slot, fold(str(row.value))) for row in of_slots if row.id not in self._gone and not is_link(row)}
        orphans = {row.id for row in of_slots if is_link(row) and (row.slot, fold(str(row.value))) not in stated}
        spans = {(row.source, row.start, row.end) for row in of_slots if row.id in self._silenced and not is_link(row)}
        self._gone |= orphans
        self._silenced |= orphans | {
            row.id
            for row in rewriting.observations_in(self._connection, self._scope)
            if (row.source, row.start, row.end) in spans and is_link(row)
        }

    def _new_bodies(self) -> Iterator[tuple[SourceRow, bytes, bool]]:
        """Each source that changes, its new bytes, and whether an erased observation came from it."""
        mentioning = {
            row.id for row, body in rewriting.sources_in(self._connection, self._scope) if self._anywhere.spans(body)
        }
        silenced: defaultdict[int, list[ObservationRow]] = defaultdict(list)
        proposed: defaultdict[int, list[ObservationRow]] = defaultdict(list)
        for observation in self._silenced:
            if row := observation_row(self._connection, observation):
                silenced[row.source].append(row)
                if agreed := proposal(row):
                    proposed[agreed.source].append(agreed)
        kept: defaultdict[int, list[ObservationRow]] = defaultdict(list)
        for row in rewriting.observations_in(self._connection, self._scope):
            if row.id in self._silenced or row.slot is None:
                continue
            if self._anywhere.finds(row.value) or self._anywhere.finds(row.name):
                self._left[row.name or ""] = None
            for part in filter(None, (row, proposal(row))):
                if part.source in silenced or part.source in proposed or part.source in mentioning:
                    kept[part.source].append(part)
        for source, body in rewriting.sources_in(self._connection, self._scope):
            own, others = silenced.get(source.id, []), kept.get(source.id, [])
            if own and not others:
                yield source, ERASED.encode(), True
                continue
            own = own + proposed.get(source.id, [])
            if (own or source.id in mentioning) and (new := self._blanked(body, own, others)) != body:
                yield source, new, bool(own)

    def _blanked(self, body: bytes, own: list[ObservationRow], others: list[ObservationRow]) -> bytes:
        their_values = Redactor([value for row in others if not is_link(row) for value in _stated(row)], shortest=1)
        layers = [
            ([(row.start, row.end) for row in own], True),
            ([(row.start, row.end) for row in others], False),
            ((self._where_said if own else self._anywhere).spans(body), True),
            (their_values.spans(body), False),
        ]
        return blanked(body, layers)

    def _observation(
        self, row: ObservationRow, emptied: bool, shares_source: bool, bodies: dict[int, bytes]
    ) -> ObservationRow:
        if emptied:
            row = row._replace(start=0, end=len(ERASED))
        if row.id in self._gone:
            name = ERASED if row.slot in self._nameless else row.name
            return row._replace(name=name, value=None if row.value is None else ERASED, detail=pack({"erased": True}))
        if not row.detail:
            return row
        detail = reply_after(unpack(row.detail), bodies)
        if row.id in self._silenced and is_link(row):
            detail["link"] = ERASED
        near = shares_source or row.slot in self._slots or self._anywhere.finds(row.detail)
        if near and terms(row.detail) & (self._where_said.stems - terms(f"{row.name} {row.value}")):
            # These are kept as stems. Format 1 stored the first two.
            detail = {key: item for key, item in detail.items() if key not in ("frame", "words")}
            detail |= {"link": ERASED} if "link" in detail else {}
        scrubbed = (self._where_said if row.slot in self._slots else self._anywhere).data(detail)
        return row if scrubbed == unpack(row.detail) else row._replace(detail=pack(scrubbed))

    def _new_events(self) -> Iterator[EventRow]:
        erased_changes: set[int] = set()
        for row in rewriting.events_in(self._connection, self._scope):
            if row.slot in self._slots:
                new = self._decision(row)
                erased_changes.add(row.seq)
            elif row.decision is None and row.rule in _TOLD:
                new = self._told(row, erased_changes)
            else:
                continue
            if new != row:
                yield new

    def _decision(self, row: EventRow) -> EventRow:
        about = (
            row.observation if row.observation and row.decision in (ACCEPTED, GATED) else row.fact or row.observation
        )
        evidence = unpack(row.evidence)
        # An operator's state holds the last few readings.
        evidence.pop("state", None)
        if about in self._gone:
            standing: dict[str, Any] = {key: evidence[key] for key in ("held", "adopted", "newer") if key in evidence}
            sound_fact = row.fact and row.fact not in self._gone
            standing |= {"estimate": evidence["estimate"]} if sound_fact and "estimate" in evidence else {}
            value = None if row.value is None else ERASED
            return row._replace(value=value, reason=_ERASED_REASON, evidence=pack(standing))
        return row._replace(reason=self._where_said.text(row.reason), evidence=pack(evidence))

    def _told(self, row: EventRow, erased_changes: set[int]) -> EventRow:
        evidence: dict[str, Any] = unpack(row.evidence)
        facts = [fact in self._gone for fact in evidence.get("facts", ())]
        if "text" in evidence:
            changes = (seq in erased_changes for seq in evidence.get("changes", ()))
            evidence["text"] = self._anywhere.text(brief_without(evidence["text"], changes, facts))
        elif any(facts) or self._anywhere.finds(evidence.get("query")):
            return row._replace(
                reason="The agent asked something that was erased.", evidence=pack({**evidence, "query": ERASED})
            )
        return row._replace(evidence=pack(evidence))


def scrub(database: Database) -> bool:
    """Clear what an erasure left in free pages and the WAL. Returns whether there was one waiting for that."""
    with database.connected() as connection:
        if not rewriting.has_unscrubbed_erasure(connection):
            return False
        if not rewriting.wipe_free_space(connection):
            raise StoreError(
                f"{database.name}: the text is erased, but another program is still reading the old pages, so they "
                "remain on disk. Run the same command again when it has finished"
            )
    with database.writing() as writer:
        writer.log.input(writer.log.everywhere, "scrub", None, "Free pages and the WAL were cleared.")
    return True


def _stated(row: ObservationRow) -> list[str]:
    """A reading is a bare number, which other turns may have by chance."""
    values: list[Value | None] = [row.value, unpack(row.detail).get("option")]
    return [value for value in values if isinstance(value, str)]
