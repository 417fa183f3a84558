"""Recall with passages: rank turns, show each by its best fact or sentence, and put a later word before an earlier.

Strength plays no part here: it would put the later of two unrelated results first.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from memscope_store.model.answers import Fact
from memscope_store.model.state import POSSIBLY_OUTDATED
from memscope_store.model.turns import NOTE
from memscope_store.views.facts import receipt_of
from memscope_store.views.lens import Lens
from memscope_store.views.search import outdated_passages, passages, wording
from memscope_store.views.search.bm25 import plain_terms
from memscope_store.views.search.fact_search import Match, Search
from memscope_store.views.search.later_turns import LaterSearch
from memscope_store.views.search.meaning import Meaning
from memscope_store.views.search.query import specifics
from memscope_store.views.search.ranking import Row, best_first, fact_row, keep_better
from memscope_store.views.search.turn_search import TurnSearch
from memscope_store.views.search.turns import USER, Sentence, best_sources

_TURNS_READ, _SPARE_TURNS = 30, 10
# For so many of the best results, later turns are searched.
_FOLLOWED_UP = 2
# How much of a score is the turn's, with its neighbours. The rest is for the fact's or the sentence's own words.
_TURN_SHARE = 0.6
# A sentence's BM25 runs higher than the fit of a slot and its value.
_SENTENCE_FIT = 0.7
# A sentence counts for less than a slot's value, and for less again if capture passed it over or it has faded.
_NOTE, _PASSAGE, _FADED = 0.9, 0.85, 0.8
# An answer is mostly a name or a number, and no question.
_VAGUE, _NO_FIGURE, _QUESTION = 0.85, 0.65, 0.7
# What reads as a paste or as make-believe may yet be meant. It counts so little that any other answer hides it.
_DUBIOUS = 0.15
# For a turn's later rows: with a further word of the query, and without.
_FURTHER, _SEQUEL = 0.8, 0.6


class _Lead(NamedTuple):
    """A fact, current or not, or else a sentence."""

    relevance: float
    found: dict[str, str]
    source: int
    # In the turn's bytes.
    span: tuple[int, int]
    fact: int = 0
    sentence: Sentence | None = None
    is_dubious: bool = False


def ranked_with_passages(lens: Lens, query: str, k: int) -> list[Row]:
    gathering = _Gathering(lens, query, k)
    rows = gathering.rows(k)
    return rows if wording.asks_about_the_past(query) else gathering.with_later_words(rows)


class _Gathering:
    def __init__(self, lens: Lens, query: str, k: int) -> None:
        self._lens, self._query = lens, query
        self._wants_figure, self._asked_figures = wording.asks_for_a_figure(query), wording.figures(query[:10_000])
        self._facts = facts = Search(lens, query)
        self._search = TurnSearch(facts)
        self._turns, most = self._search.turns, max(_TURNS_READ, 2 * k)
        sources = {turn.source for turn in self._search.candidates(most)}
        matches = [*best_first(facts.current(k))[:most], *best_first(facts.retired())[:most]]
        self._meaning = Meaning(lens, query, self._search.named_speakers) if lens.by_meaning and facts.terms else None
        if self._meaning:
            sources |= self._meaning.turns(most // 2, self._turns.last)
            matches += facts.fits(self._meaning.current_facts(most // 2))
        self._matches: defaultdict[int, dict[int, Match]] = defaultdict(dict)
        for match in matches:
            self._matches[match.source][match.fact] = match
        self._scores = {source: self._turn_score(source) for source in sorted({*sources, *self._matches})}

    def rows(self, k: int) -> list[Row]:
        best = [source for source in best_sources(self._scores) if self._scores[source]]
        rows: dict[int, Row] = {}
        for place, source in enumerate(best):
            if len(rows) >= k and place >= k + _SPARE_TURNS:
                break
            for row in self._turn_rows(source):
                keep_better(rows, row)
        return sorted(rows.values(), key=lambda row: (-row.score, -row.fact.id))

    def with_later_words(self, rows: list[Row]) -> list[Row]:
        """This orders and flags what is returned, and retires nothing."""
        ordered: dict[int, Row] = {}
        for place, row in enumerate(rows):
            if place < _FOLLOWED_UP and row.fact.id not in ordered and (later := self._later(row)):
                ordered.setdefault(later.fact.id, later)
                flags = tuple(dict.fromkeys((*row.fact.flags, POSSIBLY_OUTDATED)))
                ordered[row.fact.id] = row._replace(fact=replace(row.fact, flags=flags, outdated_by=later.fact.id))
            ordered.setdefault(row.fact.id, row)
        return list(ordered.values())

    def _turn_score(self, source: int) -> float:
        # A slot's name need not occur in the turn, and a reading comes in no conversation.
        matches, turn = self._matches.get(source, {}), self._turns.read(source)
        score = max((match.relevance for match in matches.values()), default=0)
        if turn and turn.role == USER:
            score = max(score, self._search.own(turn)) + self._search.context(turn)
        if self._meaning:
            score += max([self._meaning.sentences.of(source), *map(self._meaning.facts.of, matches)])
        return score * (self._search.worth(turn) if turn else 1)

    def _leads(self, source: int) -> list[_Lead]:
        turn, meaning = self._turns.read(source), self._meaning
        stated = passages.stated_in(self._lens, turn) if turn else []
        spans = {said.fact: (said.start, said.end) for said in stated if said.fact}
        matches = self._matches.get(source, {})
        others = spans.keys() - matches.keys()
        speaker = plain_terms(turn.speaker or "") if turn else []
        in_turn = _TURN_SHARE * self._scores.get(source, 0)
        own_share = (1 - _TURN_SHARE) * (self._search.worth(turn) if turn else 1)
        leads = []
        for match in (*matches.values(), *(self._facts.fits(others) if others else ())):
            fit, worth = match.relevance, 1.0
            if match.is_note and turn and turn.role == USER:
                fit = _SENTENCE_FIT * self._search.fit([*plain_terms(match.text), *speaker])[0]
                worth = _NOTE * self._worth(match.text)
            fit += meaning.facts.of(match.fact) if meaning else 0
            span = spans.get(match.fact, (0, 0))
            leads.append(_Lead((in_turn + own_share * fit) * worth, match.found, source, span, match.fact))
        sentences = passages.open_sentences(self._lens, turn, stated) if turn else []
        meant = {each.start for each in self._turns.in_earnest(turn)} if turn and sentences else set()
        for each in sentences:
            fit, found = self._search.fit([*each.terms, *speaker])
            fit = _SENTENCE_FIT * fit + (meaning.sentences.of_text(each.text) if meaning else 0)
            own = self._search.fit(each.terms)[1] if speaker else found
            places = {word: "the passage" if word in own else "its speaker" for word in found}
            relevance = (in_turn + own_share * fit) * _PASSAGE * self._worth(each.text)
            if any(not said.holds and _overlap((said.start, said.end), (each.start, each.end)) for said in stated):
                relevance *= _FADED
            if is_dubious := each.start not in meant:
                relevance *= _DUBIOUS
            leads.append(_Lead(relevance, places, source, (each.start, each.end), 0, each, is_dubious))
        if any(lead.is_dubious and lead.found for lead in leads):
            # The turn owes its score to those words, so the rest must not ride on it.
            leads = [lead for lead in leads if lead.found]
        return sorted(leads, key=lambda lead: (-lead.relevance, -lead.fact))

    def _worth(self, text: str) -> float:
        if wording.figures(text) - self._asked_figures:
            return 1.0
        worth = (_QUESTION if wording.only_asks(text) else 1) * (_NO_FIGURE if self._wants_figure else 1)
        return worth if specifics(text) - self._facts.terms.keys() else worth * _VAGUE

    def _turn_rows(self, source: int) -> Iterator[Row]:
        """After its best, a turn gives what has another word of the query or is of the same slot, and one sequel."""
        given: list[_Lead] = []
        slots: set[int] = set()
        has_sequel = False
        for lead in self._leads(source):
            adds_words = not given or bool(set(lead.found).difference(*(each.found for each in given)))
            may_follow = not (has_sequel or any(_overlap(lead.span, each.span) for each in given))
            if lead.sentence and not (adds_words or (may_follow and specifics(lead.sentence.text))):
                continue
            if not (row := self._row(lead)):
                continue
            is_same_slot = bool(lead.fact) and row.fact.slot_id in slots
            if adds_words or is_same_slot:
                yield row if is_same_slot or not given else row._replace(score=_FURTHER * row.score)
                given.append(lead)
                slots.add(row.fact.slot_id)
            elif may_follow:
                has_sequel = True
                yield row._replace(score=_SEQUEL * row.score)

    def _row(self, lead: _Lead) -> Row | None:
        if not (lead.sentence and (turn := self._turns.read(lead.source))):
            return fact_row(self._lens, self._query, lead.fact, lead.relevance, lead.found)
        passage = outdated_passages.checked(self._lens, passages.as_fact(self._lens, turn, lead.sentence))
        if not passage:
            return None
        if lead.is_dubious:
            passage = replace(passage, flags=(*passage.flags, "unconfirmed"))
        return Row(lead.relevance, lead.relevance, passage, lead.found)

    def _later(self, earlier: Row) -> Row | None:
        """The later statement that takes up a result, at that one's score."""
        fact = earlier.fact
        receipt = fact.receipt or receipt_of(self._lens, fact)
        if not (receipt and (turn := self._turns.read(receipt.source)) and turn.role == USER):
            return None
        said = f"{fact.value} {receipt.quote}"[:2000]
        # What happened stays so, though a figure for it may be put right.
        figures_only = wording.asks_what_happened(self._query[:2000])
        search = LaterSearch(self._turns, turn, said, self._search.terms, figures_only=figures_only)
        for later, sentence in search.found(self._scores):
            for lead in self._leads(later.source):
                if (
                    _overlap(lead.span, (sentence.start, sentence.end))
                    and not lead.is_dubious
                    and (row := self._row(lead))
                ):
                    if row.fact.id == fact.id:
                        return None
                    if self._may_replace(row.fact, sentence, fact, said):
                        found = dict.fromkeys(earlier.found, "an earlier value") | row.found
                        return earlier._replace(fact=row.fact, found=found)
                    break
        return None

    def _may_replace(self, later: Fact, sentence: Sentence, earlier: Fact, said: str) -> bool:
        """What capture made of the two may tell that they are about different things."""
        if wording.is_assent(sentence.text):
            # A bare yes says something only through the proposal that it made a fact of.
            receipt = later.receipt or receipt_of(self._lens, later)
            if not (receipt and receipt.replies_to):
                return False
        old, new = (set() if each.kind == NOTE else set(plain_terms(each.slot)) for each in (earlier, later))
        if old and new:
            return old == new
        return not new or not new.isdisjoint([*plain_terms(said), *self._search.terms])


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]
