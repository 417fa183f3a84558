"""The plot of the selected slot, if it holds readings or a topic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rich.text import Text
from textual.widget import Widget

from memscope.render import marks, safe
from memscope.render.series import readings_plot, topic_plot, trust_line
from memscope.tui.session import Show
from memscope.tui.themes import palette_of
from memscope_store.model.turns import READING, TOPIC
from memscope_store.views.lens import Lens
from memscope_store.views.series import ReadingSeries, Trust, log_stamp, other_beliefs, reading_series, trust
from memscope_store.views.slots import SlotRow
from memscope_store.views.topics import TopicCourse, topic_course

_MOST_SPEAKERS = 12


@dataclass(frozen=True)
class _Plotted:
    # What it was read for. A move in the timeline changes none of this, and so reads nothing again.
    key: object = None
    series: ReadingSeries | None = None
    speakers: Sequence[Trust] = ()
    others: Mapping[str, Sequence[float]] = field(default_factory=dict)
    topic: TopicCourse | None = None


class PlotPane(Widget, can_focus=True):
    DEFAULT_CLASSES = "pane"
    DEFAULT_CSS = "PlotPane { display: none; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._plotted = _Plotted()
        self._selected: int | None = None

    @property
    def has_plot(self) -> bool:
        return self.has_readings or bool(self._plotted.topic and self._plotted.topic.sightings)

    @property
    def has_readings(self) -> bool:
        return bool(self._plotted.series and self._plotted.series.readings)

    def read(
        self, lens: Lens, slot: SlotRow | None, selected: int | None, *, overlaid: bool
    ) -> tuple[Show, list[Text]]:
        """Also gives the notes that have no room here."""
        plotted = self._plotted
        if slot is None or slot.kind not in (READING, TOPIC):
            plotted = _Plotted()
        elif (key := (slot.id, lens.until, log_stamp(lens), overlaid)) != plotted.key:
            if slot.kind == TOPIC:
                plotted = _Plotted(key, topic=topic_course(lens, slot.id))
            else:
                series = reading_series(lens, slot.id)
                speakers = trust(series)[:_MOST_SPEAKERS]
                plotted = _Plotted(key, series, speakers, other_beliefs(series) if overlaid else {})

        def show() -> None:
            self._plotted, self._selected = plotted, selected
            if self.has_plot:
                self.border_title, self.border_subtitle = map(Text, self._captions())
            self.refresh()

        return show, [trust_line(plotted.speakers, palette_of(self))] if plotted.speakers else []

    def render(self) -> Text:
        (width, height), palette, plotted = self.size, palette_of(self), self._plotted
        if plotted.topic:
            return topic_plot(plotted.topic, self._selected, width, height, palette)
        if not plotted.series:
            return Text()
        footer = [trust_line(plotted.speakers, palette)] if height >= 10 else []
        for line in footer:
            line.truncate(width, overflow="ellipsis")
        drawn = readings_plot(
            plotted.series.readings, plotted.others, self._selected, width, height - len(footer), palette
        )
        return Text("\n", no_wrap=True).join([drawn, *footer])

    def _captions(self) -> tuple[str, str]:
        if topic := self._plotted.topic:
            counted = "last " * (not topic.complete) + marks.count(len(topic.sightings), "observation")
            return f"Drift: {topic.sightings[-1].turned:.0f}° in {counted}", ""
        series = self._plotted.series
        assert series
        counted = "last " * (not series.complete) + marks.count(len(series.readings), "reading")
        title = f"{series.tuning.operator.capitalize()}: {safe.line(series.readings[-1].estimate)} from {counted}"
        if not self._plotted.others:
            return title, "v other operators"
        return title, "v hides the others" + ", which start at the first reading shown" * (not series.complete)
