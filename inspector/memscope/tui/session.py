"""Where the inspector is looking: one time cursor and one scope, for every pane."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.views.lens import Lens

Show = Callable[[], None]
# Made on the UI thread from a pane's state, run on another, and followed by its Show on the first again.
Read = Callable[[Lens], Show]


class Start(NamedTuple):
    slot: str | None = None
    as_of: int | None = None
    scope: str | None = None
    # Begin on the first day, and count ages from the log's end: a world's time is not today's.
    replay: bool = False
    # Lead a newcomer through the demo's story.
    guided: bool = False


@dataclass(frozen=True)
class Cursor:
    # The first and last instant of the log, if it has any.
    span: tuple[int, int] | None = None
    # None at the end of the log, where it follows live.
    as_of: int | None = None
    # Where the Mirror starts.
    since: int = 0
    scope: str | None = None
    # Whether `since` is the last visit.
    returning: bool = False
    # The day that the cursor's is compared with.
    mark: date | None = None

    @property
    def instant(self) -> int:
        return self.as_of if self.as_of is not None else self.span[1] if self.span else times.now()

    @property
    def day(self) -> date:
        return times.local_day(self.instant)

    @property
    def first_day(self) -> date:
        return times.local_day(self.span[0]) if self.span else self.day

    @property
    def last_day(self) -> date:
        return times.local_day(self.span[1]) if self.span else self.day

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    def stepped(self, days: int) -> "Cursor":
        return self.on(self.day + timedelta(days))

    def on(self, day: date) -> "Cursor":
        """Going forward, the Mirror covers the move. Going back, it covers the day arrived at."""
        day = min(max(day, self.first_day), self.last_day)
        as_of = None if day == self.last_day else times.day_end(day)
        if as_of == self.as_of:
            return self
        forward = times.day_end(day) > self.instant
        return replace(self, as_of=as_of, since=self.instant if forward else times.day_start(day) - 1, returning=False)
