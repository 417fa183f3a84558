"""A clause, and the phrases that it is made of."""

from dataclasses import dataclass, field
from typing import Any

from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.verbs import BASE, NO_VERB, PAST, Verb
from memscope_store.capture.tokens import DATE, DAY, MEASURES, SMALL, Token, has_sort, token_at

_OPENS_A_PHRASE = g.PREPOSITIONS - {"of", "per"}
_LEFT_OFF_A_PHRASE = g.PARTICLES | {"of"}
_PASSIVE_HELPERS = g.BE | {"got"}
_HELPERS_OF_ORDERS = g.NEGATIONS | {"do"}
_OCCASIONS = ("since", "during", "after", "from", "on", "in", "to")


@dataclass(slots=True)
class Phrase:
    """A noun phrase. Its role is its preposition, or "" for a subject or an object."""

    role: str
    tokens: list[Token]
    content: list[Token]
    terms: frozenset[str]
    # Kept by `values.values_in`, which is asked about most phrases twice.
    values: list[Any] | None = field(compare=False, repr=False)

    def __init__(self, role: str, tokens: list[Token]) -> None:
        self.role, self.tokens, self.content = role, tokens, [token for token in tokens if token.is_content]
        self.terms = frozenset([token.term for token in self.content])
        self.values = None

    @property
    def is_pronoun(self) -> bool:
        return not self.content and any(token.word in g.PRONOUNS for token in self.tokens)


@dataclass(slots=True)
class Clause:
    """Only its cues may be changed. For anything else use `replace`, so that what follows from it is found again."""

    # The word or mark before it.
    joint: str
    # Without its cues.
    tokens: list[Token]
    cues: set[str]
    start: int
    end: int
    # Phrases before the subject ("For the shop, we…"), and after the verb.
    fronted: list[Phrase]
    rest: list[Phrase]
    subject: list[Token] = field(default_factory=list)
    helpers: set[str] = field(default_factory=set)
    verb_token: Token | None = None
    verb: Verb = NO_VERB

    words: list[str] = field(init=False)
    subject_words: list[str] = field(init=False)
    subject_phrases: list[Phrase] = field(init=False)
    # The phrases after the verb, less those that only give the occasion.
    essentials: list[Phrase] = field(init=False)
    # The subject, if it is only a pronoun.
    pronoun: str = field(init=False)
    # Its subject is "I" or "we", or is left out.
    by_speaker: bool = field(init=False)
    negated: bool = field(init=False)
    passive: bool = field(init=False)
    imperative: bool = field(init=False)

    def __post_init__(self) -> None:
        self.words, self.subject_words = [t.word for t in self.tokens], [t.word for t in self.subject]
        self.subject_phrases = phrases_of(self.subject)
        self.essentials = [p for p in self.rest if p.role not in _OCCASIONS or not self.is_occasion(p)]
        self.pronoun = _pronoun(self.subject)
        self.by_speaker = self.pronoun in g.FIRST_PERSON if self.subject else self.verb_token is not None
        self.negated = not self.helpers.isdisjoint(g.NEGATIONS)
        self.passive = self.verb.form == PAST and not self.helpers.isdisjoint(_PASSIVE_HELPERS)
        self.imperative = not self.subject and self._has_bare_verb() and self.helpers <= _HELPERS_OF_ORDERS

    def _has_bare_verb(self) -> bool:
        return self.verb.form == BASE or (self.verb_token is not None and self.verb_token.word == self.verb.base)

    @property
    def phrases(self) -> list[Phrase]:
        return self.fronted + self.subject_phrases + self.rest

    def after(self, *roles: str) -> list[Phrase]:
        return [phrase for phrase in self.rest if phrase.role in roles]

    def is_occasion(self, phrase: Phrase) -> bool:
        """It says only when or why: the end of "we moved it on Monday", and "after the resize" anywhere."""
        if phrase.role == "to":
            return _is_purpose(phrase) and phrase not in self.rest[:1]
        if phrase.role == "after":
            return not has_sort(phrase.tokens, MEASURES)
        happened = self.verb.form == PAST and self.helpers.isdisjoint(("is", "are", "be"))
        if phrase.role == "from" or (happened and phrase.role in ("on", "in")):
            return bool(phrase.content) and all(token.sort in (DAY, DATE) for token in phrase.content)
        return phrase.role in ("since", "during")


def phrases_of(tokens: list[Token]) -> list[Phrase]:
    """Each preposition starts one, but for "of" and "per"."""
    phrases, role, run = [], "", list[Token]()
    for token in tokens:
        if token.sort == SMALL and token.word in _OPENS_A_PHRASE:
            if run:
                phrases.append(Phrase(role, run))
            role, run = token.word, []
        elif run or token.word not in _LEFT_OFF_A_PHRASE:
            run.append(token)
    return [*phrases, Phrase(role, run)] if run else phrases


def tokens_of(phrases: list[Phrase]) -> list[Token]:
    return [token for phrase in phrases for token in phrase.tokens]


def _pronoun(subject: list[Token]) -> str:
    for token in subject:
        if token.is_content:
            return ""
    return token_at(subject, 0).word


def _is_purpose(phrase: Phrase) -> bool:
    """The end of "we moved it to save money"."""
    first, *others = phrase.tokens
    return bool(others) and first.as_verb.base == first.word and others[0].sort not in MEASURES
