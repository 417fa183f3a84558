"""The selected slot together with those that share its story, and what the Why pane adds about them."""

from typing import NamedTuple

from rich.text import Text

from memscope.render import conflicts, marks, safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Event, Fact
from memscope_store.views.conflicts.recorded import (
    CONTESTED,
    DOUBTED,
    Conflict,
    ConflictMap,
    conflicts_of,
    linked_slots,
)
from memscope_store.views.facts import slot_facts
from memscope_store.views.lens import Lens
from memscope_store.views.markdown_lines import is_markdown
from memscope_store.views.rejected import rejected_beside
from memscope_store.views.slots import SlotRow

_MOST_NOTES = 4


class Story(NamedTuple):
    row: SlotRow | None = None
    conflicts: tuple[Conflict, ...] = ()
    # The other sides of its conflicts and replacements.
    linked: tuple[int, ...] = ()
    # The slot that holds the options turned down for it.
    rejected: int | None = None

    @property
    def sides(self) -> tuple[int, ...]:
        return (self.row.id, *self.linked) if self.row else ()

    @property
    def slots(self) -> tuple[int, ...]:
        return (*self.sides, self.rejected) if self.rejected else self.sides


def story_of(lens: Lens, row: SlotRow | None, outside: ConflictMap) -> Story:
    if row is None:
        return Story()
    found, linked = conflicts_of(lens, row.facts, outside), linked_slots(lens, row.id, row.facts, outside)
    return Story(row, tuple(found), tuple(linked), rejected_beside(lens, row.id, row.name))


def leading_conflict(story: Story, event: Event | None) -> Conflict | None:
    """A decision that only took a fact in says less than the conflict that the fact is in, so that comes first."""
    if event is None or event.decision != "accepted":
        return None
    between_slots = (conflict for conflict in story.conflicts if conflict.kind != CONTESTED)
    return next((each for each in between_slots if event.fact in (each.earlier.fact, each.later.fact)), None)


def notes(lens: Lens, story: Story, shown: Event | None, palette: Palette) -> list[Text]:
    """What the list had no room to say of the selected slot."""
    if story.row is None:
        return []
    lead, lines = leading_conflict(story, shown), []
    for conflict in story.conflicts[:_MOST_NOTES]:
        # A doubt on one of the slot's own facts is told under that fact.
        if conflict != lead and not (conflict.kind == DOUBTED and conflict.earlier.slot == story.row.id):
            lines += conflicts.summary(lens, conflict, palette)
    # A line of Markdown does not fade, and the pane has its words already.
    for fact in () if is_markdown(lens) else story.row.facts:
        lines.append(_standing(fact, palette))
        told = lead or (shown and shown.evidence.get("newer") == fact.outdated_by)
        if not told and (newer := lens.receipt(fact.outdated_by)):
            later = f"? On {marks.when(newer.at, '%b %d')}: "
            lines.append(Text.assemble((later, palette.warning), f"“{safe.line(newer.quote, 300)}”"))
    for option in slot_facts(lens, story.rejected, most=_MOST_NOTES, receipts=False) if story.rejected else ():
        lines.append(Text(f"{marks.REJECTION} {safe.line(option.value, 400)}", palette.muted))
    return lines


def _standing(fact: Fact, palette: Palette) -> Text:
    age = f"confirmed {fact.age} · {fact.lane} · strength {fact.strength:.0%}" if fact.age else "age unknown"
    parts = [(f" · {age}", palette.muted), (f" · {marks.flags(fact)}" * bool(fact.flags), palette.warning)]
    return Text.assemble(("● ", palette.accepted), safe.line(fact.value, 2000), *parts)
