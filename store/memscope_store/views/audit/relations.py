"""Weigh each outside memory against its owner's earlier ones, as capture would have when it was written."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from memscope_store.capture import diary_lines, link
from memscope_store.capture.comparison import Known
from memscope_store.capture.link import DOUBTS, REPEATS
from memscope_store.capture.statements import LONGEST_PARSED, Statement, frame_of_all
from memscope_store.log.rows import unpack
from memscope_store.model.turns import NOTE
from memscope_store.views.audit import POSSIBLE
from memscope_store.views.audit.index import Entry, Index
from memscope_store.views.audit.memories import Memory, Survey
from memscope_store.views.audit.related import Conflict, Relations, passages_of, statements_of
from memscope_store.views.audit.sameness import is_reworded, wording
from memscope_store.views.audit.wording import counted
from memscope_store.views.fixes import MASKED
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names

# Below this many memories, beside those of the largest owner, other processes take longer to start than they save.
_WORTH_SPREADING = 3000


def relations(survey: Survey) -> Relations:
    found = Relations()
    for part in _of_each_owner(survey):
        found.add(part)
    _add_judged(survey, found)
    _note_limits(survey, found)
    if survey.markdown:
        from memscope_store.views.audit.markdown.comparing import relate

        relate(survey, found)
    return found


def _of_each_owner(survey: Survey) -> Iterator[Relations]:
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
    found, index, worded = Relations(), Index(), dict[object, Memory]()
    owner, memories = owned
    for memory in memories:
        advance()
        if diary_lines.is_placeholder(memory.text):
            continue
        passages = passages_of(memory.text)
        read = [statements_of(passage, owner) for passage in passages]
        statements = [said for each in read for said in each]
        found.unread += not any(map(_is_understood, statements))
        found.cut_short += any(len(passage) > LONGEST_PARSED for passage in passages)
        # Under a key, "yes" or "Porto" means something only together with that key.
        bare = memory.kind != NOTE and memory.text.count(" ") < 3 and not any(said.pair for said in statements)
        key = memory.name if bare else None
        twin = worded.setdefault((key, memory.speaker, wording(memory.text)), memory)
        # Two credentials of one length are masked alike.
        if twin is not memory and MASKED not in memory.text:
            found.duplicates.append((twin, memory))
        for number, each in enumerate(read):
            _weigh(each, memory, number, index, found)
    return found


def _add_judged(survey: Survey, found: Relations) -> None:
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


def _is_understood(said: Statement) -> bool:
    return said.clause.verb_token is not None and (bool(said.frame.values) or said.frame.negated)


def _weigh(statements: list[Statement], memory: Memory, passage: int, index: Index, found: Relations) -> None:
    # A record may tell of a change, and so contradict what stood before. Nothing later makes it untrue.
    is_record = diary_lines.is_diary_line(memory.text) or diary_lines.is_deed(memory.text)
    standing = []
    for said in (said for said in statements if said.mood is None and not said.rejected):
        near = {entry.known.id: entry for entry in index.near(said) if not passage or entry.memories[-1] is not memory}
        links = link.best_links(said, memory.speaker, [entry.known for entry in near.values()])
        for each in links:
            entry = near[each.fact.id]
            if each.effect == REPEATS:
                _repeat(entry, memory, found)
            elif each.effect == DOUBTS:
                found.possible += [
                    Conflict(older, memory, each.ground) for older in entry.memories[-1:] if not is_record
                ]
            else:
                found.conflicts += [Conflict(older, memory, each.ground) for older in entry.memories]
                index.remove(entry)
        if not (is_record or said.tells_an_event) and not any(each.effect == REPEATS for each in links):
            standing.append(said)
    for n, said in enumerate(standing):
        # A clean statement stands by itself. Any other may depend on the rest of its memory.
        frame = said.frame if said.pair else frame_of_all(statements)
        hedged, name = "hedge" in said.cues, f"{memory.id}/{passage}/{n}"
        known = Known(hash((memory.id, passage, n)), name, memory.text, frame, memory.speaker, hedged=hedged)
        index.add(known, memory)


def _repeat(entry: Entry, memory: Memory, found: Relations) -> None:
    # A frame leaves out "since May", so the same frame is not yet the same memory.
    last = entry.memories[-1]
    if last.text != memory.text and MASKED not in memory.text and is_reworded(last.text, memory.text):
        found.duplicates.append((last, memory))
    entry.memories.append(memory)


def _by_owner(survey: Survey) -> list[list[Memory]]:
    groups: dict[tuple[int, bool, str], list[Memory]] = defaultdict(list)
    for memory in (memory for memory in survey.outside if not memory.is_markdown):
        groups[memory.scope, memory.ownerless, memory.entity].append(memory)
    ownerless = {key: memories for key, memories in groups.items() if key[1]}
    if not ownerless:
        return list(groups.values())
    count = counted(sum(map(len, ownerless.values())), "memory has", "memories have")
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


def _note_limits(survey: Survey, found: Relations) -> None:
    if found.unread:
        count = counted(found.unread, "memory", "memories")
        survey.not_checked.append(
            f"Conflicts in {count} with no subject and value that capture could read. It reads plain English only."
        )
        if 1 < found.unread == len(survey.outside):
            survey.not_run.setdefault("conflict", "no memory is in the plain English that capture reads")
    if found.cut_short:
        count = counted(found.cut_short, "memory has", "memories have")
        cause = f"{count} a sentence of over {LONGEST_PARSED} characters, of which only that many are read"
        survey.could_not_run("conflict", "Some conflicts", cause)
        survey.not_run[POSSIBLE] = cause
