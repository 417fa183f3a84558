"""Which current facts each statement of a turn is about. The turn is weighed whole, before any of it is kept."""

from collections.abc import Set
from typing import Protocol

from memscope_store.capture import link, mood
from memscope_store.capture.comparison import Known
from memscope_store.capture.link import DOUBTS, RETIRES, Link
from memscope_store.capture.statements import Sentence, Statement
from memscope_store.capture.values import could_rival

Links = dict[Statement, list[Link]]


class Memory(Protocol):
    """The current facts of the turn's scope."""

    def about(self, terms: set[str]) -> list[Known]: ...

    def names_a_slot(self, concepts: Set[str]) -> bool:
        """Whether they hold the whole subject of a slot that is not a note."""

    def just_said(self) -> list[Known]:
        """Those of this conversation, the latest first."""

    def holds(self, slot: str) -> list[Known]: ...


def link_turn(sentences: list[Sentence], speaker: str | None, memory: Memory) -> Links:
    """Several clauses may tell of one change. A fact keeps its strongest link, and a sentence its strongest doubt."""
    found = {said: _links(said, speaker, memory) for sentence in sentences for said in sentence.statements}
    strongest = _strongest_of_each_fact(found)
    for sentence in sentences:
        kept = {said: [each for each in found[said] if strongest[each.fact.id] is each] for said in sentence.statements}
        found |= _without_weaker_doubts(kept)
    return found


def _strongest_of_each_fact(found: Links) -> dict[int, Link]:
    strongest: dict[int, Link] = {}
    for each in sorted((each for links in found.values() for each in links), key=_precedence):
        strongest.setdefault(each.fact.id, each)
    return strongest


def _without_weaker_doubts(found: Links) -> Links:
    best = max((each.strength for links in found.values() for each in links), default=0)
    return {said: [each for each in found[said] if each.effect != DOUBTS or each.strength == best] for said in found}


def correction(said: Statement, speaker: str | None, memory: Memory) -> Link | None:
    """With "sorry, I meant June", a speaker mends the last thing of that sort that they said, even in the same turn."""
    if "fix" not in said.cues or said.mood or not said.is_only_a_value:
        return None
    value = said.offers[0]
    for fact in memory.just_said():
        if fact.frame.clean and fact.speaker == speaker and could_rival(value, fact.frame.values[0]):
            return Link(fact, RETIRES, "it corrects what was just said", 0, value, names_old_value=True)
    return None


def _links(said: Statement, speaker: str | None, memory: Memory) -> list[Link]:
    if said.mood not in (None, mood.REQUEST) or not said.frame.terms or said.rejected or not link.could_link(said):
        return []
    links = link.best_links(said, speaker, memory.about(link.search_terms(said)))
    if all(each.strength >= link.ALMOST_SURE for each in links) or said.ended or "fix" in said.cues:
        return links
    # People go on about what they have just said, in like words, without changing it.
    fresh = {fact.id for fact in memory.just_said()}
    return [each for each in links if each.fact.id not in fresh]


def _precedence(each: Link) -> tuple[bool, bool, float]:
    return each.effect == DOUBTS, each.successor is None, -each.strength
