"""Memories that are near a query in meaning. Nearness cannot tell a paraphrase from its opposite, so it is no cause."""

from collections.abc import Iterator

from memscope_store.model.answers import Explanation
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.search.meaning import Meaning
from memscope_store.views.why.explaining import explain_nearness

# A recall may offer a long shot, but an explanation should not.
_LEAST_NEAR = 0.3
_MOST_SHOWN = 3


def with_near_in_meaning(lens: Lens, query: str, by_words: list[Explanation], most: int) -> list[Explanation]:
    """What the words found stays first and unchanged, and stands alone if it has a cause or a belief."""
    if any(each.cause or (each.facts and not each.only_near) for each in by_words):
        return by_words
    shown = {each.facts[0].id for each in by_words if each.facts}
    return [*by_words, *_near(lens, query, shown)][:most]


def _near(lens: Lens, query: str, shown: set[int]) -> Iterator[Explanation]:
    meaning = Meaning(lens, query)
    for near in meaning.current_facts(_MOST_SHOWN):
        if near not in shown and meaning.facts.of(near) >= _LEAST_NEAR and (fact := fact_by_id(lens, near)):
            yield explain_nearness(lens, fact, query)
