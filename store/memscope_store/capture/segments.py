"""Cut a turn into sentences of prose, leaving out briefs, code, logs and quoted mail."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_BRIEF = re.compile(
    r"<memory-brief\b.*?(?:</memory-brief>|\Z)"
    # Lines of a brief that lost its tags.
    r"|^(?:While you were away:|(?:- )?(?:Updated|Pruned): [^\n]{1,600}? — (?:now|was) [^\n]*"
    r"|- [^\n]{1,600} \((?:today|\d+(?:d|w|mo|y) ago)(?:, [a-z ]+)*\))[ \r]*$",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_FENCE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)", re.DOTALL)
_LINE = re.compile(r"[^\n\r]+")
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_NOT_PROSE = re.compile(
    r"\s*(?:[>$#{}<|]|//|\[?\d{4}-\d\d-\d\d[T ]\d\d:|\[?\d\d:\d\d:\d\d"
    r"|\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL)\b"
    r"|Traceback |File \"|at \S+\(|\w{1,40}(?:Error|Exception):"
    r"|(?:def|class|import|const|let|var|return|SELECT) .*[=(;:]\S*$)"
    r"|(?: {4}|\t)\s*[^-*•\s]"
)
_END = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)]*+(?=\s|$)|[。！？]+")
_ONE_SENTENCE = re.compile(r"[A-Za-z][^.!?…。！？\n\r`~]{0,280}(?<!\s)[.!?]?")
_ABBREVIATION = re.compile(r"\b(?:dr|mr|mrs|ms|prof|st|vs|etc|e\.g|i\.e|approx|no|mt)$", re.IGNORECASE)


def echoes(text: str) -> list[Span]:
    """Where the store's own brief has come back."""
    if not any(sign in text for sign in ("<", " — ", " ago", "(today", "While you were")):
        return []
    return [match.span() for match in _BRIEF.finditer(text)]


def sentences(text: str, skipped: list[Span]) -> Iterator[Span]:
    if not skipped and _ONE_SENTENCE.fullmatch(text) and not _NOT_PROSE.match(text):
        yield 0, len(text)
        return
    position = 0
    for start, end in [*sorted([*skipped, *(match.span() for match in _FENCE.finditer(text))]), (len(text), len(text))]:
        for line in _LINE.finditer(text, position, max(start, position)):
            if not _NOT_PROSE.match(line[0][:300]):
                bullet = _BULLET.match(line[0])
                yield from _split(text, line.start() + (bullet.end() if bullet else 0), line.end())
        position = max(position, end)


def _split(text: str, start: int, end: int) -> Iterator[Span]:
    in_quote, counted = False, start
    for stop in [*_END.finditer(text, start, end), None]:
        if stop:
            in_quote ^= sum(text.count(mark, counted, stop.end()) for mark in '"“”') % 2 == 1
            counted = stop.end()
            abbreviated = stop[0] == "." and _ABBREVIATION.search(text[max(stop.start() - 8, start) : stop.start()])
            # An unclosed quotation mark must not swallow the rest of the line.
            if (abbreviated and abbreviated[0].lower() != "no") or (in_quote and stop.end() - start < 300):
                continue
        piece = text[start : stop.end() if stop else end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start += len(piece)
