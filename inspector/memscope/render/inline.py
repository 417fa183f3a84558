"""Bold, code and links in a line of Markdown. Only marks are taken away, so nothing can hide in them."""

from rich.text import Span, Text

from memscope.render.palette import Palette
from memscope_store.formats.markdown.inline import Markup, markup


class Styled:
    """A line that is safe to show. Without colour it stays as it was written, and so does a line of code."""

    def __init__(self, line: str, palette: Palette, *, is_code: bool = False, targets: bool = True) -> None:
        self._spans, self._marks = list[Span](), list[tuple[int, int]]()
        styles = {"code": palette.code, "bold": "bold", "italic": "italic", "link": "underline"}
        found = [Markup("code", 0, 0, len(line), len(line))] if is_code else markup(line)
        for kind, start, first, last, end in found if palette.in_colour else ():
            self._spans.append(Span(first, last, styles[kind]))
            if kind == "link" and targets:
                # The target stays in its round brackets, and a space takes the place of the square one.
                line = f"{line[:last]} {line[last + 1 :]}"
                self._spans.append(Span(last, end, palette.muted))
                last = end
            self._marks += (start, first), (last, end)
        self._line = line
        self._marks.sort()

    def text(self, start: int = 0, end: int | None = None) -> Text:
        """A stretch of the line, by its offsets as written."""
        end = len(self._line) if end is None else min(end, len(self._line))
        kept = []
        for first, last in (*(mark for mark in self._marks if max(mark[0], start) < min(mark[1], end)), (end, end)):
            if start < first:
                kept.append((start, first))
            start = max(start, last)
        # Built at once, since cutting and joining Rich's text takes several times as long.
        plain, spans = "", []
        for first, last in kept:
            shift = len(plain) - first
            inside = (span for span in self._spans if max(span.start, first) < min(span.end, last))
            spans += [Span(max(top, first) + shift, min(foot, last) + shift, style) for top, foot, style in inside]
            plain += self._line[first:last]
        return Text(plain, spans=spans)
