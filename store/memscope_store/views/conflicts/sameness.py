"""Two measures of whether texts say the same."""

import re
import unicodedata

from memscope_store.base.words import stem
from memscope_store.capture.english import grammar
from memscope_store.capture.english.kinds import concept
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import GENERIC

# Every sign counts but the punctuation of a sentence: "C++" is not "C", nor "-5" "5", nor "> 200" "< 200".
_WORD = re.compile(
    r"""(?:(?<![\w.])(?:-{1,2}|\.{1,2}|!))?\w(?:[\w+#%]|[.,:/@'-](?=\w))*
    | !(?==) | (?<=\d)['"] | (?<=\d\ )[-–](?=\ \d) | -(?=[$€£¥₹.]) | (?<=\b\w)-(?!\S)
    | [^\w\s.,;:!'"()\[\]`“”‘—–。，、-]""",
    re.VERBOSE,
)
_SUBJECT = re.compile(r"(?:the )?user(?:'s)? |i |my ", re.IGNORECASE)
# In a flag and in a unit, case is meaning: -r and -R, Mb and MB.
_FLAG = re.compile(r"-[A-Za-z]{1,3}")
_QUANTITY = re.compile(r"[\d.,]*\d ?(?:[mMkKgGtT]i?[bB](?:ps|/s)?|[mM](?:[WAVJ]|Wh|Hz)?)")
_ARTICLES = forms("a an the")
_EMPTY = (grammar.DETERMINERS | grammar.BE | forms("as for of in on at currently now really also")) - forms(
    "was were all each every both some any no another his her their your"
)
_ORDERING = forms("before after then until over under above below than to from into by per not instead if unless")
_NAME = re.compile(r"(?<= )[A-Z\d][\w.:]*")
_LIGHT = GENERIC | forms("use like love enjoy")


def _words(text: str) -> list[str]:
    plain = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    subject = _SUBJECT.match(plain)
    found = _WORD.findall(plain, subject.end() if subject else 0)
    return [
        folded if (folded := word.casefold()) == word or not _has_telling_case(word, before) else word
        for before, word in zip(["", *found], found, strict=False)
    ]


def _has_telling_case(word: str, before: str) -> bool:
    # Inside a sentence, "A" is a name: "Takes vitamin A daily".
    if word == "A":
        return bool(before)
    return bool(_FLAG.fullmatch(word) or _QUANTITY.fullmatch(word) or _QUANTITY.fullmatch(f"{before} {word}"))


def wording(text: str) -> tuple[str, ...]:
    """Equal for texts that differ only in case, punctuation, articles and a leading "User"."""
    found = _words(text)
    return (*(word for word in found[:-1] if word not in _ARTICLES), *found[-1:]) or (text,)


def is_reworded(one: str, other: str) -> bool:
    """Whether they have the same telling words. Enough only for texts that capture reads as one statement.

    A phrase may move from one end to the other, or be built in another way. Two must not simply change places.
    """
    first, second = _telling(one), _telling(other)
    bare = [[word for word in words if word not in _LIGHT] for words in (first, second)]
    if bare[0] == bare[1] or _is_rotation(first, second):
        return True
    if set(bare[0]) != set(bare[1]) or sorted(_words(one)) == sorted(_words(other)):
        return False
    if any(word in _ORDERING or not word[-1].isalnum() for word in _words(one)):
        return False
    names = {term for text in (one, other) for name in _NAME.findall(text) for term in _telling(name)}
    return [word for word in bare[0] if word in names] == [word for word in bare[1] if word in names]


def _is_rotation(one: list[str], other: list[str]) -> bool:
    return len(one) == len(other) and f" {' '.join(one)} " in f" {' '.join([*other, *other])} "


def _telling(text: str) -> list[str]:
    plain = (word.removesuffix("'s") for word in _words(text) if word not in _EMPTY)
    return [concept(stem(word)) if word.isalpha() and word.islower() else word for word in plain]
