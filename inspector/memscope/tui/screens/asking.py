"""The key that asks why: opening the question, going where its answer points, and coming back."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from textual import events, work

from memscope.render import safe
from memscope.tui.screens.repairing import RepairingScreen
from memscope.tui.session import Cursor
from memscope_store.base.errors import MemscopeError
from memscope_store.model.answers import Event, Explanation
from memscope_store.views.events import receipt_event
from memscope_store.views.lens import Lens

if TYPE_CHECKING:
    from memscope.tui.answers import Inquiry
    from memscope.tui.screens.ask import AskScreen, Sequel


class AskingScreen(RepairingScreen):
    _ways_back: list[Callable[[], object]]
    _inquiry: "Inquiry | None" = None
    _asking: "AskScreen | None" = None
    # The cursor at which an answer was left for its slot, and the one that it led to.
    _excursion: tuple[Cursor, Cursor] | None = None

    async def action_tab(self, name: str) -> None:
        raise NotImplementedError

    @property
    def asking_hints(self) -> list[str]:
        return ["esc back to the answer" if self._excursion else "a ask why"]

    def action_ask(self, draft: str | None = None) -> None:
        from memscope.tui.answers import Inquiry
        from memscope.tui.screens.ask import AskScreen

        if not self.is_active:
            return
        self.pause()
        # From where an answer led, asking is coming back. From any other day, it is asking about that day.
        self._end_excursion(come_back=bool(self._excursion and self._excursion[1].as_of == self.cursor.as_of))
        self._inquiry = self._inquiry or Inquiry(self._notice.suggested_sentence)
        if draft:
            self._inquiry.draft, self._inquiry.answers = draft, None
        self._asking = AskScreen(self.loader, self.cursor, self._inquiry, self._notice.note("asked"))
        self.app.push_screen(self._asking, self._answer_left)

    def on_paste(self, event: events.Paste) -> None:
        from memscope.tui.widgets.reply import pasted

        self.action_ask(pasted(event.text))

    async def outdate_answer(self) -> None:
        if self._asking:
            await self._asking.store_changed()

    def _answer_left(self, sequel: "Sequel | None") -> None:
        self._asking = None
        self._notice.note("left the answer")
        if sequel:
            self._follow_up(sequel)

    @work(group="repair")
    async def _follow_up(self, sequel: "Sequel") -> None:
        try:
            await (self._repair_cause if sequel.repair else self._go_to_cause)(sequel.explanation)
        except MemscopeError as error:
            self.notify(safe.line(str(error)), severity="error", markup=False, timeout=10)

    async def _repair_cause(self, found: Explanation) -> None:
        stated = await self.loader.ask(self.cursor, lambda lens: _stated(lens, found))
        event = stated or _turning_point(found)
        await self._carry_out(event, lambda repairer: repairer.from_menu(event))

    async def _go_to_cause(self, found: Explanation) -> None:
        event = _turning_point(found)
        then = self.cursor.on(event.known_at.astimezone().date())
        # The wrong memory is selected and not its rival, because r and y act on the selection.
        if found.facts and event.slot_id != found.facts[0].slot_id:
            stated = await self.loader.ask(then, lambda lens: _stated(lens, found))
            event = stated or event
        if not event.slot_id:
            await self._open_source(event)
            return
        self._excursion = self.cursor, then
        self._ways_back.append(self._back_to_answer)
        self.memory.why.opposed = (found.facts[0].id, _rival(found)) if found.facts and found.rivals else None
        self.move_to(then)
        self.memory.set_needle("")
        self.memory.go_to(event.slot_id, event.seq)
        await self.action_tab("memory")

    async def _open_source(self, event: Event) -> None:
        """Words that became no fact have no slot to go to."""
        from memscope.tui.screens.source import SourceScreen, exhibits

        if shown := await self.loader.ask(self.cursor, lambda lens: exhibits(lens, event)):
            await self.app.push_screen_wait(SourceScreen(shown))
        else:
            self.notify("There is no source to open: the file kept none for this.")
        self.action_ask()

    def _back_to_answer(self) -> None:
        self._end_excursion(come_back=True)
        self.action_ask()

    def _end_excursion(self, *, come_back: bool) -> None:
        if self._excursion and come_back:
            left = self._excursion[0]
            self.move_to(replace(left, span=self.cursor.span))
        self._ways_back[:] = [way for way in self._ways_back if way != self._back_to_answer]
        self._excursion = self.memory.why.opposed = None


def _turning_point(found: Explanation) -> Event:
    return found.turning_point or found.events[-1]


def _stated(lens: Lens, found: Explanation) -> Event | None:
    return receipt_event(lens, found.facts[0].slot_id, found.facts[0].id) if found.facts else None


def _rival(found: Explanation) -> int:
    """The one that arrived at the turning point. Later ones are not known yet on that day."""
    return next((rival for rival in found.rivals if rival.id == _turning_point(found).fact), found.rivals[-1]).id
