"""The current facts that best answer a query."""

from dataclasses import fields, replace
from itertools import groupby

from memscope_store.errors import InputError
from memscope_store.model.answers import Fact, Recalled
from memscope_store.model.turns import DEFAULT_SCOPE
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.facts import fact_by_id, slot_facts
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names
from memscope_store.views.search import Match, Search
from memscope_store.words import terms

MOST_RESULTS = 1000
# A match on a retired value leads to the slot's current one, but counts for less than a direct match.
_EARLIER_VALUE = 0.7
# A rejected option shares its slot's words, and must not pass for its value.
_REJECTION = 0.5
_ASKS_FOR_REJECTIONS = terms("why not reject rejected against instead alternative option considered")
# Rows far below the best are chance overlaps, which a recorded recall would strengthen.
_KEPT_SHARE = 0.3
_FACT_FIELDS = [field.name for field in fields(Fact)]


def sole_scope(lens: Lens) -> str:
    """Recall and briefs never span scopes."""
    if lens.scope_name is not None:
        return lens.scope_name
    names = scope_names(Lens(lens.connection), 9)
    if len(names) > 1:
        listed = ", ".join(names[:8]) + ", …" * (len(names) > 8)
        raise InputError(f"this store has several scopes, so name one as the scope (--scope): {listed}", "scope")
    return names[0] if names else DEFAULT_SCOPE


def recall(lens: Lens, query: str, k: int = 5) -> list[Recalled]:
    """`lens` must be within one scope."""
    if not 1 <= k <= MOST_RESULTS:
        raise InputError(f"k must be from 1 to {MOST_RESULTS}, not {k}", "k")
    weight = lens.policy(lens.scope).fading.recall_weight
    wants_rejections = bool(terms(query[:1000]) & _ASKS_FOR_REJECTIONS)
    ranked: list[tuple[float, float, Fact, Match]] = []
    for match in _matches(lens, Search(lens, query), k):
        # Strength only lowers a score, so nothing further down can get in once k are safely ahead.
        if len(ranked) >= k and match.relevance < sorted(row[0] for row in ranked)[-k]:
            break
        if fact := fact_by_id(lens, match.fact, receipts=False):
            relevance = match.relevance * (_REJECTION if fact.slot.endswith(REJECTED) and not wants_rejections else 1)
            ranked.append((relevance * (1 - weight + weight * fact.strength), relevance, fact, match))
    ranked.sort(key=lambda row: (-row[0], -row[2].id))
    rows = [
        _recalled(fact, score, relevance, match)
        for score, relevance, fact, match in ranked
        if score >= _KEPT_SHARE * ranked[0][0]
    ]
    return [
        replace(row, receipt=found.receipt)
        for row in _with_rivals(lens, rows)[:k]
        if (found := fact_by_id(lens, row.id))
    ]


def _matches(lens: Lens, search: Search, k: int) -> list[Match]:
    """Each match is resolved to a current fact before anything is cut."""
    best = {match.fact: match for match in search.current(k)}
    for slot, of_slot in groupby(sorted(search.retired(), key=lambda m: (m.slot, -m.relevance)), lambda m: m.slot):
        match = next(of_slot)
        found = {word: field if field == "slot" else "an earlier value" for word, field in match.found.items()}
        for fact in slot_facts(lens, slot, most=1, receipts=False):
            relevance = match.relevance * _EARLIER_VALUE
            if fact.kind != "many" and (fact.id not in best or best[fact.id].relevance < relevance):
                best[fact.id] = Match(fact.id, slot, relevance, found, 0)
    return sorted(best.values(), key=lambda match: (-match.relevance, -match.fact))


def _with_rivals(lens: Lens, rows: list[Recalled]) -> list[Recalled]:
    """Contested values come together, the later first, at the rank of the best of them."""
    resolved: dict[int, Recalled] = {}
    for row in rows:
        if "contested" in row.flags and row.kind != "many":
            for rival in slot_facts(lens, row.slot_id, most=MOST_RESULTS, receipts=False):
                resolved.setdefault(rival.id, replace(row, **{name: getattr(rival, name) for name in _FACT_FIELDS}))
        resolved.setdefault(row.id, row)
    return list(resolved.values())


def _recalled(fact: Fact, score: float, relevance: float, match: Match) -> Recalled:
    values = {name: getattr(fact, name) for name in _FACT_FIELDS}
    return Recalled(**values, score=round(score, 4), relevance=round(relevance, 4), matched=match.found)
