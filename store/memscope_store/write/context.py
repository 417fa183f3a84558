"""What capture may know of the store while a turn is being taken."""

from collections.abc import Set
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from memscope_store.base.words import terms
from memscope_store.capture.distil import HEDGED_CONFIDENCE
from memscope_store.capture.english import kinds
from memscope_store.capture.frames import Frame, stored_frame
from memscope_store.capture.meeting import Known
from memscope_store.capture.statements import frame_of_text
from memscope_store.log import lookups
from memscope_store.log.appender import Appender, Heard
from memscope_store.model.state import Held, SlotState
from memscope_store.model.turns import NOTE
from memscope_store.rules.rejections import REJECTED
from memscope_store.write.current_facts import CurrentFacts
from memscope_store.write.slot_names import SlotNames

_CACHED_FRAMES = 20_000
# By the fact's latest observation and its slot's kind: its frame, and who said it.
Frames = dict[tuple[int, str], tuple[Frame, str | None]]


class ScopeMemory:
    """Implements `capture.planning.Memory` for one turn.

    A fact's frame is never stored. It is read from its words, so that better rules understand old facts too.
    """

    def __init__(self, log: Appender, heard: Heard, frames: Frames, facts: CurrentFacts, names: SlotNames) -> None:
        self._log, self._heard, self._frames, self._facts, self._names = log, heard, frames, facts, names
        self._found: dict[frozenset[str], list[tuple[int, int]]] = {}

    def about(self, wanted: set[str]) -> list[Known]:
        if (key := frozenset(wanted)) not in self._found:
            groups = [group for term in sorted(wanted) if (group := _index_terms(term))]
            self._found[key] = self._facts.with_words(self._heard.scope.id, groups)
        return self._known(self._found[key])

    def names_a_slot(self, concepts: Set[str]) -> bool:
        return self._names.has_subject_among(self._heard.scope.id, concepts)

    def just_said(self) -> list[Known]:
        return self._known(lookups.current_of_snapshot(self._log, self._heard.source))

    def holds(self, slot: str) -> list[Known]:
        state = self._log.slots.find(self._heard.scope.id, slot)
        return self._known([(state.id, fact) for fact in islice(state.held, 1)] if state else [])

    def _known(self, found: list[tuple[int, int]]) -> list[Known]:
        known = []
        for slot_id, fact in found:
            slot = self._log.slots.get(slot_id)
            held = slot.held.get(fact)
            if held and isinstance(held.value, str) and not slot.name.endswith(REJECTED):
                frame, speaker = self._frame(slot, held)
                hedged = held.confidence <= HEDGED_CONFIDENCE
                known.append(Known(fact, slot.name, held.value, frame, speaker, slot.kind == NOTE, hedged, held.lane))
        return known

    def _frame(self, slot: SlotState, held: Held) -> tuple[Frame, str | None]:
        if (key := (held.observation, slot.kind)) not in self._frames:
            if len(self._frames) > _CACHED_FRAMES:
                self._frames.clear()
            quote, speaker, asked = self._facts.saying(held.observation)
            value = str(held.value)
            if slot.kind == NOTE:
                frame = frame_of_text(value)
            else:
                # A second speaker's slot has their name on it, which is no part of its subject.
                frame = stored_frame(slot.name.removeprefix(f"{speaker}'s "), value, quote, single=slot.kind == "one")
            lent = frozenset((asked or "").split())
            self._frames[key] = replace(frame, terms=frame.terms | lent, telling=frame.telling | lent), speaker
        return self._frames[key]


@lru_cache(maxsize=50_000)
def _index_terms(term: str) -> frozenset[str]:
    """The index knows nothing of concepts or kinds, so that it outlives a change to them."""
    if term.startswith("kind:"):
        return frozenset(kinds.members(term.removeprefix("kind:")))
    if term.isalnum() and term.isascii():
        return frozenset(kinds.synonyms(term))
    return frozenset(sorted(terms(term), key=len)[-1:])
