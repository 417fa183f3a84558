"""A list of lines that each may link to a decision."""

from dataclasses import dataclass

from rich.text import Text

from memscope.render.palette import Palette
from memscope.tui.widgets.row_list import ShortList
from memscope_store.model.answers import Event
from memscope_store.views.events import event_by_seq, receipt_event
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import Lens


@dataclass(frozen=True)
class LinkedLine:
    text: Text
    fact: int | None = None
    seq: int | None = None
    # Said under the decision's receipts.
    note: str = ""

    def decision(self, lens: Lens) -> Event | None:
        if self.seq:
            return event_by_seq(lens, self.seq)
        fact = fact_by_id(lens, self.fact, receipts=False) if self.fact else None
        return receipt_event(lens, fact.slot_id, fact.id) if fact else None


class LinkedLines(ShortList[LinkedLine]):
    def draw_item(self, item: LinkedLine, width: int, palette: Palette) -> Text:
        return Text.assemble(" ", item.text)
