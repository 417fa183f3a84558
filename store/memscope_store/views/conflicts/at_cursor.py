"""The audit's conflicts between outside memories, for a cursor that keeps moving.

Each memory is weighed against earlier ones only. So a scope that has not changed keeps its answer, and so does any
earlier day on which it held just the first part of the same memories.
"""

from array import array
from collections import defaultdict, deque
from typing import NamedTuple

from memscope_store.base.progress import Progress, unwatched
from memscope_store.views.conflicts.finding import relations
from memscope_store.views.conflicts.memories import Memories
from memscope_store.views.conflicts.recorded import CONTRADICTED, IS_OUTSIDE, Conflict, Party, words_alike
from memscope_store.views.lens import HOLDS_IN_PLACE, Lens
from memscope_store.views.overview import scope_names

_ANSWERS_PER_SCOPE = 16


class Standing(NamedTuple):
    """A conflict, and the stretch of the log over which both its facts are current."""

    conflict: Conflict
    scope: str
    start: int
    end: int


class _Solved(NamedTuple):
    # A hash of each memory, in the order weighed.
    memories: "array[int]"
    conflicts: list[Conflict]


class OutsideConflicts:
    def __init__(self) -> None:
        self._solved: dict[tuple[str, int], deque[_Solved]] = defaultdict(lambda: deque(maxlen=_ANSWERS_PER_SCOPE))

    def find(self, lens: Lens, progress: Progress = unwatched) -> list[Standing]:
        # Memories of no known owner are compared only while the file has few scopes.
        owners = len(scope_names(lens, 3))
        found = []
        for scope, live in _live_memories(lens, progress).items():
            name, memories = lens.name_of(scope), array("q", live.values())
            earlier = self._solved[name, owners]
            solved = next((each for each in earlier if each.memories[: len(memories)] == memories), None)
            if solved is None:
                earlier.appendleft(solved := _Solved(memories, _weigh(lens.within(name), progress)))
            for conflict in (each for each in solved.conflicts if each.later.fact in live):
                progress("Dating conflicts", 0, None)
                found.append(Standing(conflict, name, *_both_current(lens, conflict)))
        return found


def _live_memories(lens: Lens, progress: Progress) -> dict[int, dict[int, int]]:
    sql = f"""
    SELECT s.scope, v.fact, v.slot, v.observation, v.value FROM slots s CROSS JOIN versions v ON v.slot = s.id
    WHERE {IS_OUTSIDE} AND {lens.in_scope("s")} AND {HOLDS_IN_PLACE} ORDER BY v.known_from, v.observation
    """
    scopes: dict[int, dict[int, int]] = defaultdict(dict)
    for row in lens.rows(sql):
        progress("Listing memories", 0, None)
        scopes[row[0]][row[1]] = hash(row)
    return scopes


def _weigh(lens: Lens, progress: Progress) -> list[Conflict]:
    """What `conflicting_pairs` gives, but with `progress`, through which the work is paused or dropped."""
    pairs = {}
    for older, newer, ground in relations(Memories(lens, progress)).conflicts:
        parties = Party(older.slot, older.id), Party(newer.slot, newer.id)
        pairs[parties] = Conflict(CONTRADICTED, *parties, ground, words_alike([older.text, newer.text]))
    return list(pairs.values())


def _both_current(lens: Lens, conflict: Conflict) -> tuple[int, int]:
    sql = "SELECT min(known_from), max(known_to) FROM versions WHERE slot = :slot AND fact = :fact"
    lives = [lens.rows(sql, **party._asdict()).fetchone() for party in (conflict.earlier, conflict.later)]
    return max(start for start, _ in lives), min(end for _, end in lives)
