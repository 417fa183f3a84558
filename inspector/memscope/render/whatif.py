"""The two sides of a what-if difference."""

from collections.abc import Sequence

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Event
from memscope_store.model.turns import Value

NO_DIFFERENCE = "No slot would differ."
_LISTED = 8


def side(values: Sequence[Value], other: Sequence[Value], tone: str, palette: Palette) -> Text:
    """The values that the other side lacks come first, and stand out."""
    if not values:
        return Text("(nothing)", palette.muted)
    shared = set(other)
    ordered = sorted(values, key=shared.__contains__)
    parts = [
        Text(safe.line(value, 200), palette.muted if value in shared else f"bold {tone}") for value in ordered[:_LISTED]
    ]
    return (
        Text(" / ", palette.muted)
        .join(parts)
        .append(f" and {len(values) - _LISTED} more" if len(values) > _LISTED else "")
    )


def verdict(event: Event | None, palette: Palette) -> Text:
    if event is None:
        return Text("nothing", palette.muted)
    return marks.decision(event.decision, palette).append(f" {event.rule}", palette.muted)


def not_rerun(erased_slots: int) -> str:
    return f"{marks.count(erased_slots, 'slot')} with erased history could not be run again." if erased_slots else ""
