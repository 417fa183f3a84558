"""Whether words that give no clean subject and value are still worth keeping whole.

No one sign settles it, so each counts for or against, and the sum decides.
"""

from collections.abc import Callable
from typing import NamedTuple

from memscope_store.capture import mood
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.nouns import FEELING, PEOPLE, TROUBLE, VAGUE
from memscope_store.capture.english.verbs import BASE, CHOOSE, COLLECT, ING, PAST, PLACE, ROLE, THIRD
from memscope_store.capture.statements import NOW, Statement
from memscope_store.capture.tokens import EMAIL, LINK, MEASURES, NAME, PATH, REAL

_ENOUGH = 5
_POINTED_AT = g.POINTERS | g.ANYONE | g.INDEFINITE | {"you", "it"}


class Turn(NamedTuple):
    """What is known of the turn around the words."""

    sentences: int
    at_work: bool = False
    # The words come first after a question of the assistant's.
    answers: bool = False


class Words:
    """Neighbouring clauses of one sentence. Only those that tell something are weighed."""

    def __init__(self, statements: list[Statement], turn: Turn) -> None:
        self.turn, self.clauses = turn, len(statements)
        self.told = [said for said in statements if said.mood not in (mood.QUESTION, mood.REQUEST, mood.ELSEWHERE)]
        self.tokens = [token for said in self.told for token in said.clause.tokens]
        self.cues = {cue for said in self.told for cue in said.cues}
        self.telling = len({term for said in self.told for term in said.frame.telling} - TROUBLE - FEELING)

    def has_sort(self, *sorts: str) -> bool:
        return any(token.sort in sorts for token in self.tokens)

    def has_word(self, *words: str) -> bool:
        return any(token.word in words for token in self.tokens)

    def has_term(self, terms: frozenset[str]) -> bool:
        return any(token.term in terms and token.is_content for token in self.tokens)

    def tells(self, test: Callable[[Statement], bool]) -> bool:
        return any(map(test, self.told))

    def asserts(self, test: Callable[[Statement], bool]) -> bool:
        return any(test(said) for said in self.told if said.mood is None)


def _is_general(said: Statement) -> bool:
    """The present tense, of something that is named."""
    clause = said.clause
    timeless = clause.verb.form in (BASE, THIRD) or (clause.passive and not said.tells_an_event)
    named = bool(clause.subject) and clause.subject[0].word not in _POINTED_AT
    return timeless and named and bool(clause.rest) and not _is_intended(said)


def is_denial(said: Statement) -> bool:
    """As in "guest checkout is not supported"."""
    clause = said.clause
    named = bool(clause.subject) and not clause.pronoun and clause.helpers.isdisjoint(g.WAS)
    return named and clause.passive and (clause.negated or "ended" in said.cues)


def _is_arrangement(said: Statement) -> bool:
    return _is_general(said) and said.clause.verb.kind in (PLACE, ROLE, COLLECT, CHOOSE)


def _is_rule(said: Statement) -> bool:
    """With the form of one, "don't push it" says too little."""
    has_matter = len(said.frame.terms) > 1 or "never" in said.clause.helpers or "onward" in said.cues
    return has_matter and (mood.is_rule(said.clause) or said.clause.imperative)


def _is_intended(said: Statement) -> bool:
    helpers = said.clause.helpers
    to_do = not helpers.isdisjoint(("will", "shall", "going", "need")) or {"have", "to"} <= helpers
    return said.mood == mood.SUPPOSITION or "proposal" in said.cues or (to_do and not said.clause.negated)


def _is_own_doing(said: Statement) -> bool:
    clause = said.clause
    unspoken_i = not clause.subject and clause.verb.form in (PAST, ING)
    return (clause.pronoun in g.FIRST_PERSON or unspoken_i) and bool(said.frame.telling) and not _is_intended(said)


def _is_own_deed(said: Statement) -> bool:
    return said.clause.verb.form in (PAST, ING) and _is_own_doing(said)


def _has_value(said: Statement) -> bool:
    return said.has_real_offer


def _is_stated_alone(words: Words) -> bool:
    """Someone who sends one plain statement and nothing else means it to be known."""
    clause = words.told[0].clause
    in_the_present = clause.verb.form != PAST and bool(clause.rest) and bool(clause.verb_token)
    plain = in_the_present or clause.imperative or clause.passive or "been" in clause.helpers
    alone = words.turn.sentences == 1 and words.clauses == 1
    return alone and plain and words.told[0].mood is None and clause.pronoun not in ("it", "that", "this")


def _is_ban(said: Statement) -> bool:
    return _is_rule(said) and said.frame.negated


def _looks_beyond_the_task(words: Words) -> bool:
    lays_down = words.asserts(lambda said: mood.is_rule(said.clause))
    return lays_down or words.has_word("our") or not words.cues.isdisjoint(("note", "onward"))


def _is_small_talk(words: Words) -> bool:
    """Feelings and generalities with nothing particular in them: "always follow your dreams"."""
    particular = words.has_sort(*REAL) or "when" in words.cues or words.has_word("i", "my") or words.tells(_is_own_deed)
    lays_down = (words.asserts(_is_rule) and words.turn.sentences < 3) or words.asserts(is_denial)
    return words.has_term(VAGUE) and not (particular or lays_down or _is_stated_alone(words))


SIGNS: tuple[tuple[str, int, Callable[[Words], bool]], ...] = (
    ("it answers a question with a value", 6, lambda w: w.turn.answers and w.asserts(_has_value)),
    ("it is a rule", 4, lambda w: w.asserts(_is_rule)),
    ("it says what is not so", 2, lambda w: w.asserts(is_denial)),
    ("it is about the speaker alone", 1, lambda w: w.has_word("i", "my")),
    ("it is stated alone", 4, _is_stated_alone),
    ("it says when it happened", 2, lambda w: "when" in w.cues),
    ("it is part of a longer account", 1, lambda w: w.turn.sentences >= 3),
    ("it tells of the speaker's doings", 1, lambda w: w.tells(_is_own_doing)),
    ("the speaker has done it, or is doing it", 2, lambda w: w.tells(_is_own_deed)),
    ("it has a name", 2, lambda w: w.has_sort(NAME, LINK, EMAIL, PATH)),
    ("it has a figure or a date", 1, lambda w: w.has_sort(*MEASURES)),
    ("it gives a value", 1, lambda w: w.asserts(_has_value)),
    ("it gives a new value", 2, lambda w: w.asserts(lambda said: _has_value(said) and said.change >= NOW)),
    ("it tells something", 1, lambda w: w.telling >= 2),
    ("it tells much", 1, lambda w: w.telling >= 4),
    ("it says how things are", 1, lambda w: w.asserts(_is_general)),
    ("it says how things are done", 2, lambda w: w.asserts(_is_arrangement)),
    ("it is about something of the speaker's", 1, lambda w: w.has_word("my", "our", "mine")),
    ("it is about someone close", 2, lambda w: w.has_term(PEOPLE)),
    ("it is said to be noted", 3, lambda w: not w.cues.isdisjoint(("note", "also"))),
    ("it comes with a request", -1, lambda w: len(w.told) < w.clauses),
    ("it is only supposed or intended", -1, lambda w: w.tells(_is_intended)),
    ("it tells of a feeling", -2, lambda w: w.has_term(FEELING)),
    ("it is said in the thick of a task", -3, lambda w: w.turn.at_work and not _looks_beyond_the_task(w)),
    ("it cheers on", -2, lambda w: w.has_word("us")),
    ("it is about the listener", -2, lambda w: w.has_word(*g.LISTENERS_OWN) and not w.asserts(_is_ban)),
    ("it tells of trouble", -2, lambda w: w.has_term(TROUBLE)),
    ("it is true for the occasion only", -4, lambda w: w.tells(lambda said: said.passing)),
)


def is_worth_keeping(statements: list[Statement], turn: Turn) -> bool:
    words = Words(statements, turn)
    if not words.telling or _is_small_talk(words):
        return False
    return sum(weight for _, weight, applies in SIGNS if applies(words)) >= _ENOUGH


def is_wordy(text: str) -> bool:
    """For a sentence that cannot be parsed, this is all there is to go by."""
    letters = sum(map(str.isalpha, text))
    return letters >= 6 and letters > 0.5 * len(text)
