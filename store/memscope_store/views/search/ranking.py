"""Rank the facts that a query finds."""

from dataclasses import replace
from typing import NamedTuple

from memscope_store.base.words import terms
from memscope_store.model.answers import Fact
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.facts import CURRENT, fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.search.fact_search import Match, Search
from memscope_store.views.search.meaning import Meaning
from memscope_store.views.successors import successor

# A match on a retired fact leads to its successor, but counts for less than a direct match.
_EARLIER_VALUE = 0.7
# A successor in another slot need not repeat the subject, so the old fact's words stand in for its own.
_EARLIER_WORDING = 0.95
# A rejected option shares its slot's words, and must not pass for its value.
_REJECTION = 0.5
_ASKS_FOR_REJECTIONS = terms("why not reject rejected against instead alternative option considered")


class Row(NamedTuple):
    score: float
    relevance: float
    fact: Fact
    # Each query word that was found, and where.
    found: dict[str, str]


def ranked_facts(lens: Lens, query: str, k: int) -> list[Row]:
    weight, search = lens.policy(lens.scope).fading.recall_weight, Search(lens, query)
    rows: dict[int, Row] = {}
    matches = [*search.current(k), *search.retired()]
    if lens.by_meaning and search.terms:
        matches = _with_meaning(search, matches, Meaning(lens, query), k)
    for match in best_first(matches):
        # A score is never above its match, so nothing further down can get in once k are safely ahead.
        if len(rows) >= k and match.relevance < sorted(row.score for row in rows.values())[-k]:
            break
        if row := fact_row(lens, query, match.fact, match.relevance, match.found):
            keep_better(rows, row._replace(score=row.score * (1 - weight + weight * row.fact.strength)))
    return sorted(rows.values(), key=lambda row: (-row.score, -row.fact.id))


def _with_meaning(search: Search, by_words: list[Match], meaning: Meaning, k: int) -> list[Match]:
    near = set(meaning.current_facts(2 * k)) - {match.fact for match in by_words}
    matches = [*by_words, *search.fits(near)]
    return [replace(match, relevance=match.relevance + meaning.facts.of(match.fact)) for match in matches]


def best_first(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.relevance, -match.fact))


def keep_better(rows: dict[int, Row], row: Row) -> None:
    if row.fact.id not in rows or rows[row.fact.id].score < row.score:
        rows[row.fact.id] = row


def fact_row(lens: Lens, query: str, matched: int, relevance: float, found: dict[str, str]) -> Row | None:
    """The row of the current fact that a match leads to."""
    hit = fact_by_id(lens, matched, receipts=False)
    if not (hit and (fact := successor(lens, hit))):
        return None
    if hit.status != CURRENT:
        same_slot = fact.slot_id == hit.slot_id
        relevance *= _EARLIER_VALUE if same_slot else _EARLIER_WORDING
        found = {word: place if place == "slot" and same_slot else "an earlier value" for word, place in found.items()}
    if fact.slot.endswith(REJECTED) and not terms(query[:1000]) & _ASKS_FOR_REJECTIONS:
        relevance *= _REJECTION
    return Row(relevance, relevance, fact, found)
