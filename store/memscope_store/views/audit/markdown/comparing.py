"""Conflicts and duplicates among the lines that an agent has in its context at once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from memscope_store.capture import link, logbook
from memscope_store.capture.link import DOUBTS, REPEATS
from memscope_store.capture.meeting import Known
from memscope_store.formats.markdown.inline import gist
from memscope_store.views.audit.index import Index
from memscope_store.views.audit.markdown import lines
from memscope_store.views.audit.markdown.rivals import stances
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Memory, Survey
from memscope_store.views.audit.relations import Conflict, Relations, statements_of
from memscope_store.views.audit.sameness import wording
from memscope_store.views.audit.wording import quoted

# Capture's other grounds read a change into the words. In a manual, "now" and "removed" seldom tell of one.
_SURE_GROUNDS = (
    "it says the opposite of the same thing",
    "it has the same subject and attribute",
    "it prefers the other of two things that exclude each other",
)
# However many lines are alike, each is held against only this many.
_MOST_COMPARED = 8
_LONGEST_STATEMENT = 120
# A shorter line, such as "Run the tests", is a step in many lists.
_FEWEST_WORDS = 4
_RULE = re.compile(r"\b(?:always|never|must|do not|don't|avoid|prefer)\b", re.IGNORECASE)


def relate(survey: Survey, found: Relations) -> None:
    standing = [memory for memory in survey.markdown if _is_a_claim(memory)]
    comparer = _Comparer(survey)
    pairs = {}
    for conflict, is_sure in (*comparer.read_as_statements(standing), *comparer.rivals(standing)):
        older, newer, _ = conflict
        if not (lines.is_example(survey.lens, older) or lines.is_example(survey.lens, newer)):
            pairs[older.id, newer.id] = conflict, is_sure and comparer.are_about_the_same(older, newer)
    for conflict, is_sure in pairs.values():
        (found.conflicts if is_sure else found.possible).append(conflict)
    found.duplicates += comparer.copies(standing)
    survey.not_checked.append(
        "Conflicts and duplicates in tables, code, examples and diaries, or between files that never load together."
        " Conflicts are found only between short, plain English sentences."
    )


def _is_a_claim(memory: Memory) -> bool:
    announces = memory.text.rstrip("*_ ").endswith(":")
    return lines.is_prose(memory) and not (announces or lines.is_record(memory) or logbook.is_placeholder(memory.text))


class _Comparer:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._lens, self._workspace = survey, survey.lens, Workspace.of(survey)

    def rivals(self, memories: Sequence[Memory]) -> Iterator[tuple[Conflict, bool]]:
        taken: dict[Hashable, dict[Hashable, list[Memory]]] = defaultdict(dict)
        for memory in memories:
            for about, choice, ground in stances(gist(memory.text)):
                others = (m for other, held in taken[about].items() if other != choice for m in reversed(held))
                for older in islice(others, _MOST_COMPARED):
                    if self._meet(older, memory):
                        yield Conflict(older, memory, ground), True
                taken[about].setdefault(choice, []).append(memory)

    def read_as_statements(self, memories: Sequence[Memory]) -> Iterator[tuple[Conflict, bool]]:
        index = Index()
        for done, memory in enumerate(memories, 1):
            self._survey.progress("Comparing memories", done, len(memories))
            if len(text := gist(memory.text)) > _LONGEST_STATEMENT:
                continue
            statements = [said for said in statements_of(text, "") if said.mood is None and not said.rejected]
            for said in statements:
                near = {entry.known.id: entry for entry in index.near(said) if self._meet(entry.memories[0], memory)}
                for each in link.best_links(said, None, [entry.known for entry in near.values()]) if near else ():
                    if each.effect != REPEATS:
                        is_sure = each.effect != DOUBTS and each.ground in _SURE_GROUNDS
                        yield Conflict(near[each.fact.id].memories[0], memory, each.ground), is_sure
            for n, said in enumerate(statements):
                if not (said.tells_an_event or logbook.is_deed(text)):
                    index.add(Known(hash((memory.id, n)), f"{memory.id}/{n}", text, said.frame, None), memory)

    def copies(self, memories: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
        alike: dict[Hashable, list[Memory]] = defaultdict(list)
        for memory in memories:
            if len(words := wording(gist(memory.text))) >= _FEWEST_WORDS or _RULE.match(memory.text):
                for older in alike[words][-_MOST_COMPARED:]:
                    if self._meet(older, memory) and self._says_it_again(older, memory):
                        yield older, memory
                alike[words].append(memory)

    def are_about_the_same(self, older: Memory, newer: Memory) -> bool:
        """Not if each stands under words that narrow it, and the other does not."""
        one, other = (lines.setting_of(self._lens, memory) for memory in (older, newer))
        return one <= other or other <= one

    def _says_it_again(self, older: Memory, newer: Memory) -> bool:
        if lines.is_example(self._lens, older) or lines.is_example(self._lens, newer):
            return False
        return self.are_about_the_same(older, newer)

    def _meet(self, older: Memory, newer: Memory) -> bool:
        if older.id == newer.id or (older.scope, older.detail.get("file")) != (newer.scope, newer.detail.get("file")):
            return False
        return not self._workspace.occasions(older).isdisjoint(self._workspace.occasions(newer))


def duplicate(survey: Survey, cluster: Sequence[Memory]) -> Flaw:
    places = ", ".join(map(lines.place_of, cluster[:3])) + ", and more" * (len(cluster) > 3)
    reason = f"{quoted(cluster[0].text)} is written {len(cluster):,} times in what loads together: {places}."
    fix = _without_copies(survey, cluster) or "# Keep one, in a file that loads whenever the others do."
    return Flaw("duplicate", cluster[0].scope, reason, tuple(memory.id for memory in cluster), len(cluster), fix=fix)


def _without_copies(survey: Survey, cluster: Sequence[Memory]) -> str | None:
    """Plain only if the copies are exact, and the one that stays is shown whenever any of the others would be."""
    workspace = Workspace.of(survey)
    shown = [memory for memory in reversed(cluster) if "not_loaded" not in memory.detail["markdown"]]
    if not shown or len({gist(memory.text) for memory in cluster}) > 1:
        return None
    kept = max(shown, key=lambda m: (len(workspace.occasions(m)), -len(lines.setting_of(survey.lens, m))))
    copies = [memory for memory in cluster if memory is not kept]
    if not all(workspace.occasions(copy) <= workspace.occasions(kept) for copy in copies):
        return None
    return workspace.deletion(*copies)
