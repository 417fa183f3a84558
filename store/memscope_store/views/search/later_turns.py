"""The second search: a later sentence that takes up what an earlier one said, with a change or a new figure."""

import math
from collections.abc import Iterator, Mapping, Set

from memscope_store.views.search import wording
from memscope_store.views.search.bm25 import plain_terms
from memscope_store.views.search.query import specifics
from memscope_store.views.search.turns import ASSISTANT, USER, Sentence, Turn, Turns, best_sources

_MOST_TERMS, _MOST_READ = 16, 16
# Beside a term of the earlier sentence: one that was also asked for, and one that only stands near the later sentence.
_ASKED, _NEARBY = 2.0, 0.7
# What more turns than this take up is a theme, and not a value.
_THEME_TURNS = 10
# A theme counts for less against a new figure in the same unit, from a turn with this share of the best first score.
_THEME_OF_A_FIGURE, _ON_THE_QUERY = 0.7, 0.45
_OWN_SCORE, _CHANGE, _NEW_FIGURE, _SAME_UNIT, _ONE_COMMON_WORD = 0.5, 0.3, 0.15, 0.3, -0.3
_ENOUGH = 1.25


class LaterSearch:
    def __init__(self, turns: Turns, first: Turn, said: str, asked: Set[str], *, figures_only: bool) -> None:
        """`said` is from the turn `first`, which was found for the terms `asked`."""
        self._turns, self._first, self._figures_only = turns, first, figures_only
        self._asked = asked = asked - set(plain_terms(first.speaker or ""))
        own = plain_terms(said)
        terms = [term for term in dict.fromkeys([*sorted(asked), *own]) if term not in wording.LIGHT][: 2 * _MOST_TERMS]
        weights = {term: turns.rarity([term]) * (_ASKED if term in asked and term in own else 1) for term in terms}
        self._weights = dict(sorted(weights.items(), key=lambda pair: -pair[1])[:_MOST_TERMS])
        self._values = specifics(said) - asked
        self._figures = {(unit, number) for unit, number in wording.figures(said) if number not in asked}
        self._units = {unit for unit, _ in self._figures}
        # Beside an amount, a date mostly says since when.
        self._telling_units = self._units - {"", "date"} or self._units - {""}
        self._known = {number for each in first.sentences for _, number in wording.figures(each.text)}

    def found(self, scores: Mapping[int, float]) -> list[tuple[Turn, Sentence]]:
        """The likeliest first. `scores` are those of the first search."""
        if self._figures_only and not self._figures:
            return []
        best, links, found = max(scores.values()), [], []
        for turn in self._candidates(scores):
            nearby = self._nearby(turn)
            linked = {sentence.start: self._link(sentence, nearby) for sentence in turn.sentences}
            links.append(max(linked.values(), default=0))
            if not any(wording.is_one_off(sentence.text) for sentence in turn.sentences):
                found += [(linked[each.start], turn, each, nearby) for each in turn.sentences]
        theme = sorted(links, reverse=True)[_THEME_TURNS] if len(links) > _THEME_TURNS else 0
        ranked = {}
        for link, turn, sentence, nearby in found:
            own = scores.get(turn.source, 0) / best
            is_likely = own >= _ON_THE_QUERY and self._new_units(sentence) & self._telling_units
            score = link + _OWN_SCORE * own - theme * (_THEME_OF_A_FIGURE if is_likely else 1)
            if score + _CHANGE + _SAME_UNIT >= _ENOUGH and (signs := self._signs(turn, sentence, nearby)):
                ranked[score + signs, turn.source, sentence.start] = turn, sentence
        return [ranked[rank] for rank in sorted(ranked, reverse=True) if rank[0] >= _ENOUGH]

    def _candidates(self, scores: Mapping[int, float]) -> Iterator[Turn]:
        turns = self._turns
        said, replied = (self._holding_most(role) for role in (USER, ASSISTANT))
        answers = (turns.beside(source, 1) for source in replied[: _MOST_READ // 2])
        sequels = (turns.beside(source, 2) for source in said[: _MOST_READ // 4])
        asked = best_sources(scores)[: _MOST_READ // 2]
        for source in sorted(filter(None, {*said[:_MOST_READ], *answers, *sequels, *asked})):
            turn = turns.read(source)
            if turn and turn.role == USER and turn.speaker == self._first.speaker and turn.is_after(self._first):
                yield turn

    def _holding_most(self, role: str) -> list[int]:
        held: dict[int, float] = {}
        for term, weight in self._weights.items():
            for source in self._turns.having([term], role):
                if source > self._first.source:
                    held[source] = held.get(source, 0) + weight
        return best_sources(held)

    def _nearby(self, turn: Turn) -> set[str]:
        """The terms of a turn and the two before it. The reply to the first turn only repeats that one."""
        turns = self._turns
        before = {turns.beside(turn.source, -steps) for steps in (1, 2)} - {turns.beside(self._first.source, 1)}
        window = (each for each in (turn, *map(turns.read, before)) if each and each.is_after(self._first))
        return {term for each in window for term in self._weights if term in each.counts}

    def _link(self, sentence: Sentence, nearby: set[str]) -> float:
        own = nearby if wording.is_assent(sentence.text) else sentence.terms
        weight = math.fsum(self._weights[term] * (1 if term in own else _NEARBY) for term in nearby)
        link = 2 * math.sqrt(weight / (sum(self._weights.values()) or 1))
        return link if len(nearby) > 1 or self._values & nearby else link + _ONE_COMMON_WORD

    def _new_units(self, sentence: Sentence) -> set[str]:
        return {unit for unit, number in wording.figures(sentence.text) if number not in self._known}

    def _signs(self, turn: Turn, sentence: Sentence, nearby: set[str]) -> float:
        """What its wording adds. Nought rules it out."""
        text = sentence.text
        figures, new_units = wording.figures(text), self._new_units(sentence)
        change = _CHANGE if wording.tells_of_a_change(text) else 0
        if new_units & self._units:
            return change + _SAME_UNIT
        if self._figures_only or wording.only_asks(text) or (self._figures and self._figures <= figures):
            return 0
        if wording.is_assent(text):
            return _CHANGE
        # One of several values comes or goes, and the others stay.
        if wording.ends_or_adds(text) and nearby <= self._asked:
            return 0
        # A turn that shares no word has a subject of its own, unless it leans on the turn before.
        so_far = (each.text for each in turn.sentences if each.start <= sentence.start)
        if nearby.isdisjoint(turn.counts) and not any(map(wording.points_back, so_far)):
            return 0
        return change + (_NEW_FIGURE if self._figures and new_units else 0)
