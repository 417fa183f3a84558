"""Live facts that cannot both be true, and those that say the same."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

from memscope_store.formats.readers import MEM0
from memscope_store.model.answers import Fact
from memscope_store.model.phrases import closed, named
from memscope_store.model.turns import fold
from memscope_store.views.audit import POSSIBLE
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import counted, quoted
from memscope_store.views.conflicts.finding import relations
from memscope_store.views.conflicts.memories import Conflict, Memory
from memscope_store.views.lens import Lens


def conflicting_pairs(lens: Lens) -> list[tuple[Fact, Fact, str]]:
    """Each current outside memory that a later one of the same owner contradicts: (older, newer, reason).

    In a chain of values, each is paired with the next.
    """
    survey = Survey(lens)
    pairs = {(found.older.id, found.newer.id): _reason(found) for found in relations(survey).conflicts}
    return [(*survey.facts(ids), reason) for ids, reason in pairs.items()]  # type: ignore[misc]


def between_memories(survey: Survey) -> Iterator[Flaw]:
    found = relations(survey)
    last = {conflict.newer.id: conflict for conflict in found.conflicts}
    rivals = defaultdict[int, list[int]](list)
    for older, newer, _ in found.conflicts:
        rivals[older.id].append(newer.id)
    for cluster in _clusters((older, newer) for older, newer, _ in found.conflicts):
        reason = _reason(next(last[memory.id] for memory in cluster if memory.id in last))
        if len(cluster) > 2:
            reason += f" In all, {len(cluster):,} live memories disagree on this."
        reason += _doubt_about_owner(cluster[0])
        yield Flaw("conflict", cluster[0].scope, reason, _ids(cluster), len(cluster), rivals=rivals)
    for doubt in found.possible:
        yield Flaw(POSSIBLE, doubt.newer.scope, _reason(doubt, "may contradict"), (doubt.newer.id, doubt.older.id))
    if survey.markdown:
        from memscope_store.views.audit.markdown.duplicates import duplicates

        yield from duplicates(survey, _clusters(pair for pair in found.duplicates if pair[0].is_markdown))
    for cluster in _clusters(pair for pair in found.duplicates if not pair[0].is_markdown):
        alike = "word for word" if len({memory.text for memory in cluster}) == 1 else "in nearly the same words"
        reason = f"{quoted(cluster[0].text)} is stored {len(cluster):,} times, {alike}."
        yield Flaw("duplicate", cluster[0].scope, reason, _ids(cluster), len(cluster))


def within_slots(survey: Survey) -> Iterator[Flaw]:
    """In a store of our own, capture or the caller has already said which facts share a slot."""
    slots: dict[int, list[Memory]] = defaultdict(list)
    for memory in reversed(survey.memories):
        if memory.kind == "one" and not memory.outside:
            slots[memory.slot].append(memory)
        if memory.doubted_by:
            newer = "".join(quoted(str(fact.value)) for fact in survey.facts([memory.doubted_by]))
            reason = (
                f"{quoted(memory.text)} may be outdated by {closed(newer)} `memscope accept` or `dismiss` settles it."
            )
            yield Flaw(POSSIBLE, memory.scope, reason, (memory.doubted_by, memory.id))
        if memory.disputed_by:
            said = survey.lens.scalar("SELECT value FROM observations WHERE id = :id", id=memory.disputed_by)
            if _only_adds_the_year(str(said), memory.text):
                continue
            deed = f"said {named(said)}" if said and fold(str(said)) != fold(memory.text) else "said that it had ended"
            reason = f"The user said that {quoted(memory.name)} is {named(memory.text)}, and the assistant {deed}."
            yield Flaw("contested", memory.scope, f"{reason} Neither has been settled.", (memory.id,))
    for held in (held for held in slots.values() if len(held) > 1):
        new, old = held[:2]
        values = f"{named(new.text)} and {named(old.text)}"
        if len(held) > 2:
            values = f"{named(new.text)}, {named(old.text)} and {counted(len(held) - 2, 'other', 'others')}"
        cause = "they were said in one conversation" if new.rivalled else "the policy retired none"
        reason = f"{quoted(new.name)} takes one value but holds {values}: {cause}."
        yield Flaw("conflict", new.scope, reason, _ids(held), len(held))


def _doubt_about_owner(memory: Memory) -> str:
    """mem0's history mixes everyone who uses it."""
    is_unknown = memory.ownerless and memory.variant.startswith(f"{MEM0}:")
    return " Their owners are not known, and may differ: name mem0's vector store with --vectors." * is_unknown


def _only_adds_the_year(said: str, held: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(fold(held))},? (?:19|20)\d\d", fold(said)))


def _reason(conflict: Conflict, verb: str = "contradicts") -> str:
    older, newer, ground = conflict
    # The words that both open with are said once.
    alike = sum(1 for _ in takewhile(bool, map(str.__eq__, older.text, newer.text)))
    shared = older.text.rfind(" ", 0, alike) + 1
    earlier = f"…{older.text[shared:]}" if shared > 12 else older.text
    return f"{quoted(newer.text)} {verb} the earlier {quoted(earlier)}: {ground}."


def _ids(memories: list[Memory]) -> tuple[int, ...]:
    return tuple(memory.id for memory in memories)


def _clusters(pairs: Iterable[tuple[Memory, Memory]]) -> list[list[Memory]]:
    """The memories that the pairs join, each group with its latest first."""
    groups: dict[int, list[Memory]] = {}
    for pair in pairs:
        small, large = sorted((groups.setdefault(memory.id, [memory]) for memory in pair), key=len)
        if small is not large:
            large += small
            groups.update((memory.id, large) for memory in small)
    distinct = {id(group): group for group in groups.values()}.values()
    return [sorted(group, key=lambda m: (m.confirmed_at or 0, m.observation), reverse=True) for group in distinct]
