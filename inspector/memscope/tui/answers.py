"""One question put to `why`, with everything that the screen needs to show its answers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from memscope.render import explanations, marks
from memscope.render.palette import Palette
from memscope_store.model.answers import Explanation
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names, scope_tip, tip
from memscope_store.views.why import why
from memscope_store.views.why.meaning import Meaning

_EVENTS = 8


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
    histories: tuple[RenderableType, ...]
    spans_scopes: bool
    scope_tip: bytes | None


@dataclass
class Inquiry:
    """What is remembered from one opening of the screen to the next."""

    draft: str = ""
    answers: Answers | None = None
    selected: int = 0
    # What the model's preparation had to say, and the screen has not shown yet.
    notices: list[str] = field(default_factory=list)
    meaning: Meaning = field(init=False)

    def __post_init__(self) -> None:
        self.meaning = Meaning(self.notices.append)


def answer(lens: Lens, reply: str, palette: Palette, inquiry: Inquiry) -> Answers:
    question = Question(reply, lens.as_of, lens.scope_name, tip(lens), palette)
    if inquiry.answers and inquiry.answers.question == question:
        return inquiry.answers
    found = tuple(why(lens, reply, embed=inquiry.meaning.embed(lens)))
    spans_scopes = lens.scope_name is None and len(scope_names(lens, 2)) > 1
    histories = tuple(_history(lens, each, palette) for each in found)
    return Answers(question, found, histories, spans_scopes, scope_tip(lens))


def _history(lens: Lens, found: Explanation, palette: Palette) -> RenderableType:
    blocks = [*explanations.story(found, palette), *explanations.testimony(lens, found, palette)]
    told = {fact.id for fact in (*found.facts[:1], *found.rivals)}
    if others := [event for event in found.events if event.fact not in told and event != found.turning_point]:
        grid = Table.grid(padding=(0, 2))
        for no_wrap in (True, True, False):
            grid.add_column(no_wrap=no_wrap, overflow="fold")
        # A wording that came and went is listed once, as it ended.
        for event in list({event.fact or -event.seq: event for event in others}.values())[-_EVENTS:]:
            when = Text(marks.when(event.known_at, "%Y-%m-%d"), palette.muted)
            decision = marks.decision(marks.outcome(event.decision, event.rule), palette)
            grid.add_row(when, decision, Text(marks.event_value(event, 120)))
        blocks.append(Group(Text("Also in its timeline", palette.muted), grid))
    return Group(*(part for block in blocks for part in (block, Text())))
