"""Hide what its author marked <private>, at equal byte length so that receipts keep their offsets."""

import re
from typing import NamedTuple

from memscope_store.base.patterns import lazy

MASK = "*"

_HINT = lazy("<private", re.IGNORECASE)
_TAG = r"<(?P<closing>/?)private(?:\s[^<>]{0,200})?(?<!/)>"
_TAG_OR_CODE = lazy(rf"(?<![\w`])(?P<ticks>``?)(?P<code>[^`\n]{{1,500}})(?P=ticks)(?!`)|{_TAG}", re.IGNORECASE)
_USED_IN_CODE = lazy(r"<private>.*\w.*</private>", re.IGNORECASE)
# What follows a tag that is spoken of. Private text does not begin like this.
_SPOKEN_OF = lazy(
    r"""(?i) tags?\b|-(?:tagged|wrapped|marked)\b"""
    r"""|[.,;?!)\]}]+(?:\s|$)| (?:hides|marks|means|is a tag)\b|[ .…]{0,5}</private>"""
)
_CALLED_A_THING = lazy(r"(?i) (?:block|element|marker|markup|section|wrapper|syntax|feature|annotation|thing)s?\b(?!:)")
_WORKED_ON = lazy(r"(?i) (?:support|content|text|handling|stripping|parsing|correctly|properly)\b(?!:)")
_LEADS_TO_A_NAME = lazy(
    r"(?i)\b(?:the|an?|in|with|use|using|as|of|for|does|about|between|and|supports?|unclosed|marked|inside) $"
)
_GOES_ON = lazy(r"(?i) (?:to|for|and|or|is|when|around|if|so|do|mean|work|in|on|at|before|instead|stays|gets|will)\b")
_ADVISES = lazy(r"(?i)\b(?:wrap|mark|enclose|surround|tag)\w* [^.:\n]*\b(?:in|with|as) $|\buse $")
_WORD = lazy(r"[\w*]")
_QUOTES = ('""', "''", "“”", "‘’", "«»")
_LOOK_BACK = 80


class PrivatePart(NamedTuple):
    start: int
    end: int
    # If not, it runs to the end of the text.
    is_closed: bool


def private_parts(text: str) -> list[PrivatePart]:
    """In order of their start. One may lie within another."""
    if "<" not in text or not _HINT().search(text):
        return []
    parts: list[PrivatePart] = []
    # The tags that are open, and whether each reads as a mention, which hides nothing unless it is closed.
    opened: list[tuple[int, bool]] = []
    position = meant = 0
    while found := _TAG_OR_CODE().search(text, position):
        position = found.end()
        if found["code"]:
            # A tag in backticks is only mentioned, but a whole pair around words is meant.
            position = found.start("code") if _USED_IN_CODE().search(found["code"]) else position
        elif not found["closing"]:
            opened.append((position, is_mention := _is_mention(text, found)))
            meant += not is_mention
        elif opened:
            while meant and opened[-1][1]:
                opened.pop()
            start, is_mention = opened.pop()
            meant -= not is_mention
            is_talk = _LEADS_TO_A_NAME().search(_before(text, found)) or not _WORD().search(text, start, found.start())
            if not (is_mention and is_talk):
                parts.append(PrivatePart(start, found.start(), True))
    return sorted(parts + [PrivatePart(start, len(text), False) for start, is_mention in opened if not is_mention])


def _is_mention(text: str, tag: re.Match[str]) -> bool:
    before, after = _before(text, tag), text[tag.end() : tag.end() + _LOOK_BACK]
    # As in `ssh -i <private key file>`.
    is_blank_to_fill = len(tag[0][:-1].split()) > 1 and "=" not in tag[0]
    if is_blank_to_fill or before[-1:] + after[:1] in _QUOTES or _SPOKEN_OF().match(after):
        return True
    if _LEADS_TO_A_NAME().search(before) and (_GOES_ON().match(after) or _CALLED_A_THING().match(after)):
        return True
    if before[-2:-1].isalpha() and _WORKED_ON().match(after):
        return True
    return bool(_ADVISES().search(before)) and after[:1] in ("", "\r", "\n")


def _before(text: str, tag: re.Match[str]) -> str:
    return text[max(0, tag.start() - _LOOK_BACK) : tag.start()]


def private_spans(text: str) -> list[tuple[int, int]]:
    return [(part.start, part.end) for part in private_parts(text)]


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
