"""The Rot tab on a RotBench world: the arms' curves, and the probes that this store fails at the cursor."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from memscope.render import rot, safe
from memscope.render.palette import Palette
from memscope.tui.rot_feed import Feed
from memscope.tui.session import Cursor, Show
from memscope.tui.tabs.base import why_empty
from memscope.tui.widgets.chart import Chart
from memscope.tui.widgets.row_list import ShortList
from memscope.tui.widgets.why_pane import WhyPane
from memscope.tui.window import Place, listed, window
from memscope_store.base import times
from memscope_store.views.lens import Lens
from memscope_store.views.overview import tip
from rotbench.driver import end_of
from rotbench.probing import decision_behind, probe_store, slot_of
from rotbench.ruler import Probe
from rotbench.world import START, World

_FAULT_WIDTH = len("outranked ")
_ROOMY_HEIGHT = 11


class ProbeList(ShortList[Probe]):
    def draw_item(self, item: Probe, width: int, palette: Palette) -> Text:
        fault = rot.fault(item, palette)
        return Text.assemble(fault, " " * (_FAULT_WIDTH - len(fault)), item.slot, (f" {item.scope}", palette.muted))


class ProbeWhy(WhyPane):
    """The question and its answer, above the decision behind them."""

    asked: Sequence[Text] = ()

    def write(self, subject: object, *parts: RenderableType) -> None:
        super().write(
            subject, *self.asked, *([Text()] if self.asked and self.size.height >= _ROOMY_HEIGHT else []), *parts
        )


class WorldPanes(Vertical):
    # One rule starts from the screen's class.
    SCOPED_CSS = False
    DEFAULT_CSS = """
    WorldPanes #curves { layout: horizontal; height: 6fr; }
    WorldPanes #probes { layout: horizontal; height: 5fr; }
    WorldPanes #accuracy { width: 3fr; }
    WorldPanes #stale-wins { width: 2fr; display: none; }
    .-wide WorldPanes #stale-wins { display: block; }
    WorldPanes ProbeList { width: 2fr; }
    WorldPanes WhyPane { width: 3fr; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.probes, self.why = ProbeList("Failing probes"), ProbeWhy()
        # The slot, and the decision in it, that Enter goes to.
        self.lead: tuple[int, int | None] | None = None
        self._accuracy, self._stale_wins = Chart("accuracy"), Chart("stale-wins")
        self._probed: tuple[object, list[Probe]] = None, []

    def compose(self) -> ComposeResult:
        yield Container(self._accuracy, self._stale_wins, id="curves")
        yield Container(self.probes, self.why, id="probes")

    def read(
        self, lens: Lens, cursor: Cursor, world: World, feed: Feed, place: Place, needle: str, palette: Palette
    ) -> Show:
        # Strength is reckoned at the log's end, and not today: a world's time is not ours.
        instant = times.day_end(cursor.day) if cursor.as_of is None else cursor.as_of
        then = Lens(lens.connection, instant, cursor.scope) if cursor.as_of is None else lens
        at = end_of(world.days) if cursor.as_of is None else min(times.to_datetime(instant), end_of(world.days))
        if (stamp := (instant, cursor.scope, tip(lens), feed)) != self._probed[0]:
            self._probed = stamp, probe_store(then, world, at)
        probes = self._probed[1]
        failing = [probe for probe in probes if probe.fault]
        matching = [probe for probe in failing if needle.lower() in f"{probe.fault} {probe.slot} {probe.scope}"]
        rows = window(listed(matching), place)
        probe = rows.selected[1] if rows.selected else None
        event, slot = (decision_behind(then, probe), slot_of(then, probe)) if probe else (None, None)
        if event and not slot:
            slot = event.slot_id
        show_why = self.why.read(then, event, *([] if event else _verdict(probe, palette)))
        scores = [score for score in feed.scores if end_of(score.day) <= at]
        day = (at - START) / timedelta(days=1)
        empty = why_empty(lens, needle if failing else "", f"All {len(probes)} are answered rightly on this day.")

        def show() -> None:
            own = rot.Mark("this store", max(day, 1), probes) if probes and cursor.scope is None else None
            busy = feed.trouble or (f"running the arms {feed.share_done:.0%}" if feed.share_done < 1 else "")
            about = f"seed {world.seed} · {world.level}" + (" · true claims" if feed.manifest.claims else "")
            for chart, measure in ((self._accuracy, "accuracy"), (self._stale_wins, "stale_wins")):
                drawing = partial(rot.curves, scores, measure, world.days, mark=own) if scores or own else busy
                note = busy or about + (" · all scopes" if cursor.scope else "")
                chart.show(rot.TITLES[measure], drawing, note if chart is self._accuracy else "")
            self.probes.show(rows, safe.line(empty))
            self.probes.caption(
                f"Failing probes: {len(failing)} of {len(probes)}",
                safe.line(feed.manifest.arm, 20),
                f"/{safe.line(needle, 20)}" if needle else "",
            )
            self.lead = (slot, event.seq if event and event.slot_id == slot else None) if slot else None
            self.why.asked = _said(probe, palette)
            show_why()

        return show


def _said(probe: Probe | None, palette: Palette) -> list[Text]:
    if not probe:
        return []
    got = safe.line(probe.answers[0], 200) if probe.answers else "nothing"
    return [
        Text.assemble(("truth   ", palette.muted), (", ".join(probe.expected), f"bold {palette.accepted}")),
        Text.assemble(("answer  ", palette.muted), (got, palette.gated)),
    ]


def _verdict(probe: Probe | None, palette: Palette) -> list[Text]:
    if probe:
        return [Text("The store has no record of the true value.", palette.muted)]
    return [
        Text("A probe asks the store for a slot's value, and checks its answer against the truth.", palette.muted),
        Text("\nTo look inside another arm, keep its store and open it:", palette.muted),
        Text("memscope rotbench --arm warehouse --keep arms", palette.accent),
    ]
