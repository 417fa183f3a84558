"""Why does the agent believe that, or why does it not?

A reply is split into `assertions`. For each, `suspects` finds what it may have come from, and `explaining` gives the
cause, with the `rivals` that speak against it.
"""

from memscope_store.model.answers import Explanation
from memscope_store.views.facts import CURRENT
from memscope_store.views.lens import Lens
from memscope_store.views.why.assertions import assertions
from memscope_store.views.why.explaining import explain
from memscope_store.views.why.lines import is_line
from memscope_store.views.why.near import with_near_in_meaning
from memscope_store.views.why.suspects import RELATED, Suspect, quoted_lines, suspects
from memscope_store.views.why.written import without_repeats

# Matches far below the best one are chance overlaps of a word.
_KEPT_SHARE = 0.5


def why(lens: Lens, query: str, most: int = 5, *, look_elsewhere: bool = True) -> list[Explanation]:
    """Best match first. Empty if nothing like the query was ever seen.

    With `look_elsewhere`, a scope that never saw it is told which other scopes did, but nothing of what they hold.
    """
    found = _by_words(lens, query, most, look_elsewhere=look_elsewhere)
    return with_near_in_meaning(lens, query, found, most) if lens.by_meaning and query.strip() else found


def _by_words(lens: Lens, query: str, most: int, *, look_elsewhere: bool) -> list[Explanation]:
    found = _explained(lens, query, most)
    if found or lens.scope_name is None or not look_elsewhere:
        return found
    others = sorted({explanation.scope for explanation in _explained(lens.within(None), query, most)})
    summary = f"It was never said in this scope, but it was in another: {', '.join(others)}. Scopes never share memory."
    return [Explanation(lens.scope_name, None, "other-scope", summary, (), ())] if others else []


def _explained(lens: Lens, query: str, most: int) -> list[Explanation]:
    """Each assertion's best suspect comes before any second one. Among those, what is wrong comes first."""
    if quoted := quoted_lines(lens, query, most):
        return [explain(lens, suspect) for suspect in quoted]
    by_assertion = [found for each in assertions(query) if (found := _near_the_best(suspects(lens, each, most)))]
    if any(found[0].stance > RELATED for found in by_assertion):
        by_assertion = [found for found in by_assertion if found[0].stance > RELATED]
    best = _distinct(sorted((found[0] for found in by_assertion), key=lambda suspect: -_standing(suspect)))
    explained = [(suspect, explain(lens, suspect)) for suspect in best]
    explained.sort(key=lambda pair: -pair[0].assertion.weight * (3 if pair[1].cause else 1))
    others = _distinct([*best, *(suspect for found in by_assertion for suspect in found[1:])])[len(best) :]
    more = [explain(lens, suspect) for suspect in others[: max(most - len(best), 0)]]
    return without_repeats([*(explanation for _, explanation in explained), *more])[:most]


def _standing(suspect: Suspect) -> float:
    return suspect.assertion.weight * suspect.score


def _near_the_best(found: list[Suspect]) -> list[Suspect]:
    """Once something says or opposes an assertion, what stands otherwise to it is left out."""
    if found and found[0].assertion.statement and found[0].stance > RELATED:
        found = [suspect for suspect in found if suspect.stance == found[0].stance]
    if found and _is_standing_line(found[0]):
        # Its retired copies would call the same sentence "not from memory".
        found = [suspect for suspect in found if _is_standing_line(suspect) or not is_line(suspect.fact)]
    return _distinct([suspect for suspect in found if suspect.score >= _KEPT_SHARE * found[0].score])


def _is_standing_line(suspect: Suspect) -> bool:
    return suspect.fact is not None and is_line(suspect.fact) and suspect.fact.status == CURRENT


def _distinct(found: list[Suspect]) -> list[Suspect]:
    """The first for each slot, or for each turn where there is no slot."""
    kept: dict[tuple[int | None, int | None], Suspect] = {}
    for suspect in found:
        receipt = suspect.event.receipt if suspect.event and not suspect.slot else None
        kept.setdefault((suspect.slot, receipt.source if receipt else None), suspect)
    return list(kept.values())
