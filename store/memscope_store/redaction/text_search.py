"""Find any of many texts in another, however it is spelt there, in time that does not grow with their number."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from memscope_store.base.patterns import lazy
from memscope_store.base.private import MASK
from memscope_store.model.turns import ERASED
from memscope_store.redaction.blanking import SHORTEST_SOUGHT
from memscope_store.redaction.spellings import Span, as_text, in_bytes, plain, spellings

# Letters of the scripts that put spaces between words, with their accents; and the ends of Korean syllables.
_JOINED = lazy("[a-z0-9\u00c0-\u052f]")
_CONTINUES = re.compile("[\u11a8-\u11ff\u3099\u309a]")
_UNSPACED = lazy("[\u1100-\u11ff\u3000-\U0010ffff]")
_DECIMAL = re.compile(r"\d\.\d")
# A telephone, card or account number, which people group as they like. A date or an IP address is none.
_FEWEST_DIGITS, _MOST_DIGITS = 9, 20
_NUMBER = re.compile(r"\+?[0-9 ()-]+")
_GROUPED = re.compile(rf"[0-9](?:[ ().-]{{0,2}}[0-9]){{{_FEWEST_DIGITS - 1},}}")
_GROUP = re.compile("[0-9]+")
_LONGEST_COUNTRY_CODE = 3


class Sought:
    """With `loosely`, a text counts even as a part of a word or a number."""

    def __init__(self, texts: Iterable[str], *, loosely: bool = False) -> None:
        forms = {form for text in texts if (form := plain(text)).strip(f"{MASK} ") and form != ERASED}
        self._forms = list(forms)
        self._automaton = AhoCorasick(self._forms, implementation=Implementation.ContiguousNFA)
        self._loosely = loosely
        self._numbers = {
            digits: form
            for form in forms
            if _NUMBER.fullmatch(form)
            for digits in _dialled("".join(_GROUP.findall(form)), international=form[0] == "+")
        }

    def found(self, text: str) -> set[str]:
        """Those that it holds, each in its plain form."""
        if not self._forms:
            return set()
        return {form for spelling in spellings(text) for form, _ in self._hits(spelling.folded().text)}

    def finds(self, text: object) -> bool:
        return isinstance(text, str) and bool(self.found(text))

    def spans(self, body: bytes) -> list[Span]:
        return in_bytes(text := as_text(body), self.text_spans(text))

    def text(self, text: str) -> str:
        """The text without them."""
        parts, position = [], 0
        for start, end in sorted(self.text_spans(text)):
            if start >= position:
                parts += [text[position:start], ERASED]
            position = max(position, end)
        return "".join(parts) + text[position:]

    def data(self, value: Any) -> Any:
        """The same for every string in a JSON value."""
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def text_spans(self, text: str) -> list[Span]:
        folded = (spelling.folded() for spelling in spellings(text)) if self._forms else ()
        return [span for each in folded for span in each.origins([span for _, span in self._hits(each.text)])]

    def _hits(self, text: str) -> Iterator[tuple[str, Span]]:
        for index, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            if self._loosely or _stands_apart(self._forms[index], text, start, end):
                yield self._forms[index], (start, end)
        for digits, span in _numbers_in(text) if self._numbers else ():
            if digits in self._numbers:
                yield self._numbers[digits], span


def occurring(parts: Iterable[bytes], blocks: Iterable[bytes]) -> set[bytes]:
    """The parts, in lower case, that some block holds. Nothing is decoded, so this suits a whole file."""
    if not (lowered := [part.lower() for part in parts]):
        return set()
    find = BytesAhoCorasick(lowered).find_matches_as_indexes
    return {lowered[index] for block in blocks for index, _, _ in find(block.lower(), overlapping=True)}


def _stands_apart(form: str, text: str, start: int, end: int) -> bool:
    """A long text is sought inside words too, so that its plural goes with it. No number is sought inside another."""
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    in_number = any(ours.isdigit() and theirs.isdigit() for ours, theirs in ((form[0], before), (form[-1], after)))
    if in_number or _CONTINUES.match(after):
        return False
    if len(form) >= 2 * SHORTEST_SOUGHT or _UNSPACED().search(form):
        return True
    edges = text[max(start - 2, 0) : start + 1], text[end - 1 : end + 2]
    is_fraction = form.isdigit() and any(map(_DECIMAL.fullmatch, edges))
    return not (is_fraction or _JOINED().match(before) or _JOINED().match(after))


def _dialled(digits: str, *, international: bool) -> list[str]:
    """The number, and the same without its country code or leading zeros."""
    cuts = range(_LONGEST_COUNTRY_CODE + 1 if international else 1)
    return [rest for cut in cuts if len(rest := digits[cut:].lstrip("0")) >= _FEWEST_DIGITS]


def _numbers_in(text: str) -> Iterator[tuple[str, Span]]:
    """Each way to read neighbouring groups of digits as one long number."""
    for run in _GROUPED.finditer(text):
        groups = list(_GROUP.finditer(text, *run.span()))
        for place, first in enumerate(groups):
            digits, international = "", text[first.start() - 1 : first.start()] == "+"
            for last in groups[place : place + _MOST_DIGITS]:
                if len(digits := digits + last[0]) > _MOST_DIGITS:
                    break
                for number in _dialled(digits, international=international):
                    yield number, (first.start(), last.end())
