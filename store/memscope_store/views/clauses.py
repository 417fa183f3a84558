"""The things that one memory says, each as its own text. Pure."""

import re
from typing import NamedTuple

from memscope_store.base.words import FILLER
from memscope_store.capture.english.lists import forms
from memscope_store.capture.third_person import first_person

_BREAK = re.compile(r"(?<=[.!?])(?<!\b\w\.)(?<!\b[A-Z][a-z]\.)\s+|(?<=[。；])|;\s+|\n\s*|(?P<joint>,? and )")
SUBJECT = re.compile(r"(?:(?:the )?user(?:['’]s)?|i|my) ", re.IGNORECASE)
_JOINED = re.compile(
    r"[,;(|—–，、]\s*\w|\s[-&+]\s|\b(?:and|but|with|because|so|who|which|while|where|when|except|unless|though|plus)\b",
    re.IGNORECASE,
)
# Without spaces, nothing here tells a word from a sentence.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{5}")
DENIALS = forms("not no never longer don't doesn't isn't cannot can't anymore")
EMPTY = FILLER | DENIALS | forms("user user's currently always must only")
_MOST_PLAIN_WORDS = 8


class Part(NamedTuple):
    # What joins it to the part before.
    gap: str
    text: str


def says_one_thing(text: str) -> bool:
    return len(parts_of(text)) == 1 and is_plain(text)


def is_plain(part: str) -> bool:
    if _JOINED.search(part) or UNSPACED.search(part):
        return False
    return sum(word not in EMPTY for word in part.lower().split()) <= _MOST_PLAIN_WORDS


def parts_of(text: str) -> list[Part]:
    """Sentences, and clauses that "and" joins."""
    parts, start, gap = [], 0, ""
    for found in _BREAK.finditer(text):
        following = text[found.end() : found.end() + 80]
        if following and (not found["joint"] or SUBJECT.match(following) or lacks_subject(following)):
            parts.append(Part(gap, text[start : found.start()]))
            start, gap = found.end(), found[0]
    return [part for part in (*parts, Part(gap, text[start:])) if part.text.strip()] or [Part("", text)]


def lacks_subject(clause: str) -> bool:
    return not SUBJECT.match(clause) and first_person(clause) != clause
