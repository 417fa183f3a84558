"""Rank lines against each part of a reply and the whole of it, by words and by meaning."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from memscope_store.views.search.bm25 import Bm25, plain_terms
from memscope_store.views.why.lines import Line
from memscope_store.views.why.reply import Part, sentences_in

if TYPE_CHECKING:
    from numpy.typing import NDArray

Embed = Callable[[Sequence[str]], "NDArray[Any]"]

# These bound the cost of meaning, whatever the size of the memory or the reply.
MOST_EMBEDDED = 1500
_MOST_PAST_EMBEDDED, _MOST_PARTS_EMBEDDED = 150, 40
_SHORTEST_SENTENCE = 20
# The best part's share of a score by words. The rest is the whole reply's.
_BEST_PART = 0.6
# A score by words is divided by the best one, or by this: a weak best must not outweigh meaning.
_STRONG = 15.0
_MEANING, _CHANCE = 2.6, 0.1
# Less than this, with no word in common, is not worth showing even as the nearest.
_LEAST_COSINE = 0.15
_PAST, _UNKEPT, _FRAGMENT = 0.8, 0.9, 0.85
# An answer is worth less for each past line above it, and for resting on the same words as those above.
_ANOTHER_PAST, _SAME_WORDS = 0.8, 0.2
_MOST_WEIGHED = 60
_GOOD_SHARE, _GOOD_WORDS, _GOOD_COSINE = 0.4, 7.0, 0.4
_MARKUP = re.compile(r"[*`]")


class Match(NamedTuple):
    row: int
    line: Line
    score: float
    # The part of the reply that it fits best, and the terms that it shares with the reply.
    part: Part
    shared: frozenset[str]
    # BM25, and the best cosine. That is None by words alone.
    by_words: float
    by_meaning: float | None
    # The share of that part's telling words which the line has.
    covers: float

    @property
    def is_weak(self) -> bool:
        """Any memory has a line that is this near to any reply."""
        clauses = (set(plain_terms(clause)) for clause in self.part.clauses)
        is_about_it = any(said and len(said & self.shared) >= _GOOD_SHARE * len(said) for said in clauses)
        return not is_about_it and self.by_words < _GOOD_WORDS and (self.by_meaning or 0) < _GOOD_COSINE


class Index:
    def __init__(self, lines: Sequence[Line], embed: Embed | None) -> None:
        self.lines, self._embed = lines, embed
        self.words = Bm25((f"{line.text} {line.quote}", line.nearby) for line in lines)
        self._rows: list[int] = []
        self._vectors: NDArray[Any] | None = None

    def matches(self, parts: Sequence[Part], among: Collection[int] | None = None) -> list[Match]:
        """The best first. The first call chooses which lines are read for their meaning."""
        whole = " ".join(part.text for part in parts)
        by_part = [self.words.scores(part.text) for part in parts]
        best: dict[int, tuple[float, Part]] = {}
        for part, scores in zip(parts, by_part, strict=True):
            best |= {row: (score, part) for row, score in scores.items() if score > best.get(row, (0,))[0]}
        overall = self.words.scores(whole) if len(parts) > 1 else by_part[0]
        by_words = {row: _BEST_PART * score + (1 - _BEST_PART) * overall[row] for row, (score, _) in best.items()}
        if among is not None:
            by_words = {row: score for row, score in by_words.items() if row in among}
        strongest, asked = max([_STRONG, *by_words.values()]), frozenset(plain_terms(whole))
        telling = sorted(zip(parts, by_part, strict=True), key=lambda pair: -max(pair[1].values(), default=0))
        by_meaning = self._cosines([part for part, _ in telling[:_MOST_PARTS_EMBEDDED]], by_words)
        said = {part: frozenset(plain_terms(part.text)) for part in parts}
        found = []
        for row in sorted({*by_words, *(by_meaning if among is None else by_meaning.keys() & among)}):
            line, words = self.lines[row], by_words.get(row, 0.0)
            cosine, part = by_meaning.get(row) or (None, best[row][1])
            gain = _MEANING * max((cosine or 0) - _CHANCE, 0)
            if row in best and words / strongest >= gain / 3:
                part = best[row][1]
            if words or (cosine or 0) >= _LEAST_COSINE:
                score, has = (words / strongest + gain) * _prior(line), self.words.terms[row]
                covers = len(has & said[part]) / (len(said[part]) or 1)
                found.append(Match(row, line, score, part, asked & has, words, cosine, covers))
        return sorted(found, key=lambda match: -match.score)

    def cosines(self, text: str, others: Sequence[str]) -> list[float]:
        """All nought by words alone."""
        if not self._embed:
            return [0.0] * len(others)
        first, *rest = self._embed([_MARKUP.sub("", each) for each in (text, *others)])
        return [float(first @ other) for other in rest]

    def later_than(self, line: Line) -> set[int]:
        return {
            row
            for row, other in enumerate(self.lines)
            if other.is_current
            and other.scope == line.scope
            and (other.at or 0) > (line.at or 0)
            and other.story != line.story
        }

    def varied(self, matches: Sequence[Match], first: Collection[Match], most: int) -> list[Match]:
        """`first`, and then the best of the others that tell another story."""
        chosen: list[Match] = []
        left = [*first, *matches[:_MOST_WEIGHED]]

        def worth(match: Match) -> float:
            covered = match.shared & frozenset().union(*(each.shared for each in chosen))
            repeats = self.words.weight(covered) / (self.words.weight(match.shared) or 1)
            past = 0 if match.line.is_current else sum(not each.line.is_current for each in chosen)
            return match.score * (1 - _SAME_WORDS * repeats) * _ANOTHER_PAST**past

        while left and len(chosen) < most:
            chosen.append(left[0] if left[0] in first else max(left, key=worth))
            left = [match for match in left if match.line.story != chosen[-1].line.story]
        return chosen

    def _cosines(self, parts: list[Part], by_words: dict[int, float]) -> dict[int, tuple[float, Part]]:
        if not (self._embed and self.lines):
            return {}
        if self._vectors is None:
            self._rows, texts = self._likely_texts(by_words)
            self._vectors = self._embed(texts) if texts else None
        if self._vectors is None:
            return {}
        cosines = self._vectors @ self._embed([_MARKUP.sub("", part.text) for part in parts]).T
        found: dict[int, tuple[float, Part]] = {}
        for row, cosine, nearest in zip(self._rows, cosines.max(1).tolist(), cosines.argmax(1).tolist(), strict=True):
            if cosine > found.get(row, (-1,))[0]:
                found[row] = cosine, parts[nearest]
        return found

    def _likely_texts(self, by_words: dict[int, float]) -> tuple[list[int], list[str]]:
        """Current lines, then past ones that share words, then each sentence of the long lines."""
        order = sorted(range(len(self.lines)), key=lambda row: -by_words.get(row, 0))
        past = [row for row in order if row in by_words and not self.lines[row].is_current][:_MOST_PAST_EMBEDDED]
        current = [row for row in order if self.lines[row].is_current][: MOST_EMBEDDED - len(past)]
        texts = [(row, self.lines[row].text) for row in (*current, *past)]
        for row in current:
            if len(pieces := sentences_in(f"{self.lines[row].text}\n{self.lines[row].quote}")) > 1:
                texts += [(row, piece) for piece in pieces if len(piece) > _SHORTEST_SENTENCE]
        del texts[MOST_EMBEDDED:]
        return [row for row, _ in texts], [_MARKUP.sub("", text) for _, text in texts]


def _prior(line: Line) -> float:
    standing = 1.0 if line.is_current else _PAST if line.fact else _UNKEPT
    return standing * (_FRAGMENT if line.shape and line.text.count(" ") < 3 else 1)
