"""Which observations, slots and turns an erasure takes."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from memscope_store.log import rewriting
from memscope_store.log.rows import ObservationRow, pack
from memscope_store.log.slot_history import observation_row, session_observations, slot_history
from memscope_store.model.turns import CONSOLIDATED, fold
from memscope_store.repair.erasing_links import is_link, proposal
from memscope_store.repair.planning import Repair
from memscope_store.rules.repairs import tainted

# The detail of an observation that was erased.
TOMBSTONE = pack({"erased": True})
_REPEATERS = ("assistant", "tool", "system")


class Marks:
    def __init__(self, connection: sqlite3.Connection, scope: int, repairs: list[Repair]) -> None:
        self.connection, self.scope = connection, scope
        self.session = repairs[0].session
        # Observations that lose their words, and those that lose their value.
        self.silenced: set[int] = set()
        self.gone: set[int] = set()
        self.slots: set[int] = set()
        self._repeats: set[int] = set()
        for repair in repairs:
            if repair.session is None:
                self._mark_slot(repair)
            else:
                self._mark_session(repair.session)
        self.of_slots = rewriting.observations_of(connection, self.slots)
        self._mark_repeats()
        self._mark_links()
        tombstones = [row for row in self.of_slots if row.detail == TOMBSTONE]
        staying = (row for row in self.of_slots if row.id not in self.gone and row.detail != TOMBSTONE)
        self.nameless = self.slots - {row.slot for row in staying}
        # An earlier erasure left them the key.
        self.gone |= {row.id for row in tombstones if row.slot in self.nameless}
        # By turn: the words that it loses. Those of an agreed proposal are the assistant's.
        self.said: defaultdict[int, list[ObservationRow]] = defaultdict(list)
        self.proposed: defaultdict[int, list[ObservationRow]] = defaultdict(list)
        for row in filter(None, (observation_row(connection, each) for each in sorted(self.silenced))):
            self.said[row.source].append(row)
            if agreed := proposal(row):
                self.proposed[agreed.source].append(agreed)
        # Turns on which something rests that stays, and those that go whole.
        self.bearing = {row.source for row in self.survivors()}
        self.emptied = self.said.keys() - self.bearing

    def survivors(self) -> Iterator[ObservationRow]:
        """The observations that keep their words, once for each turn that they rest on."""
        for row in rewriting.observations_in(self.connection, self.scope):
            is_taken = row.id in self.silenced or row.id in self.gone or row.detail == TOMBSTONE
            if row.slot is not None and not is_taken:
                yield from filter(None, (row, proposal(row)))

    def _mark_session(self, session: str) -> None:
        for slot, said in session_observations(self.connection, self.scope, session).items():
            history = slot_history(self.connection, slot) if slot else []
            facts = {past.fact for past in history}
            # A fact that others have stated too keeps its value.
            sound = facts - tainted(history, said) - {None}
            self.silenced |= said
            self.gone |= said - sound
            self.slots |= {slot} if slot else set()
            repeated = {past.observation for past in history if past.observation and past.role in _REPEATERS}
            self._repeats |= repeated - facts

    def _mark_slot(self, repair: Repair) -> None:
        if not (named := observation_row(self.connection, repair.observation or 0)) or not named.slot:
            return
        for row in rewriting.observations_of(self.connection, [named.slot]):
            if not repair.one_value or row.variant in CONSOLIDATED or statement(row) == statement(named):
                self.silenced.add(row.id)
                self.gone.add(row.id)
        self.slots.add(named.slot)

    def _mark_repeats(self) -> None:
        """That the assistant or a tool said a session's value again elsewhere is no reason to keep it."""
        erased = {statement(row) for row in self.of_slots if row.id in self.gone}
        staying = [row for row in self.of_slots if row.id not in self.gone and not is_link(row)]
        erased -= {statement(row) for row in staying if row.id not in self._repeats}
        self.gone |= {row.id for row in staying if row.value is not None and statement(row) in erased}

    def _mark_links(self) -> None:
        """A link has an older fact's value and a later statement's words. It loses each with its owner."""
        statements = [row for row in self.of_slots if not is_link(row)]
        stated = {statement(row) for row in statements if row.id not in self.gone}
        orphans = {row.id for row in self.of_slots if is_link(row) and statement(row) not in stated}
        spans = {(row.source, row.start, row.end) for row in statements if row.id in self.silenced}
        self.gone |= orphans
        self.silenced |= orphans | {
            row.id
            for row in rewriting.observations_in(self.connection, self.scope)
            if (row.source, row.start, row.end) in spans and is_link(row)
        }


def statement(row: ObservationRow) -> tuple[int | None, str]:
    return row.slot, fold(str(row.value))
