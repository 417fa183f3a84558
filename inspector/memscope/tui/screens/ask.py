"""Paste what the agent said, and read why it said so."""

import asyncio
from contextlib import suppress
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen
from textual.widgets import Static

from memscope.render import safe
from memscope.render.explanations import NOTHING_FOUND
from memscope.tui.answers import Inquiry, answer
from memscope.tui.loader import Loader
from memscope.tui.screens.fix import FixDialog
from memscope.tui.screens.saving import Saver
from memscope.tui.session import Cursor
from memscope.tui.themes import palette_of
from memscope.tui.widgets.bars import KeyHints
from memscope.tui.widgets.leads import LeadsPane
from memscope.tui.widgets.reply import ReplyBox, ReplyPane, pasted
from memscope.tui.widgets.text_pane import TextPane
from memscope_store.base.errors import MemscopeError
from memscope_store.checks import check_for
from memscope_store.model.answers import Explanation
from memscope_store.views.overview import scope_tip
from memscope_store.views.why.meaning import BY_WORDS

_PROMISE = (
    "memscope finds the lines of memory behind a reply or a command: where each stands, when it came and went, "
    "and what may have outdated it. Asking changes nothing."
)
_FIRST_SEARCH = " The first search indexes every word, which takes a while in a large file."


class Sequel(NamedTuple):
    """What the main screen is to do next."""

    explanation: Explanation
    repair: bool


class AskScreen(Screen[Sequel | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "back"),
        Binding("a", "edit"),
        Binding("enter", "go"),
        Binding("y", "copy"),
        Binding("s", "keep('report')"),
        Binding("c", "keep('check')"),
        Binding("r", "repair"),
        Binding("pagedown,space", "page(1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
    ]
    AUTO_FOCUS = ""
    SCOPED_CSS = False
    CSS = """
    #asked { height: 1; background: $panel; }
    #outcome { height: auto; padding: 0 1; display: none; }
    #tour { height: 1; padding: 0 1; display: none; }
    #promise { height: auto; padding: 1 2; color: $text-muted; }
    #typing, #answering { height: 1fr; }
    #typing { align: center middle; }
    #typing > * { width: 100; max-width: 100%; }
    AskScreen ReplyBox.pane { height: 1fr; max-height: 20; padding: 0 1; background: $background; }
    AskScreen ReplyBox.pane:focus { border: round $primary; }
    #answering { layout: grid; grid-size: 1; grid-rows: 1fr 6; }
    .-narrow.-short #answering ReplyPane { display: none; }
    .-narrow.-tall #answering { grid-rows: 1fr 5 10; }
    .-wide #answering { grid-size: 2; grid-columns: 2fr 1fr; grid-rows: 1fr 2fr; }
    .-wide #answering LeadsPane { row-span: 2; }
    .-wide.-tall #answering > * { padding: 1 2; }
    #answering ReplyPane { scrollbar-size-vertical: 0; }
    """

    def __init__(self, loader: Loader, cursor: Cursor, inquiry: Inquiry, tour: Text | None = None) -> None:
        super().__init__()
        self._tour = tour
        self._loader, self._cursor, self._inquiry = loader, cursor, inquiry
        self._box, self._reply, self._leads, self._history = ReplyBox(), ReplyPane(), LeadsPane(), TextPane("History")
        self._outcome, self._hints = Static(id="outcome"), KeyHints()
        self._history.id = "history"
        self._typing = Container(self._box, Static(Text(_PROMISE), id="promise"), id="typing")
        self._answering = Container(self._leads, self._reply, self._history, id="answering")
        # The remembered answers are shown only once they are known to hold at this cursor.
        self._answered = False

    def compose(self) -> ComposeResult:
        yield Static(self._heading(), id="asked")
        if self._tour:
            yield Static(self._tour, id="tour")
        yield from (self._typing, self._answering, self._outcome, self._hints)

    def on_mount(self) -> None:
        known = self._inquiry.answers
        if known and known.question.reply == self._inquiry.draft:
            self._ask(known.question.reply)
        else:
            self._edit(self._inquiry.draft)

    @property
    def selected(self) -> Explanation | None:
        answers = self._inquiry.answers
        if self._answered and answers and answers.explanations:
            return answers.explanations[self._inquiry.selected]
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("page", "edit", "go") or not self._typing.display

    async def store_changed(self) -> None:
        """What is being read stays put, and can still be saved as a report or a check."""
        if not (self._answered and self._cursor.as_of is None and (answers := self._inquiry.answers)):
            return
        with suppress(MemscopeError):
            if await self._loader.ask(self._cursor, scope_tip) != answers.scope_tip:
                self._say("The memory has changed since this answer. Press a, then enter, to ask again.")

    def on_paste(self, event: events.Paste) -> None:
        self._edit(pasted(event.text), selected=False)

    def on_reply_box_submitted(self, event: ReplyBox.Submitted) -> None:
        self._ask(event.reply)

    def on_leads_pane_stepped(self, event: LeadsPane.Stepped) -> None:
        if self._answered and (answers := self._inquiry.answers) and answers.explanations:
            self._inquiry.selected = min(max(self._inquiry.selected + event.by, 0), len(answers.explanations) - 1)
            self._say("")
            self._show()

    def on_outdated(self) -> None:
        if self._answered:
            self._show()

    def on_resize(self) -> None:
        self.call_after_refresh(self.on_outdated)

    def action_back(self) -> None:
        if self._typing.display:
            self._inquiry.draft = self._box.text.strip()
        if self.is_active:
            self.dismiss(None)

    def action_edit(self) -> None:
        self._edit(self._inquiry.draft)

    def action_page(self, pages: int) -> None:
        self._history.scroll_relative(y=pages * (self._history.size.height - 1), animate=False)

    def action_go(self) -> None:
        if (found := self.selected) and (found.turning_point or found.events) and self.is_active:
            self.dismiss(Sequel(found, repair=False))

    action_open = action_go

    def action_repair(self) -> None:
        if not (found := self.selected) or not found.events or not self.is_active:
            return
        if self._loader.opened.is_native:
            self.dismiss(Sequel(found, repair=True))
        else:
            self.app.push_screen(FixDialog(found.fix, found.facts[:1]))

    def action_copy(self) -> None:
        if (found := self.selected) and found.fix:
            self.app.copy_to_clipboard(found.fix)
            self._say(f"✓ Copied: {safe.line(found.fix, 140)}", palette_of(self).accepted)
        elif found:
            self._say("This answer has no fix to copy.")

    @work(group="keep")
    async def action_keep(self, what: str) -> None:
        if not (found := self.selected) or not self.is_active:
            return
        saver = Saver(self.app, self._loader, self._cursor)
        try:
            done = await (saver.report(self._inquiry.draft, found) if what == "report" else saver.check(found))
        except MemscopeError as error:
            self._say(f"Nothing was written: {error}", palette_of(self).gated)
            return
        if done:
            self._say(f"✓ {done}", palette_of(self).accepted)

    def _edit(self, draft: str, *, selected: bool = True) -> None:
        """An earlier question is selected, so that a paste replaces it and an arrow key keeps it."""
        self.workers.cancel_group(self, "ask")
        self._answered, self._typing.display, self._answering.display = False, True, False
        self._box.load_text(draft)
        self._box.select_all() if selected else self._box.move_cursor(self._box.document.end)
        self.set_focus(self._box)
        self._say("")
        self._hints.show("enter ask why", "ctrl+j new line", "esc back")

    def _ask(self, reply: str) -> None:
        self._inquiry.draft = reply
        self._typing.display, self._answering.display = False, True
        self._reply.mark(reply, "", palette_of(self))
        may_index = not (self._loader.opened.is_native or self._inquiry.answers)
        self._tell(f"Looking…{_FIRST_SEARCH if may_index else ''}")
        self._history.write(None)
        self.set_focus(self._leads)
        self._hints.show("a ask anew", "esc back")
        self._look_up(reply)

    def _tell(self, words: str, colour: str = "") -> None:
        self._leads.write(None, Text(safe.line(words), colour or palette_of(self).muted))
        self._leads.border_subtitle = None

    @work(group="ask", exclusive=True)
    async def _look_up(self, reply: str) -> None:
        inquiry, palette, loop = self._inquiry, palette_of(self), asyncio.get_running_loop()

        def downloading(_: str, done: int, total: int | None) -> None:
            loop.call_soon_threadsafe(self._tell, f"{' '.join(inquiry.notices)} {done / (total or done or 1):.0%}")

        try:
            await asyncio.to_thread(inquiry.meaning.prepare, downloading)
            found = await self._loader.ask(self._cursor, lambda lens: answer(lens, reply, palette, inquiry))
        except MemscopeError as error:
            self._tell(str(error), palette.gated)
            return
        inquiry.selected = inquiry.selected if found is inquiry.answers else 0
        inquiry.answers, self._answered = found, True
        self._say(" ".join(notice for notice in inquiry.notices if notice.startswith(BY_WORDS)))
        inquiry.notices.clear()
        self._show()

    def _show(self) -> None:
        if not (answers := self._inquiry.answers):
            return
        found, position, palette = self.selected, self._inquiry.selected, palette_of(self)
        self._reply.mark(answers.question.reply, found.statement if found else "", palette)
        self.query("#tour").set(display=True)
        if found:
            self._leads.show(answers.explanations, position, palette, scopes=answers.spans_scopes)
        elif self._cursor.as_of is None:
            self._tell(NOTHING_FOUND)
        else:
            self._tell(
                f"{NOTHING_FOUND} Only what was known on this day was searched: esc, then end, takes in the rest."
            )
        self._history.write((answers.question, position), answers.histories[position] if found else "")
        overflows = self._history.virtual_size.height > self._history.size.height
        self._history.border_subtitle = Text("pgdn pgup scroll" if overflows else "")
        self._hints.show(*self._offered(found), "a ask anew", "esc back")

    def _offered(self, found: Explanation | None) -> list[str]:
        if not found or not found.events:
            return []
        keys = {"enter go to it": True, "y copy fix": found.fix, "s report": True, "c check": check_for(found)}
        return [key for key, applies in {**keys, "r repair": self._loader.opened.is_native}.items() if applies]

    def _heading(self) -> Text:
        cursor, palette = self._cursor, palette_of(self)
        where = f"as of {cursor.day}  scope {safe.line(cursor.scope or 'all', 24)}  "
        return Text.assemble(
            (" memscope  ", f"bold {palette.accent}"),
            ("Why did it say that?  ", "bold"),
            (where + safe.line(self._loader.opened.location.name, 24), palette.muted),
        )

    def _say(self, words: str, colour: str = "") -> None:
        self._outcome.display = bool(words)
        self._outcome.update(Text(safe.block(words), colour or palette_of(self).warning))
        self.call_after_refresh(self.on_outdated)
