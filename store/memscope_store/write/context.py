"""What capture may know of the store while a turn is being taken."""

from collections.abc import Set
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from memscope_store.base.words import terms
from memscope_store.capture.comparison import Known
from memscope_store.capture.distil import HEDGED_CONFIDENCE
from memscope_store.capture.english import kinds
from memscope_store.capture.frames import stored_frame
from memscope_store.capture.statements import frame_of_text
from memscope_store.log.appender import Appender, Heard
from memscope_store.log.lookups import Found
from memscope_store.model.state import Decision, Held, SlotState
from memscope_store.model.turns import NOTE
from memscope_store.rules.rejections import REJECTED
from memscope_store.write.current_facts import CurrentFacts
from memscope_store.write.recent_events import RecentEvents
from memscope_store.write.recent_turns import RecentTurns
from memscope_store.write.slot_names import SlotNames

_MOST_KNOWN = 20_000


class Recollection:
    """What a writer keeps from turn to turn, so that no turn's work grows with the store.

    A fact's frame is never stored. It is read from its words, so that better rules understand old facts too.
    """

    def __init__(self, log: Appender) -> None:
        self.log = log
        self.names, self.facts = SlotNames(log.slots), CurrentFacts(log)
        self.turns, self.events = RecentTurns(log), RecentEvents(log)
        self._known: dict[Held, Known | None] = {}

    def note(self, heard: Heard, decisions: list[Decision]) -> None:
        """Give it the decisions on each claim, once they are logged."""
        self.facts.note(heard, decisions[0])
        self.events.note(heard, decisions)

    def known(self, found: list[Found]) -> list[Known]:
        """Those that are current statements."""
        if len(self._known) > _MOST_KNOWN:
            self._known.clear()
        known = []
        for slot_id, fact in found:
            slot = self.log.slots.get(slot_id)
            if held := slot.held.get(fact):
                if held not in self._known:
                    self._known[held] = self._read(slot, held)
                known.append(self._known[held])
        return list(filter(None, known))

    def _read(self, slot: SlotState, held: Held) -> Known | None:
        if not isinstance(value := held.value, str) or slot.name.endswith(REJECTED):
            return None
        quote, speaker, asked = self.facts.saying(held.observation)
        if slot.kind == NOTE:
            frame = frame_of_text(value)
        else:
            # A second speaker's slot has their name on it, which is no part of its subject.
            frame = stored_frame(slot.name.removeprefix(f"{speaker}'s "), value, quote, single=slot.kind == "one")
        if lent := frozenset((asked or "").split()):
            frame = replace(frame, terms=frame.terms | lent, telling=frame.telling | lent)
        hedged = held.confidence <= HEDGED_CONFIDENCE
        return Known(held.fact, slot.name, value, frame, speaker, slot.kind == NOTE, hedged, held.lane)


class ScopeMemory:
    """Implements `capture.planning.Memory` for one turn."""

    def __init__(self, kept: Recollection, heard: Heard) -> None:
        self._kept, self._heard, self._scope = kept, heard, heard.scope.id
        self._found: dict[frozenset[str], list[Found]] = {}

    def about(self, wanted: set[str]) -> list[Known]:
        if (key := frozenset(wanted)) not in self._found:
            groups = [group for term in sorted(wanted) if (group := _index_terms(term))]
            self._found[key] = self._kept.facts.with_words(self._scope, groups)
        return self._kept.known(self._found[key])

    def names_a_slot(self, concepts: Set[str]) -> bool:
        return self._kept.names.has_subject_among(self._scope, concepts)

    def just_said(self) -> list[Known]:
        return self._kept.known(self._kept.events.just_said(self._heard))

    def holds(self, slot: str) -> list[Known]:
        state = self._kept.log.slots.find(self._scope, slot)
        return self._kept.known([(state.id, fact) for fact in islice(state.held, 1)] if state else [])


@lru_cache(maxsize=50_000)
def _index_terms(term: str) -> frozenset[str]:
    """The index knows nothing of concepts or kinds, so that it outlives a change to them."""
    if term.startswith("kind:"):
        return frozenset(kinds.members(term.removeprefix("kind:")))
    if term.isalnum() and term.isascii():
        return frozenset(kinds.synonyms(term))
    return frozenset(sorted(terms(term), key=len)[-1:])
