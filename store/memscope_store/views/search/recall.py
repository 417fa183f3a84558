"""The current facts, and if wanted the user's own sentences, that best answer a query."""

from dataclasses import fields

from memscope_store.base.errors import AmbiguousError, InputError
from memscope_store.model.answers import Fact, Recalled
from memscope_store.model.turns import DEFAULT_SCOPE
from memscope_store.views.facts import receipt_of, slot_facts
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names
from memscope_store.views.search.bm25 import plain_terms
from memscope_store.views.search.gathering import ranked_with_passages
from memscope_store.views.search.ranking import Row, ranked_facts
from memscope_store.views.successors import newer_facts

MOST_RESULTS = 1000
# Rows far below the best are chance overlaps, which a recorded recall would strengthen.
_KEPT_SHARE = 0.3
_TERMS_OF_ONE_STATEMENT, _MOST_OF_THE_QUERY = 8, 0.75
_FACT_FIELDS = [field.name for field in fields(Fact)]


def sole_scope(lens: Lens) -> str:
    """Recall and briefs never span scopes."""
    if lens.scope_name is not None:
        return lens.scope_name
    names = scope_names(Lens(lens.connection), 9)
    if len(names) > 1:
        listed = ", ".join(names[:8]) + ", …" * (len(names) > 8)
        raise AmbiguousError(f"this store has several scopes, so name one as the scope: {listed}", "scope")
    return names[0] if names else DEFAULT_SCOPE


def recall(lens: Lens, query: str, k: int = 5, *, passages: bool = False) -> list[Recalled]:
    """`lens` must be within one scope."""
    return recall_with_runners_up(lens, query, k, 0, passages=passages)[0]


def recall_with_runners_up(
    lens: Lens, query: str, k: int, more: int, *, passages: bool = False
) -> tuple[list[Recalled], list[int]]:
    """Also gives the ids of the facts that came next."""
    if not 1 <= k <= MOST_RESULTS:
        raise InputError(f"k must be from 1 to {MOST_RESULTS}, not {k}", "k")
    ranked = (ranked_with_passages if passages else ranked_facts)(lens, query, k + more)
    rows = _with_linked(lens, [row for row in ranked if row.score >= _KEPT_SHARE * ranked[0].score])
    return [_recalled(lens, row) for row in rows[:k]], [row.fact.id for row in rows[k : k + more] if row.fact.id > 0]


def _with_linked(lens: Lens, rows: list[Row]) -> list[Row]:
    """Rivals come together, the later first, at the rank of the best of them. Only here does recency order rows."""
    resolved: dict[int, Row] = {}
    own_words = {row.fact.id: row.found for row in rows}
    for row in rows:
        for newer in newer_facts(lens, row.fact):
            if _is_beside_the_point(newer, row):
                continue
            found = dict.fromkeys(row.found, "an earlier value") | own_words.get(newer.id, {})
            resolved.setdefault(newer.id, row._replace(fact=newer, found=found))
        if "contested" in row.fact.flags and row.fact.kind != "many":
            for rival in slot_facts(lens, row.fact.slot_id, most=MOST_RESULTS, receipts=False):
                resolved.setdefault(rival.id, row._replace(fact=rival))
        resolved.setdefault(row.fact.id, row)
    return list(resolved.values())


def _is_beside_the_point(newer: Fact, row: Row) -> bool:
    """A long sentence says several things, and the doubt may be about one that was not asked for."""
    asked, said = set(plain_terms(" ".join(row.found))), plain_terms(f"{newer.slot} {newer.value}"[:2000])
    is_long = len(plain_terms(str(row.fact.value)[:2000])) > _TERMS_OF_ONE_STATEMENT
    return is_long and len(asked.intersection(said)) < _MOST_OF_THE_QUERY * len(asked)


def _recalled(lens: Lens, row: Row) -> Recalled:
    values = {name: getattr(row.fact, name) for name in _FACT_FIELDS}
    values["receipt"] = row.fact.receipt or receipt_of(lens, row.fact)
    return Recalled(**values, score=round(row.score, 4), relevance=round(row.relevance, 4), matched=row.found)
