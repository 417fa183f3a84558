"""Find and score the facts that a text is about.

The index only finds candidates. Its own scores would count rows from after the cursor and from other scopes.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from memscope_store.base.words import matching, terms
from memscope_store.log.word_index import INDEXED_QUOTE_BYTES
from memscope_store.model.turns import NOTE
from memscope_store.views.lens import HOLDS_IN_PLACE, NO_SUCH_SCOPE, Lens
from memscope_store.views.search.query import Query, Scorer, Stems, Wording, telling

# A term that matches this many facts is common: it narrows a search but does not start one.
COMMON = 48


@dataclass(frozen=True)
class Match:
    fact: int
    # The turn that first stated it.
    source: int
    text: str
    is_note: bool
    relevance: float
    # Each query word that was found, and the best field that has it.
    found: dict[str, str]
    # How much of the value the query spells out.
    names_value: float


class Worded(NamedTuple):
    """A fact as it was first stated."""

    fact: int
    source: int
    text: str
    is_note: bool
    wording: Wording


class Search:
    def __init__(self, lens: Lens, text: str) -> None:
        self.lens = lens
        self.query = Query(text)
        self.terms = self.query.terms
        senses = [sense for senses in self.query.senses.values() for sense in senses]
        self._current = {sense: self._facts([sense], retired=False) for sense in senses}
        self._scorer = Scorer(self.query, lambda sense: math.log(1 + COMMON / max(self.facts_with(sense), 1)))

    def facts_with(self, sense: Stems) -> int:
        """How many current facts have it, counting up to COMMON."""
        return len(self._current[sense])

    def current(self, wanted: int) -> list[Match]:
        rare = [found for found in self._current.values() if len(found) < COMMON]
        candidates = {fact for found in rare for fact in found}
        # Of each term, the closest sense that is common.
        common = [
            sense
            for senses in self.query.senses.values()
            if (sense := next((sense for sense in senses if self.facts_with(sense) == COMMON), None))
        ]
        if len(common) > 1:
            candidates.update(self._facts(common, retired=False))
        if common and len(candidates) < wanted:
            for sense in common:
                candidates.update(self._facts([sense], retired=False, most=max(wanted, COMMON)))
        return self._scored(candidates)

    def retired(self) -> list[Match]:
        rare = [sense for sense in self._current if self.facts_with(sense) < COMMON]
        return self._scored({fact for sense in rare for fact in self._facts([sense], retired=True, most=8)})

    def sources(self, most: int = 12) -> list[int]:
        """Turns that have the query's words, those with the most telling ones first."""
        sql = """
        SELECT s.id FROM source_words CROSS JOIN sources s ON s.id = source_words.rowid
        WHERE source_words MATCH :match AND s.known_at <= :until ORDER BY source_words.rowid DESC LIMIT :most
        """
        scores: dict[int, float] = {}
        each = [[term] for term in self.terms]
        searches = [[group] for group in each] + [each] * (len(each) > 1)
        for wanted in searches if self.lens.scope != NO_SUCH_SCOPE else []:
            found = self.lens.search(sql, match=matching(self.lens.scope, *wanted), most=COMMON).fetchall()
            for (source,) in found:
                scores[source] = scores.get(source, 0) + len(wanted) * math.log(1 + COMMON / len(found))
        return sorted(scores, key=lambda source: (-scores[source], -source))[:most]

    def share(self, found: set[str]) -> float:
        """How much of the query these terms cover, the rarer ones counting for more."""
        return sum(self._scorer.rarity[term] for term in found & self.terms.keys()) / self._scorer.total

    def fits(self, facts: Collection[int]) -> list[Match]:
        """Each fact's score by words, even if it has none of them."""
        return [Match(*each[:4], *self._scorer.fit(each.wording)) for each in worded(self.lens, facts)]

    def _facts(self, wanted: list[Stems], *, retired: bool, most: int = COMMON) -> list[int]:
        if self.lens.scope == NO_SUCH_SCOPE:
            return []
        versions = "SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id"
        state = f"EXISTS ({versions} AND {HOLDS_IN_PLACE})"
        if retired:
            state = f"NOT {state} AND EXISTS ({versions} AND v.known_from <= :until)"
        sql = f"""
        SELECT o.id FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
        WHERE fact_words MATCH :match AND {state} ORDER BY fact_words.rowid DESC LIMIT :most
        """
        return [fact for (fact,) in self.lens.search(sql, match=matching(self.lens.scope, *wanted), most=most)]

    def _scored(self, facts: Collection[int]) -> list[Match]:
        return [match for match in self.fits(facts) if match.found]


def worded(lens: Lens, facts: Iterable[int]) -> list[Worded]:
    """With its quote go the words of the question that it answered, or what an outside memory has beside its title."""
    sql = f"""
    SELECT o.id, o.source, t.kind, t.name, o.value,
           substr(CAST(s.body AS BLOB), o.start + 1, min(o.end - o.start, {INDEXED_QUOTE_BYTES})),
           iif(o.variant = '', NULL, json_extract(o.detail, '$.words')), json_extract(o.detail, '$.asked')
    FROM json_each(:facts) f CROSS JOIN observations o ON o.id = f.value
    CROSS JOIN slots t ON t.id = o.slot CROSS JOIN sources s ON s.id = o.source
    """
    found = []
    for fact, source, kind, name, value, quote, rest, asked in lens.rows(sql, facts=str(sorted(facts))):
        said = terms(f"{(quote or b'').decode(errors='ignore')} {rest or ''}") | set((asked or "").split())
        found.append(
            Worded(
                fact,
                source,
                str(value)[:INDEXED_QUOTE_BYTES],
                kind == NOTE,
                Wording(telling(name), telling(str(value)[:INDEXED_QUOTE_BYTES]), said),
            )
        )
    return found
