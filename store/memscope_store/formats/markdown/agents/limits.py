"""The text that an agent is shown of a file, and where it is cut. A line that is shown in part counts as shown."""

import re
from itertools import accumulate
from typing import NamedTuple

from memscope_store.formats.markdown.agents.model import Limit
from memscope_store.formats.markdown.blocks import decoded, parse

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_AFTER_COMMENTS = re.compile(r"(?:(?!<!--).)*?-->(?:\s*<!--.*?-->)*(.*)|\s*(?:<!--.*?-->\s*)+(.*)", re.DOTALL)


class Cut(NamedTuple):
    # Counted from 1, both included.
    first_line: int
    last_line: int
    # Some headings, bullets and rules among them are still given.
    has_digest: bool = False


class Shown(NamedTuple):
    text: str
    # In the limit's unit.
    size: int = 0
    cut: Cut | None = None
    by_lines: bool = False


def shown(data: bytes, limit: Limit | None = None, *, strips: bool = False) -> Shown:
    lines = _lines(data, strips=strips)
    if lines and limit and limit.tail:
        lines[max(lines)] = lines[max(lines)].rstrip()
    text = "".join(lines.values())
    if not limit:
        return Shown(text)
    encoding, width = ("utf-8", 1) if limit.in_bytes else ("utf-16-le", 2)
    sizes = [len(line.encode(encoding, "replace")) // width for line in lines.values()]
    starts = list(accumulate(sizes, initial=0))
    by_lines = limit.lines is not None and len(sizes) > limit.lines and starts[limit.lines] <= limit.size
    if starts[-1] <= limit.size and not by_lines:
        return Shown(text, starts[-1])
    head = starts[limit.lines or 0] if by_lines else int(limit.size * limit.head)
    tail = starts[-1] - int(limit.size * limit.tail)
    whole = text.encode(encoding, "replace")
    parts = (part.decode(encoding, "ignore") for part in (whole[: head * width], whole[tail * width :]))
    dropped = [line for line, start, size in zip(lines, starts, sizes, strict=False) if head <= start <= tail - size]
    cut = Cut(dropped[0], dropped[-1], limit.head + limit.tail < 1) if dropped else None
    return Shown("\n…\n".join(filter(None, parts)), limit.size, cut, by_lines)


def _lines(data: bytes, *, strips: bool) -> dict[int, str]:
    lines = dict(enumerate(_LINE.findall(decoded(data)[0].removeprefix("\ufeff")), 1))
    while lines and not lines[len(lines)].strip():
        del lines[len(lines)]
    if not strips:
        return lines
    for first, last in parse(data).unshown:
        ending = _AFTER_COMMENTS.fullmatch(lines.get(last, ""))
        for number in range(first, last + 1):
            lines[number] = ""
        if ending and (rest := ending[1] or ending[2] or "").strip():
            lines[last] = rest.lstrip()
    start = next((number for number, line in lines.items() if line.strip()), 0)
    return {number: line for number, line in lines.items() if line and number >= start}
