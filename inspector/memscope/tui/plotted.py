"""What the plot pane shows of one slot. Loaded on first use: most stores have no readings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.render.series import readings_plot, topic_plot, trust_line
from memscope_store.model.turns import TOPIC
from memscope_store.views.lens import Lens
from memscope_store.views.series import ReadingSeries, Trust, log_stamp, other_beliefs, reading_series, trust
from memscope_store.views.slots import SlotRow
from memscope_store.views.topics import TopicCourse, topic_course

_MOST_SPEAKERS = 12


@dataclass(frozen=True)
class Plotted:
    # What it was read for. A move in the timeline changes none of this, and so reads nothing again.
    key: object
    series: ReadingSeries | None = None
    speakers: Sequence[Trust] = ()
    others: Mapping[str, Sequence[float]] = field(default_factory=dict)
    topic: TopicCourse | None = None

    @property
    def has_readings(self) -> bool:
        return bool(self.series and self.series.readings)

    @property
    def has_plot(self) -> bool:
        return self.has_readings or bool(self.topic and self.topic.sightings)

    def notes(self, palette: Palette) -> list[Text]:
        return [trust_line(self.speakers, palette)] if self.speakers else []

    def draw(self, selected: int | None, width: int, height: int, palette: Palette) -> Text:
        if self.topic:
            return topic_plot(self.topic, selected, width, height, palette)
        assert self.series
        footer = [trust_line(self.speakers, palette)] if height >= 10 else []
        for line in footer:
            line.truncate(width, overflow="ellipsis")
        drawn = readings_plot(self.series.readings, self.others, selected, width, height - len(footer), palette)
        return Text("\n", no_wrap=True).join([drawn, *footer])

    def captions(self) -> tuple[str, str]:
        if topic := self.topic:
            counted = ("" if topic.complete else "last ") + marks.count(len(topic.sightings), "observation")
            return f"Drift: {topic.sightings[-1].turned:.0f}° in {counted}", ""
        series = self.series
        assert series
        counted = ("" if series.complete else "last ") + marks.count(len(series.readings), "reading")
        title = f"{series.tuning.operator.capitalize()}: {safe.line(series.readings[-1].estimate)} from {counted}"
        if not self.others:
            return title, "v other operators"
        return title, "v hides the others" + ("" if series.complete else ", which start at the first reading shown")


def read_plot(lens: Lens, slot: SlotRow, last: Plotted | None, *, overlaid: bool) -> Plotted:
    key = slot.id, lens.until, log_stamp(lens), overlaid
    if last and last.key == key:
        return last
    if slot.kind == TOPIC:
        return Plotted(key, topic=topic_course(lens, slot.id))
    series = reading_series(lens, slot.id)
    return Plotted(key, series, trust(series)[:_MOST_SPEAKERS], other_beliefs(series) if overlaid else {})
