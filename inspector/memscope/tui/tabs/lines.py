"""The Memory tab for Markdown: what changed, the lines in their files, one line's edits, and why."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.origins import place_of
from memscope.render.palette import Palette
from memscope.tui.loader import Loader
from memscope.tui.messages import Outdated
from memscope.tui.session import Cursor, Show
from memscope.tui.session_loadings import SessionLoadings
from memscope.tui.slot_story import Story
from memscope.tui.tabs.memory import MemoryTab
from memscope.tui.widgets.line_lists import EditTimeline, LineList
from memscope.tui.widgets.mirror_list import EditMirror
from memscope.tui.wrong_lines import WrongLines
from memscope_store.model.answers import Event
from memscope_store.views.events import EventFilter, event_key
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import Spot, spot_of_slot
from memscope_store.views.markdown_lines import deed_of, edits
from memscope_store.views.paging import Seek
from memscope_store.views.slots import BY_FILE, IS_CONFLICT, SlotRow

if TYPE_CHECKING:
    from memscope_store.views.audit.report import Finding


class LinesTab(MemoryTab):
    HINTS = ("enter file", "/ filter", "m mark", "y copy", "o sort", "d date", "tab pane")
    PROMPT = "Filter lines by their words or heading, or is:conflict, !is:current; !word leaves out"
    LIST_TITLE = "Instructions"
    SORTS = (BY_FILE, "recent", "oldest")
    PANES = EditMirror, LineList, EditTimeline
    slots: LineList
    timeline: EditTimeline

    def __init__(self, loader: Loader) -> None:
        super().__init__(loader)
        self._wrong_lines = WrongLines(loader, lambda: self.post_message(Outdated()))
        self._sessions = SessionLoadings(loader, lambda: self.post_message(Outdated()))
        self._wrong: dict[int, Finding] = {}

    def on_mount(self) -> None:
        self.call_after_refresh(self._start_audit)

    def _start_audit(self) -> None:
        self._wrong_lines.may_start = self._sessions.may_start = True
        self.post_message(Outdated())

    def on_unmount(self) -> None:
        self._wrong_lines.stop()

    def focus_decision(self) -> None:
        (self.timeline if self.screen.has_class("-wide") else self.slots).focus()

    def filter_choices(self) -> list[str]:
        return [IS_CONFLICT, "is:current", "!is:current"]

    def _decisions(self, lens: Lens, story: Story, seek: Seek) -> list[Event]:
        rows = [event for slot in story.slots for event in edits(lens, EventFilter(slot_id=slot), seek)]
        rows += self._sessions.rows(lens, story.slots, seek)
        return sorted(rows, key=event_key, reverse=not seek.forward)[: seek.limit]

    def _read_context(
        self, lens: Lens, cursor: Cursor, slots: Sequence[SlotRow], events: Sequence[Event], order: str
    ) -> Show:
        spots = {row.id: spot_of_slot(lens, row.id) or Spot() for row in slots}
        deeds = {event.seq: deed_of(lens, event) for event in events}
        self._wrong = self._wrong_lines.read(cursor, lens)
        wrong = {slot: finding.check for slot, finding in self._wrong.items()}

        def show() -> None:
            # One change is told whole by the Why pane, so a narrow screen spares it the timeline.
            if self.has_class("-one-change") != (len(events) < 2 and not self.timeline.has_focus):
                self.toggle_class("-one-change")
            self.slots.wrong = wrong
            self.slots.spots, self.slots.in_file_order, self.timeline.deeds = spots, order == BY_FILE, deeds

        return show

    def _notes(self, lens: Lens, story: Story, event: Event | None, palette: Palette) -> list[Text]:
        notes = super()._notes(lens, story, event, palette)
        if not (story.row and story.row.facts and (finding := self._wrong.get(story.row.id))):
            return notes
        since = f"Wrong since {marks.when(finding.since, '%Y-%m-%d')}" if finding.since else "Wrong"
        # The finding gives today's place, which may not be the cursor's.
        reason = finding.reason.replace(f"{place_of(finding.facts[0])} ", "it ", 1)
        return [Text.assemble((f"✗ {since}: ", f"bold {palette.gated}"), safe.line(reason, 1000)), *notes]
