"""The live facts that speak against one fact. Only its neighbours are read, so this is quick on any store."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memscope_store.base.words import matching, terms
from memscope_store.capture.english.kinds import members, synonyms
from memscope_store.formats.stores import mcp_memory
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Fact
from memscope_store.views.facts import fact_by_id, slot_facts
from memscope_store.views.lens import HOLDS_IN_PLACE, NO_SUCH_SCOPE, Lens
from memscope_store.views.successors import newer_facts
from memscope_store.views.why import beliefs, lines

_PER_SEARCH = 24
_MOST_SEARCHES = 8


class Rival(NamedTuple):
    fact: Fact
    sure: bool
    later: bool


def rivals_of(lens: Lens, fact: Fact) -> list[Rival]:
    """The latest first. `lens` must be within the fact's scope."""
    finder = _of_line if lines.is_line(fact) else _of_outside if beliefs.is_outside(fact) else _of_ours
    found = finder(lens, fact)
    return sorted(found, key=lambda rival: _order(rival.fact), reverse=True)


def _order(fact: Fact) -> tuple[float, int]:
    return fact.confirmed_at.timestamp() if fact.confirmed_at else 0, fact.id


def _of_ours(lens: Lens, fact: Fact) -> list[Rival]:
    """These were weighed when they were said."""
    siblings = slot_facts(lens, fact.slot_id, most=_PER_SEARCH) if fact.kind == "one" else []
    found = {other.id: Rival(other, True, _order(other) > _order(fact)) for other in siblings if other.id != fact.id}
    for newer in newer_facts(lens, fact):
        found.setdefault(newer.id, Rival(fact_by_id(lens, newer.id) or newer, False, True))
    return list(found.values())


def _of_outside(lens: Lens, fact: Fact) -> list[Rival]:
    found = []
    for other in _neighbours(lens, fact):
        later = _order(other) > _order(fact)
        newer, older = (other, fact) if later else (fact, other)
        asserted = (said for said in beliefs.statements_in(newer) if said.mood is None)
        verdicts = {beliefs.contradiction(said, older) for said in asserted} - {None}
        if verdicts and not any(said.tells_an_event for said in beliefs.statements_in(older)[:1]):
            found.append(Rival(other, True in verdicts, later))
    return [rival for rival in found if rival.sure] or found


def _of_line(lens: Lens, fact: Fact) -> list[Rival]:
    """Of two lines that were written at once, or whose age is not known, neither is the later."""
    others = filter(None, (fact_by_id(lens, other) for other in lines.conflicting(lens, fact)))
    return [Rival(other, True, bool(other.since and fact.since and other.since > fact.since)) for other in others]


def _neighbours(lens: Lens, fact: Fact) -> list[Fact]:
    """Current outside memories of the same owner that share its subject, name its value or have one of its kind."""
    if _may_be_anyones(lens, fact):
        return []
    frame = beliefs.frame_of(fact)
    subject = [group for term in sorted(frame.core) if (group := _stems(term))]
    alone = [_stems(term) for term in sorted(frame.keys | frame.core)] + [members(kind) for kind in sorted(frame.kinds)]
    searches = [subject] * bool(subject) + [[group] for group in alone if group]
    found = {other for groups in searches[:_MOST_SEARCHES] for other in current_with(lens, groups)} - {fact.id}
    others = filter(None, (fact_by_id(lens, other) for other in sorted(found)))
    return [other for other in others if beliefs.is_outside(other) and _entity(other) == _entity(fact)]


def current_with(lens: Lens, groups: Sequence[Collection[str]]) -> list[int]:
    """The latest current facts that have a stem of each group."""
    if lens.scope == NO_SUCH_SCOPE:
        return []
    sql = f"""
    SELECT o.id FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
    WHERE fact_words MATCH :match
      AND EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND {HOLDS_IN_PLACE})
    ORDER BY fact_words.rowid DESC LIMIT {_PER_SEARCH}
    """
    return [fact for (fact,) in lens.search(sql, match=matching(lens.scope, *groups))]


def _stems(term: str) -> set[str]:
    return synonyms(term) if term.isalnum() and term.isascii() else set(sorted(terms(term), key=len)[-1:])


def _entity(fact: Fact) -> str | None:
    """In a graph of entities, "Is vegetarian" is about the one that it is filed under."""
    return fact.slot if fact.origin and fact.origin.format == mcp_memory.FORMAT.name else None


def _may_be_anyones(lens: Lens, fact: Fact) -> bool:
    """In a file that mixes people and does not say whose each memory is, two that differ need not conflict."""
    detail = unpack(lens.scalar("SELECT detail FROM observations WHERE id = :id", id=fact.id))
    imports = lens.rows("SELECT evidence FROM events WHERE decision IS NULL AND rule = 'import'")
    return detail.get("owner") == "unknown" and any(unpack(evidence).get("several_owners") for (evidence,) in imports)
