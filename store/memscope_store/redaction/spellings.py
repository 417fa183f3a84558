"""One text as it reads under its escapes, in any case or Unicode form, with the way back to the stored characters."""

import html
import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]
# JSON in a string in JSON is common in tool output, and each level doubles the backslashes.
_DEEPEST_ESCAPE = 4
_HEX = "[0-9a-fA-F]"


class _Rewrite(NamedTuple):
    pattern: re.Pattern[str]
    replace: Callable[[str], str]

    def apply(self, text: str) -> str:
        return self.pattern.sub(lambda match: self.replace(match[0]), text)

    def origins(self, text: str, spans: list[Span]) -> list[Span]:
        """Spans of the rewritten text, as spans of `text`."""
        starts, pieces, shift = [0], [(0, 0, 0)], 0
        for match in self.pattern.finditer(text):
            starts.append(match.start() + shift)
            shift += len(self.replace(match[0])) - len(match[0])
            pieces.append((match.end() + shift, *match.span()))

        def origin(position: int) -> Span:
            new_end, start, end = pieces[bisect_right(starts, position) - 1]
            return (start, end) if position < new_end else (end + position - new_end, end + position - new_end + 1)

        return [(origin(start)[0], origin(end - 1)[1]) for start, end in spans]


class Spelling(NamedTuple):
    text: str
    # Each rewrite that led here, with the text that it was applied to.
    steps: tuple[tuple[_Rewrite, str], ...] = ()

    def folded(self) -> "Spelling":
        return Spelling(_FOLD.apply(self.text).lower(), (*self.steps, (_FOLD, self.text)))

    def origins(self, spans: list[Span]) -> list[Span]:
        for rewrite, before in reversed(self.steps) if spans else ():
            spans = rewrite.origins(before, spans)
        return spans


def spellings(text: str) -> Iterator[Spelling]:
    """The text itself, then with one level of escapes undone at a time. All count: `C:\\nina` holds no line break."""
    yield (spelling := Spelling(text))
    for _ in range(_DEEPEST_ESCAPE):
        if not _may_be_escaped(text) or (undone := _UNESCAPE.apply(text)) == text:
            return
        yield (spelling := Spelling(undone, (*spelling.steps, (_UNESCAPE, text))))
        text = undone


def plain(text: str) -> str:
    """The form in which texts are compared."""
    return Spelling(text).folded().text.strip()


def as_text(body: bytes) -> str:
    return body.decode(errors="surrogateescape")


def in_bytes(text: str, spans: list[Span]) -> list[Span]:
    """Spans of `as_text(body)`, as spans of the body."""
    if text.isascii():
        return spans
    offsets, character, byte = {}, 0, 0
    for position in sorted({position for span in spans for position in span}):
        byte += len(text[character:position].encode(errors="surrogateescape"))
        offsets[position], character = byte, position
    return [(offsets[start], offsets[end]) for start, end in spans]


def _may_be_escaped(text: str) -> bool:
    return "\\" in text or "%" in text or "&" in text or "\0" in text


@lru_cache(maxsize=10_000)
def _folded(piece: str) -> str:
    if "\ud800" <= piece <= "\udfff":
        return "\ufffd"
    return " " if piece.isspace() else unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", piece).casefold())


def _unescaped(escape: str) -> str:
    # The padding of Latin letters in UTF-16 and UTF-32.
    if escape[0] == "\0":
        return ""
    if escape[0] == "&":
        return html.unescape(escape)
    if escape[0] == "%" or escape[1] == "x":
        raw = bytes.fromhex(escape.replace("%", "").replace("\\x", ""))
        return raw.decode(errors="ignore") or raw.decode("latin-1")
    if escape[1] == "U":
        return chr(int(escape[2:], 16))
    return "'" if escape == "\\'" else str(json.loads(f'"{escape}"'))


_FOLD = _Rewrite(re.compile(r"\s{2,}|[^ -~]"), _folded)
_UNESCAPE = _Rewrite(
    re.compile(
        rf"""\\u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}} | \\u{_HEX}{{4}} | \\["'\\/bfnrt]
           | \\U000{_HEX}{{5}} | (?:\\x{_HEX}{{2}})+ | (?:%{_HEX}{{2}})+ | &\#?\w{{2,8}}; | \x00+""",
        re.VERBOSE,
    ),
    _unescaped,
)
