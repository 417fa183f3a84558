"""The recorded reason for one decision, with its receipts."""

from rich.text import Text

from memscope.render import receipts
from memscope.tui.session import Show
from memscope.tui.themes import palette_of
from memscope.tui.widgets.text_pane import TextPane
from memscope_store.model.answers import Event
from memscope_store.views.lens import Lens


class WhyPane(TextPane):
    def __init__(self, *, below: bool = False) -> None:
        super().__init__("Why", below=below)
        self.event: Event | None = None
        self._roomy = False
        self._shown: object = None

    def on_resize(self) -> None:
        self._roomy = self.size.height >= 11

    def read(self, lens: Lens, event: Event | None, *notes: Text) -> Show:
        witnesses = receipts.witnesses(lens, event, 160 if self._roomy else 30) if event else []

        def show() -> None:
            self.event, palette = event, palette_of(self)
            if (shown := (event, witnesses, notes, palette, self._roomy)) == self._shown:
                return
            self._shown = shown
            self.border_subtitle = receipts.heading(event, palette) if event else Text()
            if event is None:
                self.write(
                    None, *(notes or [Text("Select a decision to see its reason and its words.", palette.muted)])
                )
                return
            testimony = receipts.testimony(witnesses, palette, spaced=self._roomy)
            spacing = [Text()] * bool(notes and self._roomy)
            self.write(event.seq, receipts.reason(event, palette), testimony, *spacing, *notes)

        return show
