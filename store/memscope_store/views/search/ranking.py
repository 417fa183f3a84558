"""Rank what a query finds: facts alone, or facts and passages together."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from memscope_store.base.words import terms
from memscope_store.model.answers import Fact
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.facts import CURRENT, fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.search import outdated_passages, passages
from memscope_store.views.search.fact_search import Match, Search, worded
from memscope_store.views.search.meaning import Meaning
from memscope_store.views.search.query import Wording, specifics, telling
from memscope_store.views.search.turn_search import Sentence, Turn, TurnSearch
from memscope_store.views.successors import successor

# A match on a retired fact leads to its successor, but counts for less than a direct match.
_EARLIER_VALUE = 0.7
# A successor in another slot need not repeat the subject, so the old fact's words stand in for its own.
_EARLIER_WORDING = 0.95
# A rejected option shares its slot's words, and must not pass for its value.
_REJECTION = 0.5
_ASKS_FOR_REJECTIONS = terms("why not reject rejected against instead alternative option considered")
# How much of a score is the turn's, with its neighbours. The rest is for the fact's or the sentence's own words.
_TURN_SHARE = 0.5
# What capture passed over counts for less than what it kept, and a question for less again.
_PASSAGE, _QUESTION = 0.6, 0.4
# An answer is mostly a name or a number, so a passage with neither counts for less.
_VAGUE = 0.8
_OTHER_SPEAKER = 0.7
_TURNS_READ = 40


class Row(NamedTuple):
    score: float
    relevance: float
    fact: Fact
    # Each query word that was found, and where.
    found: dict[str, str]


class _Lead(NamedTuple):
    """A fact, current or not, or else a sentence."""

    relevance: float
    found: dict[str, str]
    source: int
    fact: int = 0
    said: tuple[Turn, Sentence] | None = None


def ranked_facts(lens: Lens, query: str, k: int) -> list[Row]:
    weight, search = lens.policy(lens.scope).fading.recall_weight, Search(lens, query)
    rows: dict[int, Row] = {}
    matches = [*search.current(k), *search.retired()]
    if lens.by_meaning and search.terms:
        matches = _with_meaning(search, matches, Meaning(lens, query), k)
    for match in _best_first(matches):
        # A score is never above its match, so nothing further down can get in once k are safely ahead.
        if len(rows) >= k and match.relevance < sorted(row.score for row in rows.values())[-k]:
            break
        if row := _fact_row(lens, query, match.fact, match.relevance, match.found):
            _keep_better(rows, row._replace(score=row.score * (1 - weight + weight * row.fact.strength)))
    return sorted(rows.values(), key=lambda row: (-row.score, -row.fact.id))


def ranked_with_passages(lens: Lens, query: str, k: int) -> list[Row]:
    """Strength plays no part here: it would put the later of two unrelated results first."""
    rows: dict[int, Row] = {}
    # For each turn that gave a row: the slots of its rows, and the query words that they have.
    given: dict[int, tuple[set[int], set[str]]] = {}
    leads = _leads(Search(lens, query), query, k)
    for lead in sorted(leads, key=lambda lead: (-lead.relevance, -lead.fact, -lead.source)):
        if len(rows) >= k and lead.relevance < sorted(row.score for row in rows.values())[-k]:
            break
        slots, answered = given.setdefault(lead.source, (set(), set()))
        adds_nothing = bool(slots) and lead.found.keys() <= answered
        if lead.said:
            passage = None if adds_nothing else outdated_passages.checked(lens, passages.as_fact(lens, *lead.said))
            row = passage and Row(lead.relevance, lead.relevance, passage, lead.found)
        else:
            row = _fact_row(lens, query, lead.fact, lead.relevance, lead.found)
        # The values of a many-valued slot belong together, though one turn gave them all.
        if row and (not adds_nothing or row.fact.slot_id in slots):
            _keep_better(rows, row)
            slots.add(row.fact.slot_id)
            answered.update(lead.found)
    return sorted(rows.values(), key=lambda row: (-row.score, -row.fact.id))


def _with_meaning(search: Search, by_words: list[Match], meaning: Meaning, k: int) -> list[Match]:
    near = set(meaning.current_facts(2 * k)) - {match.fact for match in by_words}
    matches = [*by_words, *search.fits(near)]
    return [replace(match, relevance=match.relevance + meaning.facts.of(match.fact)) for match in matches]


def _best_first(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.relevance, -match.fact))


def _keep_better(rows: dict[int, Row], row: Row) -> None:
    if row.fact.id not in rows or rows[row.fact.id].score < row.score:
        rows[row.fact.id] = row


def _fact_row(lens: Lens, query: str, matched: int, relevance: float, found: dict[str, str]) -> Row | None:
    """The row of the current fact that a match leads to."""
    hit = fact_by_id(lens, matched, receipts=False)
    if not (hit and (fact := successor(lens, hit))):
        return None
    if hit.status != CURRENT:
        same_slot = fact.slot_id == hit.slot_id
        relevance *= _EARLIER_VALUE if same_slot else _EARLIER_WORDING
        found = {word: place if place == "slot" and same_slot else "an earlier value" for word, place in found.items()}
    if fact.slot.endswith(REJECTED) and not terms(query[:1000]) & _ASKS_FOR_REJECTIONS:
        relevance *= _REJECTION
    return Row(relevance, relevance, fact, found)


def _leads(search: Search, query: str, k: int) -> Iterator[_Lead]:
    lens, turns, most = search.lens, TurnSearch(search), max(_TURNS_READ, 2 * k)
    forgotten = passages.forgotten_sessions(lens)
    # Each fact, with the turns found to have stated it.
    tellings: dict[int, list[int]] = {
        match.fact: [] for found in (search.current(k), search.retired()) for match in islice(_best_first(found), most)
    }
    # All are read before any is weighed, since reading them tells which speakers the query names.
    read = {source: turns.turn(source) for source in sorted(turns.candidates(most))}
    meaning = Meaning(lens, query, turns.named_speakers) if lens.by_meaning and search.terms else None
    if meaning:
        read |= {source: turns.turn(source) for source in sorted(meaning.turns(most // 2, turns.last))}
        tellings |= {fact: [] for fact in meaning.current_facts(most // 2)}
    for turn in read.values():
        if turn is None or turn.session in forgotten:
            continue
        stated = passages.stated_in(lens, turn)
        for fact in filter(None, (said.fact for said in stated)):
            tellings.setdefault(fact, []).append(turn.source)
        for sentence in passages.open_sentences(turn, stated):
            stems = telling(sentence.text)
            near = _nearness(meaning, turn.source, meaning.sentences.of_text(sentence.text)) if meaning else 0
            relevance, found = _weighed(turns, turn.source, Wording(set(), stems, stems), near)
            if relevance:
                places = {word: "the passage" if field == "value" else "its speaker" for word, field in found.items()}
                yield _Lead(relevance * _worth(sentence, search), places, turn.source, said=(turn, sentence))
    for each in worded(lens, tellings):
        for source in tellings[each.fact] or [each.source]:
            near = _nearness(meaning, source, meaning.facts.of(each.fact)) if meaning else 0
            relevance, found = _weighed(turns, source, each.wording, near)
            if relevance:
                yield _Lead(relevance, found, source, each.fact)


def _nearness(meaning: Meaning, source: int, own: float) -> float:
    """Shared between a text and its turn, as the word score is."""
    return _TURN_SHARE * max(meaning.sentences.of(source), own) + (1 - _TURN_SHARE) * own


def _worth(sentence: Sentence, search: Search) -> float:
    worth = _QUESTION if sentence.text.endswith(("?", "？")) else _PASSAGE
    return worth if specifics(sentence.text) - search.terms.keys() else worth * _VAGUE


def _weighed(turns: TurnSearch, source: int, wording: Wording, near: float) -> tuple[float, dict[str, str]]:
    if (turn := turns.turn(source)) and turn.speaker:
        wording = wording._replace(quote=wording.quote | terms(turn.speaker))
    fit = turns.scorer.fit(wording)
    # A slot's name need not occur in the turn, and a reading comes in no conversation.
    in_turn = max(turn.score if turn else 0, fit.relevance)
    relevance = _TURN_SHARE * (in_turn + turns.context(source)) + (1 - _TURN_SHARE) * fit.relevance + near
    return relevance * (_OTHER_SPEAKER if turn and turns.is_by_another(turn) else 1), fit.found
