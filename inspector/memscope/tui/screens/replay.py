"""Moving the time cursor: steps, jumps and play."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from textual.screen import Screen
from textual.timer import Timer

from memscope.tui.loader import Loader
from memscope.tui.session import Cursor
from memscope.tui.widgets.scrubber import Scrubber
from memscope_store.base import times
from memscope_store.base.errors import MemscopeError
from memscope_store.views.overview import next_change
from memscope_store.views.trend import next_active_day

# Days a second.
SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)


class ReplayScreen(Screen[None]):
    loader: Loader

    def __init__(self) -> None:
        super().__init__()
        self.cursor = Cursor()
        self._speed = SPEEDS.index(1)
        self._player: Timer | None = None
        # Where the cursor was before `reach` moved it, until a way back is made from that.
        self._left_from: Cursor | None = None
        # Where `e` last landed, so that it can go on to the day's other changes.
        self._last_change: tuple[Cursor, int, int] | None = None

    def cursor_moved(self) -> None:
        raise NotImplementedError

    def change_reached(self, slot: int, seq: int) -> None:
        raise NotImplementedError

    @property
    def playing(self) -> bool:
        return self._player is not None

    @property
    def state(self) -> str:
        if self.playing:
            return f"▶ playing {SPEEDS[self._speed]:g}×"
        return "● live" if self.cursor.as_of is None else "paused"

    def move_to(self, cursor: Cursor) -> None:
        if cursor != self.cursor:
            self.cursor = cursor
            self.cursor_moved()
        self.loader.request()

    def pause(self) -> None:
        if self._player:
            self._player.stop()
        self._player = None
        self.loader.request()

    def go_to_day(self, day: date) -> None:
        self.pause()
        self.move_to(self.cursor.on(day))

    def action_step(self, days: int) -> None:
        self.pause()
        self._step(days)

    def action_first_day(self) -> None:
        self.go_to_day(self.cursor.first_day)

    def action_last_day(self) -> None:
        self.go_to_day(self.cursor.last_day)

    def reach(self, instant: int) -> None:
        """Go forward to a decision's day, if it is not yet known at the cursor."""
        if instant > self.cursor.instant:
            self._left_from = self.cursor
            self.go_to_day(times.local_day(instant))

    def toggle_mark(self) -> None:
        self.move_to(replace(self.cursor, mark=None if self.cursor.mark else self.cursor.day))

    def on_scrubber_dragged(self, event: Scrubber.Dragged) -> None:
        self.go_to_day(event.day)

    def action_play(self) -> None:
        if self.playing:
            self.pause()
            return
        at_end = self.cursor.day >= self.cursor.last_day
        self._player = self.set_interval(1 / SPEEDS[self._speed], self._tick)
        self.move_to(self.cursor.on(self.cursor.first_day)) if at_end else self._tick()

    def action_speed(self, change: int) -> None:
        self._speed = min(max(self._speed + change, 0), len(SPEEDS) - 1)
        if self.playing:
            self.pause()
            self._player = self.set_interval(1 / SPEEDS[self._speed], self._tick)
        else:
            self.notify(f"Replay speed: {SPEEDS[self._speed]:g} days a second.", timeout=1.5)

    async def action_next_change(self, forward: bool) -> None:
        self.pause()
        landed = self._last_change
        after = landed[1:] if landed and landed[0] == self.cursor else (self.cursor.instant, times.FOREVER)
        if not (found := await self.loader.ask(self.cursor, lambda lens: next_change(lens, after, forward=forward))):
            self.notify(f"Nothing was superseded or pruned {'after' if forward else 'before'} this.", timeout=2)
            return
        known_at, seq, slot = found
        self.move_to(self.cursor.on(times.local_day(known_at)))
        self._last_change = self.cursor, known_at, seq
        self.change_reached(slot, seq)

    def action_pick_date(self) -> None:
        from memscope.tui.screens.dialogs import Prompt

        self.pause()
        hint = f"{self.cursor.first_day} to {self.cursor.last_day}, or a day from 1 to {self.cursor.days}"
        self.app.push_screen(Prompt("Jump to a date", hint), self._date_typed)

    def _date_typed(self, text: str | None) -> None:
        try:
            if text and text.isdecimal() and len(text) < 6:
                self.go_to_day(self.cursor.first_day + timedelta(int(text) - 1))
            elif text:
                self.go_to_day(date.fromisoformat(text))
        except ValueError:
            self.notify(f"That is not a date. Write it like {self.cursor.day}.", severity="warning")

    def _step(self, days: int) -> None:
        """Over a day that the local zone skipped, which has no instant to stop at."""
        day = times.existing_day(self.cursor.day + timedelta(days), forward=days > 0)
        self.move_to(self.cursor.stepped((day - self.cursor.day).days))

    def _tick(self) -> None:
        # Instructions change on few days. Any other memory also ages from one to the next.
        if self.loader.is_markdown:
            self.run_worker(self._skip_quiet_days())
        else:
            self._arrive(1)

    async def _skip_quiet_days(self) -> None:
        cursor = self.cursor
        day: date | None = None
        with suppress(MemscopeError):
            day = await self.loader.ask(cursor, next_active_day)
        if self.playing and self.cursor == cursor:
            self._arrive(max(((day or cursor.last_day) - cursor.day).days, 1))

    def _arrive(self, days: int) -> None:
        self._step(days)
        if self.cursor.as_of is None:
            self.pause()
