"""How the memory ages: against the truth on a RotBench world, and by its own counts on any other store."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from memscope.tui.messages import DecisionChosen, Outdated
from memscope.tui.rot_feed import Feed
from memscope.tui.screens.replay import ReplayScreen
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Tab
from memscope.tui.themes import palette_of
from memscope.tui.widgets.rot_trend import TrendPanes
from memscope.tui.widgets.rot_world import WorldPanes
from memscope_store.model.answers import Event
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens
from rotbench.manifest import read_manifest
from rotbench.probing import has_heard
from rotbench.world import World, build_world

_WORLD_HINTS = ("enter slot", "/ filter", "s scope", "tab pane")
_UNSCORED = "No truth is known for this scope, so these are the scopes that are scored."


class RotTab(Tab):
    HINTS: tuple[str, ...] = ("s scope",)
    PROMPT = "Filter failing probes by slot, scope or fault"
    DEFAULT_CSS = "RotTab #unscored { height: 1; padding: 0 1; color: $text-muted; display: none; }"

    def __init__(self, path: Path | None) -> None:
        super().__init__()
        self._path = path
        self.trend, self.world = TrendPanes(), WorldPanes()
        self.world.display = False
        self._unscored = Static(Text(_UNSCORED), id="unscored")
        self._known: tuple[World, Feed] | None = None
        self._feed: Feed | None = None

    def compose(self) -> ComposeResult:
        yield self._unscored
        yield self.trend
        yield self.world

    def on_unmount(self) -> None:
        if self._feed:
            self._feed.stop()

    def focus_first(self) -> None:
        self.screen.set_focus(self.world.probes if self._feed else None)

    def filter_choices(self) -> list[str]:
        return ["stale", "outranked", "missing"] if self._feed else []

    def set_needle(self, needle: str) -> None:
        self.needle = needle
        self.world.probes.jump()

    def decision(self) -> Event | None:
        return self.world.why.event if self._feed else None

    def follow_link(self) -> bool:
        lead = self.world.lead if self._feed and not self.world.why.has_focus else None
        if lead and self._unscored.display:
            # The slot is in another scope, where the Memory tab would not find it.
            screen = cast(ReplayScreen, self.screen)
            screen.move_to(replace(screen.cursor, scope=None))
        if lead:
            self.post_message(DecisionChosen(*lead))
        return bool(lead)

    def reader(self, cursor: Cursor) -> Read:
        place, needle, palette = self.world.probes.take_place(), self.needle, palette_of(self)

        def read(lens: Lens) -> Show:
            known = self._world_of(lens)
            unscored = known is not None and _is_unscored(lens, known[0])
            if not known:
                show_panes = self.trend.read(lens)
            elif unscored:
                whole = replace(cursor, scope=None)
                show_panes = self.world.read(lens.within(None), whole, *known, place, needle, palette)
            else:
                show_panes = self.world.read(lens, cursor, *known, place, needle, palette)

            def show() -> None:
                self._follow(known[1] if known else None)
                if self._unscored.display != unscored:
                    self._unscored.display = unscored
                show_panes()

            return show

        return read

    async def prepare(self) -> None:
        if not self._feed and (known := await self.loader.ask(Cursor(), self._world_of)):
            self._follow(known[1])

    def _world_of(self, lens: Lens) -> tuple[World, Feed] | None:
        manifest = read_manifest(self._path) if self._path else None
        if manifest and not (self._known and self._known[1].manifest == manifest):
            self._known = build_world(manifest.seed, manifest.days, manifest.level), Feed(manifest)
        return self._known if manifest and self._known and has_heard(lens, self._known[0]) else None

    def _follow(self, feed: Feed | None) -> None:
        self.world.display, self.trend.display = bool(feed), not feed
        if self._feed and self._feed is not feed:
            self._feed.stop()
        if feed and self.is_attached:
            feed.start(self._arrived)
        if bool(feed) != bool(self._feed):
            self.HINTS = _WORLD_HINTS if feed else RotTab.HINTS
            self.post_message(Outdated())
        self._feed = feed

    def _arrived(self) -> None:
        if self.display:
            self.post_message(Outdated())


def _is_unscored(lens: Lens, world: World) -> bool:
    """Whether the lens is narrowed to a scope that the store has and the world lacks, such as the demo's story."""
    if lens.scope_name is None or lens.scope == NO_SUCH_SCOPE:
        return False
    return all(truth.scope != lens.scope_name for truth in world.truths)
