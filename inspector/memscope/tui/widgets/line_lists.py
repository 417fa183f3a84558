"""Markdown memory's lists: its lines under their files and headings, one line's edits, and all edits."""

from collections.abc import Mapping

from rich.text import Text

from memscope.render import markdown, marks, safe
from memscope.render.palette import Palette
from memscope.tui.widgets.event_lists import LogList, Timeline
from memscope.tui.widgets.row_list import Line
from memscope.tui.widgets.slot_list import SlotList
from memscope_store.model.answers import Event
from memscope_store.views.audit import DEAD_REFERENCE, MISMATCH
from memscope_store.views.markdown import Spot
from memscope_store.views.markdown_lines import Deed
from memscope_store.views.slots import SlotRow

_NUMBER, _AGE, _BADGE = 4, 8, 9
_WRONG = {DEAD_REFERENCE: "✗ dead ref", MISMATCH: "✗ mismatch", "stale": "✗ lapsed"}


class LineList(SlotList):
    spots: Mapping[int, Spot] = {}
    # By slot: the check that found it wrong.
    wrong: Mapping[int, str] = {}
    # In file order, headings stand between the rows. In any other, each row names its own file.
    in_file_order = True
    _top: int | None = None

    def lines_of(self, width: int, palette: Palette) -> list[Line]:
        """Headings push rows out of the pane, so the first rows give way until the selected one is in it."""
        rows, selected = self.window.rows, self.window.line
        if not self.in_file_order or self.size.height < 2:
            return super().lines_of(width, palette)
        texts = self.draw(rows, width, palette)
        headings = [self._heading(row, width, palette) for row in rows]
        top = min(next((n for n, row in enumerate(rows) if row.id == self._top), 0), selected)
        while top and len(_interleaved(texts, headings, top - 1)) <= self.size.height:
            top -= 1
        while len(_interleaved(texts[: selected + 1], headings, top)) > self.size.height:
            top += 1
        self._top, lines = rows[top].id, _interleaved(texts, headings, top)[: self.size.height]
        return lines[:-1] if lines[-1].row is None else lines

    def _heading(self, row: SlotRow, width: int, palette: Palette) -> Text:
        spot = self.spots.get(row.id, Spot())
        section = markdown.section(spot) if row.facts else ""
        file = markdown.tail(safe.line(spot.file), max(width - len(section) - 3, width // 2))
        gone = "" if row.facts else "Removed from ", palette.pruned
        return Text.assemble(gone, (file, palette.accent), (f" › {section}" if section else "", palette.muted))

    def _draw_row(self, row: SlotRow, width: int, palette: Palette) -> Text:
        fact, spot = next(iter(row.facts), None), self.spots.get(row.id, Spot())
        # A line with no age was only found on that day.
        today = row.decided_at >= self.day_start and bool(fact and fact.age)
        sign = markdown.SIGNS.get(row.decision, "·") if today or not fact else "", 1, palette.of(row.decision)
        wrong = _WRONG.get(self.wrong[row.id], "✗ wrong") if fact and row.id in self.wrong else ""
        flag = wrong or self._contradiction(row) or ("not loaded" if fact and spot.not_loaded else "")
        words = markdown.line(fact.value if fact else row.last_value, palette, is_code=spot.is_code, in_list=True)
        if not fact:
            words.stylize(palette.muted)
        number = _NUMBER if self.in_file_order else min(width // 4, 24)
        where = (str(spot.line) if fact else "") if self.in_file_order else markdown.place(spot, number)
        age = _AGE * (width >= 70 and bool(fact and fact.age))
        room = width - sum(cell + 1 for cell in (1, number, len(flag), age) if cell)
        return marks.columns(
            ("↳", 1, palette.accent) if row.id in self.linked else sign,
            (where.rjust(number), number, palette.gated if wrong else palette.muted),
            (words, room, ""),
            (flag, len(flag), palette.gated),
            ((fact.age or "").rjust(age) if fact else "", age, palette.muted),
        )


def _interleaved(texts: list[Text], headings: list[Text], top: int) -> list[Line]:
    lines = []
    for n in range(top, len(texts)):
        if n == top or headings[n].plain != headings[n - 1].plain:
            lines.append(Line(None, headings[n]))
        lines.append(Line(n, texts[n]))
    return lines


class EditTimeline(Timeline):
    deeds: Mapping[int, Deed] = {}

    def draw(self, rows: tuple[Event, ...], width: int, palette: Palette) -> list[Text]:
        """The Why pane has the words, so each row says who changed them and why."""
        when, drawn = 11 if width >= 40 else 7, []
        room = width - when - _BADGE - 2
        for event in rows:
            side = "↳" if event.slot_id in self.story.linked else " "
            deed = self.deeds.get(event.seq, Deed())
            words = markdown.credit(deed) or markdown.wording_of(event, deed.spot, palette, max(room, 1))
            if event.decision == "given":
                words = safe.line(f"{event.evidence['agent']} session {event.evidence['session']}")
            drawn.append(
                marks.columns(
                    (side + marks.when(event.known_at, "%Y-%m-%d" if width >= 40 else "%b %d"), when, palette.muted),
                    (markdown.badge(event.decision, palette, event.rule), _BADGE, ""),
                    (words, room * (room > 8), ""),
                )
            )
        return drawn


class EditLog(LogList):
    deeds: Mapping[int, Deed] = {}

    def draw(self, rows: tuple[Event, ...], width: int, palette: Palette) -> list[Text]:
        drawn = []
        for event in rows:
            head = marks.columns(
                (marks.when(event.known_at, " %Y-%m-%d"), 11, palette.muted),
                (markdown.badge(event.decision, palette, event.rule), _BADGE, ""),
            )
            deed = self.deeds.get(event.seq, Deed())
            drawn.append(markdown.change_row(head, *markdown.sides(event), deed, width, palette))
        return drawn
