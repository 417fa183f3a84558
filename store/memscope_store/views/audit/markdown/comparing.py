"""Conflicts and duplicates among the lines that an agent has in its context at once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice

from memscope_store.capture import diary_lines, link
from memscope_store.capture.comparison import Known
from memscope_store.capture.link import DOUBTS, REPEATS
from memscope_store.formats.markdown.inline import gist
from memscope_store.views.audit.index import Index
from memscope_store.views.audit.markdown import lines
from memscope_store.views.audit.markdown.rivals import stances
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Memory, Survey
from memscope_store.views.audit.related import Conflict, Relations, statements_of
from memscope_store.views.audit.sameness import wording
from memscope_store.views.audit.wording import quoted
from memscope_store.views.fixes import MASKED
from memscope_store.views.lens import Lens

# Capture's other grounds read a change into the words. In a manual, "now" and "removed" seldom tell of one.
_SURE_GROUNDS = (
    "it says the opposite of the same thing",
    "it has the same subject and attribute",
    "it prefers the other of two things that exclude each other",
)
# However many lines are alike, each is held against only this many.
_MOST_COMPARED = 8
_MOST_WORDS, _MOST_DIFFERING = 14, 3
# Capture reads sentences. It makes nonsense of a list of options, of asides, and of code other than one last value.
_NOT_PLAIN = re.compile(r"^\W*`|[(\[{|=]|[.;] \w|`.*`.*`|`[^`]*`\W*\w")
_FIELD = re.compile(r"[^:]{1,30}: ")
# With this many lines in common, it is a passage or a file that was copied.
_COPIED_PASSAGE = 4
# A shorter line, such as "Run the tests", is a step in many lists.
_FEWEST_WORDS = 4
_KEEP_ONE = "# Keep one copy, in a file that loads whenever the others do."
_UNLESS_A_STEP = "# Keep one copy, unless each is a step of a procedure that would be incomplete without it."
_RULE = re.compile(r"\b(?:always|never|must|do not|don't|avoid|prefer)\b", re.IGNORECASE)


def relate(survey: Survey, found: Relations) -> None:
    standing = [memory for memory in survey.markdown if _is_a_claim(memory)]
    comparer = _Comparer(survey)
    pairs = {}
    for conflict, is_sure in (*comparer.read_as_statements(standing), *comparer.rivals(standing)):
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
        announces or lines.is_record(memory) or diary_lines.is_placeholder(memory.text)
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


def _stand_alike(lens: Lens, one: Memory, other: Memory) -> bool:
    """Under the same words. Of several headings, the first is the title of the file."""
    above = {(lines.headings_of(m)[1:] or lines.headings_of(m), lines.lead_in(lens, m)) for m in (one, other)}
    return len(above) == 1


def _may_be_a_step(lens: Lens, copy: Memory, kept: Memory) -> bool:
    """Whether the list that the copy stands in may be incomplete without it."""
    if lines.is_numbered(lens, copy):
        return True
    if _stand_alike(lens, copy, kept):
        return False
    is_narrow = bool(lines.setting_of(lens, copy) or lines.lead_in(lens, copy))
    return bool(lines.setting_of(lens, kept)) or (is_narrow and not _RULE.match(gist(copy.text)))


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
            if not _is_plain(memory):
                continue
            text = gist(memory.text)
            statements = [said for said in statements_of(text, "") if said.mood is None and not said.rejected]
            for said in statements:
                near = {entry.known.id: entry for entry in index.near(said) if self._meet(entry.memories[0], memory)}
                for each in link.best_links(said, None, [entry.known for entry in near.values()]) if near else ():
                    if each.effect != REPEATS:
                        older = near[each.fact.id].memories[0]
                        is_sure = (
                            each.effect != DOUBTS and each.ground in _SURE_GROUNDS and _differ_little(older, memory)
                        )
                        yield Conflict(older, memory, each.ground), is_sure
            for n, said in enumerate(statements):
                if not (said.tells_an_event or diary_lines.is_deed(text)):
                    index.add(Known(hash((memory.id, n)), f"{memory.id}/{n}", text, said.frame, None), memory)

    def copies(self, memories: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
        alike: dict[Hashable, list[Memory]] = defaultdict(list)
        for memory in memories:
            if MASKED in memory.text:
                continue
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
        # Each procedure needs all its steps. Only a copy of the whole procedure repeats them.
        if any(lines.is_numbered(self._lens, memory) for memory in (older, newer)):
            return lines.file_of(older) != lines.file_of(newer) and _stand_alike(self._lens, older, newer)
        return self.are_about_the_same(older, newer) or all(map(self._is_a_general_rule, (older, newer)))

    def _is_a_general_rule(self, memory: Memory) -> bool:
        is_near_the_top = len(lines.headings_of(memory)) <= 2 and not lines.lead_in(self._lens, memory)
        return is_near_the_top and bool(_RULE.match(gist(memory.text)))

    def _meet(self, older: Memory, newer: Memory) -> bool:
        if older.id == newer.id or (older.scope, older.detail.get("file")) != (newer.scope, newer.detail.get("file")):
            return False
        return not self._workspace.occasions(older).isdisjoint(self._workspace.occasions(newer))


def duplicates(survey: Survey, clusters: Iterable[Sequence[Memory]]) -> Iterator[Flaw]:
    by_files: dict[tuple[str, ...], list[Sequence[Memory]]] = defaultdict(list)
    for cluster in clusters:
        by_files[tuple(sorted({lines.file_of(memory) for memory in cluster}))].append(cluster)
    for files, shared in by_files.items():
        if len(shared) < _COPIED_PASSAGE:
            yield from (_duplicate(survey, cluster) for cluster in shared)
            continue
        where = f"each of {' and '.join(files)}, which load together" if files[1:] else f"{files[0]} more than once"
        facts = tuple(memory.id for cluster in shared for memory in cluster)
        reason = f"The same {len(shared):,} lines are in {where}."
        yield Flaw("duplicate", shared[0][0].scope, reason, facts, len(facts), files, _KEEP_ONE)


def _duplicate(survey: Survey, cluster: Sequence[Memory]) -> Flaw:
    places = ", ".join(map(lines.place_of, cluster[:3])) + ", and more" * (len(cluster) > 3)
    reason = f"{quoted(cluster[0].text)} is written {len(cluster):,} times in what loads together: {places}."
    fix = _without_copies(survey, cluster) or _KEEP_ONE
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
    if any(_may_be_a_step(survey.lens, copy, kept) for copy in copies):
        return _UNLESS_A_STEP
    return workspace.deletion(*copies)
