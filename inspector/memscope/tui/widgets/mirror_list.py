"""While you were away or, with a day marked, what differs between that day and the cursor's."""

import sys
from collections.abc import Sequence
from itertools import islice

from rich.text import Text

from memscope.render import conflicts, markdown, marks, safe
from memscope.render.palette import Palette
from memscope.tui.comparing import Compared, Comparer
from memscope.tui.loader import Loader
from memscope.tui.messages import Outdated
from memscope.tui.session import Cursor, Show
from memscope.tui.widgets.row_list import ShortList
from memscope.tui.window import Place, Window, listed, window
from memscope_store.base import times
from memscope_store.model.answers import Change
from memscope_store.views.compare import ADDED, CHANGED, GONE, KINDS, Difference
from memscope_store.views.lens import Lens
from memscope_store.views.markdown_lines import Deed, deed_at
from memscope_store.views.mirror import changes, newcomers
from memscope_store.views.overview import tip

TITLE = "While you were away"
_FIRST_LINES = 40
_KINDS = "updated", "pruned", "new"
_DIFFERENCES = {ADDED: ("+", "accepted"), CHANGED: ("~", "superseded"), GONE: ("-", "pruned")}


class MirrorList(ShortList[Change]):
    FIT_ON_SCREEN = 5
    HEADING = TITLE
    # A log of millions is read only as far as it is scrolled.
    LINES_AT_ONCE = _FIRST_LINES
    WORDS: tuple[str, ...] = _KINDS
    DIFFERENCE_WORDS: tuple[str, ...] = KINDS

    def __init__(self) -> None:
        super().__init__(self.HEADING)
        self.shows_scopes = False
        self._stamp: object = None
        self._changes: list[Change] = []
        self._wanted = _FIRST_LINES
        self._comparer: Comparer | None = None

    def comparer(self, loader: Loader, cursor: Cursor) -> Comparer | None:
        if self._comparer and self._comparer.mark != cursor.mark:
            self._comparer.stop()
            self._comparer = None
        if cursor.mark and not self._comparer:
            self._comparer = Comparer(loader, cursor.mark, lambda: self.post_message(Outdated()))
        return self._comparer

    def on_unmount(self) -> None:
        if self._comparer:
            self._comparer.stop()

    def read(
        self, lens: Lens, cursor: Cursor, place: Place, comparer: Comparer | None
    ) -> tuple[Sequence[Change], Show]:
        """Also gives the changes that a replay may follow, which a comparison has none of."""
        if comparer:
            return (), self._read_comparison(lens, cursor, comparer.read(cursor, lens), place)
        lines = self._lines_to(lens, cursor, (place.anchor or (0, 0))[1] + place.move + 2 * place.height)
        rows = self._visible(lens, lines, place)

        def show() -> None:
            self.show(rows, _no_changes(cursor))
            self._describe(cursor, lines)

        return lines, show

    def _read_comparison(self, lens: Lens, cursor: Cursor, compared: Compared, place: Place) -> Show:
        lines: Sequence[Change] = compared.comparison.rows if compared.comparison else ()
        rows = self._visible(lens, lines, place)

        def show() -> None:
            self.show(rows, _no_differences(cursor, compared))
            self._describe_comparison(cursor, compared)

        return show

    def _visible(self, lens: Lens, lines: Sequence[Change], place: Place) -> Window[tuple[int, Change]]:
        return window(listed(lines), place)

    def _lines_to(self, lens: Lens, cursor: Cursor, reach: int) -> list[Change]:
        """Changes, then new slots. Read again only when the span or the log moved, or the reader nears the end."""
        self._wanted = (max(reach, 0) // self.LINES_AT_ONCE + 1) * self.LINES_AT_ONCE
        if (stamp := (cursor, tip(lens), self._wanted)) != self._stamp:
            found = list(islice(changes(lens, cursor.since), self._wanted))
            room, changed = self._wanted - len(found), {change.slot_id for change in found}
            found += [new for new in newcomers(lens, cursor.since, room) if new.slot_id not in changed]
            self._stamp, self._changes = stamp, found
        return self._changes

    def _describe_comparison(self, cursor: Cursor, compared: Compared) -> None:
        title = f"{marks.MARK} {cursor.mark}"
        if cursor.mark and cursor.mark != cursor.day:
            title += f" {'back ' if cursor.day < cursor.mark else ''}to ● {cursor.day}"
        if not (found := compared.comparison) or cursor.mark == cursor.day:
            self.caption(title)
            return
        totals = ", ".join(
            f"{found.counts[kind]:,} {word}" for kind, word in zip(KINDS, self.DIFFERENCE_WORDS, strict=True)
        )
        self.caption(title, totals, f"{len(found.rows):,} listed" if len(found.rows) < found.counts.total() else "")

    def _describe(self, cursor: Cursor, lines: Sequence[Change]) -> None:
        first = max(times.local_day(max(cursor.since + 1, times.DAY)), cursor.first_day)
        span = f"{cursor.day:%b %d}" if first >= cursor.day else f"{first:%b %d} – {cursor.day:%b %d}"
        kinds = [line.kind for line in lines]
        more = "+" if len(lines) >= self._wanted else ""
        totals = ", ".join(
            f"{kinds.count(kind)}{more} {word}" for kind, word in zip(_KINDS, self.WORDS, strict=True) if kind in kinds
        )
        self.caption(self.HEADING, totals, "since your last visit" if cursor.returning else span)

    def draw_item(self, item: Change, width: int, palette: Palette) -> Text:
        scope = f"  {safe.line(item.scope)}" if self.shows_scopes else ""
        line = _difference(item, width, palette) if isinstance(item, Difference) else marks.change(item, palette)
        return Text.assemble(" ", line, (scope if line.cell_len + len(scope) < width else "", palette.muted))


class EditMirror(MirrorList):
    """For Markdown: each change as a word diff, beside its commit and its place."""

    HEADING = markdown.WHAT_CHANGED
    LINES_AT_ONCE = sys.maxsize
    WORDS = "edited", "removed", "added"
    DIFFERENCE_WORDS = "added", "edited", "removed"

    def __init__(self) -> None:
        super().__init__()
        # Those of the rows on screen and of the rows that are about to be.
        self._deeds: dict[int, Deed] = {}

    def _visible(self, lens: Lens, lines: Sequence[Change], place: Place) -> Window[tuple[int, Change]]:
        rows = super()._visible(lens, lines, place)
        self._deeds = {change.seq: deed_at(lens, change.seq) for _, change in (*self.window.rows, *rows.rows)}
        return rows

    def draw_item(self, item: Change, width: int, palette: Palette) -> Text:
        head = marks.columns((markdown.badge(markdown.decision_of(item.was, item.now), palette), 9, ""))
        deed = self._deeds.get(item.seq, Deed())
        return markdown.change_row(Text.assemble(" ", head), item.was, item.now, deed, width, palette)


def _no_changes(cursor: Cursor) -> str:
    if cursor.returning:
        return "Nothing has changed since your last visit."
    return "Nothing changed in this span. Press e for the next change, or E for the one before."


def _no_differences(cursor: Cursor, compared: Compared) -> str:
    if compared.comparison is None:
        return safe.line(compared.trouble or "Comparing…")
    if cursor.mark == cursor.day:
        return "This day is marked. Move to any other to see what differs; m clears the mark."
    return "Memory holds the same on both days."


def _difference(item: Difference, width: int, palette: Palette) -> Text:
    sign, like = _DIFFERENCES[item.kind]
    head = marks.columns(
        (f"{sign} {item.kind}", 9, palette.of(like)),
        (f"{times.local_day(item.known_at):%b %d}", 7, palette.muted),
        (safe.line(item.slot), 0 if item.is_note else min(width // 4, 30), ""),
    )
    was, now = safe.line(item.was, 300), safe.line(item.now, 300)
    if item.kind != CHANGED:
        return Text.assemble(head, " ", (now, "bold") if item.kind == ADDED else (was, palette.muted))
    if head.cell_len + len(f"  {was} → {now}") > width:
        now = conflicts.told_apart([was, now], 0)[1]
    room = (width - head.cell_len - len("   → ")) // 2
    was = safe.line(was, max(room, width - head.cell_len - len(now) - len("   → …"), 1))
    return Text.assemble(head, " ", (f"{was} → ", palette.muted), (now, "bold"))
