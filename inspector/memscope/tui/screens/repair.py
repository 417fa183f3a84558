"""Pick a repair, see what it would do, and confirm it. Nothing else in the inspector writes."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from rich.console import Group
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from memscope.render import safe
from memscope.render.repairs import preview_lines
from memscope.tui.screens.dialogs import Dialog, Picker
from memscope.tui.themes import palette_of
from memscope_store.database import Database
from memscope_store.model.answers import Event
from memscope_store.repair import applying
from memscope_store.repair.applying import Preview
from memscope_store.repair.offers import Offer, offers


class Confirmation(ModalScreen[bool]):
    """Erasing takes a key of its own, so that a habit of pressing y cannot do it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,n,q", "dismiss(False)"),
        Binding("y", "agree(False)"),
        Binding("X", "agree(True)"),
    ]
    DEFAULT_CSS = "Confirmation VerticalScroll { height: auto; max-height: 70vh; padding: 1 0; }"

    def __init__(self, title: str, preview: Preview) -> None:
        super().__init__()
        self._title, self._preview = title, preview

    def compose(self) -> ComposeResult:
        keys = "X erase for good" if self._preview.erasure else "y do it"
        lines = [part for line in preview_lines(self._preview, palette_of(self)) for part in (Text(), line)][1:]
        with Dialog(safe.line(self._title), f"{keys} · esc leave it"), VerticalScroll():
            yield Static(Group(*lines))

    def action_agree(self, erasing: bool) -> None:
        if self.is_active and erasing == bool(self._preview.erasure):
            self.dismiss(True)


async def repair(app: App[Any], path: Path, event: Event, at: int | None) -> list[Event] | None:
    """Run it in a worker. None if the user backed out."""

    def find() -> list[Offer]:
        with Database.open(path, readonly=True) as database, database.viewing() as lens:
            return offers(lens, event)

    def look() -> Preview:
        with Database.open(path, readonly=True) as database:
            return applying.preview(database, request)

    def write() -> list[Event]:
        with Database.open(path) as database:
            return applying.apply(database, request, preview)

    if not (found := await asyncio.to_thread(find)):
        app.notify("There is nothing to repair here: this turn has no slot and no session.")
        return None
    title = f"Repair: {safe.line(event.slot, 50)}" if event.slot else "Repair"
    if (position := await app.push_screen_wait(Picker(title, [offer.label for offer in found]))) is None:
        return None
    request = replace(found[position].request, at=at)
    preview = await asyncio.to_thread(look)
    if not await app.push_screen_wait(Confirmation(found[position].label, preview)):
        return None
    if request.erase:
        app.notify("Erasing. The whole file is written afresh, which takes a while if it is large.")
    return await asyncio.to_thread(write)
