"""The recorded reason for one decision, with its receipts."""

from dataclasses import replace

from rich.text import Text

from memscope.render import line_story, marks, receipts, safe
from memscope.render.origins import origin_of
from memscope.tui.session import Show
from memscope.tui.themes import palette_of
from memscope.tui.widgets.text_pane import TextPane
from memscope_store.model.answers import Event, Fact, Receipt, Side
from memscope_store.views.events import events_of_source
from memscope_store.views.facts import CURRENT, fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.markdown_lines import as_edit, deed_of, is_markdown

_PASSAGE = "These are the user's own words. They were not kept as a fact."


class WhyPane(TextPane):
    def __init__(self, *, below: bool = False) -> None:
        super().__init__("Why", below=below)
        self.event: Event | None = None
        # The ids of a fact and of the later one that contradicts it, while an answer has led here.
        self.opposed: tuple[int, int] | None = None
        self._roomy = False
        self._shown: object = None

    def on_resize(self) -> None:
        self._roomy = self.size.height >= 11

    def read(self, lens: Lens, event: Event | None, *notes: Text) -> Show:
        if event and is_markdown(lens):
            return self._read_line(lens, event, notes)
        context = 160 if self._roomy else 30
        fact = fact_by_id(lens, event.fact) if event and event.fact else None
        clash, opposed = self._opposition(lens, fact, context)
        witnesses = opposed or (receipts.witnesses(lens, event, context) if event else [])
        origin = safe.line(origin_of(fact), 200) if fact else ""

        def show() -> None:
            self.event, palette = event, palette_of(self)
            if (shown := (event, witnesses, origin, notes, palette, self._roomy)) == self._shown:
                return
            self._shown = shown
            self.border_title = Text.assemble("Why", (f" · {origin}" if origin else "", "not bold"))
            self.border_subtitle = receipts.heading(event, palette) if event else Text()
            if event is None:
                self.write(
                    None, *(notes or [Text("Select a decision to see its reason and its words.", palette.muted)])
                )
                return
            testimony = receipts.testimony(witnesses, palette, spaced=self._roomy)
            spacing = [Text()] if notes and self._roomy else []
            reason = Text(clash, palette.warning) if opposed else receipts.reason(event, palette)
            self.write(event.seq, reason, testimony, *spacing, *notes)

        return show

    def _read_line(self, lens: Lens, event: Event, notes: tuple[Text, ...]) -> Show:
        edit = as_edit(lens, event)
        spot, witnesses = deed_of(lens, edit).spot, receipts.witnesses(lens, edit, 0)

        def show() -> None:
            self.event, palette = edit, palette_of(self)
            if (shown := (edit, spot, witnesses, notes, palette, self.size)) == self._shown:
                return
            self._shown = shown
            self.border_title = line_story.title(spot, (self.size.width or self.app.size.width) - 10)
            self.border_subtitle = line_story.subtitle(edit, palette)
            account = line_story.account(edit, spot, witnesses, notes, palette, roomy=self._roomy)
            self.write(event.seq, *account)

        return show

    def _opposition(self, lens: Lens, fact: Fact | None, context: int) -> tuple[str, list[receipts.Witness]]:
        """No decision holds both receipts where the later memory was filed apart from the one it contradicts."""
        if not (fact and (pair := self.opposed) and fact.id == pair[0] and fact.status == CURRENT):
            return "", []
        if not (rival := fact_by_id(lens, pair[1])):
            return "", []
        sides = ("had", Side(fact.value, fact.receipt)), ("then", Side(rival.value, rival.receipt))
        when = marks.when(rival.since, "On %Y-%m-%d") if rival.since else "Later,"
        clash = f"{when} a memory spoke against this one, but never replaced it."
        return clash, [witness for label, side in sides for witness in receipts.exchange(lens, label, side, context)]

    def read_passage(self, lens: Lens, passage: Receipt, *notes: Text) -> Show:
        """A passage has words and no decision of its own. Opening the source goes by a decision on its turn."""
        witnesses = receipts.exchange(lens, "said", Side(passage.quote, passage), 160 if self._roomy else 30)
        on_its_turn = next(iter(events_of_source(lens, passage.source, 1)), None)
        event = on_its_turn and replace(on_its_turn, receipt=passage, said=witnesses[0].side, prior=None)
        # The turn's other words may have a slot, which a repair key must not reach from here.
        event = event and replace(event, slot=None, slot_id=None, fact=None, value=None)

        def show() -> None:
            self.event, palette = event, palette_of(self)
            if (shown := (passage, witnesses, notes, palette, self._roomy)) == self._shown:
                return
            self._shown = shown
            self.border_title, self.border_subtitle = Text("Why"), Text("passage", palette.muted)
            self.write(None, Text(_PASSAGE), receipts.testimony(witnesses, palette, spaced=self._roomy), *notes)

        return show
