"""The agent's reply: a box to paste it into, and the same words with one statement marked."""

import re
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea

from memscope.render import safe
from memscope.render.palette import Palette
from memscope.tui.widgets.text_pane import TextPane

_TITLE = "The agent said"
_MOST_SHOWN = 4000


def pasted(text: str) -> str:
    """Terminals send a pasted line break as a carriage return."""
    return safe.block(re.sub("\r\n?", "\n", text))


class ReplyBox(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j,shift+enter", "break_line")]

    @dataclass
    class Submitted(Message):
        reply: str

    def __init__(self) -> None:
        hint = "Paste the reply that was wrong, all of it or one sentence, and press enter."
        super().__init__(placeholder=hint, highlight_cursor_line=False, classes="pane")
        self.border_title, self.cursor_blink = Text(_TITLE), False

    async def on_paste(self, event: events.Paste) -> None:
        # TextArea's own handler runs after this one, and inserts the text.
        event.text = pasted(event.text)
        event.stop()

    async def on_key(self, event: events.Key) -> None:
        # A priority binding would overtake letters that are still queued, and submit part of the reply.
        if event.key == "enter":
            event.prevent_default().stop()
            if reply := self.text.strip():
                self.post_message(self.Submitted(reply))

    def action_break_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)


class ReplyPane(TextPane, can_focus=False):
    def __init__(self) -> None:
        super().__init__(_TITLE)

    def mark(self, reply: str, statement: str, palette: Palette) -> None:
        """A reply that does not fit starts at the statement, so that the statement is always in view."""
        found = re.search(r"\s+".join(map(re.escape, statement.split())), reply) if statement else None
        start, end = found.span() if found else (0, 0)
        before, marked, after = reply[:start], reply[start:end], reply[end:]
        if len(before) > _MOST_SHOWN or self._rows(before + marked[:_MOST_SHOWN]) > self.size.height:
            before = "… " if before else ""
        rest = palette.muted if found else ""
        text = Text.assemble((safe.block(before), rest), (safe.block(marked), palette.span), (safe.block(after), rest))
        self.write((reply, statement), text if len(text) <= 2 * _MOST_SHOWN else text[: 2 * _MOST_SHOWN] + "…")

    def _rows(self, words: str) -> int:
        return len(Text(words).wrap(self.app.console, max(self.size.width - 1, 10)))
