"""Take erased values out of text that otherwise stays."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from memscope_store.base.private import MASK
from memscope_store.base.words import FILLER, stem, words
from memscope_store.model.phrases import short
from memscope_store.model.turns import ERASED, Value, show_value

Span = tuple[int, int]
# A shorter value, such as "3" or "May", turns up by chance. It is sought only where it is known to have been said.
SHORTEST_SOUGHT = 4
# Reasons and briefs quote a long value up to these lengths.
_QUOTED_LENGTHS = (300, 120, 80)
_SPACED_WORD = "A-Za-z0-9\u00c0-\u052f"


class Redactor:
    def __init__(self, values: Iterable[Value], *, shortest: int = SHORTEST_SOUGHT) -> None:
        texts = {text for value in values if _weight(text := show_value(value)) >= shortest and text != ERASED}
        forms = texts | {short(text, length).rstrip("…") for text in texts for length in _QUOTED_LENGTHS}
        self._pattern = re.compile("|".join(map(_pattern, sorted(forms, key=len, reverse=True))) or "(?!)", re.I)
        self.stems = {stem(word) for text in texts for word in words(text) if word not in FILLER}

    def finds(self, text: object) -> bool:
        return isinstance(text, str) and bool(self._pattern.search(text))

    def text(self, text: str) -> str:
        return self._pattern.sub(ERASED, text)

    def data(self, value: Any) -> Any:
        """Every string in a JSON value."""
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def spans(self, body: bytes) -> list[Span]:
        text, spans, character, byte = body.decode(errors="surrogateescape"), [], 0, 0
        for match in self._pattern.finditer(text):
            start = byte + len(text[character : match.start()].encode(errors="surrogateescape"))
            character, byte = match.end(), start + len(match[0].encode(errors="surrogateescape"))
            spans.append((start, byte))
        return spans


def blanked(body: bytes, layers: Sequence[tuple[Iterable[Span], bool]]) -> bytes:
    """Each layer of spans is blanked or put back, over those before it. The length stays, and so do receipts."""
    result = bytearray(body)
    for spans, blank in layers:
        for start, end in spans:
            result[start:end] = MASK.encode() * len(body[start:end]) if blank else body[start:end]
    return bytes(result)


def brief_without(text: str, changes: Iterable[bool], facts: Iterable[bool]) -> str:
    """A brief's lines come in the order of its changes and of its facts. Those marked true are erased."""
    lines, of_changes, of_facts = text.split("\n"), iter(changes), iter(facts)
    for n, line in enumerate(lines):
        if line.startswith("- ") and next(of_facts, False):
            lines[n] = f"- {ERASED}"
        elif line.startswith(("Updated:", "Pruned:")) and next(of_changes, False):
            lines[n] = f"{line.partition(':')[0]}: {ERASED}"
    return "\n".join(lines)


def _weight(text: str) -> int:
    """A character of a script without spaces tells as much as two letters."""
    return len(text) + sum(char >= "\u3000" for char in text)


def _pattern(form: str) -> str:
    """A long value is sought inside words too, so that its plural or a cut-off quote goes with it."""
    pattern = r"\s+".join(map(re.escape, form.split()))
    if len(form) >= 2 * SHORTEST_SOUGHT:
        return pattern
    return f"(?<![{_SPACED_WORD}]){pattern}(?![{_SPACED_WORD}])" if _weight(form) == len(form) else pattern
