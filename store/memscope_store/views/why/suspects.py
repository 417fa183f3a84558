"""Find what an assertion may have come from: a fact, words that were refused, or words that were passed over."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.base.words import terms
from memscope_store.capture.english.kinds import members
from memscope_store.capture.frames import words_frame
from memscope_store.capture.statements import LONGEST_PARSED
from memscope_store.capture.tokens import tokenize
from memscope_store.model.answers import Event, Fact, Source
from memscope_store.model.state import GATED, SUSPECTED
from memscope_store.views.events import events_of_source
from memscope_store.views.facts import CURRENT, fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import marks_of
from memscope_store.views.search.fact_search import Match, Search
from memscope_store.views.slots import slots_named
from memscope_store.views.sources import source_by_id
from memscope_store.views.why import beliefs, lines
from memscope_store.views.why.assertions import Assertion
from memscope_store.views.why.rivals import current_with

# How what was found stands to the assertion, the most telling last.
RELATED, OPPOSED, REPEATED = range(3)
_FACTS_WEIGHED = 12
_FEWEST_QUOTED = 4
_LONGEST_READ = 200_000
# A text said it if one stretch of it has this much of the assertion.
_MOST_OF_IT = 0.8
# Less than this in common is a chance overlap of words.
_LEAST_RELATED = 0.4
_STRETCH = re.compile(r"(?:[^\n.!?]|[.!?](?!\s)){1,600}")


class Suspect(NamedTuple):
    assertion: Assertion
    stance: int
    score: float
    slot: int | None = None
    fact: Fact | None = None
    # The decision that refused the words or, with `passed_over`, the first on their turn.
    event: Event | None = None
    passed_over: bool = False
    # The words that say it, where a refused turn is long.
    words: str = ""


def suspects(lens: Lens, assertion: Assertion, most: int) -> list[Suspect]:
    """The likeliest first."""
    search = Search(lens, assertion.text)
    found = [Suspect(assertion, REPEATED, 3.0, slot) for slot in slots_named(lens, assertion.text)]
    if " " in assertion.text.strip() and not assertion.frame.terms and not assertion.frame.values:
        # Small words alone, as in "you are still", are in many a memory by chance.
        return found
    matches = sorted([*search.current(most), *search.retired()], key=lambda match: -_closeness(match))
    found += [each for match in matches[: _FACTS_WEIGHED + most] if (each := _weighed(lens, assertion, match))]
    found += [each for source in search.sources() for each in _unkept(lens, assertion, search, source)]
    if assertion.statement and not any(each.fact and each.stance > RELATED for each in found):
        found += _of_its_kind(lens, assertion)
    if assertion.statement:
        found = [each for each in found if each.stance > RELATED or each.score >= _LEAST_RELATED]
    return sorted((each for each in found if each.score), key=_precedence)


def quoted_lines(lens: Lens, query: str, most: int) -> list[Suspect]:
    """A pasted line of Markdown is looked up whole: its clauses, one by one, would lead to other lines."""
    if len(query.split()) < _FEWEST_QUOTED or len(query) > lines.LONGEST_READ or not lines.has_lines(lens):
        return []
    assertion = Assertion(query, words_frame(tokenize(query, 0, min(len(query), LONGEST_PARSED))))
    matches = sorted(Search(lens, query).current(most), key=lambda match: -_closeness(match))
    facts = filter(None, (fact_by_id(lens, match.fact, receipts=False) for match in matches[: _FACTS_WEIGHED + most]))
    quoted = [fact for fact in facts if lines.is_line(fact) and lines.quotes(fact, query) and lines.says(fact, query)]
    quoted.sort(key=lambda fact: len(str(fact.value)))
    return [Suspect(assertion, REPEATED, 1.0, fact.slot_id, fact) for fact in quoted[:most]]


def _of_its_kind(lens: Lens, assertion: Assertion) -> list[Suspect]:
    """A memory can say otherwise and share no word with the assertion: it names another database."""
    facts = (fact for kind in sorted(assertion.frame.kinds) for fact in current_with(lens, [members(kind)]))
    others = filter(None, (fact_by_id(lens, fact, receipts=False) for fact in facts))
    opposed = (fact for fact in others if _stance(assertion, fact) == OPPOSED)
    return [Suspect(assertion, OPPOSED, _LEAST_RELATED, fact.slot_id, fact) for fact in opposed]


def _precedence(suspect: Suspect) -> tuple[int, bool, bool, float, int]:
    """What memory holds explains a sentence better than what it once held, and that better than what it refused."""
    fact, weighed = suspect.fact, suspect.assertion.statement is not None
    held = weighed and suspect.stance == REPEATED and fact is not None and fact.status == CURRENT
    return -suspect.stance * weighed, not held, weighed and fact is None, -suspect.score, -(fact.id if fact else 0)


def _closeness(match: Match) -> float:
    """The sentence that an agent said has the value it believed, which singles out one fact of a slot."""
    return match.relevance * (1 + match.names_value / 2)


def _weighed(lens: Lens, assertion: Assertion, match: Match) -> Suspect | None:
    if not (fact := fact_by_id(lens, match.fact, receipts=False)):
        return None
    score = _closeness(match) * (1 if fact.status == CURRENT else 0.98)
    return Suspect(assertion, _stance(assertion, fact), score, match.slot, fact)


def _stance(assertion: Assertion, fact: Fact) -> int:
    if not (said := assertion.statement):
        return RELATED
    if lines.is_line(fact):
        if lines.says(fact, assertion.text):
            return REPEATED
        if lines.forbids(fact, assertion.text):
            return OPPOSED if fact.status == CURRENT else RELATED
    if beliefs.repeats(assertion.frame, fact):
        return REPEATED
    opposed = fact.status == CURRENT and said.mood is None and beliefs.answers_otherwise(said, fact)
    return OPPOSED if opposed else RELATED


def _unkept(lens: Lens, assertion: Assertion, search: Search, source: int) -> Iterator[Suspect]:
    """Words that were heard but became no fact."""
    events, quoted = events_of_source(lens, source), set[str]()
    for event in events:
        quote = event.receipt.quote[:_LONGEST_READ] if event.receipt else ""
        quoted |= (heard := terms(quote))
        # A suspicion carries the old fact's value, and that fact is found by itself.
        if event.decision == GATED and event.rule != SUSPECTED:
            value = terms(str(event.value or ""))
            named = bool(value) and value <= search.terms.keys()
            words = _stretch_with(assertion, quote)
            score = (1.4 if named else 0.6) * search.share(heard | terms(event.slot or ""))
            # A summary of the conversation only passes on what a tool brought in.
            score *= 1.2 if event.receipt and event.receipt.role == "tool" else 1
            stance = REPEATED if (named or words) and _could_mislead(event) else RELATED
            yield Suspect(assertion, stance, score, event.slot_id, event=event, words=words)
    # Every line of a Markdown file is a fact, though only the version that wrote it has its decision.
    if events and not _is_a_file(lens, events[0]) and (turn := source_by_id(lens, source)):
        yield _passed_over(assertion, search, turn, events[0], quoted)


def _is_a_file(lens: Lens, event: Event) -> bool:
    return event.fact is not None and bool(marks_of(lens, event.fact))


def _could_mislead(event: Event) -> bool:
    """The agent's own wrong reply is in the log too, and is not its own cause."""
    return not (event.receipt and event.receipt.role == "assistant" and event.rule == "not-durable")


def _passed_over(assertion: Assertion, search: Search, turn: Source, first: Event, quoted: set[str]) -> Suspect:
    text = turn.body[:_LONGEST_READ].decode(errors="ignore")
    rest = terms(text) - quoted
    words = _stretch_with(assertion, text) if rest & search.terms.keys() and turn.role != "assistant" else ""
    return Suspect(assertion, REPEATED if words else RELATED, 0.5 * search.share(rest), None, None, first, True, words)


def _stretch_with(assertion: Assertion, text: str) -> str:
    """The sentence or line of a text that has the assertion's values and most of its words."""
    frame = assertion.frame
    wanted, stems = frame.telling | frame.keys, terms(assertion.text)
    for stretch in _STRETCH.findall(text) if wanted else ():
        if not stems.isdisjoint(terms(stretch)):
            has = words_frame(tokenize(stretch, 0, len(stretch))).terms
            if frame.keys <= has and len(wanted & has) >= _MOST_OF_IT * len(wanted):
                return str(stretch).strip()
    return ""
