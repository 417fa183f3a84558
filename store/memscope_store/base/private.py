"""Hide what its author marked <private>, at equal byte length so that receipts keep their offsets."""

import re

from memscope_store.base.patterns import lazy

MASK = "*"

_HINT = lazy("<private", re.IGNORECASE)
_TAG = r"<(?P<closing>/?)private(?:\s[^<>]{0,200})?(?<!/)>"
_TAG_OR_CODE = lazy(rf"(?<![\w`])(?P<ticks>``?)(?P<code>[^`\n]{{1,500}})(?P=ticks)(?!`)|{_TAG}", re.IGNORECASE)
_USED_IN_CODE = lazy(r"<private>.*\w.*</private>", re.IGNORECASE)


def private_spans(text: str) -> list[tuple[int, int]]:
    """What lies between the outermost tags. One that is never closed runs to the end."""
    if "<" not in text or not _HINT().search(text):
        return []
    spans, depth, start, position = [], 0, 0, 0
    while found := _TAG_OR_CODE().search(text, position):
        position = found.end()
        if found["code"]:
            # A tag in backticks is only mentioned, but a whole pair around words is meant.
            position = found.start("code") if _USED_IN_CODE().search(found["code"]) else position
        elif not found["closing"]:
            start, depth = start if depth else found.end(), depth + 1
        elif depth:
            depth -= 1
            spans += [(start, found.start())] * (depth == 0)
    return spans + [(start, len(text))] * (depth > 0)


def hide_private(text: str) -> str:
    return starred(text, spans) if (spans := private_spans(text)) else text


def starred(text: str, spans: list[tuple[int, int]]) -> str:
    """The spans are in order, and may overlap."""
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if end > position:
            start = max(start, position)
            pieces += text[position:start], stars(text[start:end])
            position = end
    return "".join([*pieces, text[position:]])


def differ_only_in_stars(one: bytes, other: bytes) -> bool:
    """What is masked depends on the release, and on the turns that came before."""
    if len(one) != len(other) or MASK.encode() * 3 not in one + other:
        return False
    return all(a == b or ord(MASK) in (a, b) for a, b in zip(one, other, strict=True))


def stars(text: str) -> str:
    return MASK * len(text.encode(errors="replace"))
