"""What to do about a fact, in the terms of the program that owns it. memscope only shows it."""

from collections.abc import Sequence
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from memscope.render import marks, patches, safe
from memscope.render.origins import origin_of
from memscope.tui.screens.dialogs import Dialog
from memscope.tui.themes import palette_of
from memscope_store.model.answers import Fact
from memscope_store.views.facts import CURRENT
from memscope_store.views.fixes import is_patch

_MOST_FACTS = 3
_NO_FIX = "memscope knows of no fix for this. `memscope ingest` makes a copy that you can repair."
_RETIRED = "None is needed: it had been retired by this day."
_APPLY = "Copy this patch, and give it to `git apply`."
_HANDS_OFF = "memscope never changes another program's file."


class FixDialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,r", "dismiss"),
        Binding("y", "copy"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]
    DEFAULT_CSS = """
    FixDialog VerticalScroll { height: auto; max-height: 80vh; padding: 1; scrollbar-size-vertical: 1; }
    """

    def __init__(self, fix: str | None, facts: Sequence[Fact]) -> None:
        super().__init__()
        self._fix, self._facts = fix, facts[:_MOST_FACTS]

    def compose(self) -> ComposeResult:
        palette, grid = palette_of(self), Table.grid(padding=(0, 2))
        grid.add_column(no_wrap=True, style=palette.muted)
        grid.add_column(overflow="fold")
        for fact in self._facts:
            name = marks.slot_name(fact)
            grid.add_row("memory", Text.assemble(f"{name}: " if name else "", (safe.line(fact.value, 300), "bold")))
            if fact.origin:
                grid.add_row("kept in", Text(safe.line(origin_of(fact), 400)))
            grid.add_row()
        no_fix = _RETIRED if self._facts and all(fact.status != CURRENT for fact in self._facts) else _NO_FIX
        patch = [Text(), patches.shown(self._fix, palette)] if self._fix and is_patch(self._fix) else []
        fix = _APPLY if patch else self._fix
        grid.add_row("fix", Text(safe.block(fix), f"bold {palette.accent}") if fix else Text(no_fix))
        outside = [Text(), Text(_HANDS_OFF, palette.muted)] if any(fact.origin for fact in self._facts) else []
        with Dialog("How to fix it", ("y copy the fix · " if self._fix else "") + "esc close"), VerticalScroll():
            yield Static(Group(grid, *patch, *outside))

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)

    def action_copy(self) -> None:
        if self._fix and self.is_active:
            self.app.copy_to_clipboard(self._fix)
            copied = "Copied the whole patch." if is_patch(self._fix) else f"Copied: {safe.line(self._fix, 60)}"
            self.app.notify(copied, markup=False, timeout=2)
            self.dismiss()
