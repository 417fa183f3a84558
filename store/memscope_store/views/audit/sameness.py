"""Two measures of whether texts say the same."""

import re

from memscope_store.base.words import stem
from memscope_store.capture.english import grammar
from memscope_store.capture.english.kinds import concept
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import GENERIC
from memscope_store.model.turns import fold

# "C++" is not "C", nor "-5" "5", nor "$5" "€5".
_WORD = re.compile(r"[-$€£¥₹<>]?\w(?:[\w+#%]|[.,:/@'-](?=\w))*|[^\x00-\x7f\s“”‘—–。]")
_SUBJECT = re.compile(r"(?:the )?user(?:'s)? |i |my ")
_ARTICLES = forms("a an the")
_EMPTY = grammar.DETERMINERS | grammar.BE | forms("as for of in on at with currently now really also")
_LIGHT = GENERIC | forms("use like love enjoy")


def _words(text: str) -> list[str]:
    folded = fold(text).replace("’", "'")
    subject = _SUBJECT.match(folded)
    return _WORD.findall(folded, subject.end() if subject else 0)


def wording(text: str) -> tuple[str, ...]:
    """Equal for texts that differ only in case, punctuation, articles and a leading "User"."""
    found = _words(text)
    # At the end, "A" is a name: "Is on plan A".
    return (*(word for word in found[:-1] if word not in _ARTICLES), *found[-1:]) or (text,)


def gist(text: str) -> frozenset[str]:
    """The telling words in any order. Enough only for texts that capture reads as one statement."""
    plain = (word.removesuffix("'s") for word in _words(text) if word not in _EMPTY)
    return frozenset(concept(stem(word)) for word in plain) - _LIGHT
