"""What untrusted text says about slots that exist, so that it can show on their timelines."""

import re
from collections.abc import Iterator

from memscope_store.capture.sentences import own_sentence_at
from memscope_store.capture.statements import pairs_in
from memscope_store.model.turns import Claim

_AROUND = 200


def mentions(text: str, slots: list[str]) -> Iterator[Claim]:
    """A one-word key turns up by chance, so it counts only where a value is given for it."""
    covered: list[tuple[int, int]] = []
    lowered = _lowered(text) if slots else ""
    for slot in slots:
        # A pattern that opens with plain letters is sought many times as fast.
        first, *rest = map(re.escape, _lowered(slot).split())
        pattern = r"\s+".join([rf"{first}(?<!\w{first})", *rest]) + r"(?!\w)"
        found = (m for m in re.finditer(pattern, lowered) if not any(a <= m.start() < b for a, b in covered))
        if not (match := next(found, None)):
            continue
        covered.append(match.span())
        left, right = max(match.start() - _AROUND, 0), match.end() + _AROUND
        # Read from the key on first: what comes before it may make the sentence an order, which asserts nothing.
        for offset in (match.start(), left):
            if stated := _stated(text[offset:right], match.start() - offset):
                yield Claim(slot, stated[0], offset + stated[1], offset + stated[2])
                break
        else:
            if " " in slot:
                yield Claim(slot, None, *match.span())


def _lowered(text: str) -> str:
    """Only this letter changes its length in lower case."""
    return text.replace("İ", "i").lower()


def _stated(text: str, position: int) -> tuple[str, int, int] | None:
    sentence = own_sentence_at(text, position)
    for clause, pair in pairs_in(text, *sentence) if sentence else ():
        if clause.start <= position < clause.end:
            return pair.value.text, clause.start, clause.end
    return None
