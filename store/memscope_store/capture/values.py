"""What could be a value, and whether two values could be rivals."""

from itertools import groupby
from typing import NamedTuple

from memscope_store.capture.clauses import Phrase
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english import kinds
from memscope_store.capture.english.nouns import TROUBLE, VAGUE
from memscope_store.capture.tokens import AMOUNTS, DATE, DAY, MEASURES, NAME, NUMBER, PLAIN, RARE, REAL, Token

# A phrase of ordinary nouns.
THING = "thing"
_LONGEST = 6
_WHENS = (DAY, DATE, "time", "money")
_LEFT_OUT = frozenset(("the", "a", "an", "my", "our", "about", "around", "up", "down", "back"))


class Value(NamedTuple):
    text: str
    sorts: frozenset[str]
    # The terms that make it this value and no other. In "12 nodes", that is the number.
    key: frozenset[str]
    terms: frozenset[str]
    # The preposition before it.
    role: str = ""

    @property
    def is_real(self) -> bool:
        return THING not in self.sorts or bool(self.kinds)

    @property
    def is_measure(self) -> bool:
        return not self.sorts.isdisjoint(MEASURES)

    @property
    def kinds(self) -> set[str]:
        return {kind for term in self.key if (kind := kinds.kind_of(term))}


def value_of(phrase: Phrase, text: str) -> Value | None:
    """None if the phrase is too long, too vague or too tangled to be one."""
    tokens = phrase.tokens
    while tokens and tokens[0].word in _LEFT_OUT and not tokens[0].is_content:
        tokens = tokens[1:]
    content = [token for token in tokens if token.is_content or token.word in ("on", "off")]
    if not content or len(tokens) > _LONGEST + 2 or any(map(_tangles, tokens)):
        return None
    key = [token for token in content if token.sort in REAL] or [
        token for token in content if _is_uncommon(token, content)
    ]
    sorts = {token.sort if token.sort in REAL else NAME if token.sort == RARE else THING for token in key}
    if not key:
        key, sorts = [token for token in content if token.term not in VAGUE and token.term not in TROUBLE], {THING}
    if not key or len(content) > _LONGEST:
        return None
    shown = text[tokens[0].start : tokens[-1].end]
    bare = shown[1:-1] if len(tokens) == 1 and shown[0] in "`\"“'‘" else shown
    return Value(bare, frozenset(sorts), _terms(key), _terms(content), phrase.role)


def values_in(phrase: Phrase, text: str) -> list[Value]:
    """The phrase as a value or, where speech has run on, each run of names and figures in it."""
    if value := value_of(phrase, text):
        return [value]
    runs = (list(run) for real, run in groupby(phrase.tokens, lambda token: token.sort in REAL) if real)
    return [value for run in runs if (value := value_of(Phrase(phrase.role, run), text))]


def could_rival(new: Value, old: Value) -> bool:
    """Whether they are of one sort, and differ."""
    if new.key == old.key:
        return not new.is_measure and bool(new.terms - old.terms) and bool(old.terms - new.terms)
    if (new.key <= old.key or old.key <= new.key) and not old.is_measure:
        return False
    if new.is_measure and old.is_measure and (units := new.terms - new.key) and (before := old.terms - old.key):
        return bool(units & before) or (not (new.sorts | old.sorts).isdisjoint(_WHENS) and bool(new.sorts & old.sorts))
    if new.kinds and old.kinds:
        return not new.kinds.isdisjoint(old.kinds)
    return any(_comparable(one, other) for one in new.sorts for other in old.sorts)


def _comparable(one: str, other: str) -> bool:
    both = {one, other}
    return len(both) == 1 or both == {DAY, DATE} or (NUMBER in both and both <= AMOUNTS | {DATE})


def _is_uncommon(token: Token, phrase: list[Token]) -> bool:
    """ "Dark" is the value in "dark mode", and only a part of a name in "the public load balancer"."""
    return token.sort == RARE or (
        token.sort == PLAIN and token.word in kinds.KINDS and (len(phrase) < 3 or token is phrase[-1])
    )


def _tangles(token: Token) -> bool:
    """A pronoun or an auxiliary shows that the parse has run two clauses together."""
    return not token.is_content and (
        token.word in g.SUBJECT_PRONOUNS
        or token.word in g.AUXILIARIES
        or token.word in ("not", "no", "that", "them", "me", "us", "than", "so", "very", "such", "what")
    )


def _terms(tokens: list[Token]) -> frozenset[str]:
    return frozenset([token.term for token in tokens])
