"""Conflicts and duplicates among the lines that an agent has in its context at once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from memscope_store.capture import diary_lines, link
from memscope_store.capture.comparison import Known
from memscope_store.capture.link import DOUBTS, REPEATS
from memscope_store.formats.markdown.inline import gist
from memscope_store.views.conflicts import lines
from memscope_store.views.conflicts.index import Index
from memscope_store.views.conflicts.memories import Conflict, Memories, Memory, Relations
from memscope_store.views.conflicts.reading import statements_of
from memscope_store.views.conflicts.sameness import wording
from memscope_store.views.conflicts.stances import stances
from memscope_store.views.fixes import MASKED
from memscope_store.views.lens import Lens
from memscope_store.views.loading import Loading

# However many lines are alike, each is held against only this many.
_MOST_COMPARED = 8
_MOST_WORDS, _MOST_DIFFERING = 14, 3
# Capture reads sentences. It makes nonsense of a list of options, of asides, and of code other than one last value.
_NOT_PLAIN = re.compile(r"^\W*`|[(\[{|=]|[.;] \w|`.*`.*`|`[^`]*`\W*\w")
_FIELD = re.compile(r"[^:]{1,30}: ")
_ABOUT_ITS_FILE = re.compile(r"\W*(?:Applies to|This (?:file|document|rule|section|skill))\b")
# A shorter line, such as "Run the tests", is a step in many lists.
_FEWEST_WORDS = 4
RULE = re.compile(r"\b(?:always|never|must|do not|don't|avoid|prefer)\b", re.IGNORECASE)


def relate(survey: Memories, found: Relations) -> None:
    standing = [memory for memory in survey.markdown if _is_a_claim(memory)]
    comparer = _Comparer(survey)
    # A line that no agent is shown contradicts nothing.
    shown = [
        memory
        for memory in standing
        if not Loading.of(survey.lens).is_unseen(lines.file_of(memory), lines.line_of(memory))
    ]
    pairs = {}
    for conflict, is_sure in (*comparer.read_as_statements(shown), *comparer.rivals(shown)):
        older, newer, _ = conflict
        if not (lines.is_example(survey.lens, older) or lines.is_example(survey.lens, newer)):
            is_about_one_thing = comparer.are_about_the_same(older, newer) and not _are_fields(older, newer)
            pairs[older.id, newer.id] = conflict, is_sure and is_about_one_thing
    for conflict, is_sure in pairs.values():
        (found.conflicts if is_sure else found.possible).append(conflict)
    found.duplicates += comparer.copies(standing)
    survey.not_checked.append(
        "Conflicts and duplicates in tables, code, examples and diaries, or between files that never load together."
        " Conflicts are found only between short, plain English sentences."
    )


def _is_a_claim(memory: Memory) -> bool:
    announces = memory.text.rstrip("*_ ").endswith(":")
    return lines.is_prose(memory) and not (
        announces
        or "generated" in memory.detail["markdown"]
        or lines.is_record(memory)
        or diary_lines.is_placeholder(memory.text)
    )


def _is_plain(memory: Memory) -> bool:
    return memory.text.count(" ") < _MOST_WORDS and not _NOT_PLAIN.search(memory.text)


def _differ_little(older: Memory, newer: Memory) -> bool:
    one, other = (set(wording(gist(memory.text))) for memory in (older, newer))
    return max(len(one - other), len(other - one)) <= _MOST_DIFFERING


def _are_fields(older: Memory, newer: Memory) -> bool:
    """A label that one commit wrote twice in a file, as "Why:" or "Default:", belongs to two entries."""
    files, commits = zip(*((lines.file_of(m), m.detail["origin"].get("commit")) for m in (older, newer)), strict=True)
    return len({*files}) == len({*commits}) == 1 and all(_FIELD.match(gist(memory.text)) for memory in (older, newer))


def stand_alike(lens: Lens, one: Memory, other: Memory) -> bool:
    """Under the same words. Of several headings, the first is the title of the file."""
    above = {(lines.headings_of(m)[1:] or lines.headings_of(m), lines.lead_in(lens, m)) for m in (one, other)}
    return len(above) == 1


class _Comparer:
    def __init__(self, survey: Memories) -> None:
        self._survey, self._lens, self._loading = survey, survey.lens, Loading.of(survey.lens)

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
        index = Index[Memory]()
        for done, memory in enumerate(memories, 1):
            self._survey.progress("Comparing memories", done, len(memories))
            if not _is_plain(memory):
                continue
            text = gist(memory.text)
            statements = [said for said in statements_of(text, "") if said.mood is None and not said.rejected]
            for said in statements:
                near = {entry.known.id: entry for entry in index.near(said) if self._meet(entry.memories[0], memory)}
                for each in link.best_links(said, None, [entry.known for entry in near.values()]) if near else ():
                    if each.effect != REPEATS:
                        older = near[each.fact.id].memories[0]
                        # In a manual, "now" and "removed" seldom tell of a change.
                        is_sure = each.effect != DOUBTS and each.timeless and _differ_little(older, memory)
                        yield Conflict(older, memory, each.ground), is_sure
            for n, said in enumerate(statements):
                if not (said.tells_an_event or diary_lines.is_deed(text)):
                    index.add(Known(hash((memory.id, n)), f"{memory.id}/{n}", text, said.frame, None), memory)

    def copies(self, memories: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
        alike: dict[Hashable, list[Memory]] = defaultdict(list)
        for memory in memories:
            is_for_other_projects = "/templates/" in f"/{lines.file_of(memory)}"
            if MASKED in memory.text or _ABOUT_ITS_FILE.match(memory.text) or is_for_other_projects:
                continue
            if len(words := wording(gist(memory.text))) >= _FEWEST_WORDS or RULE.match(memory.text):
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
        # Each procedure needs all its steps. Only a copy of the whole procedure repeats them.
        if any(lines.is_numbered(self._lens, memory) for memory in (older, newer)):
            return lines.file_of(older) != lines.file_of(newer) and stand_alike(self._lens, older, newer)
        one, other = (lines.setting_of(self._lens, memory) for memory in (older, newer))
        if one and other and one != other and not RULE.search(older.text):
            return False
        return self.are_about_the_same(older, newer) or all(map(self._is_a_general_rule, (older, newer)))

    def _is_a_general_rule(self, memory: Memory) -> bool:
        is_near_the_top = len(lines.headings_of(memory)) <= 2 and not lines.lead_in(self._lens, memory)
        return is_near_the_top and bool(RULE.match(gist(memory.text)))

    def _meet(self, older: Memory, newer: Memory) -> bool:
        if older.id == newer.id or (older.scope, older.detail.get("file")) != (newer.scope, newer.detail.get("file")):
            return False
        one, other = (self._loading.occasions(lines.file_of(memory)) for memory in (older, newer))
        return not one.isdisjoint(other)
