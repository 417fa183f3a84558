"""A statement: what it is about, the value that it gives, and what it says of an earlier one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

STATES, ENDS, REJECTS = "states", "ends", "rejects"
# How surely the words say that something changed.
NO_CHANGE, NOW, CHANGED = range(3)


class Phrase(NamedTuple):
    """A noun phrase as terms, the head last. Its role is "subject", "object" or a preposition."""

    role: str
    terms: tuple[str, ...]


@dataclass
class Frame:
    """The part of a statement that is kept with its fact, for later statements to be weighed against.

    Its sets of terms are worked out once: to change its phrases, parts or relation, make a new one.
    """

    phrases: list[Phrase] = field(default_factory=list)
    relation: str = ""
    preposition: str = ""
    # The value's terms by their sort; common nouns beside a name or number are of the sort "word".
    parts: dict[str, list[str]] = field(default_factory=dict)
    # "one", "many", or "open": one value only if the words say that it changed.
    arity: str = "open"
    negated: bool = False
    speaker: str | None = None
    # True for today only, or now and then.
    passing: bool = False
    # Its subject acts on something of their own: "they moved their queue".
    others: bool = False

    @cached_property
    def topic(self) -> set[str]:
        return {term for phrase in self.phrases for term in phrase.terms}

    @cached_property
    def value_terms(self) -> set[str]:
        return {term for terms in self.parts.values() for term in terms}

    @cached_property
    def all_terms(self) -> set[str]:
        return self.topic | self.value_terms | ({self.relation} - {""})

    def stored(self) -> dict[str, Any]:
        return {name: value for name in self.__dataclass_fields__ if (value := getattr(self, name))}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Frame":
        frame = cls(**{name: value for name, value in stored.items() if name in cls.__dataclass_fields__})
        frame.phrases = [Phrase(role, tuple(terms)) for role, terms in frame.phrases]
        return frame


class Offer(NamedTuple):
    """A name or figure in a clause, which could be the value whatever the parse made of it."""

    value: str
    parts: dict[str, list[str]]


@dataclass
class Statement:
    frame: Frame
    start: int
    end: int
    # Without both, the sentence is kept whole.
    name: str = ""
    value: str = ""
    act: str = STATES
    # The terms of the value that it names as replaced.
    old: set[str] = field(default_factory=set)
    change: int = NO_CHANGE
    # Its value is an article and common nouns.
    common_value: bool = False
    adds: bool = False
    corrects: bool = False
    hedged: bool = False
    # Its subject is "it" or is left out, so it may be about what the clause before was.
    leans_back: bool = False
    lane: str | None = None
    happened: bool = False
    # Worked out on demand, because few statements need them.
    offers: Callable[[], list[Offer]] = list
    # The phrases of the clauses before it in its sentence.
    context: list[Phrase] = field(default_factory=list)
    # The phrases of the clauses around it, whether one tells of a change, and the names that they put in the past.
    nearby: list[Phrase] = field(default_factory=list)
    change_nearby: bool = False
    bygone: set[str] = field(default_factory=set)
    # Whether it is worth keeping even if it is about no current fact.
    durable: bool = True
    # The statement that follows one that ends something, and the link that it is handed.
    successor: "Statement | None" = None
    heir_to: Any = None


class Known(NamedTuple):
    """A current fact, as the linker sees it."""

    slot: str
    value: str
    frame: Frame
    whole: bool = False
    hedged: bool = False
    lane: str | None = None
