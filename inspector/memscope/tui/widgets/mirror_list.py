"""While you were away."""

from itertools import islice

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.tui.session import Cursor
from memscope.tui.widgets.row_list import ShortList
from memscope_store.base import times
from memscope_store.model.answers import Change
from memscope_store.views.lens import Lens
from memscope_store.views.mirror import changes, newcomers
from memscope_store.views.overview import tip

TITLE = "While you were away"
_FIRST_LINES = 40


class MirrorList(ShortList[Change]):
    def __init__(self) -> None:
        super().__init__(TITLE)
        self.shows_scopes = False
        self._stamp: object = None
        self._changes: list[Change] = []
        self._wanted = _FIRST_LINES

    def lines(self, lens: Lens, cursor: Cursor, reach: int) -> list[Change]:
        """Changes, then new slots. Read again only when the span or the log moved, or the reader nears the end."""
        self._wanted = max(_FIRST_LINES, reach // _FIRST_LINES * _FIRST_LINES + _FIRST_LINES)
        if (stamp := (cursor, tip(lens), self._wanted)) != self._stamp:
            found = list(islice(changes(lens, cursor.since), self._wanted))
            room, changed = self._wanted - len(found), {change.slot_id for change in found}
            found += [new for new in newcomers(lens, cursor.since, room) if new.slot_id not in changed]
            self._stamp, self._changes = stamp, found
        return self._changes

    def describe(self, cursor: Cursor, lines: list[Change]) -> None:
        first = max(times.local_day(max(cursor.since + 1, times.DAY)), cursor.first_day)
        span = f"{cursor.day:%b %d}" if first >= cursor.day else f"{first:%b %d} – {cursor.day:%b %d}"
        kinds = [line.kind for line in lines]
        more = "+" * (len(lines) >= self._wanted)
        totals = ", ".join(
            f"{kinds.count(kind)}{more} {kind}" for kind in ("updated", "pruned", "new") if kind in kinds
        )
        self.caption(TITLE, totals, "since your last visit" if cursor.returning else span)

    def draw_item(self, item: Change, width: int, palette: Palette) -> Text:
        scope = f"  {safe.line(item.scope)}" * self.shows_scopes
        line = marks.change(item, palette)
        return Text.assemble(" ", line, (scope * (line.cell_len + len(scope) < width), palette.muted))
