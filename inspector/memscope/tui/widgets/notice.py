"""The row under the tabs: trouble with the file, or else its format's caveat, or else the demo's tour."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.text import Text
from textual.widget import Widget

from memscope.render import safe
from memscope.tui.session import Cursor
from memscope.tui.themes import palette_of

if TYPE_CHECKING:
    from memscope.tui.guide import Deed, Guide


class Notice(Widget):
    """Trouble is shown whole and cannot be hidden. The others take one row, and can be."""

    def __init__(self, *, guided: bool, has_world: Callable[[], bool]) -> None:
        super().__init__(id="notice")
        self._has_world = has_world
        self._guide: Guide | None = None
        if guided:
            from memscope.tui import guide

            self._guide = guide.Guide()
        self._trouble = self._caveat = ""
        self._expanded = self._hidden = False
        self._drawn: object = None

    @property
    def suggested_sentence(self) -> str:
        return self._guide.sentence if self._guide and not self._hidden else ""

    def note(self, deed: "Deed") -> Text | None:
        """The tour's next line, if that is what it was waiting for."""
        if not (self._guide and self._guide.see(replace(self._guide.seen, deed=deed))):
            return None
        self._update()
        return None if self._hidden else self._tour_line()

    def show(self, trouble: str | None, caveat: str, cursor: Cursor, tab: str) -> None:
        if self._guide:
            seen = replace(self._guide.seen, scope=cursor.scope, tab=tab, has_world=self._has_world())
            self._guide.see(replace(seen, day=(cursor.day - cursor.first_day).days + 1, at_end=cursor.as_of is None))
        self._caveat = safe.line(caveat)
        self.show_trouble(trouble or "")

    def show_trouble(self, trouble: str) -> None:
        self._trouble = safe.line(trouble)
        self._update()

    def toggle(self) -> None:
        """Between one row and the whole caveat. It also brings back what was hidden."""
        if not (self._caveat or self._guidance):
            self.notify("This store comes with no caveat.", timeout=2)
        self._expanded, self._hidden = self._hidden or not self._expanded, False
        self._update()

    def hide(self) -> None:
        self._hidden = True
        self._update()

    def on_click(self) -> None:
        if self._caveat:
            self.toggle()

    def render(self) -> Text:
        if self._trouble:
            return Text(self._trouble)
        if not self._caveat:
            return self._row(self._tour_line(), "`X` hide")
        if self._expanded:
            return Text.assemble(self._caveat, self._keys("`i` less  `X` hide"))
        fits = Text(self._caveat).cell_len + self._keys("`X` hide").cell_len <= self.size.width
        return self._row(Text(self._caveat), "`X` hide" if fits else "`i` more  `X` hide")

    @property
    def _guidance(self) -> str:
        return self._guide.line if self._guide else ""

    def _tour_line(self) -> Text:
        accent = palette_of(self).accent
        return _marked(self._guidance, accent, f"bold reverse {accent}")

    def _update(self) -> None:
        text = self._trouble or ("" if self._hidden else self._caveat or self._guidance)
        # A layout of the whole screen is too dear to pay on every frame.
        if (drawn := (text, self._expanded)) != self._drawn:
            self._drawn, self.display = drawn, bool(text)
            whole = self._trouble or (self._caveat and self._expanded)
            self.styles.height = "auto" if whole else 1
            self.refresh(layout=True)

    def _row(self, text: Text, keys: str) -> Text:
        tail = self._keys(keys)
        text.truncate(max(self.size.width - tail.cell_len, 1), overflow="ellipsis", pad=True)
        return Text.assemble(text, tail, no_wrap=True)

    def _keys(self, keys: str) -> Text:
        palette = palette_of(self)
        return _marked(f"  {keys}", palette.muted, f"bold {palette.accent}")


def _marked(line: str, style: str, key_style: str) -> Text:
    """Only for lines of our own: what is in backticks is a key."""
    return Text.assemble(*((part, key_style if n % 2 else style) for n, part in enumerate(line.split("`"))))
