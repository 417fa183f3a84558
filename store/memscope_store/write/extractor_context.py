"""Choose what an extractor is shown. Nothing else of the store reaches it."""

import re
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.base.words import query_terms, terms
from memscope_store.capture.own_words import Span, own_lines
from memscope_store.log.appender import Appender
from memscope_store.log.surroundings import EarlierTurn, StatedFact, facts_with_terms, latest_facts, talk_before
from memscope_store.model.extraction import Context, ShownFact, ShownTurn
from memscope_store.model.phrases import short
from memscope_store.model.turns import ERASED, NOTE, Turn
from memscope_store.turns.proposals import Target

_MOST_EARLIER, _LONGEST_EARLIER = 4, 2000
_MOST_FACTS, _MOST_BY_WORDS, _LONGEST_VALUE = 24, 16, 300
_LINE_BREAK = re.compile(r"\s*(?:(?:[-*•]|\d{1,2}[.)])\s+)?")


class Showing(NamedTuple):
    context: Context
    targets: dict[int, Target]
    # The stored turns that it draws on, so that erasing one reaches what the model said of it.
    sources: list[int]


def own_spans(text: str) -> list[Span]:
    """The author's own words. Neighbouring lines are one span, so that a quote may run over them."""
    spans: list[Span] = []
    for start, end in own_lines(text):
        if spans and _LINE_BREAK.fullmatch(text, spans[-1][1], start):
            spans[-1] = spans[-1][0], end
        elif text[start:end].strip():
            spans.append((start, end))
    return spans


def own_text(text: str) -> str:
    return "\n".join(text[start:end] for start, end in own_spans(text))


def showing(log: Appender, turn: Turn, words: str) -> Showing:
    """`words` are the turn's own."""
    scope = log.scope(turn.scope) if log.has_scope(turn.scope) else None
    at = max(times.now(), scope.clock if scope else 0) if turn.at is None else turn.at
    shown = ShownTurn(words, turn.role, turn.speaker and mask(turn.speaker), times.to_datetime(at))
    if not scope:
        return Showing(Context(shown), {}, [])
    earlier: dict[int, ShownTurn] = {}
    for said in talk_before(log, scope.id, turn.session, at):
        if len(earlier) < _MOST_EARLIER and (before := _shown_turn(said)):
            earlier[said.source] = before
    facts = _bearing(log, scope.id, [words, *(before.text for before in earlier.values())][:2])
    context = Context(shown, tuple(reversed(earlier.values())), tuple(map(_shown_fact, facts)))
    targets = {fact.id: Target(fact.slot, fact.value) for fact in facts}
    return Showing(context, targets, sorted({*earlier, *(fact.source for fact in facts)}))


def _bearing(log: Appender, scope: int, texts: list[str]) -> list[StatedFact]:
    """Those that share most words, then the latest: "first day at Globex!" shares none with what it replaces."""
    wanted = list(dict.fromkeys(term for text in texts for term in sorted(query_terms(text))))
    matched = facts_with_terms(log, scope, wanted)
    matched.sort(key=lambda fact: (-len(terms(f"{fact.slot} {fact.value}").intersection(wanted)), -fact.id))
    facts = dict.fromkeys([*matched[:_MOST_BY_WORDS], *latest_facts(log, scope, _MOST_FACTS)])
    return sorted([fact for fact in facts if fact.value != ERASED][:_MOST_FACTS])


def _shown_turn(said: EarlierTurn) -> ShownTurn | None:
    # Masked again, because an earlier release may have missed a credential.
    words = own_text(mask(said.body.decode(errors="ignore")))
    if words in ("", ERASED):
        return None
    # A reply answers the end of a long turn.
    speaker = said.speaker and mask(said.speaker)
    return ShownTurn(words[-_LONGEST_EARLIER:], said.role, speaker, times.to_datetime(said.at))


def _shown_fact(fact: StatedFact) -> ShownFact:
    return ShownFact(fact.id, None if fact.kind == NOTE else mask(fact.slot), short(mask(fact.value), _LONGEST_VALUE))
