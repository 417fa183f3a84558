"""Capture's search for current facts by word.

The index on disk keeps retired facts too, and sees a new one only after a flush. So the facts stated since capture
began are indexed here, and the disk is asked only for older ones.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import merge
from itertools import groupby

from memscope_store.base.words import terms
from memscope_store.log import lookups
from memscope_store.log.appender import Appender, Heard
from memscope_store.log.lookups import PER_WORD, Found, Group
from memscope_store.log.projector import fact_text
from memscope_store.log.rows import unpack
from memscope_store.model.state import ACCEPTED, Decision

_MOST_FACTS, _MOST_SEARCHES, _MOST_SAYINGS = 100_000, 20_000, 2000
# The facts that have a term, oldest first, each with its slot.
_Having = dict[int, int]


class CurrentFacts:
    def __init__(self, log: Appender) -> None:
        self._log = log
        # How many facts the log had begun when this was last in step with it. None until capture first asks.
        self._begun: int | None = None
        self._indexed = 0
        # The last observation and slot that came before the facts that are indexed here.
        self._last_on_disk = self._last_slot = 0
        self._having: defaultdict[int, dict[str, _Having]] = defaultdict(dict)
        self._older: dict[tuple[int, tuple[Group, ...]], list[Found]] = {}
        self._has_older: dict[int, bool] = {}
        self._sayings: dict[int, lookups.Saying] = {}

    def note(self, heard: Heard, decision: Decision) -> None:
        """Give it the first decision on each claim."""
        if self._begun is None or not (said := heard.said) or said.slot is None:
            return
        if decision.decision == ACCEPTED:
            if len(self._sayings) > _MOST_SAYINGS:
                self._sayings.clear()
            quote = (heard.body or b"")[said.start : min(said.end, said.start + lookups.LONGEST_QUOTE)]
            asked = unpack(said.detail).get("asked")
            self._sayings[said.id] = quote.decode(errors="ignore"), heard.source.speaker, asked
        if decision.fact != said.id:
            return
        self._begun += 1
        if decision.decision == ACCEPTED and not said.variant:
            self._indexed += 1
            having = self._having[heard.scope.id]
            for term in terms(fact_text(self._log.slots.get(said.slot), said, heard.body)):
                having.setdefault(term, {})[said.id] = said.slot

    def saying(self, observation: int) -> lookups.Saying:
        return self._sayings.get(observation) or lookups.saying(self._log, observation)

    def with_words(self, scope: int, groups: Sequence[Group]) -> list[Found]:
        """What `lookups.current_with_words` gives."""
        # A repair or an import begins facts that are not noted here.
        if self._begun != self._log.slots.facts_begun or self._indexed > _MOST_FACTS:
            self._start_again()
        if scope not in self._has_older:
            self._has_older[scope] = lookups.has_slots(self._log, scope, self._last_slot)
        return lookups.by_each_group(groups, lambda *wanted: self._latest(scope, wanted))

    def _start_again(self) -> None:
        self._begun, self._indexed = self._log.slots.facts_begun, 0
        self._last_on_disk, self._last_slot = self._log.last_observation, self._log.slots.last_id
        for cache in (self._having, self._older, self._has_older):
            cache.clear()

    def _latest(self, scope: int, groups: tuple[Group, ...]) -> list[Found]:
        having = self._having[scope]
        lists = [[having[term] for term in having.keys() & group] for group in groups]
        found = self._latest_in_all(lists) if all(lists) else []
        if len(found) < PER_WORD and self._has_older[scope]:
            found += self._from_disk(scope, groups)[: PER_WORD - len(found)]
        return found

    def _latest_in_all(self, groups: list[list[_Having]]) -> list[Found]:
        """Retired facts are dropped as they are met, so that each is passed over only once."""
        rarest, *others = sorted(groups, key=lambda group: sum(map(len, group))) if groups[1:] else groups
        facts = _latest_first(rarest)
        for group in others:
            facts = filter(_is_in(group), facts)
        found, retired = [], []
        for fact in facts:
            slot = rarest[0].get(fact) or next(each[fact] for each in rarest if fact in each)
            if fact not in self._log.slots.get(slot).held:
                retired.append(fact)
                continue
            found.append((slot, fact))
            if len(found) == PER_WORD:
                break
        for fact in retired:
            for having in rarest:
                having.pop(fact, None)
        return found

    def _from_disk(self, scope: int, groups: tuple[Group, ...]) -> list[Found]:
        found = self._older.get((scope, groups))
        if found is None or any(fact not in self._log.slots.get(slot).held for slot, fact in found):
            if len(self._older) > _MOST_SEARCHES:
                self._older.clear()
            found = self._older[scope, groups] = lookups.latest_current(self._log, scope, groups, self._last_on_disk)
        return found


def _latest_first(group: list[_Having]) -> Iterable[int]:
    if len(group) == 1:
        return reversed(group[0])
    return (fact for fact, _ in groupby(merge(*map(reversed, group), reverse=True)))


def _is_in(group: list[_Having]) -> Callable[[int], bool]:
    return group[0].__contains__ if len(group) == 1 else lambda fact: any(fact in having for having in group)
