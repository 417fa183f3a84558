"""Today's audit of Markdown, which tells of an earlier day which lines had gone wrong by then."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from memscope.tui.background import Background
from memscope.tui.loader import Loader
from memscope.tui.session import Cursor
from memscope_store.base.progress import Progress
from memscope_store.views.lens import Lens
from memscope_store.views.trend import was_wrong

if TYPE_CHECKING:
    from memscope_store.views.audit.report import Finding


class WrongLines:
    def __init__(self, loader: Loader, changed: Callable[[], object]) -> None:
        self._auditor = Background(loader, _audited, changed, unhurried=True)
        # So that the first paint does not share the processor with an audit.
        self.may_start = False

    def read(self, cursor: Cursor, lens: Lens) -> "dict[int, Finding]":
        """By slot. Empty until the audit is done."""
        today = replace(cursor, as_of=None, scope=None)
        answer = self._auditor.answer(today, lens) if self.may_start else None
        # After a write the files are read anew, and a slot's number may be another line's.
        if not (answer and answer.result) or self._auditor.busy("Auditing"):
            return {}
        return {each.facts[0].slot_id: each for each in reversed(answer.result) if was_wrong(each.since, lens)}

    def stop(self) -> None:
        self._auditor.stop()


def _audited(lens: Lens, progress: Progress) -> "list[Finding]":
    # Imported here, on the other thread, because it brings in every check.
    from memscope_store.views.audit import DEAD_REFERENCE, MISMATCH
    from memscope_store.views.audit.report import audit

    found = audit(lens, progress).findings
    return [each for each in found if each.facts and (each.since or each.check in (DEAD_REFERENCE, MISMATCH))]
