"""How far a <private> that is never closed reaches in a Markdown file, and what the user is told of it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from memscope_store.base.private import PrivatePart, private_parts

_HEADING_OR_FENCE = re.compile(
    r"(?ms)^ {0,3}(?:(?P<fence>```+|~~~+).*?(?:^ {0,3}(?P=fence)|\Z)|(?P<level>#{1,6})[ \t])"
)
_ITEM = re.compile(r"([ \t]*)(?:[-*+]|\d{1,9}[.)])[ \t]")
_PARAGRAPH_END = re.compile(r"(?<!:)(?<!:\r)\n[ \t\r]*\n|\n(?=#{1,6} )")
_SPACE = re.compile(r"\s*")
_LINE_END = re.compile(r"[ \t\r]*\n")
_LOOK_BACK, _MOST_NAMED = 2000, 5


def bounded_parts(text: str) -> list[PrivatePart]:
    """In order, and apart."""
    parts = private_parts(text)
    is_open = not all(part.is_closed for part in parts)
    found = _HEADING_OR_FENCE.finditer(text) if is_open else ()
    headings = [(each.start(), len(each["level"])) for each in found if each["level"]]
    bounded: list[PrivatePart] = []
    for part in parts:
        if bounded and part.start <= bounded[-1].end:
            # An open tag inside hidden text may reach further, and so may a pair.
            last = bounded[-1]
            if part.is_closed or last.end < len(text):
                end = part.end if part.is_closed else _end(text, part.start, headings, last.end)
                bounded[-1] = last._replace(end=max(last.end, end))
        else:
            bounded.append(part if part.is_closed else part._replace(end=_end(text, part.start, headings, part.start)))
    return bounded


def notes(name: str, text: str) -> Iterator[str]:
    parts = bounded_parts(text)
    for is_closed, cause in ((False, "a private tag is never closed"), (True, "it is marked private")):
        if chosen := [part for part in parts if part.is_closed is is_closed and text[part.start : part.end].strip()]:
            places = ", ".join(_lines(text, part) for part in chosen[:_MOST_NAMED])
            more = f" and {len(chosen) - _MOST_NAMED} more places" if len(chosen) > _MOST_NAMED else ""
            yield f"{name}:{places}{more}: hidden, and so not checked, because {cause}."


def _lines(text: str, part: PrivatePart) -> str:
    first = text.count("\n", 0, part.start) + 1
    last = first + text[part.start : part.end].rstrip().count("\n")
    return f"{first}-{last}" if last > first else str(first)


def _end(text: str, start: int, headings: list[tuple[int, int]], hidden_to: int) -> int:
    """A tag within a line takes its list item or paragraph. One that opens or ends a line takes its section."""
    line = text[max(0, start - _LOOK_BACK) : start].rpartition("\n")[2]
    before, search_from = line[: line.rfind("<")], max(start, hidden_to - 1)
    if not before.strip() or before.startswith("#") or _LINE_END.match(text, start):
        return _section_end(text, start, headings, search_from)
    if item := _ITEM.match(line):
        ending = re.compile(rf"\n(?:[ \t]{{0,{len(item[1])}}}(?:[-*+]|\d{{1,9}}[.)]|#{{1,6}})[ \t]|[ \t\r]*\n(?=\S))")
    else:
        ending = _PARAGRAPH_END
    return found.start() if (found := ending.search(text, search_from)) else len(text)


def _section_end(text: str, start: int, headings: list[tuple[int, int]], search_from: int) -> int:
    # A heading that comes at once is the one that was meant.
    first_word = space.end() if (space := _SPACE.match(text, start)) else start
    if not (own := bisect_right(headings, (first_word, 7))):
        return len(text)
    later = range(max(own, bisect_left(headings, (search_from, 0))), len(headings))
    return next((headings[n][0] for n in later if headings[n][1] <= headings[own - 1][1]), len(text))
