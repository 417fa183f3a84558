"""Lists of decisions: one slot's timeline, and the whole log."""

from rich.text import Text

from memscope.render import conflicts, marks, safe
from memscope.render.palette import Palette
from memscope.tui.slot_story import Story
from memscope.tui.widgets.row_list import RowList
from memscope_store.model.answers import Event
from memscope_store.model.state import SUSPECTED
from memscope_store.views.events import event_key
from memscope_store.views.paging import Key

_DECISION, _ROLE, _RULE = 12, 9, 16


class EventList(RowList[Event]):
    def __init__(self, title: str) -> None:
        super().__init__(title, at_end=True)

    def key_of(self, row: Event) -> Key:
        return event_key(row)


class Timeline(EventList):
    FIT_ON_SCREEN = 2
    story = Story()

    def draw(self, rows: tuple[Event, ...], width: int, palette: Palette) -> list[Text]:
        # Two sides are told apart by their words, so those get the room.
        joint = bool(self.story.linked)
        role, rule = _ROLE * (width >= (100 if joint else 64)), _RULE * (width >= (84 if joint else 50))
        # A lone "?" would not say that the decision is a suspicion.
        decision = 1 if joint and width < 50 and all(event.rule != SUSPECTED for event in rows) else _DECISION
        room = width - sum(cell + 1 for cell in (7, decision, role, rule) if cell)
        values = [marks.event_value(event) for event in rows]
        return [
            marks.columns(
                (self._date(event, palette), 7, ""),
                (self._decision(event, palette)[:decision], decision, ""),
                (
                    _asked(event) + value,
                    room,
                    palette.muted if event.decision == "used" or self._is_rejection(event) else "",
                ),
                (event.receipt.role if event.receipt else "", role, palette.muted),
                (_rule(event), rule, palette.muted),
            )
            for event, value in zip(rows, conflicts.told_apart(values, room) if joint else values, strict=True)
        ]

    def _date(self, event: Event, palette: Palette) -> Text:
        side = "↳" if event.slot_id in self.story.linked else " "
        return Text.assemble((side, palette.accent), (marks.when(event.known_at, "%b %d"), palette.muted))

    def _decision(self, event: Event, palette: Palette) -> Text:
        # What was accepted is the record of a rejection. "Accepted" beside the option would say the opposite.
        if self._is_rejection(event) and event.decision == "accepted":
            return Text.assemble((f"{marks.REJECTION} rejected", palette.muted))
        return marks.decision(marks.outcome(event.decision, event.rule), palette)

    def _is_rejection(self, event: Event) -> bool:
        return self.story.rejected is not None and event.slot_id == self.story.rejected


def _asked(event: Event) -> str:
    """What tells one use of a fact from the next."""
    if event.decision != "used" or not (query := event.evidence.get("query")):
        return ""
    rank = f"#{event.evidence['rank']} " if event.evidence.get("rank") else ""
    return f"{rank}for “{safe.line(query, 60)}”  "


class LogList(EventList):
    def draw(self, rows: tuple[Event, ...], width: int, palette: Palette) -> list[Text]:
        wide = width >= 110
        when, scope, role = 17 if wide else 7, 12 * wide, _ROLE * wide
        free = width - sum(cell + 1 for cell in (when, _DECISION, _RULE, scope, role) if cell)
        drawn = []
        for event in rows:
            slot = min(free // 2, 30) if event.slot and event.slot != event.value else 0
            drawn.append(
                marks.columns(
                    (marks.when(event.known_at, " %Y-%m-%d %H:%M" if wide else " %b %d"), when, palette.muted),
                    (marks.decision(marks.outcome(event.decision, event.rule), palette), _DECISION, ""),
                    (_rule(event), _RULE, palette.muted),
                    (safe.line(event.scope), scope, palette.muted),
                    (event.receipt.role if event.receipt else "", role, palette.muted),
                    (safe.line(event.slot), slot, ""),
                    (
                        marks.event_value(event),
                        free - slot - bool(slot),
                        "bold" if slot else ("" if event.slot else palette.muted),
                    ),
                )
            )
        return drawn


def _rule(event: Event) -> str:
    return f"~{event.rule}" if event.basis == "inferred" else event.rule
