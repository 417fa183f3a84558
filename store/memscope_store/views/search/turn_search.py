"""The first search: the user's turns by BM25, with the speaker's name and the turns around them."""

from collections import Counter
from collections.abc import Iterable, Mapping

from memscope_store.capture.english.kinds import concept
from memscope_store.views.search import wording
from memscope_store.views.search.bm25 import plain_terms, saturated, term_of
from memscope_store.views.search.fact_search import Search
from memscope_store.views.search.query import RELATED
from memscope_store.views.search.turns import ASSISTANT, MOST_POSTINGS, USER, Turn, Turns, best_sources

# By distance. The turn before often asks what a turn answers, and the turn after often repeats it.
_AROUND = {-1: 0.4, -2: 0.2, 1: 0.2}
_TYPICAL_TERMS = 14
_PASSING, _OTHER_SPEAKER = 0.7, 0.5


class TurnSearch:
    def __init__(self, search: Search) -> None:
        self.turns = turns = Turns(search.lens)
        # For each word of the query: its term with a weight, and then the terms that it also asks for with theirs.
        self._senses: dict[str, list[tuple[frozenset[str], float]]] = {}
        for stem, word in search.terms.items():
            alone, *wider = search.query.senses[stem]
            own = frozenset([term_of(word)])
            # A turn that came with one claim on all of it is indexed only as that fact.
            self._senses[word] = [(own, turns.rarity(own, search.facts_with(alone)))]
            if wider and (related := frozenset(map(concept, wider[0]))) != own:
                self._senses[word].append((related, RELATED * turns.rarity(related, search.facts_with(wider[0]))))
        self.terms = frozenset().union(*(senses[0][0] for senses in self._senses.values()))
        self._total = sum(senses[0][1] for senses in self._senses.values()) or 1.0
        self._rough = {role: self._rough_scores(role) for role in (USER, ASSISTANT)}
        self._own: dict[int, float] = {}
        self.named_speakers: set[str] = set()

    def candidates(self, most: int) -> list[Turn]:
        """The user's turns with most of the query's weight, and those beside the best turns."""
        turns = self.turns
        said, replied = (best_sources(self._rough[role]) for role in (USER, ASSISTANT))
        common = [term for term in sorted(self.terms) if len(turns.having([term])) == MOST_POSTINGS]
        together = turns.having_all(common, most) if len(common) > 1 else []
        sides = (turns.beside(source, step) for source in said[: most // 3] + replied[: most // 4] for step in (-1, 1))
        read = map(turns.read, sorted({*said[:most], *together, *filter(None, sides)}))
        found = [turn for turn in read if turn and turn.role == USER]
        speakers = {turn.speaker for turn in found if turn.speaker}
        self.named_speakers = {name for name in speakers if not self.terms.isdisjoint(plain_terms(name))}
        return found

    def fit(self, terms: Iterable[str]) -> tuple[float, list[str]]:
        """BM25 as a share of the query's weight, and the query's words that were found."""
        counts, score, found = Counter(terms), 0.0, []
        length = counts.total() / _TYPICAL_TERMS
        for word, senses in self._senses.items():
            for sense, weight in senses:
                if times := sum(counts[term] for term in counts.keys() & sense):
                    score += weight * saturated(times, length)
                    found.append(word)
                    break
        return score / self._total, found

    def own(self, turn: Turn) -> float:
        if turn.source not in self._own:
            self._own[turn.source] = self.fit([*turn.counts.elements(), *plain_terms(turn.speaker or "")])[0]
        return self._own[turn.source]

    def context(self, turn: Turn) -> float:
        """What the turns around it add to a turn's score."""
        score = 0.0
        for steps, share in _AROUND.items():
            source = self.turns.beside(turn.source, steps)
            if any(source in rough for rough in self._rough.values()) and (other := self.turns.read(source)):
                score += share * self.own(other)
        return score

    def worth(self, turn: Turn) -> float:
        """Where the query names a speaker, another's turn mostly just addresses that person."""
        texts = [sentence.text for sentence in turn.sentences]
        only_asks = all(wording.only_asks(text) and not wording.figures(text) for text in texts)
        worth = _PASSING if only_asks or any(map(wording.is_one_off, texts)) else 1
        return worth * (_OTHER_SPEAKER if self.named_speakers and turn.speaker not in self.named_speakers else 1)

    def _rough_scores(self, role: str) -> Mapping[int, float]:
        rough: dict[int, float] = {}
        for senses in self._senses.values():
            # The closer sense comes last, and so has the say.
            weights = {source: weight for sense, weight in senses[::-1] for source in self.turns.having(sense, role)}
            for source, weight in weights.items():
                rough[source] = rough.get(source, 0) + weight
        return rough
