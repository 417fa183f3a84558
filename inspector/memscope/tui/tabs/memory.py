"""The Mirror, the slots, one slot's timeline, and why."""

from collections.abc import Sequence
from typing import ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical

from memscope.render import conflicts, receipts, safe
from memscope.render.origins import origin_of
from memscope.render.palette import Palette
from memscope.tui.header_counts import CensusTaker, HeaderCounts
from memscope.tui.loader import Loader
from memscope.tui.messages import DecisionChosen, Outdated
from memscope.tui.screens.replay import ReplayScreen
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.slot_story import Story, leading_conflict, notes, story_of
from memscope.tui.tabs.base import Tab, why_empty
from memscope.tui.themes import palette_of
from memscope.tui.widgets.event_lists import Timeline
from memscope.tui.widgets.history import History
from memscope.tui.widgets.mirror_list import MirrorList
from memscope.tui.widgets.plot_pane import PlotPane
from memscope.tui.widgets.slot_list import SlotList
from memscope.tui.widgets.why_pane import WhyPane
from memscope.tui.window import Place, Window, window
from memscope_store.base import times
from memscope_store.model.answers import Event
from memscope_store.model.turns import NOTE, Value
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.compare import Difference
from memscope_store.views.conflicts.recorded import doubts_cast_by
from memscope_store.views.events import event_by_seq, event_key, joint_timeline, latest_events
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.markdown_lines import is_markdown
from memscope_store.views.overview import scope_names
from memscope_store.views.paging import Seek
from memscope_store.views.slots import (
    IS_CONFLICT,
    IS_REJECTED,
    ORDERS,
    SlotRow,
    hides_rejected,
    slot_key,
    slot_page,
)

_ROOMY_WHY = 14
_FILTERS = (
    IS_CONFLICT,
    "is:current",
    "is:possibly-outdated",
    "is:stale",
    "is:contested",
    "is:unconfirmed",
    IS_REJECTED,
    "!is:current",
)


class MemoryTab(Tab):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("v", "overlay")]
    HINTS: tuple[str, ...] = (
        "enter source",
        "/ filter",
        "m mark",
        "y copy",
        "s scope",
        "o sort",
        "d date",
        "c correct",
        "tab pane",
    )
    PROMPT = "Filter slots by key or value, or is:conflict, is:stale, is:rejected; !word leaves out"
    LIST_TITLE = "Slots"
    SORTS = tuple(ORDERS)
    PANES: tuple[type[MirrorList], type[SlotList], type[Timeline]] = MirrorList, SlotList, Timeline

    def __init__(self, loader: Loader) -> None:
        super().__init__()
        self._census_taker = CensusTaker(loader, lambda: self.post_message(Outdated()))
        mirror, slots, timeline = self.PANES
        self.mirror, self.slots, self.history = mirror(), slots(), History()
        self.timeline, self.plot, self.why = timeline("Timeline"), PlotPane(), WhyPane()
        self._overlaid = False
        self._layout: tuple[bool, ...] = ()
        self.order = self.SORTS[0]
        self._target: tuple[int, int | None] | None = None
        self._follows_changes = False
        self._timeline_slot: int | None = None
        self._timeline_is_stale = False

    def compose(self) -> ComposeResult:
        yield self.mirror
        yield Container(self.slots, Vertical(self.history, self.timeline), self.plot, self.why, id="panes")

    def on_resize(self) -> None:
        self._make_room_for_plot()

    def on_unmount(self) -> None:
        self._census_taker.stop()

    def header_counts(self, cursor: Cursor, lens: Lens) -> HeaderCounts:
        """Taken once a frame, so that the header and the list agree."""
        if HeaderCounts not in lens.worked_out:
            lens.worked_out[HeaderCounts] = self._census_taker.read(cursor, lens)
        return cast(HeaderCounts, lens.worked_out[HeaderCounts])

    def action_overlay(self) -> None:
        if self.plot.has_readings:
            self._overlaid = not self._overlaid
            self.loader.request()
        else:
            self.notify("Select a slot that holds readings to see what the other operators would have believed.")

    def _make_room_for_plot(self) -> None:
        """The slot list keeps its size, so that moving through it stays calm. Only the overlay takes more."""
        plotted, wide, tall = self.plot.has_plot, self.screen.has_class("-wide"), self.screen.has_class("-tall")
        spread = self._overlaid and self.plot.has_readings and not wide
        # Setting a style lays the whole screen out again, even to the value that it has.
        if (layout := (plotted, wide, tall, spread)) == self._layout or not (plotted or self._layout):
            return
        self._layout = layout
        hidden = {self.plot: not plotted, self.history: plotted, self.why: spread, self.mirror: spread and not tall}
        if any(pane.has_focus for pane, hide in hidden.items() if hide):
            self.slots.focus()
        for pane, hide in hidden.items():
            pane.styles.display = "none" if hide else "block" if pane is self.plot else None
        grid = self.query_one("#panes").styles
        grid.grid_size_rows = 3 if plotted and wide else None
        grid.grid_rows = "2fr 5fr 3fr" if plotted and wide else "1fr 2fr" if spread else None
        self.slots.styles.row_span = 3 if plotted and wide else None
        self.plot.styles.column_span = 2 if spread else None
        self.why.styles.column_span = 1 if plotted else None

    def focus_first(self) -> None:
        self.screen.set_focus(self.slots)

    def focus_decision(self) -> None:
        self.timeline.focus()

    def go_to(self, slot: int, seq: int | None = None) -> None:
        self._target = slot, seq

    def next_order(self) -> None:
        self.order = self.SORTS[(self.SORTS.index(self.order) + 1) % len(self.SORTS)]
        self.slots.jump()

    def cursor_moved(self, *, playing: bool) -> None:
        self.mirror.jump()
        self._timeline_is_stale = True
        self._follows_changes = playing and not self.slots.steered

    def filter_choices(self) -> list[str]:
        return list(_FILTERS)

    def set_needle(self, needle: str) -> None:
        self.needle = needle
        if needle:
            self.slots.jump()

    def decision(self) -> Event | None:
        return self.why.event

    def doubted(self) -> tuple[int, Value] | None:
        row, event = self.slots.selected, self.why.event
        flagged = [fact for fact in row.facts if fact.outdated_by] if row else []
        chosen = [fact for fact in flagged if event and fact.id == event.fact] or flagged
        return (chosen[0].slot_id, chosen[0].value) if chosen else None

    def follow_link(self) -> bool:
        if self.mirror.has_focus and (change := self.mirror.item):
            self.post_message(DecisionChosen(change.slot_id, change.seq))
            # Looking back from a mark, the decision lies after the cursor.
            if isinstance(change, Difference):
                cast(ReplayScreen, self.screen).reach(change.known_at)
        return self.mirror.has_focus

    def copied(self) -> str | None:
        if self.mirror.has_focus and self.mirror.item:
            return self.mirror.item.line
        if self.slots.has_focus and (row := self.slots.selected) and row.facts:
            return "\n".join(str(fact.value) for fact in row.facts)
        return super().copied()

    def reader(self, cursor: Cursor) -> Read:
        mirror_place, slot_place, timeline_place = (w.take_place() for w in (self.mirror, self.slots, self.timeline))
        chosen, follows, order, needle = self._target, self._follows_changes, self.order, self.needle
        shown_slot = None if self._timeline_is_stale else self._timeline_slot
        self._target, self._follows_changes, self._timeline_is_stale = None, False, False
        palette, overlaid, roomy = palette_of(self), self._overlaid, self.why.size.height >= _ROOMY_WHY
        comparer = self.mirror.comparer(self.loader, cursor)

        def read(lens: Lens) -> Show:
            header_counts = self.header_counts(cursor, lens)
            lines, show_mirror = self.mirror.read(lens, cursor, mirror_place, comparer)
            news = next((line for line in lines if not line.slot.endswith(REJECTED)), None) if follows else None
            target = chosen or ((news.slot_id, news.seq) if news else None)
            aim = _aimed(lens, slot_place, target[0] if target else None, order)
            contradicted, aimed_at = header_counts.conflicts.by_slot, aim.anchor[1] if aim.anchor else None
            slots = window(
                lambda seek: slot_page(lens, seek, order, needle, contradicted=contradicted, selected=aimed_at), aim
            )
            row = slots.selected
            story = story_of(lens, row, header_counts.conflicts)
            doubts = doubts_cast_by(
                lens, [fact for each in slots.rows for fact in each.facts] if header_counts.doubted else []
            )
            events = self._timeline(lens, story, timeline_place, target, shown_slot)
            show_context = self._read_context(lens, cursor, slots.rows, events.rows, order)
            plot, trust = self.plot.read(lens, row, events.selected.seq if events.selected else None, overlaid=overlaid)
            shows = [
                show_mirror,
                plot,
                self._make_room_for_plot,
                self._read_why(lens, story, events.selected, trust, palette, roomy=roomy),
                self.history.read(lens, cursor, story.sides),
            ]
            scopes = cursor.scope is None and len(scope_names(lens, 2)) > 1
            no_slots = "" if row else _no_slots(lens, needle, header_counts)
            hidden = header_counts.rejected.current * hides_rejected(needle)

            def show() -> None:
                show_context()
                if self.has_class("-comparing") != bool(comparer):
                    self.toggle_class("-comparing")
                self.mirror.shows_scopes = self.slots.shows_scopes = scopes
                self.slots.day_start, self.slots.conflicts = times.day_start(cursor.day), header_counts.conflicts
                self.slots.linked, self.slots.doubting = story.linked, {doubt.later.slot for doubt in doubts}
                # A slot that does not exist yet on this day is selected again once it does.
                self.slots.show(
                    slots, no_slots, anchor=bool(aim.move or not aim.anchor or (row and row.key == aim.anchor))
                )
                filtered = f"/{safe.line(needle, 20)}" if needle else ""
                self.slots.caption(
                    self.LIST_TITLE, filtered, f"{hidden:,} rejected hidden" if hidden else "", f"by {order}"
                )
                self._timeline_slot, self.timeline.story = row.id if row else None, story
                self.timeline.show(events, "No slot is selected.")
                self.timeline.caption(_timeline_title(row), "↳ the other side" if story.linked else "")
                for other in shows:
                    other()

            return show

        return read

    def _read_why(
        self, lens: Lens, story: Story, event: Event | None, trust: Sequence[Text], palette: Palette, *, roomy: bool
    ) -> Show:
        extra = [*self._notes(lens, story, event, palette), *trust]
        if not (event and (conflict := leading_conflict(story, event))):
            return self.why.read(lens, event, *extra)
        account = conflicts.account(lens, conflict, palette, roomy=roomy)
        recorded = receipts.reason(event, palette)
        show_notes = self.why.read(lens, None, *account, *([Text()] if roomy else []), recorded, *extra)
        fact = fact_by_id(lens, event.fact) if event.fact else None
        origin = safe.line(origin_of(fact), 200) if fact else ""

        def show() -> None:
            show_notes()
            # Given no decision, the pane puts the notes first. It is still this one that the keys act on.
            self.why.event, self.why.border_subtitle = event, receipts.heading(event, palette)
            self.why.border_title = Text.assemble("Why", (f" · {origin}" if origin else "", "not bold"))

        return show

    def _read_context(
        self, lens: Lens, cursor: Cursor, slots: Sequence[SlotRow], events: Sequence[Event], order: str
    ) -> Show:
        """Whatever else the lists need to draw these rows."""
        return lambda: None

    def _notes(self, lens: Lens, story: Story, event: Event | None, palette: Palette) -> list[Text]:
        return notes(lens, story, event, palette)

    def _decisions(self, lens: Lens, story: Story, seek: Seek) -> list[Event]:
        return joint_timeline(lens, story.slots, seek)

    def _timeline(
        self, lens: Lens, story: Story, place: Place, target: tuple[int, int | None] | None, shown_slot: int | None
    ) -> Window[Event]:
        if (row := story.row) is None:
            return Window()
        if target or row.id != shown_slot:
            # A timeline opens on a decision, which has a reason to show, even if uses came after it.
            chosen = event_by_seq(lens, target[1]) if target and target[1] and target[0] == row.id else None
            place = place._replace(
                anchor=event_key(chosen or latest_events(lens, row.id, 1)[0]), line=place.height * 2 // 3
            )
        return window(lambda seek: self._decisions(lens, story, seek), place)


def _timeline_title(row: SlotRow | None) -> str:
    return f"Timeline: {safe.line(row.name)}" if row and row.kind != NOTE else "Timeline"


def _aimed(lens: Lens, place: Place, target: int | None, order: str) -> Place:
    """A slot's position in the order can change with the cursor, so it is looked up afresh."""
    slot = target or (place.anchor[1] if place.anchor else None)
    if not slot or not (key := slot_key(lens, slot, order)):
        return place
    return place._replace(anchor=key, line=place.height // 2 if target and key != place.anchor else place.line)


def _no_slots(lens: Lens, needle: str, header_counts: HeaderCounts) -> str:
    if IS_CONFLICT in needle.split() and (header_counts.looking or header_counts.trouble):
        return safe.line(header_counts.trouble or "Looking for conflicts…")
    if is_markdown(lens):
        return why_empty(lens, needle, "These files hold no lines.")
    if header_counts.rejected.current:
        return why_empty(lens, needle, f"Only rejected options are known. The filter {IS_REJECTED} lists them.")
    return why_empty(lens, needle, "No turn has stated a fact yet. The Log tab (2) says why.")
