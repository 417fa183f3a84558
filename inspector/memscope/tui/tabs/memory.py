"""The Mirror, the slots, one slot's timeline, and why."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.tui.messages import DecisionChosen
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Tab, why_empty
from memscope.tui.themes import palette_of
from memscope.tui.widgets.event_lists import Timeline
from memscope.tui.widgets.history import History
from memscope.tui.widgets.mirror_list import MirrorList
from memscope.tui.widgets.plot_pane import PlotPane
from memscope.tui.widgets.slot_list import SlotList
from memscope.tui.widgets.why_pane import WhyPane
from memscope.tui.window import Place, Window, listed, window
from memscope_store.base import times
from memscope_store.model.answers import Event
from memscope_store.model.turns import NOTE, Value
from memscope_store.views.events import event_by_seq, event_key, latest_events, timeline
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names
from memscope_store.views.slots import ORDERS, SlotRow, slot_key, slot_page


class MemoryTab(Tab):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("v", "overlay")]
    HINTS = ("enter source", "/ filter", "y copy", "s scope", "o sort", "d date", "c correct", "tab pane")
    PROMPT = "Filter slots by key or value, or is:outdated, is:stale, is:contested; !word leaves out"

    def __init__(self) -> None:
        super().__init__()
        self.mirror, self.slots, self.history = MirrorList(), SlotList(), History()
        self.timeline, self.plot, self.why = Timeline("Timeline"), PlotPane(), WhyPane()
        self._overlaid = False
        self._layout: tuple[bool, ...] = ()
        self.order = "name"
        self._target: tuple[int, int | None] | None = None
        self._follows_changes = False
        self._timeline_slot: int | None = None
        self._timeline_is_stale = False

    def compose(self) -> ComposeResult:
        yield self.mirror
        yield Container(self.slots, Vertical(self.history, self.timeline), self.plot, self.why, id="panes")

    def on_resize(self) -> None:
        self._make_room_for_plot()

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
        self.slots.focus()

    def go_to(self, slot: int, seq: int | None = None) -> None:
        self._target = slot, seq

    def next_order(self) -> None:
        orders = list(ORDERS)
        self.order = orders[(orders.index(self.order) + 1) % len(orders)]
        self.slots.jump()

    def cursor_moved(self, *, playing: bool) -> None:
        self.mirror.jump()
        self._timeline_is_stale = True
        self._follows_changes = playing and not self.slots.steered

    def filter_choices(self) -> list[str]:
        return ["is:current", "is:possibly-outdated", "is:stale", "is:contested", "is:unconfirmed", "!is:current"]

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
        palette, overlaid = palette_of(self), self._overlaid

        def read(lens: Lens) -> Show:
            reach = (mirror_place.anchor or (0, 0))[1] + mirror_place.move + 2 * mirror_place.height
            lines = self.mirror.lines(lens, cursor, reach)
            mirror = window(listed(lines), mirror_place)
            target = chosen or ((lines[0].slot_id, lines[0].seq) if follows and lines else None)
            aim = _aimed(lens, slot_place, target[0] if target else None, order)
            slots = window(lambda seek: slot_page(lens, seek, order, needle), aim)
            row = slots.selected
            events = _timeline(lens, row, timeline_place, target, shown_slot)
            plot, trust = self.plot.read(lens, row, events.selected.seq if events.selected else None, overlaid=overlaid)
            shows = [
                plot,
                self._make_room_for_plot,
                self.why.read(lens, events.selected, *_standing(lens, row, events.selected, palette), *trust),
                self.history.read(lens, cursor, row),
            ]
            scopes = cursor.scope is None and len(scope_names(lens, 2)) > 1
            no_slots = (
                "" if row else why_empty(lens, needle, "No turn has stated a fact yet. The Log tab (2) says why.")
            )

            def show() -> None:
                self.mirror.shows_scopes = self.slots.shows_scopes = scopes
                self.mirror.show(mirror, _no_changes(cursor))
                self.mirror.describe(cursor, lines)
                self.slots.day_start = times.day_start(cursor.day)
                # A slot that does not exist yet on this day is selected again once it does.
                self.slots.show(
                    slots, no_slots, anchor=bool(aim.move or not aim.anchor or (row and row.key == aim.anchor))
                )
                self.slots.caption("Slots", f"/{safe.line(needle, 20)}" * bool(needle), f"by {order}")
                self._timeline_slot = row.id if row else None
                self.timeline.show(events, "No slot is selected.")
                self.timeline.caption("Timeline" + (f": {safe.line(row.name)}" if row and row.kind != NOTE else ""))
                for other in shows:
                    other()

            return show

        return read


def _timeline(
    lens: Lens, row: SlotRow | None, place: Place, target: tuple[int, int | None] | None, shown_slot: int | None
) -> Window[Event]:
    if row is None:
        return Window()
    if target or row.id != shown_slot:
        # A timeline opens on a decision, which has a reason to show, even if uses came after it.
        chosen = event_by_seq(lens, target[1]) if target and target[1] and target[0] == row.id else None
        place = replace(
            place, anchor=event_key(chosen or latest_events(lens, row.id, 1)[0]), line=place.height * 2 // 3
        )
    return window(lambda seek: timeline(lens, row.id, seek), place)


def _aimed(lens: Lens, place: Place, target: int | None, order: str) -> Place:
    """A slot's position in the order can change with the cursor, so it is looked up afresh."""
    slot = target or (place.anchor[1] if place.anchor else None)
    if not slot or not (key := slot_key(lens, slot, order)):
        return place
    return replace(place, anchor=key, line=place.height // 2 if target and key != place.anchor else place.line)


def _standing(lens: Lens, row: SlotRow | None, shown: Event | None, palette: Palette) -> list[Text]:
    """What the list had no room to say of the selected slot."""
    notes = []
    for fact in row.facts if row else ():
        age = f"confirmed {fact.age} · {fact.lane} · strength {fact.strength:.0%}" if fact.age else "age unknown"
        parts = [(f" · {age}", palette.muted), (f" · {marks.flags(fact)}" * bool(fact.flags), palette.warning)]
        notes.append(Text.assemble(("● ", palette.accepted), safe.line(fact.value, 2000), *parts))
        told = shown and shown.evidence.get("newer") == fact.outdated_by
        if not told and (newer := lens.receipt(fact.outdated_by)):
            later = f"? On {marks.when(newer.at, '%b %d')}: "
            notes.append(Text.assemble((later, palette.warning), f"“{safe.line(newer.quote, 300)}”"))
    return notes


def _no_changes(cursor: Cursor) -> str:
    if cursor.returning:
        return "Nothing has changed since your last visit."
    return "Nothing changed in this span. Press e for the next change, or E for the one before."
