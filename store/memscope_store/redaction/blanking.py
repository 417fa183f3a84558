"""Take erased words out of text that otherwise stays."""

from collections.abc import Iterable, Sequence

from memscope_store.base.private import MASK
from memscope_store.model.phrases import short
from memscope_store.model.turns import Value, show_value

# A shorter value, such as "3" or "May", turns up by chance. It is removed only where it is known to have been said.
SHORTEST_SOUGHT = 4
# Reasons and briefs quote a long value up to these lengths.
_QUOTED_LENGTHS = (300, 120, 80, 60)


def is_distinct(value: Value) -> bool:
    """A reading is a bare number. An accented letter, or a character of a script without spaces, counts as two."""
    if not isinstance(value, str):
        return False
    telling = sum("\u00c0" <= char < "\u0250" or char >= "\u3000" for char in value[:SHORTEST_SOUGHT])
    return len(value) + telling >= SHORTEST_SOUGHT


def written(value: Value) -> set[str]:
    """The ways in which a turn, a reason or a brief gives a value."""
    if not isinstance(value, str):
        return {show_value(value), repr(value).removesuffix(".0"), repr(value)}
    return {value, *(short(value, length).rstrip("…") for length in _QUOTED_LENGTHS if len(value) > length)}


def blanked(body: bytes, layers: Sequence[tuple[Iterable[tuple[int, int]], bool]]) -> bytes:
    """Each layer of spans is blanked or put back, over those before it. The length stays, and so do receipts."""
    result = bytearray(body)
    for spans, blank in layers:
        for start, end in set(spans):
            result[start:end] = MASK.encode() * len(body[start:end]) if blank else body[start:end]
    return bytes(result)
