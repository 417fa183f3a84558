"""The comparison of the marked day with the cursor's: at once over a short span, and in the background otherwise."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from memscope.tui.background import Background
from memscope.tui.loader import Loader
from memscope.tui.session import Cursor
from memscope_store.base import times
from memscope_store.views.compare import Comparison, compare, decisions_between
from memscope_store.views.lens import Lens
from memscope_store.views.overview import tip

_FEW_DECISIONS = 500


class Compared(NamedTuple):
    # None while it is being worked out, or if that failed.
    comparison: Comparison | None
    trouble: str | None = None


class Comparer:
    def __init__(self, loader: Loader, mark: date, changed: Callable[[], object]) -> None:
        self.mark = mark
        self._instant = instant = times.day_end(mark)
        self._slowly = Background(loader, lambda lens, hear: compare(lens, instant, hear), changed, unhurried=True)
        self._stamp: object = None
        self._quick: Comparison | None = None

    def read(self, cursor: Cursor, lens: Lens) -> Compared:
        if (stamp := (cursor.as_of, cursor.scope, tip(lens))) != self._stamp:
            is_short = decisions_between(lens, self._instant, _FEW_DECISIONS) < _FEW_DECISIONS
            self._stamp, self._quick = stamp, compare(lens, self._instant) if is_short else None
        if self._quick:
            self.stop()
            return Compared(self._quick)
        answer = self._slowly.answer(cursor, lens)
        return Compared(answer.result, answer.trouble) if answer else Compared(None)

    def stop(self) -> None:
        self._slowly.stop()
