"""The Memory tab for Markdown: what changed, the lines in their files, one line's edits, and why."""

from collections.abc import Sequence

from memscope.tui.session import Show
from memscope.tui.slot_story import Story
from memscope.tui.tabs.memory import MemoryTab
from memscope.tui.widgets.line_lists import EditTimeline, LineList
from memscope.tui.widgets.mirror_list import EditMirror
from memscope_store.model.answers import Event
from memscope_store.views.events import EventFilter, event_key
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import Spot, spot_of_slot
from memscope_store.views.markdown_lines import deed_of, edits
from memscope_store.views.paging import Seek
from memscope_store.views.slots import BY_FILE, IS_CONFLICT, SlotRow


class LinesTab(MemoryTab):
    HINTS = ("enter file", "/ filter", "m mark", "y copy", "o sort", "d date", "tab pane")
    PROMPT = "Filter lines by their words or heading, or is:conflict, !is:current; !word leaves out"
    LIST_TITLE = "Instructions"
    SORTS = (BY_FILE, "recent", "oldest")
    PANES = EditMirror, LineList, EditTimeline
    slots: LineList
    timeline: EditTimeline

    def filter_choices(self) -> list[str]:
        return [IS_CONFLICT, "is:current", "!is:current"]

    def _decisions(self, lens: Lens, story: Story, seek: Seek) -> list[Event]:
        rows = [event for slot in story.slots for event in edits(lens, EventFilter(slot_id=slot), seek)]
        return sorted(rows, key=event_key, reverse=not seek.forward)[: seek.limit]

    def _read_context(self, lens: Lens, slots: Sequence[SlotRow], events: Sequence[Event], order: str) -> Show:
        spots = {row.id: spot_of_slot(lens, row.id) or Spot() for row in slots}
        deeds = {event.seq: deed_of(lens, event) for event in events}

        def show() -> None:
            self.slots.spots, self.slots.in_file_order, self.timeline.deeds = spots, order == BY_FILE, deeds

        return show
