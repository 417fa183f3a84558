"""Apply recorded events to the projections. Live writes and rebuilds both come through here, and neither decides."""

import sqlite3

from memscope_store.log import tallies
from memscope_store.log.rows import EventRow, ObservationRow, SourceRow, unpack
from memscope_store.log.slots import Slots
from memscope_store.log.word_index import INDEXED_QUOTE_BYTES, WordIndex, searched_text
from memscope_store.model.participants import UNVOUCHED
from memscope_store.model.state import ACCEPTED, GATED, PRUNED, SUSPECTED, Held, SlotState
from memscope_store.model.turns import CONSOLIDATED, NOTE
from memscope_store.policy.values import Policy
from memscope_store.rules.repairs import TAKEN_BACK


class Projector:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._tallies = tallies.Tallies()
        self.slots = Slots(connection, self._tallies)
        self.words = WordIndex(connection)
        self._uses: list[tuple[int, int, int, int]] = []
        self._last_source = 0
        # A what-if run is never searched.
        self.indexes_words = True

    def decision(
        self, event: EventRow, said: ObservationRow | None, source: SourceRow | None, body: bytes | None, policy: Policy
    ) -> None:
        counts = self._tallies.at(event.scope, event.known_at)
        counts[tallies.DECISIONS] += 1
        counts[tallies.GATED] += event.decision == GATED and event.rule != tallies.NOTHING_SAID
        if said and source and body and said.source > self._last_source and self.indexes_words:
            self._index_source(event, said, source, body)
        if event.slot is None:
            return
        slot = self._slot(event, event.slot, said)
        if event.rule == "many-valued":
            self._make_many(event, slot)
        if event.fact is None:
            return
        held = slot.held.get(event.fact)
        if said and source and said.variant in CONSOLIDATED and event.decision in (ACCEPTED, GATED):
            self._consolidate(event, slot, held, said, source, body, policy)
        elif event.decision == GATED:
            if held and event.rule == "weaker-source":
                self._revise(event, slot, held._replace(disputed_by=event.observation))
            elif held and event.rule == SUSPECTED:
                self._revise(event, slot, held._replace(doubted_by=unpack(event.evidence)["newer"]))
        elif held and event.decision != ACCEPTED:
            counts[tallies.CHANGES] += 1
            self._retire(event, slot, held)
        elif said and source:
            self._state(event, slot, held, said, source, body, policy)
        elif event.decision == ACCEPTED:
            self._reinstate(event, slot, policy)

    def input(self, event: EventRow, policy: Policy) -> None:
        evidence = unpack(event.evidence)
        self._uses += [(slot, fact, event.known_at, event.seq) for slot, fact in evidence.get("used", ())]
        for slot_id, closed_at in evidence.get("reopens", ()):
            slot = self.slots.get(slot_id)
            slot.closed_at = closed_at
            self.slots.touch(slot)
        if evidence.get("restates_staleness"):
            for slot in map(self.slots.get, self.slots.ids_in(event.scope)):
                for held in list(slot.held.values()):
                    confirmed_at = held.confirmed_at if held.since is not None else None
                    self._revise(event, slot, held._replace(stale_at=policy.stale_at(held.lane, confirmed_at)))

    def leave_unindexed(self, source: int) -> None:
        self._last_source = source

    def flush(self) -> None:
        self.slots.flush()
        self._tallies.flush(self._connection)
        self._connection.executemany("INSERT OR IGNORE INTO uses VALUES (?, ?, ?, ?)", self._uses)
        self._uses.clear()
        self.words.flush()

    def _slot(self, event: EventRow, slot_id: int, said: ObservationRow | None) -> SlotState:
        if said and slot_id > self.slots.last_id:
            # A refused claim must not choose how its slot behaves.
            kind = said.kind if said.kind and (event.decision != GATED or said.kind != "many") else "one"
            return self.slots.create(slot_id, event.scope, said.name or "", said.variant, kind, event.known_at)
        slot = self.slots.get(slot_id)
        if said and said.kind == "many" != slot.kind and event.decision == ACCEPTED:
            self._make_many(event, slot)
        return slot

    def _make_many(self, event: EventRow, slot: SlotState) -> None:
        slot.kind = "many"
        self.slots.touch(slot)
        for held in list(slot.held.values()):
            self._revise(event, slot, held._replace(rivalled=False, kind=slot.kind))

    def _consolidate(
        self,
        event: EventRow,
        slot: SlotState,
        held: Held | None,
        said: ObservationRow,
        source: SourceRow,
        body: bytes | None,
        policy: Policy,
    ) -> None:
        """The fact is the operator's estimate, which even a reading that was held back may move."""
        if event.rule == "weaker-source":
            return
        if not held:
            self._state(event, slot, None, said, source, body, policy)
        after = slot.held[event.fact or 0]
        if held and event.decision == ACCEPTED:
            after = _confirmed(held, event, said, source, policy)
        value = unpack(event.evidence).get("estimate", after.value if event.value is None else event.value)
        if after is not held or value != after.value:
            self._revise(event, slot, after._replace(value=value))

    def _reinstate(self, event: EventRow, slot: SlotState, policy: Policy) -> None:
        """A repair records the whole standing of the fact that it brings back or confirms."""
        assert event.fact and event.value is not None
        evidence = unpack(event.evidence)
        standing = evidence["held"]
        stale_at = policy.stale_at(standing["lane"], standing["confirmed_at"] if standing["since"] else None)
        rivalled = standing["rivalled"]
        if rivalled:
            self._begin_rivalry(event, slot)
        self.slots.open(
            slot,
            Held(
                event.fact, event.seq, event.known_at, value=event.value, kind=slot.kind, stale_at=stale_at, **standing
            ),
        )
        # Otherwise the next sleep would prune a faded fact again at once.
        if event.rule == "restored":
            self._uses.append((slot.id, event.fact, event.known_at, event.seq))
        if evidence.get("adopted"):
            self.words.add_fact(event.fact, event.scope, f"{slot.name} {event.value}")

    def _state(
        self,
        event: EventRow,
        slot: SlotState,
        held: Held | None,
        said: ObservationRow,
        source: SourceRow,
        body: bytes | None,
        policy: Policy,
    ) -> None:
        """Record that a value was stated: a new fact, another receipt, or late history."""
        if held:
            self.slots.open(slot, _confirmed(held, event, said, source, policy))
            return
        lane = said.lane or "episodic"
        rivalled = event.rule == "same-snapshot"
        # A store that overwrites in place knows when a value was last written, but not how old it is.
        since = None if event.rule == "last-write" else event.at
        fresh = Held(
            said.id, event.seq, event.known_at, said.id, "" if said.value is None else said.value, slot.kind, lane,
            said.confidence, since, event.at, policy.stale_at(lane, since), source.snapshot,
            source.role not in UNVOUCHED, rivalled, None,
        )  # fmt: skip
        if rivalled:
            self._begin_rivalry(event, slot)
        self.slots.open(slot, fresh)
        if event.decision != ACCEPTED:
            self.slots.retire(slot, fresh, event.seq, event.known_at, event.decision or "")
        if self.indexes_words:
            self._index_fact(event, slot, said, body)

    def _index_fact(self, event: EventRow, slot: SlotState, said: ObservationRow, body: bytes | None) -> None:
        self.words.add_fact(said.id, event.scope, fact_text(slot, said, body))

    def _retire(self, event: EventRow, slot: SlotState, held: Held) -> None:
        self.slots.retire(slot, held, event.seq, event.known_at, event.decision or "")
        # What took over in another slot is not here to hold off older words that arrive late.
        if (event.decision == PRUNED and event.rule != "corrected") or "newer" in unpack(event.evidence):
            self._close_slot(slot, held.confirmed_at if event.rule == "faded" else event.at)
        if held.rivalled and slot.rivalled == 1:
            self._end_rivalry(event, slot)
        # A statement that is taken back no longer casts doubt. One that is replaced in its turn still does.
        for slot_id, fact in self.slots.doubted_by(held.fact) if event.rule in TAKEN_BACK else ():
            doubted = self.slots.get(slot_id)
            earlier = self.slots.earlier_doubt(slot_id, fact)
            self._revise(event, doubted, doubted.held[fact]._replace(doubted_by=earlier))

    def _begin_rivalry(self, event: EventRow, slot: SlotState) -> None:
        if slot.rivalled == len(slot.held):
            return
        for rival in [rival for rival in slot.held.values() if not rival.rivalled]:
            self._revise(event, slot, rival._replace(rivalled=True))

    def _end_rivalry(self, event: EventRow, slot: SlotState) -> None:
        for held in [held for held in slot.held.values() if held.rivalled]:
            self._revise(event, slot, held._replace(rivalled=False))

    def _close_slot(self, slot: SlotState, at: int | None) -> None:
        if at is not None and at > slot.closed_at:
            slot.closed_at = at
            self.slots.touch(slot)

    def _revise(self, event: EventRow, slot: SlotState, held: Held) -> None:
        self.slots.open(slot, held._replace(from_seq=event.seq, known_from=event.known_at))

    def _index_source(self, event: EventRow, said: ObservationRow, source: SourceRow, body: bytes) -> None:
        self._last_source = said.source
        # A turn that came with one claim on all of it is found through that fact.
        given = said.kind != NOTE and not said.detail and said.end - said.start == len(body) <= INDEXED_QUOTE_BYTES
        if not (given and event.fact == said.id):
            self.words.add_source(said.source, event.scope, source.role, source.speaker, body)


def fact_text(slot: SlotState, said: ObservationRow, body: bytes | None) -> str:
    """The words by which a fact is found."""
    quote = body[said.start : min(said.end, said.start + INDEXED_QUOTE_BYTES)] if body else b""
    more = unpack(said.detail).get("words" if said.variant else "asked", "")
    return searched_text(slot.name, said.value, quote, more)


def _confirmed(held: Held, event: EventRow, said: ObservationRow, source: SourceRow, policy: Policy) -> Held:
    by_user = source.role not in UNVOUCHED
    confidence = max(held.confidence, said.confidence) if by_user or not held.vouched else held.confidence
    if event.at is None or event.at < (held.confirmed_at or 0):
        return held._replace(
            from_seq=event.seq, known_from=event.known_at, confidence=confidence, vouched=held.vouched or by_user
        )
    # An assistant that repeats the user must not shield the fact from the user's next words in that conversation.
    leads = by_user or not held.vouched
    lane = (leads and said.lane) or held.lane
    stale_at = policy.stale_at(lane, None if held.since is None else event.at)
    return Held(
        held.fact, event.seq, event.known_at, said.id, held.value, held.kind, lane, confidence, held.since, event.at,
        stale_at, source.snapshot if leads else held.snapshot, held.vouched or by_user,
        held.rivalled, None if by_user else held.disputed_by, None if by_user else held.doubted_by,
    )  # fmt: skip
