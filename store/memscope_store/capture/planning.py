"""Which current facts each statement of a turn is about. The turn is weighed whole, before any of it is kept."""

from typing import Protocol

from memscope_store.capture import link, mood
from memscope_store.capture.link import DOUBTS, RETIRES, Link
from memscope_store.capture.meeting import Known
from memscope_store.capture.statements import Sentence, Statement
from memscope_store.capture.values import could_rival


class Memory(Protocol):
    """The current facts of the turn's scope."""

    def about(self, terms: set[str]) -> list[Known]: ...

    def just_said(self) -> list[Known]:
        """Those of this conversation, the latest first."""

    def holds(self, slot: str) -> list[Known]: ...


def link_turn(sentences: list[Sentence], speaker: str | None, memory: Memory) -> dict[Statement, list[Link]]:
    """Several clauses may tell of one change. A fact keeps its strongest link, and a sentence its strongest doubt."""
    found = {said: _links(said, speaker, memory) for sentence in sentences for said in sentence.statements}
    strongest: dict[int, Link] = {}
    for each in sorted((each for links in found.values() for each in links), key=_precedence):
        strongest.setdefault(each.fact.id, each)
    for sentence in sentences:
        kept = {said: [each for each in found[said] if strongest[each.fact.id] is each] for said in sentence.statements}
        best = max((each.strength for links in kept.values() for each in links), default=0)
        for said, links in kept.items():
            found[said] = [each for each in links if each.effect != DOUBTS or each.strength == best]
    for said in list(found):
        doubts = [each for each in found[said] if each.effect == DOUBTS]
        if doubts and (teller := _teller(said)) is not said:
            found[said] = [each for each in found[said] if each.effect != DOUBTS]
            found[teller] += doubts
    return found


def correction(said: Statement, speaker: str | None, memory: Memory) -> Link | None:
    """ "Sorry, I meant June" mends the last thing of that sort that its speaker said, even in the same turn."""
    if "fix" not in said.cues or said.mood or said.frame.core or len(said.offers) != 1 or not said.offers[0].is_real:
        return None
    value = said.offers[0]
    own = (fact for fact in memory.just_said() if fact.frame.clean and fact.speaker == speaker)
    fact = next((fact for fact in own if could_rival(value, fact.frame.values[0])), None)
    return Link(fact, RETIRES, "it corrects what was just said", 0, value, names_old_value=True) if fact else None


def _links(said: Statement, speaker: str | None, memory: Memory) -> list[Link]:
    if said.mood not in (None, mood.REQUEST) or not said.frame.terms or said.rejected:
        return []
    links = link.best_links(said, speaker, memory.about(link.search_terms(said)))
    if all(each.strength >= link.ALMOST_SURE for each in links) or said.ended or "fix" in said.cues:
        return links
    # People go on about what they have just said, in like words, without changing it.
    fresh = {fact.id for fact in memory.just_said()}
    return [each for each in links if each.fact.id not in fresh]


def _teller(said: Statement) -> Statement:
    """In "that one is gone. It's Tern now", the second statement is the one to show beside the doubted fact."""
    later = (other for other in said.neighbours if other.mood is None and other.clause.start > said.clause.start)
    return next(
        (each for each in (*[said] * (not said.ended), *later) if any(value.is_real for value in each.offers)), said
    )


def _precedence(each: Link) -> tuple[bool, bool, float]:
    return each.effect == DOUBTS, each.successor is None, -each.strength
