"""What an agent is given of Markdown memory at the cursor: its files, and their text."""

import re
from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult

from memscope.render import safe
from memscope.render.palette import Palette
from memscope.tui.messages import Outdated
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Pick, Tab, why_empty
from memscope.tui.themes import palette_of
from memscope.tui.widgets.linked_lines import LinkedLine, LinkedLines
from memscope.tui.widgets.row_list import ShortList
from memscope.tui.widgets.text_pane import TextPane
from memscope.tui.window import listed, window
from memscope_store.base.errors import InputError
from memscope_store.formats.markdown.agents.planning import GIVEN, NEVER, ON_DEMAND
from memscope_store.formats.markdown.agents.telling import Telling
from memscope_store.model.answers import BriefFile, Event
from memscope_store.views import given_files
from memscope_store.views.lens import Lens

_WORDS = {GIVEN: "given", ON_DEMAND: "waits", NEVER: "never"}
_OTHER_PATH = "another path…"
_LEAST_FOR_REASONS = 24
# A row is known for a memory by how it starts, since the memory may be wrapped.
_OPENING = 40
_MARKER = re.compile(r"^[\s>|]*(?:(?:[-*+]|\d+[.)])\s)?")


class FileList(ShortList[BriefFile]):
    name_width = 0

    def draw_item(self, item: BriefFile, width: int, palette: Palette) -> Text:
        load = {GIVEN: palette.accent, ON_DEMAND: palette.muted, NEVER: palette.warning}[item.load]
        room = min(self.name_width, max(width - 15 - _LEAST_FOR_REASONS, 20))
        name = safe.line(item.file)
        name = name.ljust(room) if len(name) <= room else f"…{name[1 - room :]}"
        row = f" {_WORDS[item.load]}", load
        return Text.assemble(row, f" {item.tokens:>6,} {name} ", (safe.line(item.reason), palette.muted))


@dataclass(frozen=True)
class _Sheet:
    files: list[BriefFile]
    lines: list[LinkedLine]
    title: str
    cost: str


class GivenTab(Tab):
    HINTS = ("A agent", "p path", "/ filter", "tab pane", "enter source", "y copy")
    PROMPT = "Filter the files and their text"

    def __init__(self) -> None:
        super().__init__()
        self.files, self.text = FileList("Files"), LinkedLines("Text")
        self.why = TextPane("Why")
        self.files.styles.height, self.why.styles.height, self.text.styles.height = "1fr", 4, "1fr"
        self.agent: str | None = None
        self.path: str | None = None
        self._event: Event | None = None
        self._stamp: object = None
        self._sheet = _Sheet([], [], "", "")

    def compose(self) -> ComposeResult:
        yield from (self.files, self.why, self.text)

    def set_needle(self, needle: str) -> None:
        self.needle = needle
        self.files.jump()
        self.text.jump()

    def decision(self) -> Event | None:
        return self._event

    def copied(self) -> str | None:
        if self.text.has_focus:
            return self.text.item.text.plain if self.text.item else None
        return self.files.item.file if self.files.item else None

    async def pick_agent(self, cursor: Cursor, pick: Pick) -> None:
        agents = await self.loader.ask(cursor, given_files.agents)
        names = [f"{name} (in use)" if in_use else name for _, name, in_use in agents]
        pick("Agent", names, lambda n: self._choose(agents[n][0], self.path))

    async def pick_path(self, cursor: Cursor, pick: Pick) -> None:
        from memscope.tui.screens.dialogs import Prompt

        paths = await self.loader.ask(cursor, lambda lens: given_files.paths(lens, self.agent))

        async def typed(path: str | None) -> None:
            try:
                if path:
                    await self.loader.ask(cursor, lambda lens: given_files.telling(lens, self.agent, path))
                    self._choose(self.agent, path)
            except InputError as error:
                self.notify(safe.line(str(error)), severity="warning", markup=False)

        def chosen(n: int) -> None:
            if n < len(paths):
                self._choose(self.agent, paths[n])
            else:
                self.app.push_screen(Prompt("The agent works on", "A folder or file, such as src/api"), typed)

        pick("The agent works on", [*map(safe.line, paths), _OTHER_PATH], chosen)

    def _choose(self, agent: str | None, path: str | None) -> None:
        self.agent, self.path = agent, path
        self.set_needle(self.needle)
        self.post_message(Outdated())

    def reader(self, cursor: Cursor) -> Read:
        places, palette = (self.files.take_place(), self.text.take_place()), palette_of(self)
        agent, path, needle, in_text = self.agent, self.path, self.needle, self.text.has_focus

        def read(lens: Lens) -> Show:
            # Markdown's store is made anew on every change, and its files with it.
            if (stamp := (cursor, agent, path, needle, palette, lens.kept.markdown)) != self._stamp:
                self._stamp, self._sheet = stamp, _sheet(lens, given_files.telling(lens, agent, path), needle, palette)
            sheet = self._sheet
            files, lines = window(listed(sheet.files), places[0]), window(listed(sheet.lines), places[1])
            file, line = files.selected[1] if files.selected else None, lines.selected[1] if lines.selected else None
            if file and not in_text:
                line = next((each for each in sheet.lines if each.note == file.file and each.fact), None)
            elif line:
                file = next((each for each in sheet.files if each.file == line.note), None)
            event = line.decision(lens) if line else None
            empty = why_empty(lens, needle, "This agent is given nothing here. Press A for another, or p for a path.")

            def show() -> None:
                self._event = event
                self.files.name_width = max((len(each.file) for each in sheet.files), default=0)
                self.files.show(files, empty)
                self.files.caption(sheet.title, sheet.cost)
                self.why.write(file, Text(safe.line(file.reason) if file else ""))
                self.why.border_title = Text(safe.line(file.file, 70) if file else "Why")
                self.text.show(lines, empty)
                self.text.caption("What it is given")

            return show

        return read


def _sheet(lens: Lens, told: Telling, needle: str, palette: Palette) -> _Sheet:
    def is_wanted(text: str) -> bool:
        return all(
            (word.removeprefix("!") in text.casefold()) != (word[0] == "!")
            for word in needle.casefold().split()
            if word != "!"
        )

    lines = []
    for part, memories in given_files.with_memories(lens, told):
        name, facts = part.row.file, {memory.text[:_OPENING]: memory.id for memory in memories}
        rows = [row for row in part.text.splitlines() if row.strip() and is_wanted(f"{name} {row}")]
        if rows and part.row.load == GIVEN:
            lines.append(LinkedLine(Text(safe.line(name), palette.accent), note=name))
        for row in rows:
            fact = facts.get(_MARKER.sub("", row).strip()[:_OPENING])
            indent = " " * min(len(row) - len(row.lstrip()), 8)
            lines.append(
                LinkedLine(
                    Text(indent + safe.line(row), "" if part.row.load == GIVEN else palette.muted), fact, note=name
                )
            )
    matched = {line.note for line in lines}
    files = [p.row for p in told.parts if p.row.file in matched or is_wanted(f"{p.row.file} {_WORDS[p.row.load]}")]
    title = f"{told.agent.name if told.agent else 'An agent'}, in {safe.line(told.path, 40) or 'the project’s top'}"
    return _Sheet(files, lines, title, f"given about {told.tokens:,} tokens")
