"""Cut an author's own words into sentences."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice

from memscope_store.capture.own_words import Span, own_lines

# This keeps the work on a turn bounded. What lies beyond is stored, but not read.
MOST_SENTENCES = 1000
_END = re.compile(r"(?=[.!?…。！？])(?:(?<![.!?…])[.!?…]++[\"'”’)]*+(?:\*{1,3}|_{1,3})?(?=\s|$)|[。！？]+)")
_INITIAL = re.compile(r"\b[A-Z][a-z]+ [A-Z]\. [A-Z]$")
_ABBREVIATION = re.compile(r"\b(?:dr|mr|mrs|ms|prof|st|vs|e\.g|i\.e|approx|mt)$", re.IGNORECASE)


# A turn is asked for several times, and again by the reply to it.
@lru_cache(maxsize=8)
def own_sentences(text: str) -> tuple[Span, ...]:
    found: list[Span] = []
    for start, end in own_lines(text):
        found += islice(_split(text, start, end), MOST_SENTENCES - len(found))
        if len(found) == MOST_SENTENCES:
            break
    return tuple(found)


def own_sentence_at(text: str, position: int) -> Span | None:
    for start, end in own_lines(text):
        if end > position:
            return next(((left, right) for left, right in _split(text, start, end) if left <= position < right), None)
    return None


def _split(text: str, start: int, end: int) -> Iterator[Span]:
    in_quote, counted = False, start
    for stop in chain(_END.finditer(text, start, end), [None]):
        if stop:
            in_quote ^= sum(text.count(mark, counted, stop.end()) for mark in '"“”') % 2 == 1
            counted = stop.end()
            # An unclosed quotation mark must not swallow the rest of the line.
            if _ends_an_abbreviation(text, start, stop) or (in_quote and stop.end() - start < 300):
                continue
        piece = text[start : stop.end() if stop else end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start, in_quote = start + len(piece), False


def _ends_an_abbreviation(text: str, start: int, stop: re.Match[str]) -> bool:
    """The first stop in "Dr. Wu" or in "Odile K. Marsh"."""
    listed = stop[0] == "." and _ABBREVIATION.search(text[max(stop.start() - 8, start) : stop.start()])
    return bool(listed or _INITIAL.search(text, max(stop.start() - 20, start), stop.end() + 2))
