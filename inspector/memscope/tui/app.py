"""The application: themes, the command palette, and leaving cleanly."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from memscope.render import crash, safe
from memscope.tui import visits
from memscope.tui.keys import SCREEN_KEYS
from memscope.tui.screens.main import MainScreen
from memscope.tui.session import Start
from memscope.tui.themes import DAY, NIGHT
from memscope_store.base.errors import MemscopeError
from memscope_store.intake.opening import Opened

if TYPE_CHECKING:
    from textual.command import Provider


def _commands() -> type["Provider"]:
    from memscope.tui.palette_commands import CommandsInOrder

    return CommandsInOrder


class Inspector(App[None]):
    TITLE = "memscope"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]
    COMMANDS = {_commands}  # noqa: RUF012
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012

    def __init__(self, opened: Opened, start: Start | None = None) -> None:
        super().__init__()
        self.main = MainScreen(opened, start or Start())
        for theme in (NIGHT, DAY):
            self.register_theme(theme)
        self.theme = DAY.name if visits.remembered("theme") == DAY.name else NIGHT.name

    def get_default_screen(self) -> MainScreen:
        return self.main

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key in SCREEN_KEYS if screen is self.main else ():
            yield SystemCommand(key.does, f"Key: {key.label}", partial(screen.run_action, key.action))

    async def on_event(self, event: events.Event) -> None:
        """Textual queues a key for the widget in focus, so those sent with it would miss the screen that it opens."""
        if isinstance(event, events.Key) and self._is_for_bindings(event):
            if await self._check_bindings(event.key, priority=True) or await self._check_bindings(event.key):
                await self.screen._mounted_event.wait()
        else:
            await super().on_event(event)

    def _is_for_bindings(self, key: events.Key) -> bool:
        is_typing = self.focused is not None and self.focused.check_consume_key("a", "a")
        # Textual itself takes these, to regain the focus and to put an enlarged pane back.
        is_textuals = not self.app_focus or (key.key == "escape" and self.screen.maximized is not None)
        return not (key.is_forwarded or is_typing or is_textuals)

    async def run_action(self, *given: Any, **named: Any) -> bool:
        """A file can go bad under any key, and that is no reason to leave."""
        try:
            return await super().run_action(*given, **named)
        except MemscopeError as error:
            self.notify(safe.line(str(error)), severity="error", markup=False, timeout=10)
            return True

    def action_switch_theme(self) -> None:
        self.theme = DAY.name if self.current_theme.dark else NIGHT.name
        visits.remember("theme", self.theme)
        self.main.reload()

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables and messages, which may hold someone's memory."""
        self._return_code, self._exception = crash.EXIT_STATUS, self._exception or error
        self._exception_event.set()
        self.panic(Text(crash.crash_report(getattr(error, "error", error))))
