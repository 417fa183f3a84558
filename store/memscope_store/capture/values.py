"""What could be a value, and whether two values could be rivals."""

from dataclasses import dataclass, field
from itertools import groupby

from memscope_store.capture.clauses import Phrase
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.kinds import KINDS, kind_of
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import TROUBLE, VAGUE
from memscope_store.capture.tokens import (
    AMOUNTS,
    DATE,
    DAY,
    MEASURES,
    MONEY,
    NAME,
    NUMBER,
    PLAIN,
    RARE,
    REAL,
    TIME,
    Token,
    terms_of,
)

# A phrase of ordinary nouns.
THING = "thing"
_LONGEST = 6
# Two of these are rivals whatever words come with them.
_UNITLESS = (DAY, DATE, TIME, MONEY)
_EMPTY = VAGUE | TROUBLE
_LEFT_OUT = forms("the a an my our about around up down back")
# One of these shows that the parse has run two clauses together.
_TANGLING = g.SUBJECT_PRONOUNS | g.AUXILIARIES | forms("not no that them me us than so very such what")


@dataclass(slots=True)
class Value:
    text: str
    sorts: frozenset[str]
    # The terms that make it this value and no other. In "12 nodes", that is the number.
    key: frozenset[str]
    terms: frozenset[str]
    # The preposition before it.
    role: str = ""
    kinds: frozenset[str] = field(init=False)
    is_real: bool = field(init=False)
    is_measure: bool = field(init=False)

    def __post_init__(self) -> None:
        self.kinds = frozenset(filter(None, map(kind_of, self.key)))
        self.is_real = THING not in self.sorts or bool(self.kinds)
        self.is_measure = not self.sorts.isdisjoint(MEASURES)


def value_of(phrase: Phrase, text: str) -> Value | None:
    """None if the phrase is too long, too vague or too tangled to be one."""
    tokens = phrase.tokens
    while tokens and tokens[0].word in _LEFT_OUT and not tokens[0].is_content:
        tokens = tokens[1:]
    content = _telling(tokens)
    key, sorts = _key(content)
    if not key or len(content) > _LONGEST or len(tokens) > _LONGEST + 2:
        return None
    shown = text[tokens[0].start : tokens[-1].end]
    bare = shown[1:-1] if len(tokens) == 1 and shown[0] in "`\"“'‘" else shown
    terms = terms_of(content)
    return Value(bare, frozenset(sorts), terms if len(key) == len(content) else terms_of(key), terms, phrase.role)


def _telling(tokens: list[Token]) -> list[Token]:
    content = []
    for token in tokens:
        if token.is_content or token.word in ("on", "off"):
            content.append(token)
        elif token.word in _TANGLING:
            return []
    return content


def _key(content: list[Token]) -> tuple[list[Token], set[str]]:
    """The most particular words that there are, and their sorts."""
    if real := [token for token in content if token.sort in REAL]:
        return real, {token.sort for token in real}
    if uncommon := [token for token in content if _is_uncommon(token, content)]:
        return uncommon, _sorts_of_uncommon(uncommon)
    return [token for token in content if token.term not in _EMPTY], {THING}


def _sorts_of_uncommon(tokens: list[Token]) -> set[str]:
    return {NAME if token.sort == RARE else THING for token in tokens}


def values_in(phrase: Phrase, text: str) -> list[Value]:
    """The phrase as a value or, where speech has run on, each run of names and figures in it."""
    if phrase.values is None:
        phrase.values = _values_in(phrase, text)
    return phrase.values


def _values_in(phrase: Phrase, text: str) -> list[Value]:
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
    return _of_one_sort(new, old)


def _of_one_sort(new: Value, old: Value) -> bool:
    units, old_units = new.terms - new.key, old.terms - old.key
    if new.is_measure and old.is_measure and units and old_units:
        unitless = not (new.sorts | old.sorts).isdisjoint(_UNITLESS)
        return bool(units & old_units or (unitless and new.sorts & old.sorts))
    if new.kinds and old.kinds:
        return not new.kinds.isdisjoint(old.kinds)
    return any(_comparable(one, other) for one in new.sorts for other in old.sorts)


def _comparable(one: str, other: str) -> bool:
    both = {one, other}
    return len(both) == 1 or both == {DAY, DATE} or (NUMBER in both and both <= AMOUNTS | {DATE})


def _is_uncommon(token: Token, phrase: list[Token]) -> bool:
    """In "dark mode" the value is "dark", but "public" is only a part of the name in "the public load balancer"."""
    stands_out = len(phrase) < 3 or token is phrase[-1]
    return token.sort == RARE or (token.sort == PLAIN and token.word in KINDS and stands_out)
