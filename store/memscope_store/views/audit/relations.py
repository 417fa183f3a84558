"""Weigh each outside memory against its owner's earlier ones, as capture would have when it was written."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memscope_store.capture import link
from memscope_store.capture.notes import LONGEST_READ, weigh_notes
from memscope_store.capture.shapes import NoteReader
from memscope_store.capture.statements import STATES, Known, Statement
from memscope_store.log.rows import unpack
from memscope_store.model.turns import NOTE
from memscope_store.views.audit.index import Entry, Index
from memscope_store.views.audit.memories import Memory, Survey
from memscope_store.views.audit.sameness import gist, wording
from memscope_store.views.audit.wording import counted
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names


class Conflict(NamedTuple):
    older: Memory
    newer: Memory
    # What the link rests on, to finish "... because".
    ground: str


@dataclass
class Relations:
    conflicts: list[Conflict] = field(default_factory=list)
    duplicates: list[tuple[Memory, Memory]] = field(default_factory=list)


def relations(survey: Survey) -> Relations:
    found, done, unread = Relations(), 0, 0
    read = NoteReader().read
    for memories in _by_owner(survey):
        index, worded = Index(), dict[object, Memory]()
        owner = memories[0].entity or survey.lens.name_of(memories[0].scope)
        for memory in memories:
            survey.progress("Comparing memories", done := done + 1, len(survey.outside))
            statements = read(memory.text, owner)
            understood = any(said.value or said.frame.negated for said in statements)
            unread += not understood
            # Under a key, "yes" or "Porto" means something only together with that key.
            key = memory.name if memory.kind != NOTE and not understood and memory.text.count(" ") < 3 else None
            twin = worded.setdefault((key, memory.speaker, wording(memory.text)), memory)
            if twin is not memory:
                found.duplicates.append((twin, memory))
            for statement in statements:
                _weigh(statement, memory, index, found)
    _note_limits(survey, unread)
    return found


def _weigh(statement: Statement, memory: Memory, index: Index, found: Relations) -> None:
    frame = statement.frame
    if memory.speaker and not frame.phrases:
        statement = replace(statement, frame=(frame := replace(frame, speaker=memory.speaker)))
    near = [entry for entry in index.near(statement) if entry.memories[-1] is not memory]
    same = next((entry for entry in near if entry.known.frame == frame), None)
    links = [
        (its_link, entry) for entry in near if entry is not same and (its_link := weigh_notes(statement, entry.known))
    ]
    same = same or next((entry for its_link, entry in links if its_link.effect == link.REPEATS), None)
    against = [pair for pair in links if pair[0].effect != link.REPEATS]
    if same:
        _repeat(same, memory, found)
    for its_link in link.strongest([its_link for its_link, _ in against]):
        entry = next(entry for other, entry in against if other is its_link)
        found.conflicts += [Conflict(older, memory, its_link.ground) for older in entry.memories]
        index.remove(entry)
    stands = bool(statement.name and statement.value) or frame.negated
    if not same and stands and statement.durable and statement.act == STATES:
        index.add(Known(str(memory.id), statement.value, frame, False, statement.hedged, statement.lane), memory)


def _repeat(entry: Entry, memory: Memory, found: Relations) -> None:
    # A frame leaves out "since May", so the same frame is not yet the same memory.
    last = entry.memories[-1]
    if last.text != memory.text and gist(last.text) == gist(memory.text):
        found.duplicates.append((last, memory))
    entry.memories.append(memory)


def _by_owner(survey: Survey) -> list[list[Memory]]:
    groups: dict[tuple[int, bool, str], list[Memory]] = defaultdict(list)
    for memory in survey.outside:
        groups[memory.scope, memory.ownerless, memory.entity].append(memory)
    ownerless = {key: memories for key, memories in groups.items() if key[1]}
    if not ownerless:
        return list(groups.values())
    count = counted(sum(map(len, ownerless.values())), "memory has", "memories have")
    if _has_several_owners(survey.lens):
        survey.not_checked.append(f"Conflicts and duplicates where {count} no known owner, in a file with several.")
        return [memories for key, memories in groups.items() if key not in ownerless]
    survey.not_checked.append(f"Whose they are: {count} no known owner. They were compared as one person's.")
    return list(groups.values())


def _has_several_owners(lens: Lens) -> bool:
    """Two besides the scope of the ownerless, or a file that names several and does not say whose each memory is."""
    sql = "SELECT evidence FROM events WHERE decision IS NULL AND rule = 'import'"
    return len(scope_names(lens, 3)) > 2 or any(unpack(row[0]).get("several_owners") for row in lens.rows(sql))


def _note_limits(survey: Survey, unread: int) -> None:
    if unread:
        survey.not_checked.append(
            f"Conflicts in {counted(unread, 'memory', 'memories')} with no subject and value that capture could read."
            " It reads plain English only."
        )
    if long := sum(len(memory.text) > LONGEST_READ for memory in survey.outside):
        survey.not_checked.append(
            f"Conflicts beyond the first {LONGEST_READ} characters of {counted(long, 'memory', 'memories')}."
        )
