"""The first screen of `memscope open` with no path: the stores that were found, and the demo."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import OptionList, Static

from memscope.render import safe
from memscope.tui import visits
from memscope.tui.themes import DAY, NIGHT
from memscope_store.formats.places import Found, programs_looked_for

_FOUND = "Which memory do you want to look at? It is only read, and its agent can keep running."
_NOTHING = "No store was found: no CLAUDE.md, AGENTS.md or other memory here, and none in the usual places of {}."
_ELSEWHERE = "Somewhere else? Name its file or folder: memscope open PATH"
_DEMO = "90 days of a made-up agent's memory"


class Chooser(App[Path | Literal["demo"]]):
    TITLE = "memscope"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,escape,ctrl+c", "quit", priority=True),
        Binding("j", "move('cursor_down')"),
        Binding("k", "move('cursor_up')"),
    ]
    CSS = """
    Screen { align: center middle; }
    Vertical { width: 100%; max-width: 110; height: auto; max-height: 100%; padding: 0 2; border: round $primary;
               border-title-style: bold; border-subtitle-color: $text-muted; }
    Static { margin: 1 0; }
    #elsewhere { color: $text-muted; }
    OptionList, OptionList:focus { height: auto; max-height: 55vh; border: none; padding: 0; background: transparent;
                                   background-tint: transparent; scrollbar-size-vertical: 1; }
    """

    def __init__(self, found: Sequence[Found]) -> None:
        super().__init__()
        self._found = found
        for theme in (NIGHT, DAY):
            self.register_theme(theme)
        self.theme = DAY.name if visits.remembered("theme") == DAY.name else NIGHT.name

    def compose(self) -> ComposeResult:
        rows = [*((store.format, _short(store.path), store.age) for store in self._found), ("Demo", _DEMO, "")]
        width = max(len(row[0]) for row in rows)
        with Vertical() as frame:
            frame.border_title, frame.border_subtitle = "memscope", "↑↓ move · enter open · q quit"
            yield Static(_FOUND if self._found else _NOTHING.format(", ".join(programs_looked_for())))
            yield OptionList(*(_Row(*row, width) for row in rows))
            yield Static(_ELSEWHERE, id="elsewhere")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.exit(self._found[event.option_index].path if event.option_index < len(self._found) else "demo")

    async def action_move(self, action: str) -> None:
        await self.query_one(OptionList).run_action(action)


class _Row:
    """One line, whatever the width. A path loses its start, because its end is what tells it from the others."""

    def __init__(self, kind: str, place: str, age: str, kind_width: int) -> None:
        self._start, self._place, self._age = f" {kind:<{kind_width}}  ", place, f"  {age:>8} "

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room, place = max(options.max_width - len(self._start) - len(self._age), 1), self._place
        while cell_len(place) > room:
            place = "…" + place[2:]
        yield Text.assemble((self._start, "bold"), set_cell_size(place, room), self._age, no_wrap=True)


def _short(path: Path) -> str:
    home = Path.home()
    return safe.line(str("~" / path.relative_to(home) if path.is_relative_to(home) else path), 500)
