"""The current facts that speak against one fact. Only its neighbours are compared, so this is quick on any store."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from memscope_store.base.words import matching, stem, terms
from memscope_store.capture.english.kinds import members, synonyms
from memscope_store.capture.statements import LONGEST_PARSED
from memscope_store.formats.readers import ENGRAM
from memscope_store.model.answers import Fact
from memscope_store.views.conflicts.finding import relations
from memscope_store.views.conflicts.judging import contradicts
from memscope_store.views.conflicts.memories import Conflict, Memories, Memory, Relations
from memscope_store.views.conflicts.reading import field_claims, passages_of, statements_of
from memscope_store.views.conflicts.recorded import doubts_cast_by
from memscope_store.views.facts import fact_by_id, slot_facts
from memscope_store.views.lens import HOLDS_IN_PLACE, Lens
from memscope_store.views.successors import newer_facts

# A scope with no more slots than this is compared whole.
_FEW = 40
_PER_SEARCH, _MOST_WORDS, _MOST_ROUNDS, _MOST_SIBLINGS = 10, 24, 4, 24
# A sentence may give these subjects by its verb alone.
_VERBS = {"home": "live reside based", "employer": "work start", "manager": "report", "car": "drive", "name": "call"}
_SAID_AS = {stem(subject): terms(verbs) for subject, verbs in _VERBS.items()}
_NEAREST = f"""
SELECT o.slot FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
WHERE fact_words MATCH :match AND fact_words.rowid {{side}} :fact
  AND EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND {HOLDS_IN_PLACE})
ORDER BY fact_words.rowid {{order}} LIMIT {_PER_SEARCH}
"""
_BEFORE, _AFTER, _LATEST = (_NEAREST.format(side=s, order=o) for s, o in (("<", "DESC"), (">", "ASC"), (">", "DESC")))


class Rival(NamedTuple):
    fact: Fact
    # The audit's `conflict`, or else its `possible-conflict`.
    sure: bool
    later: bool
    # What it rests on, to finish "... because".
    ground: str


def rivals_of(lens: Lens, fact: Fact) -> list[Rival]:
    """The latest first."""
    if (key := (Rival, fact.id)) not in lens.worked_out:
        scoped = (
            lens
            if lens.scope_name == fact.scope
            else lens.worked_out.setdefault((Lens, fact.scope), lens.within(fact.scope))
        )
        held = [memory for memory in Memories(scoped, slots=[fact.slot_id]).outside if memory.id == fact.id]
        found: dict[int, Rival] = {}
        for rival in _of_outside(scoped, fact, held[0]) if held else _of_ours(scoped, fact):
            found.setdefault(rival.fact.id, rival)
        lens.worked_out[key] = sorted(found.values(), key=lambda rival: _order(rival.fact), reverse=True)
    return list(lens.worked_out[key])


def _order(fact: Fact) -> tuple[float, int]:
    return fact.confirmed_at.timestamp() if fact.confirmed_at else 0, fact.id


def _of_ours(lens: Lens, fact: Fact) -> Iterator[Rival]:
    """These were weighed when they were said."""
    for other in slot_facts(lens, fact.slot_id, most=_MOST_SIBLINGS) if fact.kind == "one" else ():
        if other.id != fact.id:
            yield Rival(other, True, _order(other) > _order(fact), "its slot takes one value")
    for newer in newer_facts(lens, fact):
        yield Rival(fact_by_id(lens, newer.id) or newer, False, True, "it may have replaced this")
    for doubt in doubts_cast_by(lens, [fact]):
        if older := fact_by_id(lens, doubt.earlier.fact):
            yield Rival(older, False, False, "this may have replaced it")


def _of_outside(lens: Lens, fact: Fact, memory: Memory) -> Iterator[Rival]:
    found = _around(lens, memory)
    for sure, conflicts in ((True, [*found.conflicts, *_along_chain(found, memory, fact)]), (False, found.possible)):
        for older, newer, ground in (each for each in conflicts if memory.id in (each.older.id, each.newer.id)):
            other = newer if older.id == memory.id else older
            # Of two lines that were written at once, or whose age is not known, neither is the later.
            later = bool(other.since and memory.since and other.since > memory.since)
            if rival := fact_by_id(lens, other.id):
                yield Rival(rival, sure, later if memory.is_markdown else other is newer, ground)


def _along_chain(found: Relations, memory: Memory, fact: Fact) -> Iterator[Conflict]:
    """Each value is paired with the next, but those after that contradict it too."""
    reached = {memory.id}
    for older, newer, ground in () if memory.is_markdown else found.conflicts:
        if older.id in reached:
            reached.add(newer.id)
            if older.id != memory.id and contradicts(newer.text, memory.text, memory.entity or fact.scope):
                yield Conflict(memory, newer, ground)


def _around(lens: Lens, memory: Memory) -> Relations:
    slots = {slot for (slot,) in lens.rows(f"SELECT id FROM slots WHERE scope = :scope LIMIT {_FEW + 1}")}
    if len(slots) <= _FEW:
        return relations(Memories(lens))
    slots, followed = _judged(lens, memory), set[int]()
    ahead = [memory]
    # A rival may fit one of its own neighbours better, or have been contradicted already.
    for _ in range(_MOST_ROUNDS):
        followed.update(each.id for each in ahead)
        slots = slots.union(*(_neighbours(lens, each) for each in ahead))
        found = relations(Memories(lens, slots=slots))
        pairs = (each[:2] for each in (*found.conflicts, *found.possible) if memory in each[:2])
        rivals = [each for pair in pairs for each in pair if each.id not in followed]
        if not (ahead := rivals[:2] + rivals[2:][-1:]):
            break
    return found


def _neighbours(lens: Lens, memory: Memory) -> set[int]:
    """The slots of the nearest memories that share its subject, a word or a kind of value."""
    owner = memory.entity or lens.name_of(memory.scope)
    passages = field_claims(memory.text, owner) or passages_of(memory.text)
    frames = [said.frame for passage in passages[:_MOST_WORDS] for said in statements_of(passage, owner)]
    words = {term for frame in frames for term in frame.telling | frame.core} | terms(memory.text[:LONGEST_PARSED])
    searches: list[list[Collection[str]]] = [[_stems(term) for term in frame.core] for frame in frames]
    searches += [[members(kind)] for frame in frames for kind in frame.kinds]
    searches += [[_stems(term)] for term in sorted(words, key=lambda term: (-len(term), term))[:_MOST_WORDS]]
    searches += [[_SAID_AS[each]] for term in words for each in _stems(term) if each in _SAID_AS]
    matches = {matching(lens.scope, *filter(None, groups)) for groups in searches if any(groups)}
    rows = (lens.search(sql, match=match, fact=memory.id) for match in matches for sql in (_BEFORE, _AFTER, _LATEST))
    return {memory.slot, *(slot for found in rows for (slot,) in found)}


def _stems(term: str) -> set[str]:
    if not (term.isalnum() and term.isascii()):
        return set(sorted(terms(term), key=len)[-1:])
    return synonyms(term)


def _judged(lens: Lens, memory: Memory) -> set[int]:
    """The slots of conflicts that engram recorded itself, which need share no word."""
    if not memory.variant.startswith(ENGRAM):
        return set()
    program, _, key = memory.variant.partition(":")
    rivals = {f"{program}:{rival}" for rival in memory.detail.get("rivals", ())}
    others = Memories(lens).outside
    return {other.slot for other in others if other.variant in rivals or key in other.detail.get("rivals", ())}
