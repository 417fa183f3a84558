"""The current facts that best answer a query."""

from dataclasses import fields
from itertools import groupby
from typing import NamedTuple

from memscope_store.base.errors import InputError
from memscope_store.base.words import terms
from memscope_store.model.answers import Fact, Recalled
from memscope_store.model.turns import DEFAULT_SCOPE
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.facts import fact_by_id, receipt_of, slot_facts
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names
from memscope_store.views.search import Match, Search

MOST_RESULTS = 1000
# A match on a retired value leads to the slot's current one, but counts for less than a direct match.
_EARLIER_VALUE = 0.7
# A rejected option shares its slot's words, and must not pass for its value.
_REJECTION = 0.5
_ASKS_FOR_REJECTIONS = terms("why not reject rejected against instead alternative option considered")
# Rows far below the best are chance overlaps, which a recorded recall would strengthen.
_KEPT_SHARE = 0.3
_FACT_FIELDS = [field.name for field in fields(Fact)]


class _Row(NamedTuple):
    score: float
    relevance: float
    fact: Fact
    match: Match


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
    return recall_with_runners_up(lens, query, k, 0)[0]


def recall_with_runners_up(lens: Lens, query: str, k: int, more: int) -> tuple[list[Recalled], list[int]]:
    """Also gives the ids of the facts that came next."""
    if not 1 <= k <= MOST_RESULTS:
        raise InputError(f"k must be from 1 to {MOST_RESULTS}, not {k}", "k")
    rows = _with_rivals(lens, _ranked(lens, query, k + more))
    return [_recalled(lens, row) for row in rows[:k]], [row.fact.id for row in rows[k : k + more]]


def _ranked(lens: Lens, query: str, k: int) -> list[_Row]:
    weight = lens.policy(lens.scope).fading.recall_weight
    wants_rejections = bool(terms(query[:1000]) & _ASKS_FOR_REJECTIONS)
    rows: list[_Row] = []
    for match in _matches(lens, Search(lens, query), k):
        # Strength only lowers a score, so nothing further down can get in once k are safely ahead.
        if len(rows) >= k and match.relevance < sorted(row.score for row in rows)[-k]:
            break
        if fact := fact_by_id(lens, match.fact, receipts=False):
            relevance = match.relevance * (_REJECTION if fact.slot.endswith(REJECTED) and not wants_rejections else 1)
            rows.append(_Row(relevance * (1 - weight + weight * fact.strength), relevance, fact, match))
    rows.sort(key=lambda row: (-row.score, -row.fact.id))
    return [row for row in rows if row.score >= _KEPT_SHARE * rows[0].score]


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


def _with_rivals(lens: Lens, rows: list[_Row]) -> list[_Row]:
    """Contested values come together, the later first, at the rank of the best of them."""
    resolved: dict[int, _Row] = {}
    for row in rows:
        if "contested" in row.fact.flags and row.fact.kind != "many":
            for rival in slot_facts(lens, row.fact.slot_id, most=MOST_RESULTS, receipts=False):
                resolved.setdefault(rival.id, row._replace(fact=rival))
        resolved.setdefault(row.fact.id, row)
    return list(resolved.values())


def _recalled(lens: Lens, row: _Row) -> Recalled:
    values = {name: getattr(row.fact, name) for name in _FACT_FIELDS}
    values["receipt"] = receipt_of(lens, row.fact)
    return Recalled(**values, score=round(row.score, 4), relevance=round(row.relevance, 4), matched=row.match.found)
