"""What the main screen asks of a tab."""

from collections.abc import Callable
from typing import cast

from textual.containers import Vertical

from memscope.render import safe
from memscope.tui.loader import Loader
from memscope.tui.screens.replay import ReplayScreen
from memscope.tui.session import Cursor, Read
from memscope_store.model.answers import Event
from memscope_store.model.turns import Value
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens
from memscope_store.views.overview import log_span

# Shows a list under a title, and calls back with the position chosen.
Pick = Callable[[str, list[str], Callable[[int], object]], None]


class Tab(Vertical):
    HINTS: tuple[str, ...] = ()
    PROMPT = "Filter"
    needle = ""

    @property
    def loader(self) -> Loader:
        return cast(ReplayScreen, self.screen).loader

    def reader(self, cursor: Cursor) -> Read:
        raise NotImplementedError

    async def prepare(self) -> None:
        """Begin slow work before the tab is shown."""

    def focus_first(self) -> None:
        """At once: a widget's own `focus` waits its turn, and would take the focus from a filter opened meanwhile."""
        self.screen.set_focus(next(widget for widget in self.query(".pane") if widget.can_focus))

    def cursor_moved(self, *, playing: bool) -> None:
        """The user moved the cursor or changed the scope. New rows that arrive live are not a move."""

    async def pick_agent(self, cursor: Cursor, pick: Pick) -> None:
        """Only where the tab shows what one agent is given."""

    async def pick_path(self, cursor: Cursor, pick: Pick) -> None:
        """Likewise."""

    def filter_choices(self) -> list[str]:
        return []

    def set_needle(self, needle: str) -> None:
        self.needle = needle

    def decision(self) -> Event | None:
        """The decision whose source Enter opens."""
        return None

    def doubted(self) -> tuple[int, Value] | None:
        """The slot and value of the selected fact, if it is possibly outdated."""
        return None

    def follow_link(self) -> bool:
        """Act on Enter where the selected row leads somewhere else than a source."""
        return False

    def copied(self) -> str | None:
        event = self.decision()
        return None if not event else event.receipt.quote if event.receipt else str(event.value or event.reason)


def why_empty(lens: Lens, needle: str, otherwise: str) -> str:
    if lens.scope == NO_SUCH_SCOPE:
        return f"There is no scope “{safe.line(lens.scope_name)}”. Press s to pick one."
    if not (span := log_span(lens)):
        return "Nothing has been stored yet. It will show here as soon as an agent or `memscope ingest` writes."
    if span[0] > lens.until:
        return "Nothing was known yet on this day. Press → to go forward."
    return f"Nothing matches “{safe.line(needle)}” on this day. Press esc to clear the filter." if needle else otherwise
