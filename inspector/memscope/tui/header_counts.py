"""What the header and the slot list know beyond the store's own tallies: conflicts, doubts and rejected options."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from memscope.tui.background import Answer, Background
from memscope.tui.loader import Loader
from memscope.tui.session import Cursor
from memscope_store.base.progress import Progress
from memscope_store.base.times import HOUR
from memscope_store.views.conflicts.recorded import Conflict, ConflictMap, count_doubted, has_outside_memories
from memscope_store.views.lens import Lens
from memscope_store.views.overview import tip
from memscope_store.views.rejected import RejectedCounts, count_rejected

if TYPE_CHECKING:
    from memscope_store.views.conflicts.at_cursor import OutsideConflicts, Standing


class HeaderCounts(NamedTuple):
    conflicts: ConflictMap = ConflictMap()
    doubted: int = 0
    rejected: RejectedCounts = RejectedCounts()
    # Whether the search for conflicts is still going on, and has been for long enough to say so.
    looking: bool = False
    lagging: bool = False
    trouble: str | None = None


class CensusTaker:
    def __init__(self, loader: Loader, changed: Callable[[], object]) -> None:
        self._search = Background(loader, self._find, changed, unhurried=True, reusable=True)
        self._finder: OutsideConflicts | None = None
        self._tip: bytes | None = None
        self._connection: object = None
        self._has_outside = False
        self._answer: Answer[list[Standing]] | None = None
        # All that was found, for whatever day. It stands in while the cursor's own answer is worked out.
        self._known: dict[Conflict, Standing] = {}
        self._stamp: object = None
        self._header_counts = HeaderCounts()

    def read(self, cursor: Cursor, lens: Lens) -> HeaderCounts:
        if lens.connection is not self._connection:
            self._connection, self._known = lens.connection, {}
        if (now_at := tip(lens)) != self._tip:
            self._tip, self._has_outside = now_at, has_outside_memories(lens)
        answer = self._search.answer(cursor, lens) if self._has_outside else None
        if (last := self._search.last_answer) and last is not self._answer:
            self._learn(last)
        stamp = now_at, cursor.as_of, cursor.scope, lens.now // HOUR, answer, last
        if stamp != self._stamp:
            found = (answer.result or []) if answer else self._known.values()
            conflicts = ConflictMap(each.conflict for each in found if _applies(each, lens))
            self._stamp, self._header_counts = stamp, HeaderCounts(conflicts, count_doubted(lens), count_rejected(lens))
        looking = self._has_outside and answer is None
        trouble = answer.trouble if answer else None
        return self._header_counts._replace(looking=looking, lagging=looking and self._search.is_slow, trouble=trouble)

    def stop(self) -> None:
        self._search.stop()

    def _learn(self, answer: "Answer[list[Standing]]") -> None:
        # A write may have ended a fact that was found earlier.
        if self._answer and self._answer.question.tip != answer.question.tip:
            self._known = {}
        self._answer = answer
        self._known |= {each.conflict: each for each in answer.result or ()}

    def _find(self, lens: Lens, progress: Progress) -> "list[Standing]":
        progress("Waiting for the screen", 0, None)
        # Imported here, on the other thread, because it brings in all of capture.
        from memscope_store.views.conflicts.at_cursor import OutsideConflicts

        self._finder = self._finder or OutsideConflicts()
        return self._finder.find(lens, progress)


def _applies(found: "Standing", lens: Lens) -> bool:
    return found.start <= lens.until < found.end and lens.scope_name in (None, found.scope)
