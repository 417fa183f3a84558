"""The keys that repair: what each acts on, and where the cursor goes afterwards."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from textual import work
from textual.worker import Worker

from memscope.render import safe
from memscope.tui.messages import DecisionChosen
from memscope.tui.screens.replay import ReplayScreen
from memscope.tui.session import Start
from memscope.tui.tabs.base import Tab
from memscope.tui.tabs.memory import MemoryTab
from memscope.tui.widgets.notice import Notice
from memscope_store.base.errors import MemscopeError
from memscope_store.model.answers import Event, Fact
from memscope_store.views.facts import fact_by_id

if TYPE_CHECKING:
    from memscope.tui.screens.repair import Repairer
    from memscope_store.repair.applying import Outcome

_SECONDS_BETWEEN_LOOKS = 0.005
_DONE = {
    "accept": "Retired as outdated. To undo that, press r and revert.",
    "dismiss": "The doubt is dismissed.",
}


class RepairingScreen(ReplayScreen):
    tab: Tab
    memory: MemoryTab
    _start: Start
    _notice: Notice

    async def catch_up(self, trouble: str | None = None) -> None:
        """Take in what the file has gained."""
        raise NotImplementedError

    async def action_repair(self) -> None:
        await self._holding_keys(self._repair())

    async def action_set_value(self) -> None:
        await self._holding_keys(self._set_value())

    async def _holding_keys(self, worker: Worker[None]) -> None:
        """What is typed ahead is meant for the dialog, and would otherwise act on this screen."""
        while self.is_active and not worker.is_finished:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    @work(group="repair")
    async def _repair(self) -> None:
        if await self._showed_fix():
            return
        if event := await self._selected():
            await self._carry_out(event, lambda repairer: repairer.from_menu(event))

    @work(group="repair")
    async def _set_value(self) -> None:
        if event := await self._selected():
            await self._carry_out(event, lambda repairer: repairer.set_value(event))

    @work(group="repair")
    async def action_judge(self, action: str) -> None:
        from memscope_store.repair.requests import Request

        if not (event := await self._selected()):
            return
        if doubted := self.tab.doubted():
            await self._carry_out(event, lambda repairer: repairer.at_once(Request(action, *doubted)), _DONE[action])
        else:
            self.notify("Select a fact that is possibly outdated. The filter is:outdated lists them.")

    async def _showed_fix(self) -> bool:
        """A finding, and a fact that another program owns, are not repaired from here."""
        from memscope.tui.screens.fix import FixDialog
        from memscope.tui.tabs.audit import AuditTab
        from memscope_store.views.fixes import removal

        self.pause()
        await self.loader.settled()
        if isinstance(self.tab, AuditTab) and (finding := self.tab.findings.item):
            dialog = FixDialog(finding.fix, finding.facts)
        elif self.loader.opened.is_native or not (fact := await self._selected_fact()):
            return False
        else:
            dialog = FixDialog(removal(fact), [fact])
        if self.is_active:
            self.app.push_screen(dialog)
        return True

    async def _selected_fact(self) -> Fact | None:
        if not (event := self.tab.decision()) or not (fact := event.fact):
            return None
        return await self.loader.ask(self.cursor, lambda lens: fact_by_id(lens, fact))

    async def _selected(self) -> Event | None:
        self.pause()
        await self.loader.settled()
        if not self.loader.opened.is_native:
            self.notify("memscope never changes another program's file. On a fact, r shows how to fix it there.")
            return None
        if not (event := self.tab.decision()):
            self.notify("Select a slot or a decision to repair.")
        return event if self.is_active else None

    async def _carry_out(
        self,
        event: Event,
        repair: Callable[["Repairer"], Awaitable["Outcome | None"]],
        done: str = "The repair is in the log.",
    ) -> None:
        from memscope.tui.screens.repair import Repairer, Report

        # A repair applies to the memory as it stands, so that is what must be on screen.
        self.move_to(replace(self.cursor.on(self.cursor.last_day), as_of=None))
        if event.slot_id:
            self.memory.go_to(event.slot_id, event.seq)
        # A world's time is not today's, so its repairs happen where its log ends.
        at = self.cursor.span[1] if self.cursor.span and self.loader.now(self.cursor) is not None else None
        assert self.loader.opened.path
        try:
            outcome = await repair(Repairer(self.app, self.loader.opened.path, at))
        except MemscopeError as error:
            self.notify(safe.line(str(error)), severity="error", markup=False, timeout=10)
            return
        if outcome is None:
            return
        await self.catch_up()
        self._notice.note("repaired")
        if (events := outcome.events) and events[-1].slot_id:
            self.post_message(DecisionChosen(events[-1].slot_id, events[-1].seq))
        if outcome.remainders is not None:
            self.app.clear_notifications()
        if outcome.remainders:
            self.app.push_screen(Report(outcome.remainders, self.loader.opened.path))
        elif outcome.remainders is None:
            self.notify(done, timeout=3)
        else:
            self.notify(f"{done} A search of the whole file found none of what was erased.")
