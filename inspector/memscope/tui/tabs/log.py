"""Every decision up to the cursor."""

from textual.app import ComposeResult

from memscope.render import safe
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Tab, why_empty
from memscope.tui.widgets.event_lists import LogList
from memscope.tui.widgets.line_lists import EditLog
from memscope.tui.widgets.why_pane import WhyPane
from memscope.tui.window import window
from memscope_store.model.answers import Event
from memscope_store.model.state import DECISIONS
from memscope_store.model.turns import ROLES, UNDONE
from memscope_store.rules import RULES
from memscope_store.views.events import EventFilter, list_events
from memscope_store.views.lens import Lens
from memscope_store.views.markdown_lines import deed_of, edits, is_markdown

_FIELDS = {"decision": DECISIONS, "rule": RULES, "role": (*ROLES, UNDONE)}


class LogTab(Tab):
    HINTS = ("enter source", "f pick filter", "/ filter", "y copy", "s scope", "d date")
    PROMPT = "Filter by a key or value, or decision:gated, rule:backfill, role:tool"

    def __init__(self, *, of_markdown: bool = False) -> None:
        super().__init__()
        self.events, self.why = (EditLog if of_markdown else LogList)("Log"), WhyPane(below=True)

    def compose(self) -> ComposeResult:
        yield self.events
        yield self.why

    def cursor_moved(self, *, playing: bool) -> None:
        self.events.jump(at_end=True)

    def filter_choices(self) -> list[str]:
        return [f"{field}:{choice}" for field, choices in _FIELDS.items() for choice in choices]

    def set_needle(self, needle: str) -> None:
        self.needle = needle
        self.events.jump(at_end=True)

    def decision(self) -> Event | None:
        return self.why.event

    def reader(self, cursor: Cursor) -> Read:
        place, needle = self.events.take_place(), self.needle
        only = _parsed(needle)

        def read(lens: Lens) -> Show:
            of_lines = is_markdown(lens)
            rows = window(lambda seek: list((edits if of_lines else list_events)(lens, only, seek)), place)
            deeds = {event.seq: deed_of(lens, event) for event in rows.rows if of_lines}
            empty = "" if rows.rows else why_empty(lens, needle, "Nothing has been decided yet.")
            show_why = self.why.read(lens, rows.selected)

            def show() -> None:
                if isinstance(self.events, EditLog):
                    self.events.deeds = deeds
                self.events.show(rows, empty)
                self.events.caption("Log", f"/{safe.line(needle, 40)}" if needle else "")
                show_why()

            return show

        return read


def _parsed(needle: str) -> EventFilter:
    """A bare decision, rule or role needs no prefix."""
    chosen, rest = {}, []
    for word in needle.split():
        prefix, _, value = word.lower().rpartition(":")
        if field := prefix if prefix in _FIELDS else next((f for f in _FIELDS if word.lower() in _FIELDS[f]), None):
            chosen[field] = value
        else:
            rest.append(word)
    return EventFilter(
        decision=chosen.get("decision"), rule=chosen.get("rule"), role=chosen.get("role"), text=" ".join(rest)
    )
