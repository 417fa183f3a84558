"""Bold, code and links in a line of Markdown. Only marks are taken away, so nothing can hide in them."""

from rich.text import Text

from memscope.render.palette import Palette
from memscope_store.formats.markdown.inline import Markup, markup


class Styled:
    """A line that is safe to show. Without colour it stays as it was written, and so does a line of code."""

    def __init__(self, line: str, palette: Palette, *, is_code: bool = False, targets: bool = True) -> None:
        self._text, self._marks = Text(line), list[tuple[int, int]]()
        styles = {"code": palette.code, "bold": "bold", "italic": "italic", "link": "underline"}
        found = [Markup("code", 0, 0, len(line), len(line))] if is_code else markup(line)
        for kind, start, first, last, end in found if palette.in_colour else ():
            self._text.stylize(styles[kind], first, last)
            if kind == "link" and targets:
                # The target stays in its round brackets, and a space takes the place of the square one.
                self._text.plain = f"{self._text.plain[:last]} {self._text.plain[last + 1 :]}"
                self._text.stylize(palette.muted, last, end)
                last = end
            self._marks += (start, first), (last, end)

    def text(self, start: int = 0, end: int | None = None) -> Text:
        """A stretch of the line, by its offsets as written."""
        end = len(self._text) if end is None else end
        if not (marks := sorted(mark for mark in self._marks if max(mark[0], start) < min(mark[1], end))):
            return self._text[start:end]
        kept: list[int] = []
        for first, last in (*marks, (end, end)):
            if start < first:
                kept += start, first
            start = max(start, last)
        return Text().join(self._text.divide(kept)[1::2])
