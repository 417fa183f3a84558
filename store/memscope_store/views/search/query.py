"""The words of a query, what else each may mean, and how well a text answers them."""

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from memscope_store.base.words import FILLER, query_terms, stem, words
from memscope_store.capture.english.kinds import EXAMPLES, concept, kind_of, synonyms
from memscope_store.capture.english.questions import ASKS_FOR, FRAMING

_MOST_TERMS = 32
# What a synonym or an example is worth, beside the word itself.
RELATED = 0.7
_FIELD_WEIGHTS = {"slot": 1.0, "value": 0.9, "quote": 0.5}
_TYPICAL_QUOTE_TERMS = 8

Stems = frozenset[str]


class Wording(NamedTuple):
    """The stems of a fact or a passage, the best field first."""

    slot: Set[str]
    value: Set[str]
    quote: Set[str]


class Fit(NamedTuple):
    relevance: float
    # Each query word that was found, and the best field that has it.
    found: dict[str, str]
    # How much of the value the query spells out.
    names_value: float


class Query:
    def __init__(self, text: str) -> None:
        text = text[:10_000]
        asked = query_terms(FRAMING.sub("what", text))
        # Each stem, with the word as it was asked.
        self.terms = dict(list(asked.items())[:_MOST_TERMS])
        # For each stem: itself alone and then, if it has any, with its related stems.
        self.senses = {term: self._senses(term) for term in self.terms}

    def _senses(self, term: str) -> list[Stems]:
        related = {*synonyms(term), *EXAMPLES.get(concept(term), ()), *ASKS_FOR.get(term, ())}
        related -= self.terms.keys()
        return [frozenset([term]), frozenset([term, *related])][: 2 if related else 1]


class Scorer:
    """A query with a weight for each sense, by how rare it is among the texts being searched."""

    def __init__(self, query: Query, rarity: Callable[[Stems], float]) -> None:
        self._words = query.terms
        self.weights = {
            term: [(sense, rarity(sense) * (RELATED if len(sense) > 1 else 1)) for sense in senses]
            for term, senses in query.senses.items()
        }
        self.rarity = {term: senses[0][1] for term, senses in self.weights.items()}
        self.total = sum(self.rarity.values()) or 1.0
        self._exact = frozenset(query.terms)
        self._related = frozenset().union(*(senses[-1] for senses in query.senses.values())) - self._exact

    def found_in(self, stems: Set[str]) -> Mapping[str, float]:
        """The weight of each query term that the stems have, in its closest sense."""
        return {
            term: weight
            for term, senses in self.weights.items()
            if (weight := next((weight for sense, weight in senses if not sense.isdisjoint(stems)), 0))
        }

    def fit(self, wording: Wording) -> Fit:
        best: dict[str, tuple[float, str]] = {}
        for field, stems in zip(Wording._fields, wording, strict=True):
            for term, weight in self.found_in(stems).items():
                if (worth := weight * _FIELD_WEIGHTS[field]) > best.get(term, (0, ""))[0]:
                    best[term] = worth, field
        coverage = sum(worth for worth, _ in best.values()) / self.total
        # "editor" fits the slot "editor" better than "sister's editor"; and, as in BM25, a short text beats a long one.
        names_slot = (len(wording.slot & self._exact) + RELATED * len(wording.slot & self._related)) / (
            len(wording.slot) or 1
        )
        names_value = len(wording.value & self._exact) / (len(wording.value) or 1)
        brevity = _TYPICAL_QUOTE_TERMS / (_TYPICAL_QUOTE_TERMS + len(wording.quote))
        found = {word: best[term][1] for term, word in self._words.items() if term in best}
        return Fit(coverage * (0.6 + 0.35 * max(names_slot, names_value) + 0.05 * brevity), found, names_value)


def telling(text: str) -> set[str]:
    found = words(text)
    return {stem(word) for word in found if word not in FILLER} or set(map(stem, found))


def specifics(sentence: str) -> set[str]:
    """The stems of its numbers, proper names and known products."""
    capitalised = " ".join(word for word in sentence.split()[1:] if word[0].isupper())
    names = {stem(word) for word in words(capitalised) if word not in FILLER}
    return names | {term for term in telling(sentence) if kind_of(term) or any(map(str.isdigit, term))}
