"""What makes a subject and a value clean enough for a slot, whatever the form of their clause."""

from collections.abc import Iterable
from typing import NamedTuple

from memscope_store.capture.clauses import Clause, Phrase
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english import kinds
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import ATTRIBUTES, FEELING, GENERIC, SEVERAL, TROUBLE, VAGUE
from memscope_store.capture.english.verbs import CHANGE, CHOOSE, REPLACE
from memscope_store.capture.tokens import MEASURES, NAME, PLAIN, RARE, REAL, Token, is_name
from memscope_store.capture.values import Value, value_of

NOT_A_SUBJECT = g.INDEFINITE | g.POINTERS | g.ANYONE | forms("you their his her no")
_TANGLING = NOT_A_SUBJECT | g.SUBJECT_PRONOUNS | g.AUXILIARIES
_NO_PART_OF_A_NAME = forms("all the my our your its new current")
_TAKES_A_NAME = GENERIC.union(kinds.EXAMPLES)
_SORT_OF_VALUE = GENERIC - {"thing", "stuff"}
_LONGEST_SUBJECT = 6


class Pair(NamedTuple):
    slot: str
    value: Value
    # Whether the slot collects values.
    many: bool = False


class Reader:
    def __init__(self, clause: Clause, text: str) -> None:
        self.clause, self.text, self.verb = clause, text, clause.verb
        self.subject = [] if clause.pronoun else clause.subject_phrases

    @property
    def is_about_a_person(self) -> bool:
        return is_name(self.clause.subject) or any(phrase.terms & SEVERAL for phrase in self.subject)

    def only(self, *roles: str) -> Phrase | None:
        found = self.clause.after(*roles)
        return found[0] if len(found) == 1 else None

    def explains(self, *roles: str) -> bool:
        """Whether nothing would be lost: every other phrase only says when it happened."""
        return {phrase.role for phrase in self.clause.essentials}.issubset(roles)

    def value(self, phrase: Phrase | None, *, of: Iterable[Phrase] = ()) -> Value | None:
        """A real value or, `of` an attribute such as a favourite, any thing."""
        if not phrase or phrase.tokens[0].word in g.THEIRS or not (value := value_of(phrase, self.text)):
            return None
        if any(map(_is_particular, phrase.content)):
            return value
        if value.terms & TROUBLE or value.terms & FEELING:
            return None
        subject = frozenset(term for each in of for term in each.terms)
        return value if subject & ATTRIBUTES or self._is_uncapitalised_name(phrase, subject) else None

    def _is_uncapitalised_name(self, phrase: Phrase, subject: frozenset[str]) -> bool:
        """A rare word is a name in "the crashes go to bugsink", and an adjective in "The graphics are unreal"."""
        if phrase.content[-1].sort != RARE or len(phrase.tokens) > 2:
            return False
        takes_a_name = bool(subject & _TAKES_A_NAME) or self.verb.kind in (CHANGE, REPLACE, CHOOSE)
        return takes_a_name or (self.text[:1].islower() and bool(phrase.role))

    def pair(self, about: list[Phrase], value: Value | None, ending: str = "", many: bool | None = None) -> Pair | None:
        """The slot is named for what it is `about`. Unless `many` says, it collects if one can have several of that."""
        phrases = [*about, *filter(_is_a_setting, self.clause.fronted)]
        if not value or not _is_subject(phrases):
            return None
        words = [self._named(phrase, first=not n) for n, phrase in enumerate(phrases)]
        if many is None:
            many = bool(about) and about[0].content[-1].term in SEVERAL and not value.is_measure and not ending
        return Pair(" ".join([*words, ending]).strip(), value, many)

    def _named(self, phrase: Phrase, *, first: bool) -> str:
        tokens = phrase.tokens
        while len(tokens) > 1 and tokens[0].word in _NO_PART_OF_A_NAME and tokens[0].sort != NAME:
            tokens = tokens[1:]
        shown = self.text[tokens[0].start : tokens[-1].end]
        if tokens[0].sort == PLAIN and shown[1:2].islower():
            shown = shown[0].lower() + shown[1:]
        return shown if first or not phrase.role else f"{phrase.role} {shown}"


def _is_particular(token: Token) -> bool:
    return token.sort in REAL or token.word in kinds.KINDS


def _is_a_setting(phrase: Phrase) -> bool:
    """The opening of "for the shop, we chose Tern"."""
    return phrase.role in ("for", "in", "on") and not phrase.terms <= VAGUE


def _is_subject(phrases: list[Phrase]) -> bool:
    content: list[Token] = []
    for phrase in phrases:
        if not phrase.content or any(map(_tangles, phrase.tokens)):
            return False
        content += phrase.content
    if len(content) > _LONGEST_SUBJECT or all(map(_only_describes, content)):
        return False
    # "The time" names nothing, and "the start time" does.
    return any(token.term not in VAGUE or (token.term in _SORT_OF_VALUE and len(content) > 1) for token in content)


def _tangles(token: Token) -> bool:
    return token.word in _TANGLING and not token.is_content


def _only_describes(token: Token) -> bool:
    return token.sort in MEASURES or token.word in kinds.STATES or token.word.startswith("favo")
