"""Facts that are at odds at the cursor, and the slots that share a story because of it.

A store of our own recorded its doubts and contests, so they are looked up. Those between another program's memories
have to be worked out: see `at_cursor`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from memscope_store.model.answers import Fact
from memscope_store.model.state import RETIRING
from memscope_store.model.turns import CONSOLIDATED
from memscope_store.views.lens import HOLDS, Lens

CONTRADICTED, DOUBTED, CONTESTED = "contradicted", "doubted", "contested"
# Whether the slot s was filed by another program. The first test lets SQLite use its index.
IS_OUTSIDE = f"s.variant != '' AND s.variant NOT IN {CONSOLIDATED}"
# The slots with a current fact in doubt, and those whose statements put it there.
DOUBTED_SLOTS = f"SELECT v.slot FROM versions v INDEXED BY doubts WHERE v.doubted_by IS NOT NULL AND {HOLDS}"
DOUBTING_SLOTS = f"""
SELECT o.slot FROM versions v INDEXED BY doubts CROSS JOIN observations o ON o.id = v.doubted_by
WHERE v.doubted_by IS NOT NULL AND {HOLDS} AND o.slot IS NOT NULL
"""
_MOST_LINKS = 6
# How far along the log, or back along a timeline, a replacement is looked for.
_NEARBY_EVENTS = 50


class Party(NamedTuple):
    slot: int
    fact: int


class Conflict(NamedTuple):
    kind: str
    earlier: Party
    later: Party
    # What a contradiction rests on, to finish "... because".
    ground: str = ""
    # How many words the two open with in common.
    alike: int = 0


class ConflictMap:
    """Contradictions, by slot."""

    def __init__(self, conflicts: Iterable[Conflict] = ()) -> None:
        self.by_slot: dict[int, list[Conflict]] = defaultdict(list)
        for conflict in conflicts:
            for slot in {conflict.earlier.slot, conflict.later.slot}:
                self.by_slot[slot].append(conflict)
        self.by_slot = dict(self.by_slot)
        # A chain of values that contradict each other counts once, as it does in the audit.
        self.count = 0
        seen: set[Party] = set()
        for slot, found in self.by_slot.items():
            for party in (side for each in found for side in (each.earlier, each.later) if side.slot == slot):
                if party not in seen:
                    self.count += 1
                    seen.update(self.chain(party))

    def chain(self, start: Party, most: int | None = None) -> list[Party]:
        """A fact and all that its contradictions lead to, the nearest first."""
        reached, seen = [start], {start}
        for party in reached:
            for conflict in self.by_slot.get(party.slot, ()):
                sides = {conflict.earlier, conflict.later}
                if party in sides:
                    reached += sides - seen
                    seen |= sides
            if most and len(reached) >= most:
                break
        return reached[:most]


def words_alike(sentences: Sequence[str]) -> int:
    """How many opening words they all share. Each is left with one of its own."""
    columns = zip(*(sentence.split(" ")[:-1] for sentence in sentences), strict=False)
    return sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, columns))


def has_outside_memories(lens: Lens) -> bool:
    return bool(lens.scalar(f"SELECT 1 FROM slots s WHERE {IS_OUTSIDE} LIMIT 1"))


def count_doubted(lens: Lens) -> int:
    where = f"v.doubted_by IS NOT NULL AND {HOLDS} AND {lens.in_scope('v')}"
    return int(lens.scalar(f"SELECT count(*) FROM versions v INDEXED BY doubts WHERE {where}"))


def doubts_cast_by(lens: Lens, facts: Sequence[Fact]) -> list[Conflict]:
    """The current facts that these may have replaced."""
    slots = {fact.id: fact.slot_id for fact in facts}
    if not slots:
        return []
    sql = f"""
    SELECT v.slot, v.fact, v.doubted_by FROM versions v INDEXED BY doubts
    WHERE v.doubted_by IS NOT NULL AND v.doubted_by IN ({", ".join(map(str, slots))}) AND {HOLDS}
    """
    return [Conflict(DOUBTED, Party(slot, fact), Party(slots[by], by)) for slot, fact, by in lens.rows(sql)]


def conflicts_of(lens: Lens, facts: Sequence[Fact], outside: ConflictMap) -> list[Conflict]:
    """All that one slot's current facts, given latest first, are party to."""
    if not facts:
        return []
    found = [*outside.by_slot.get(facts[0].slot_id, ()), *doubts_cast_by(lens, facts)]
    for fact in facts:
        if fact.outdated_by and (slot := _slot_of(lens, fact.outdated_by)):
            found.append(Conflict(DOUBTED, _party(fact), Party(slot, fact.outdated_by)))
    rivals = [fact for fact in facts if CONTESTED in fact.flags and fact.kind != "many"]
    found += [Conflict(CONTESTED, _party(earlier), _party(rivals[0])) for earlier in rivals[1:]]
    return list(dict.fromkeys(found))


def linked_slots(lens: Lens, slot: int, facts: Sequence[Fact], outside: ConflictMap) -> list[int]:
    """The other slots that are in conflict with this one, or that it replaced or was replaced from."""
    parties = [side for each in conflicts_of(lens, facts, outside) for side in (each.earlier, each.later)]
    parties += [party for fact in facts for party in outside.chain(_party(fact), _MOST_LINKS)]
    slots = [party.slot for party in parties] + _replaced_from(lens, slot)
    slots += [replaced for fact in facts for replaced in _replaced_by(lens, fact)]
    return [other for other in dict.fromkeys(slots) if other != slot][:_MOST_LINKS]


def _replaced_from(lens: Lens, slot: int) -> list[int]:
    sql = f"""
    SELECT o.slot FROM (
        SELECT decision, evidence FROM events WHERE slot = :slot AND known_at <= :until
        ORDER BY known_at DESC, seq DESC LIMIT {_NEARBY_EVENTS}) e
    JOIN observations o ON o.id = json_extract(e.evidence, '$.newer') WHERE e.decision IN {RETIRING} AND o.slot
    """
    return [other for (other,) in lens.rows(sql, slot=slot)]


def _replaced_by(lens: Lens, fact: Fact) -> list[int]:
    """A replacement is logged right after the statement that makes it, unless a repair accepted it later."""
    sql = f"""
    SELECT e.slot FROM (SELECT min(from_seq) AS seq FROM versions WHERE slot = :slot AND fact = :fact) stated
    CROSS JOIN events e ON e.seq BETWEEN stated.seq AND stated.seq + {_NEARBY_EVENTS}
    WHERE +e.known_at <= :until AND +e.decision IN {RETIRING} AND json_extract(e.evidence, '$.newer') = :fact
    UNION
    SELECT e.slot FROM versions v INDEXED BY doubts CROSS JOIN events e ON e.seq = v.to_seq
    WHERE v.doubted_by = :fact AND v.known_to <= :until AND json_extract(e.evidence, '$.newer') = :fact
    """
    return [slot for (slot,) in lens.rows(sql, slot=fact.slot_id, fact=fact.id)]


def _slot_of(lens: Lens, fact: int) -> int | None:
    slot: int | None = lens.scalar("SELECT slot FROM observations WHERE id = :fact", fact=fact)
    return slot


def _party(fact: Fact) -> Party:
    return Party(fact.slot_id, fact.id)
