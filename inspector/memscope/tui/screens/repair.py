"""Pick a repair, see what it would do, and confirm it. Nothing else in the inspector writes."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from rich.console import Group
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from memscope.render import safe
from memscope.render.repairs import preview_lines, report_lines
from memscope.tui.screens.dialogs import Dialog, Picker, Prompt
from memscope.tui.themes import palette_of
from memscope_store.database import Database
from memscope_store.model.answers import Event
from memscope_store.repair import applying
from memscope_store.repair.applying import Outcome, Preview
from memscope_store.repair.offers import Offer, offers, setting_offer
from memscope_store.repair.remainders import Cause, Remainder
from memscope_store.repair.requests import Request
from memscope_store.views.lens import Lens

T = TypeVar("T")
_LONGEST_DRAFT = 4000


class Confirmation(ModalScreen[bool]):
    """Erasing takes a key of its own, so that a habit of pressing y cannot do it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,n,q", "dismiss(False)"),
        Binding("y", "agree(False)"),
        Binding("X", "agree(True)"),
    ]
    DEFAULT_CSS = "Confirmation VerticalScroll { height: auto; max-height: 70vh; padding: 1 0; }"

    def __init__(self, title: str, preview: Preview, path: Path) -> None:
        super().__init__()
        self._title, self._preview, self._path = title, preview, path

    def compose(self) -> ComposeResult:
        keys = "X erase for good" if self._preview.erasure else "y do it"
        with Dialog(safe.line(self._title), f"{keys} · esc leave it"), VerticalScroll():
            # The reasons are in the past tense, as the log will have them.
            heading = Text("Nothing has changed yet. This is what it would do:", palette_of(self).muted)
            yield _spaced([heading, *preview_lines(self._preview, palette_of(self), self._path)])

    def action_agree(self, erasing: bool) -> None:
        if self.is_active and erasing == bool(self._preview.erasure):
            self.dismiss(True)


class Report(ModalScreen[None]):
    """What an erasure left. It stays until it is closed, which a notification would not."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,q", "dismiss")]
    DEFAULT_CSS = "Report VerticalScroll { height: auto; max-height: 70vh; padding: 1 0; }"

    def __init__(self, remainders: tuple[Remainder, ...], path: Path) -> None:
        super().__init__()
        self._remainders, self._path = remainders, path

    def compose(self) -> ComposeResult:
        lines = report_lines(self._remainders, palette_of(self), self._path)
        if any(remainder.cause is Cause.HELD_OPEN for remainder in self._remainders):
            lines.append(Text("When that program has finished, any `memscope forget --erase` clears the old pages."))
        with Dialog("What the erase left"), VerticalScroll():
            yield _spaced(lines)


def _spaced(lines: list[Text]) -> Static:
    return Static(Group(*[part for line in lines for part in (Text(), line)][1:]))


class Repairer:
    """Run each method in a worker. It gives what came of the repair, or None if the user backed out."""

    def __init__(self, app: App[Any], path: Path, at: int | None) -> None:
        self._app, self._path, self._at = app, path, at

    async def from_menu(self, event: Event) -> Outcome | None:
        if not (found := await asyncio.to_thread(self._read, lambda lens: offers(lens, event))):
            self._app.notify("There is nothing to repair here: this turn has no slot and no session.")
            return None
        title = f"Repair: {safe.line(event.slot, 50)}" if event.slot else "Repair"
        position = await self._app.push_screen_wait(Picker(title, [offer.label for offer in found]))
        return None if position is None else await self._confirmed(found[position])

    async def set_value(self, event: Event) -> Outcome | None:
        if not (offer := await asyncio.to_thread(self._read, lambda lens: setting_offer(lens, event))):
            self._app.notify("Only a slot that holds stated values can be set.")
            return None
        return await self._confirmed(offer)

    async def at_once(self, request: Request) -> Outcome:
        return await asyncio.to_thread(self._write, replace(request, at=self._at), None)

    async def _confirmed(self, offer: Offer) -> Outcome | None:
        request = replace(offer.request, at=self._at)
        if offer.draft is not None:
            prompt = Prompt(safe.line(offer.label), "Type it, then press enter", safe.line(offer.draft, _LONGEST_DRAFT))
            if not (value := await self._app.push_screen_wait(prompt)):
                return None
            request = replace(request, value=value)
        preview = await asyncio.to_thread(self._preview, request)
        if not await self._app.push_screen_wait(Confirmation(offer.label, preview, self._path)):
            return None
        if request.erase:
            self._app.notify("Erasing. The whole file is written afresh, which takes a while if it is large.")
        return await asyncio.to_thread(self._write, request, preview)

    def _read(self, ask: Callable[[Lens], T]) -> T:
        with Database.open(self._path, readonly=True) as database, database.viewing() as lens:
            return ask(lens)

    def _preview(self, request: Request) -> Preview:
        with Database.open(self._path, readonly=True) as database:
            return applying.preview(database, request)

    def _write(self, request: Request, agreed: Preview | None) -> Outcome:
        with Database.open(self._path) as database:
            return applying.apply(database, request, agreed)
