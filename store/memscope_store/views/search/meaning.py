"""How near in meaning a query is to facts and to the user's sentences.

A nearness rests on the two texts alone, so nothing from another scope or from after the cursor can move it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from memscope_store.base import embedding
from memscope_store.views.lens import HOLDS_IN_PLACE, Lens

if TYPE_CHECKING:
    from memscope_store.views.search.vectors import Table, Vector

# Unrelated texts reach about this cosine by chance, so only what lies above it counts.
_CHANCE = 0.15
# Words in common count for at most about 1, and a good paraphrase has a cosine near 0.6.
_WEIGHT = 1.5
_BATCH = 64
_CURRENT = f"""
SELECT o.id FROM json_each(:facts) f CROSS JOIN observations o ON o.id = f.value
WHERE EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND {HOLDS_IN_PLACE})
"""


class Nearness:
    """What meaning adds to the relevance of each text of a table."""

    def __init__(self, table: "Table", query: "Vector") -> None:
        self._table = table
        self._gains = (_WEIGHT * (table.cosines(query) - _CHANCE)).clip(0)

    def of(self, owner: int) -> float:
        """A turn is as near as its nearest sentence."""
        return max((float(self._gains[row]) for row in self._table.rows_of.get(owner, ())), default=0.0)

    def of_text(self, text: str) -> float:
        return 0.0 if (row := self._table.rows.get(text)) is None else float(self._gains[row])

    def nearest(self) -> Iterator[int]:
        """Owners, from any time. One may come more than once."""
        (rows,) = self._gains.nonzero()
        for row in rows[(-self._gains[rows]).argsort()]:
            yield from reversed(self._table.owners[row])


class Meaning:
    def __init__(self, lens: Lens, query: str, speakers: Iterable[str] = ()) -> None:
        """The names of `speakers` are left out of the query: they would draw it to each greeting that has them."""
        query = query[:10_000]
        for name in sorted(speakers):
            query = re.sub(rf"\b{re.escape(name)}\b(?:['’]s)?", "", query, flags=re.IGNORECASE)
        # First, so that a missing extra is named before numpy is missed.
        self._query = embedding.search_vector(query)
        from memscope_store.views.search.vectors import vectors_of

        self._lens, self._vectors = lens, vectors_of(lens, len(self._query))

    @cached_property
    def facts(self) -> Nearness:
        return Nearness(self._vectors.facts(self._lens), self._query)

    @cached_property
    def sentences(self) -> Nearness:
        return Nearness(self._vectors.sentences(self._lens), self._query)

    def current_facts(self, most: int) -> list[int]:
        """The nearest that hold at the cursor, nearest first."""
        found: list[int] = []
        nearest = self.facts.nearest()
        while len(found) < most and (batch := list(islice(nearest, _BATCH))):
            current = {fact for (fact,) in self._lens.rows(_CURRENT, facts=str(batch))}
            found += [fact for fact in batch if fact in current]
        return found[:most]

    def turns(self, most: int, last_source: int) -> set[int]:
        return set(islice((source for source in self.sentences.nearest() if source <= last_source), most))
