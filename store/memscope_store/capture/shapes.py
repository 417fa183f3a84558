"""Programs write many notes of one shape. Parse the shape once, and put each note's names and numbers back in."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.notes import LONGEST_READ, read_note
from memscope_store.capture.statements import Offer, Phrase, Statement
from memscope_store.capture.tokens import is_known

_CANDIDATE = re.compile(r"(?<!\S)(?:[A-Z][a-z]{3,}|[A-Za-z]{2,}[-_]?\d+|\d+)(?=(?:'s|[,.:])?(?:\s|$))")
# The parser reads meaning into these.
_ENDINGS = ("s", "ed", "ing", "ly", "tion", "ment", *lex.ORIGIN_ENDINGS)
_MOST_STAND_INS = 9
_REMEMBERED_SHAPES = 4096


class NoteReader:
    """Gives what `read_note` does, except that a statement's name, value and span are those of its shape."""

    def __init__(self) -> None:
        self._read: Callable[[str, str], list[Statement]] = lru_cache(_REMEMBERED_SHAPES)(read_note)

    def read(self, text: str, owner: str) -> list[Statement]:
        if not text.lower().startswith(owner.lower()):
            owner = ""
        stand_ins: dict[str, str] = {}
        real: dict[str, str] = {}

        def hidden(match: re.Match[str]) -> str:
            word = match[0]
            if word not in stand_ins:
                form, its_term = _form(word)
                if not form or len(stand_ins) == _MOST_STAND_INS or (owner and match.start() < len(owner)):
                    return word
                stand_ins[word] = f"{form}{'bcdfghjkm'[len(real)] if form.isalpha() else len(real)}"
                real[stand_ins[word].lower()] = its_term
            return stand_ins[word]

        statements = self._read(_CANDIDATE.sub(hidden, text[:LONGEST_READ]), owner)
        return [_filled(statement, real) for statement in statements] if real else statements


@lru_cache(maxsize=20_000)
def _form(word: str) -> tuple[str, str]:
    """How the word's stand-in begins, if it may have one, and the word's term."""
    plain = word.lower()
    if word.isdigit():
        return "907" if len(word) == 4 else "90817", word
    if plain == "user" or is_known(plain) or sorts.sort_of(plain, True) or plain.endswith(_ENDINGS) or len(word) < 4:
        return "", ""
    return "Zqx" if word.isalpha() else "zqx-", lex.concept(lex.lemma(plain))


def _filled(statement: Statement, real: dict[str, str]) -> Statement:
    def terms(given: Iterable[str]) -> list[str]:
        return [real.get(term, term) for term in given]

    def phrases(given: list[Phrase]) -> list[Phrase]:
        return [Phrase(role, tuple(terms(its_terms))) for role, its_terms in given]

    def parts(given: dict[str, list[str]]) -> dict[str, list[str]]:
        return {sort: terms(of_sort) for sort, of_sort in given.items()}

    old = statement.frame
    frame = replace(old, phrases=phrases(old.phrases), parts=parts(old.parts))
    return replace(
        statement,
        frame=frame,
        old=set(terms(statement.old)),
        context=phrases(statement.context),
        bygone=set(terms(statement.bygone)),
        nearby=phrases(statement.nearby),
        offers=lambda: [Offer(offer.value, parts(offer.parts)) for offer in statement.offers()],
    )
