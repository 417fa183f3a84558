"""The terms and the BM25 of recall and `why`. It knows identifiers, paths and flags for what they are. Pure."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from memscope_store.base.words import FILLER, stem, words
from memscope_store.capture.english.kinds import concept, kind_of, synonyms

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_HUMPED = re.compile(r"\b[A-Za-z][a-z0-9]*+[A-Z][A-Za-z0-9]*+")
_COMPOUND = re.compile(r"(?<![\w-])(?:--[\w-]++|[^\W_]++(?:[-./_:][^\W_]++)++)")
# A long rule is as likely to be the one as a short rule, so length counts for little.
_SATURATION, _LENGTH = 1.2, 0.3
# Beside a word: two words in a row, another thing of the same kind, and a word that only stands near the text.
_PAIR, _KIND, _NEARBY = 0.4, 0.5, 0.3


@lru_cache(maxsize=50_000)
def term_of(word: str) -> str:
    return concept(stem(word))


def plain_terms(text: str) -> list[str]:
    """In order. `resolvePath` also gives "resolve" and "path"."""
    humps = " ".join(_HUMP.sub(" ", name) for name in _HUMPED.findall(text) if _is_made_of_words(name))
    return [term_of(word) for word in words(f"{text} {humps}") if word not in FILLER]


def _is_made_of_words(name: str) -> bool:
    """PostgreSQL is not, or it would match MySQL."""
    return bool(_HUMP.search(name)) and not kind_of(stem(name.lower()))


def spellings(term: str) -> frozenset[str]:
    """The stems by which a word index knows a term."""
    return frozenset(synonyms(term))


def rarity(having: int, size: int) -> float:
    # In a memory of a few lines, a word that one of them has is still rare.
    return math.log(1 + (max(size, having, 50) - having + 0.5) / (having + 0.5))


def saturated(count: float, relative_length: float) -> float:
    """What a term adds, for each unit of its rarity."""
    return count * (_SATURATION + 1) / (count + _SATURATION * (1 - _LENGTH + _LENGTH * relative_length))


def _features(text: str, terms: list[str]) -> list[str]:
    """A mark tells each sort from a term, which has only letters and digits."""
    pairs = (f"+{first} {second}" for first, second in pairwise(terms))
    kinds = {f"#{kind}" for term in terms if (kind := kind_of(term))}
    return [*terms, *(f"={whole}" for whole in _COMPOUND.findall(text.lower())), *pairs, *kinds]


class Bm25:
    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        """Each text comes with the words near it, such as its headings."""
        self._counts: defaultdict[str, dict[int, float]] = defaultdict(dict)
        self.terms: list[frozenset[str]] = []
        lengths = []
        for row, (text, nearby) in enumerate(texts):
            terms = plain_terms(text)
            for term in _nearby_terms(nearby):
                self._counts[term][row] = _NEARBY
            for feature, count in Counter(_features(text, terms)).items():
                self._counts[feature][row] = count
            self.terms.append(frozenset(terms))
            lengths.append(len(terms))
        mean = sum(lengths) / len(lengths) if any(lengths) else 1
        self._lengths = [length / mean for length in lengths]

    def rarity(self, feature: str) -> float:
        return rarity(len(self._counts.get(feature, ())), len(self._lengths))

    def weight(self, terms: Iterable[str]) -> float:
        return sum(map(self.rarity, terms))

    def scores(self, query: str) -> dict[int, float]:
        found: defaultdict[int, float] = defaultdict(float)
        for feature in dict.fromkeys(_features(query, plain_terms(query))):
            worth = self.rarity(feature) * {"+": _PAIR, "#": _KIND}.get(feature[0], 1)
            for row, count in self._counts.get(feature, {}).items():
                found[row] += worth * saturated(count, self._lengths[row])
        return found


@lru_cache(maxsize=256)
def _nearby_terms(text: str) -> Sequence[str]:
    return plain_terms(text)
