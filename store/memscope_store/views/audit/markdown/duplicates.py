"""Lines that are written more than once, and which copies can go."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from memscope_store.formats.markdown.inline import gist
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import quoted
from memscope_store.views.conflicts import lines
from memscope_store.views.conflicts.between_lines import RULE, stand_alike
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.lens import Lens
from memscope_store.views.loading import Loading

# With this many lines in common, it is a passage or a file that was copied.
_COPIED_PASSAGE = 4
_KEEP_ONE = "# Keep one copy, in a file that loads whenever the others do."
_UNLESS_A_STEP = "# Keep one copy, unless each is a step of a procedure that would be incomplete without it."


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
    places = ", ".join(map(lines.place_of, cluster[:3])) + (", and more" if len(cluster) > 3 else "")
    reason = f"{quoted(cluster[0].text)} is written {len(cluster):,} times in what loads together: {places}."
    fix = _without_copies(survey, cluster) or _KEEP_ONE
    return Flaw("duplicate", cluster[0].scope, reason, tuple(memory.id for memory in cluster), len(cluster), fix=fix)


def _without_copies(survey: Survey, cluster: Sequence[Memory]) -> str | None:
    """Plain only if the copies are exact, and the one that stays is shown whenever any of the others would be."""
    loading = Loading.of(survey.lens)
    shown = [memory for memory in reversed(cluster) if "not_loaded" not in memory.detail["markdown"]]
    if not shown or len({gist(memory.text) for memory in cluster}) > 1:
        return None
    kept = max(shown, key=lambda m: (len(loading.occasions(lines.file_of(m))), -len(lines.setting_of(survey.lens, m))))
    copies = [memory for memory in cluster if memory is not kept]
    if not all(loading.occasions(lines.file_of(copy)) <= loading.occasions(lines.file_of(kept)) for copy in copies):
        return None
    if any(_may_be_a_step(survey.lens, copy, kept) for copy in copies):
        return _UNLESS_A_STEP
    return Workspace.of(survey).deletion(*copies)


def _may_be_a_step(lens: Lens, copy: Memory, kept: Memory) -> bool:
    """Whether the list that the copy stands in may be incomplete without it."""
    if lines.is_numbered(lens, copy):
        return True
    if stand_alike(lens, copy, kept):
        return False
    is_narrow = bool(lines.setting_of(lens, copy) or lines.lead_in(lens, copy))
    return bool(lines.setting_of(lens, kept)) or (is_narrow and not RULE.match(gist(copy.text)))
