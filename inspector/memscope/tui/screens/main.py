"""The frame around the tabs: it holds the cursor, asks for reads, and routes keys."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar, cast

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal
from textual.message import Message
from textual.widgets import Input

from memscope.render import safe
from memscope.tui import visits
from memscope.tui.indexing import Indexer
from memscope.tui.keys import LIST_KEYS, OTHER_KEYS, SCREEN_KEYS
from memscope.tui.loader import Loader
from memscope.tui.messages import DecisionChosen
from memscope.tui.screens.asking import AskingScreen
from memscope.tui.session import Cursor, Read, Show, Start
from memscope.tui.tabs.base import Tab
from memscope.tui.tabs.on_demand import first_tab, new_tab
from memscope.tui.themes import palette_of
from memscope.tui.widgets.bars import KeyHints, StatusBar, TabStrip
from memscope.tui.widgets.notice import Notice
from memscope.tui.widgets.scrubber import Scrubber
from memscope_store.base import times
from memscope_store.base.errors import MemscopeError
from memscope_store.intake.opening import Opened
from memscope_store.views.lens import Lens
from memscope_store.views.mirror import default_since
from memscope_store.views.overview import counts, log_span, provenance, scope_names
from memscope_store.views.slots import slots_named

TABS = ["memory", "log", "brief", "audit", "rot"]
_AGE_REFRESH_SECONDS = 60


class MainScreen(AskingScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding(key.keys, key.action) for key in SCREEN_KEYS]
    AUTO_FOCUS = "SlotList"
    ALLOW_IN_MAXIMIZED_VIEW = "StatusBar, KeyHints"

    @dataclass
    class FileChanged(Message):
        trouble: str | None

    def __init__(self, opened: Opened, start: Start) -> None:
        super().__init__()
        self.loader = Loader(opened, frozen_clock=start.replay)
        self.memory = first_tab(self.loader)
        self.tab: Tab = self.memory
        self._start = start
        self._indexer = Indexer(self.loader)
        self._tabs: dict[str, Tab] = {"memory": self.memory}
        self._status = StatusBar(
            opened.location.name or opened.location.resolve().name, of_markdown=self.loader.is_markdown
        )
        self._scrubber, self._strip = Scrubber(), TabStrip(TABS)
        self._notice = Notice(guided=start.guided, has_world=self.loader.has_manifest)
        self._filter, self._hints = Input(id="filter"), KeyHints()
        self._filter.display = False
        self._trouble: str | None = None
        self._ways_back: list[Callable[[], object]] = []
        self.cursor = self.loader.read(Cursor(as_of=start.as_of, scope=start.scope), self._first_cursor)

    def compose(self) -> ComposeResult:
        # Textual would set these only after a first layout and paint.
        sides = self.app.HORIZONTAL_BREAKPOINTS, self.app.VERTICAL_BREAKPOINTS
        for length, breakpoints in zip(self.app.size, sides, strict=True):
            self.add_class(max(point for point in breakpoints or () if point[0] <= length)[1])
        yield self._status
        yield Horizontal(self._scrubber, self._strip, id="navigation")
        yield self._notice
        yield Container(self.memory, id="tabs")
        yield self._hints

    def on_mount(self) -> None:
        # Otherwise the first paint would be of empty panes, and cost as much.
        with suppress(MemscopeError):
            self.loader.read(*self._frame())()
        self.run_worker(self.loader.run(self._frame, self._draw, self._failed))
        self.call_after_refresh(self._indexer.start)
        self.call_after_refresh(self.reload)
        self.set_interval(_AGE_REFRESH_SECONDS, self.reload)
        self.call_after_refresh(self.loader.follow, lambda trouble: self.post_message(self.FileChanged(trouble)))
        self._note_visit()
        if self._start.slot and not self.memory.slots.steered:
            self._apply_filter(self._start.slot)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # The first time, every pane has only just been styled.
        if not self.stack_updates:
            event.refresh_styles = False

    def on_unmount(self) -> None:
        self.loader.stop()
        self._note_visit()

    def reload(self) -> None:
        self.loader.request()

    on_outdated = reload

    async def on_main_screen_file_changed(self, event: FileChanged) -> None:
        await self.outdate_answer()
        await self.catch_up(event.trouble)
        # The tour ends on the Rot tab, whose curves take a while to work out.
        if self._start.guided:
            await (await self._mounted("rot")).prepare()

    async def catch_up(self, trouble: str | None = None) -> None:
        self._trouble = trouble
        try:
            span = await self.loader.ask(replace(self.cursor, scope=None), log_span)
            self.cursor = replace(self.cursor, span=span)
        except MemscopeError as error:
            self._trouble = trouble or str(error)
        self.reload()

    def cursor_moved(self) -> None:
        for tab in self._tabs.values():
            tab.cursor_moved(playing=self.playing)

    def change_reached(self, slot: int, seq: int) -> None:
        self.memory.set_needle("")
        self.memory.go_to(slot, seq)
        self.reload()

    async def on_decision_chosen(self, event: DecisionChosen) -> None:
        name, focused, row, needle = self._strip.active, self.focused, self.memory.slots.selected, self.memory.needle
        left_from, self._left_from = self._left_from, None

        async def go_back() -> None:
            if left_from:
                self.move_to(self.cursor.on(left_from.day))
            self.memory.needle = needle
            if row:
                self.memory.go_to(row.id)
            await self.action_tab(name)
            self.set_focus(focused)

        self._ways_back.append(go_back)
        self.memory.set_needle("")
        self.memory.go_to(event.slot, event.seq)
        await self.action_tab("memory")
        self.memory.focus_decision()

    async def action_tab(self, name: str) -> None:
        self.minimize()
        self.tab = await self._mounted(name)
        self._strip.activate(name)
        self.reload()
        await self.loader.settled()
        self.tab.focus_first()

    async def action_what_if(self) -> None:
        from memscope.tui.tabs.whatif import WhatifTab, choices

        async def show(position: int) -> None:
            cast(WhatifTab, await self._mounted("whatif")).choose(offered[position])
            await self.action_tab("whatif")

        if self.loader.is_markdown:
            self.notify("What-if tries other rules on a memory. No rule decided these lines: they were written.")
            return
        offered = await self.loader.ask(self.cursor, choices)
        muted = palette_of(self).muted
        lines = [Text.assemble(choice.meaning, (f"  {choice.label}", muted)) for choice in offered]
        self.pick("What if this memory were to…", lines, lambda n: self.call_later(show, n))

    async def _mounted(self, name: str) -> Tab:
        if name not in self._tabs:
            self._tabs[name] = new_tab(name, self.loader)
            self._tabs[name].display = False
            await self.query_one("#tabs").mount(self._tabs[name])
        return self._tabs[name]

    def action_filter(self) -> None:
        self.pause()
        with self._filter.prevent(Input.Changed):
            # Not before, since styling an Input is a sizeable part of a launch.
            if not self._filter.is_attached:
                self.mount(self._filter, before=self._hints)
            self._filter.value, self._filter.placeholder = self.tab.needle, self.tab.PROMPT
        self._filter.display, self._hints.display = True, False
        self.set_focus(self._filter)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._filter.display:
            self._apply_filter(event.value.strip())

    def on_input_submitted(self) -> None:
        self._close_filter()

    def on_input_blurred(self) -> None:
        self._filter.display, self._hints.display = False, True

    def action_pick_filter(self) -> None:
        if choices := self.tab.filter_choices():
            self.pick("Filter", ["everything", *choices], lambda n: self._apply_filter(["", *choices][n]))

    async def action_mark(self) -> None:
        self.toggle_mark()
        if self.cursor.mark and self.tab is not self.memory:
            await self.action_tab("memory")

    def action_order(self) -> None:
        if self.tab is self.memory:
            self.memory.next_order()
            self.reload()

    async def action_pick_scope(self) -> None:
        names = await self.loader.ask(self.cursor, scope_names)
        scopes = [None, *names]
        self.pick("Scope", ["all scopes", *names], lambda n: self.move_to(replace(self.cursor, scope=scopes[n])))

    async def action_pick_agent(self) -> None:
        await self.tab.pick_agent(self.cursor, self.pick)

    async def action_pick_path(self) -> None:
        await self.tab.pick_path(self.cursor, self.pick)

    async def action_open(self) -> None:
        from memscope.tui.screens.source import SourceScreen, exhibits

        self.pause()
        await self.loader.settled()
        if self.tab.follow_link() or not (event := self.tab.decision()):
            return
        if found := await self.loader.ask(self.cursor, lambda lens: exhibits(lens, event)):
            self.app.push_screen(SourceScreen(found))
        else:
            self.notify("There is no source to open: the file kept none for this.")

    def action_back(self) -> None:
        if self._filter.display or self.tab.needle:
            self._apply_filter("")
            self._close_filter()
        elif self._ways_back:
            self.call_later(self._ways_back.pop())

    async def action_copy(self) -> None:
        await self.loader.settled()
        if text := self.tab.copied():
            self.app.copy_to_clipboard(text)
            self.notify(f"Copied: {safe.line(text, 60)}", markup=False, timeout=2)

    def action_ask(self, draft: str | None = None) -> None:
        super().action_ask(draft or (None if self._inquiry else self._notice.suggested_sentence))

    def action_expand_notice(self) -> None:
        self._notice.toggle()

    def action_hide_notice(self) -> None:
        self._notice.hide()

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)

    def action_help(self) -> None:
        keys, accent = [*SCREEN_KEYS, *LIST_KEYS, *OTHER_KEYS], palette_of(self).accent
        lines = [Text.assemble((f"{key.label:<10}", f"bold {accent}"), key.does) for key in keys]
        self.pick("Help", lines, lambda n: keys[n] in SCREEN_KEYS and self.call_later(self.run_action, keys[n].action))

    def pick(self, title: str, choices: list[str] | list[Text], chosen: Callable[[int], object]) -> None:
        from memscope.tui.screens.dialogs import Picker

        def closed(position: int | None) -> None:
            if position is not None:
                chosen(position)

        self.pause()
        self.app.push_screen(Picker(title, choices), closed)

    def _apply_filter(self, needle: str) -> None:
        self.tab.set_needle(needle)
        self.reload()

    def _close_filter(self) -> None:
        self.on_input_blurred()
        self.tab.focus_first()

    def _first_cursor(self, lens: Lens) -> Cursor:
        start = self._start
        cursor = Cursor(log_span(lens.within(None)), start.as_of, default_since(lens), start.scope)
        if start.slot and (slots := slots_named(lens, start.slot)):
            self.memory.go_to(slots[0])
            self.memory.slots.steered = True
        if start.replay:
            return replace(cursor, as_of=times.day_end(cursor.first_day), since=0)
        if cursor.span and start.as_of is None:
            seen = visits.remembered(visits.visit_key(self.loader.opened.location, cursor.span[0]))
            if isinstance(seen, int) and cursor.span[0] <= seen <= cursor.span[1]:
                return replace(cursor, since=seen, returning=True)
        return cursor

    def _note_visit(self) -> None:
        if (span := self.cursor.span) and self.cursor.as_of is None and not self._start.replay:
            opened = self.loader.opened
            visits.remember(visits.visit_key(opened.location, span[0]), min(span[1], opened.settled_at or span[1]))

    def _frame(self) -> tuple[Cursor, Read]:
        cursor, tab, state = self.cursor, self.tab, self.state
        readers = self._scrubber.reader(cursor), tab.reader(cursor)

        def read(lens: Lens) -> Show:
            self._indexer.keep_up(lens)
            totals, shows = counts(lens), [reader(lens) for reader in readers]
            header_counts = self.memory.header_counts(cursor, lens)
            limits = " ".join(limit for origin in provenance(lens) for limit in origin.limits)

            def show() -> None:
                live = cursor.as_of is None and self.loader.now(cursor) is None
                self._status.show(cursor, totals, header_counts, state, ages_from_today=live)
                for other in self._tabs.values():
                    if other.display != (other is tab):
                        other.display = other is tab
                self._notice.show(self._trouble, limits, cursor, self._strip.active)
                for pane in shows:
                    pane()
                self._show_hints(tab)

            return show

        return cursor, read

    def _show_hints(self, tab: Tab) -> None:
        play = "space pause" if self.playing else "space play"
        repair = "r repair" if self.loader.opened.is_native else "r fix"
        what_if = [] if self.loader.is_markdown else ["w what if"]
        hints = [*tab.HINTS[:2], *what_if, repair, *tab.HINTS[2:]] if tab is self.memory else tab.HINTS
        # First, because a narrow terminal drops the later ones.
        judging = ["u accept as outdated", "x dismiss"] if self.loader.opened.is_native and tab.doubted() else []
        if self.cursor.mark:
            judging, hints = [*judging, "m clear mark"], [hint for hint in hints if hint != "m mark"]
        self._hints.show(*self.asking_hints, *judging, "←→ day", play, "e next change", *hints, "? help", "q quit")

    def _draw(self, show: Show) -> None:
        # On the way out the panes lose their styles before this screen is detached, and a read may end in between.
        if self.app.is_running and self.is_attached:
            with self.app.batch_update():
                show()

    def _failed(self, trouble: str) -> None:
        self._notice.show_trouble(self._trouble or trouble)
