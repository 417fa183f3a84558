"""Lists of decisions: one slot's timeline, and the whole log."""

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.tui.widgets.row_list import RowList
from memscope_store.model.answers import Event
from memscope_store.views.events import event_key
from memscope_store.views.paging import Key

_DECISION, _ROLE, _RULE = 12, 9, 16


class EventList(RowList[Event]):
    def __init__(self, title: str) -> None:
        super().__init__(title, at_end=True)

    def key_of(self, row: Event) -> Key:
        return event_key(row)


class Timeline(EventList):
    def draw(self, rows: tuple[Event, ...], width: int, palette: Palette) -> list[Text]:
        role, rule = _ROLE * (width >= 64), _RULE * (width >= 50)
        value = width - sum(cell + 1 for cell in (7, _DECISION, role, rule) if cell)
        return [
            marks.columns(
                (marks.when(event.known_at, " %b %d"), 7, palette.muted),
                (marks.decision(marks.outcome(event.decision, event.rule), palette), _DECISION, ""),
                (marks.event_value(event), value, palette.muted if event.decision == "used" else ""),
                (event.receipt.role if event.receipt else "", role, palette.muted),
                (_rule(event), rule, palette.muted),
            )
            for event in rows
        ]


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
                        "bold" if slot else palette.muted * (not event.slot),
                    ),
                )
            )
        return drawn


def _rule(event: Event) -> str:
    return f"~{event.rule}" if event.basis == "inferred" else event.rule
