"""The plot of the selected slot, if it holds readings or a topic."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.widget import Widget

from memscope.tui.session import Show
from memscope.tui.themes import palette_of
from memscope_store.model.turns import CONSOLIDATED
from memscope_store.views.lens import Lens
from memscope_store.views.slots import SlotRow

if TYPE_CHECKING:
    from memscope.tui.plotted import Plotted


class PlotPane(Widget, can_focus=True):
    DEFAULT_CLASSES = "pane"

    def __init__(self) -> None:
        super().__init__()
        self._plotted: Plotted | None = None
        self._selected: int | None = None

    @property
    def has_plot(self) -> bool:
        return bool(self._plotted and self._plotted.has_plot)

    @property
    def has_readings(self) -> bool:
        return bool(self._plotted and self._plotted.has_readings)

    def read(
        self, lens: Lens, slot: SlotRow | None, selected: int | None, *, overlaid: bool
    ) -> tuple[Show, list[Text]]:
        """Also gives the notes that have no room here."""
        plotted = None
        if slot and slot.kind in CONSOLIDATED:
            from memscope.tui.plotted import read_plot

            plotted = read_plot(lens, slot, self._plotted, overlaid=overlaid)

        def show() -> None:
            self._plotted, self._selected = plotted, selected
            if plotted and plotted.has_plot:
                self.border_title, self.border_subtitle = map(Text, plotted.captions())
                self.refresh()

        return show, plotted.notes(palette_of(self)) if plotted else []

    def render(self) -> Text:
        return self._plotted.draw(self._selected, *self.size, palette_of(self)) if self._plotted else Text()
