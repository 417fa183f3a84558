"""Weigh each outside memory against its owner's earlier ones, as capture would have when it was written."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from memscope_store.capture import diary_lines
from memscope_store.capture.link import DOUBTS, REPEATS
from memscope_store.capture.statements import LONGEST_PARSED
from memscope_store.log.rows import unpack
from memscope_store.model.turns import NOTE
from memscope_store.views.conflicts.judging import Judge
from memscope_store.views.conflicts.memories import Conflict, Memories, Memory, Relations
from memscope_store.views.conflicts.sameness import is_reworded, wording
from memscope_store.views.fixes import MASKED
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names

POSSIBLE = "possible-conflict"
# Below this many memories, beside those of the largest owner, other processes take longer to start than they save.
_WORTH_SPREADING = 3000


def relations(survey: Memories) -> Relations:
    found = Relations()
    for part in _of_each_owner(survey):
        found.add(part)
    _add_judged(survey, found)
    _note_limits(survey, found)
    if survey.markdown:
        from memscope_store.views.conflicts.between_lines import relate

        relate(survey, found)
    sure = {memory.id for older, newer, _ in found.conflicts for memory in (older, newer)}
    found.possible = [doubt for doubt in found.possible if not {doubt.older.id, doubt.newer.id} <= sure]
    return found


def _of_each_owner(survey: Memories) -> Iterator[Relations]:
    owners = [(each[0].entity or survey.lens.name_of(each[0].scope), each) for each in _by_owner(survey)]
    sizes, done = [len(memories) for _, memories in owners], 0

    def advance(count: int = 1) -> None:
        nonlocal done
        survey.progress("Comparing memories", done := done + count, len(survey.outside))

    if not survey.spread or sum(sizes) - max(sizes, default=0) < _WORTH_SPREADING:
        yield from (_among(owner, advance) for owner in owners)
        return
    for size, part in zip(sizes, survey.spread(_among, owners), strict=True):
        advance(size)
        yield part


def _among(owned: tuple[str, list[Memory]], advance: Callable[[], None] = lambda: None) -> Relations:
    """One owner's memories, after that owner's name."""
    owner, memories = owned
    found, judge, worded = Relations(), Judge(owner, len(memories)), dict[object, Memory]()
    for number, memory in enumerate(memories):
        advance()
        if diary_lines.is_placeholder(memory.text):
            continue
        heard = judge.hear(number, memory.text, memory.speaker)
        found.unread += not heard.understood
        found.cut_short += heard.cut_short
        # Under a key, "yes" or "Porto" means something only together with that key.
        bare = memory.kind != NOTE and memory.text.count(" ") < 3 and not heard.has_pair
        twin = worded.setdefault((memory.name if bare else None, memory.speaker, wording(memory.text)), memory)
        # Two credentials of one length are masked alike.
        if twin is not memory and MASKED not in memory.text:
            found.duplicates.append((twin, memory))
        for earlier, effect, ground in heard.verdicts:
            older = memories[earlier]
            if effect != REPEATS:
                (found.possible if effect == DOUBTS else found.conflicts).append(Conflict(older, memory, ground))
            # A frame leaves out "since May", so the same frame is not yet the same memory.
            elif older.text != memory.text and MASKED not in memory.text and is_reworded(older.text, memory.text):
                found.duplicates.append((older, memory))
    return found


def _add_judged(survey: Memories, found: Relations) -> None:
    """A conflict that the store itself recorded stands in place of our own reading of that pair."""
    if not (accusers := [memory for memory in survey.outside if "rivals" in memory.detail]):
        return
    live = {memory.variant: (order, memory) for order, memory in enumerate(survey.outside)}
    judged = {}
    for memory in accusers:
        store = memory.variant.partition(":")[0]
        for key, reason in memory.detail["rivals"].items():
            if (rival := live.get(f"{store}:{key}")) and rival[1].scope == memory.scope:
                (_, older), (_, newer) = sorted((rival, live[memory.variant]), key=lambda pair: pair[0])
                why = f" ({reason.rstrip('.')})" if reason else ""
                judged[older.id, newer.id] = Conflict(older, newer, f"{store} judged that they conflict{why}")
    ours = [each for each in found.conflicts if (each.older.id, each.newer.id) not in judged]
    found.conflicts = [*ours, *judged.values()]


def _by_owner(survey: Memories) -> list[list[Memory]]:
    groups: dict[tuple[int, bool, str], list[Memory]] = defaultdict(list)
    for memory in (memory for memory in survey.outside if not memory.is_markdown):
        groups[memory.scope, memory.ownerless, memory.entity].append(memory)
    ownerless = {key: memories for key, memories in groups.items() if key[1]}
    if not ownerless:
        return list(groups.values())
    count = _counted(sum(map(len, ownerless.values())), "memory has", "memories have")
    if _has_several_owners(survey.lens):
        survey.not_checked.append(f"Conflicts and duplicates where {count} no known owner, in a file with several.")
        cause = f"{count} no known owner, in a file with several (for mem0, name its vector store with --vectors)"
        survey.not_run |= dict.fromkeys(("conflict", "duplicate", POSSIBLE), cause)
        return [memories for key, memories in groups.items() if key not in ownerless]
    survey.not_checked.append(f"Whose they are: {count} no known owner. They were compared as one person's.")
    return list(groups.values())


def _has_several_owners(lens: Lens) -> bool:
    """Two besides the scope of the ownerless, or a file that names several and does not say whose each memory is."""
    sql = "SELECT evidence FROM events WHERE decision IS NULL AND rule = 'import'"
    return len(scope_names(lens, 3)) > 2 or any(unpack(row[0]).get("several_owners") for row in lens.rows(sql))


def _note_limits(survey: Memories, found: Relations) -> None:
    if found.unread:
        count = _counted(found.unread, "memory", "memories")
        survey.not_checked.append(
            f"Conflicts in {count} with no subject and value that capture could read. It reads plain English only."
        )
        if 1 < found.unread == len(survey.outside):
            survey.not_run.setdefault("conflict", "no memory is in the plain English that capture reads")
    if found.cut_short:
        count = _counted(found.cut_short, "memory has", "memories have")
        cause = f"{count} a sentence of over {LONGEST_PARSED} characters, of which only that many are read"
        survey.could_not_run("conflict", "Some conflicts", cause)
        survey.not_run[POSSIBLE] = cause


def _counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
