"""One question put to `why`, with everything that the screen needs to show its answers."""

from dataclasses import dataclass
from typing import NamedTuple

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from memscope.render import marks
from memscope.render.explanations import card
from memscope.render.palette import Palette
from memscope_store.model.answers import Explanation
from memscope_store.views.events import receipt_event
from memscope_store.views.lens import Lens
from memscope_store.views.overview import tip
from memscope_store.views.why import why

_EVENTS, _RIVALS = 8, 3


class Question(NamedTuple):
    reply: str
    as_of: int | None
    scope: str | None
    # So that a write makes it another question.
    tip: bytes | None
    palette: Palette


@dataclass(frozen=True)
class Answers:
    question: Question
    explanations: tuple[Explanation, ...]
    cards: tuple[RenderableType, ...]
    timelines: tuple[RenderableType, ...]


@dataclass
class Inquiry:
    """What is remembered from one opening of the screen to the next."""

    draft: str = ""
    answers: Answers | None = None
    selected: int = 0


def answer(lens: Lens, reply: str, palette: Palette, known: Answers | None) -> Answers:
    question = Question(reply, lens.as_of, lens.scope_name, tip(lens), palette)
    if known and known.question == question:
        return known
    found = tuple(why(lens, reply))
    cards = tuple(card(lens, explanation, palette) for explanation in found)
    return Answers(question, found, cards, tuple(_timeline(lens, explanation, palette) for explanation in found))


def _timeline(lens: Lens, found: Explanation, palette: Palette) -> Table:
    """The slot's last decisions and its rivals' arrivals, the oldest first."""
    arrivals = [receipt_event(lens, rival.slot_id, rival.id) for rival in found.rivals[:_RIVALS]]
    events = {event.seq: event for event in (*found.events[-_EVENTS:], *arrivals, found.turning_point) if event}
    grid = Table.grid(padding=(0, 2))
    for no_wrap in (True, True, False):
        grid.add_column(no_wrap=no_wrap, overflow="fold")
    for event in sorted(events.values(), key=lambda event: (event.known_at, event.seq)):
        turning = bool(found.cause) and event == found.turning_point
        grid.add_row(
            Text(marks.when(event.known_at, "%Y-%m-%d"), palette.muted),
            marks.decision(marks.outcome(event.decision, event.rule), palette),
            Text.assemble(marks.event_value(event, 120), ("  ◂ turning point" * turning, palette.superseded)),
        )
    return grid
