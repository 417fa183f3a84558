"""Slots with their values, ages and flags."""

from rich.cells import cell_len
from rich.text import Text

from memscope.render import conflicts, marks, safe
from memscope.render.palette import Palette
from memscope.tui.widgets.row_list import RowList
from memscope_store.model.answers import Fact
from memscope_store.model.state import POSSIBLY_OUTDATED
from memscope_store.model.turns import NOTE
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.conflicts.recorded import ConflictMap
from memscope_store.views.paging import Key
from memscope_store.views.slots import SlotRow

_SCOPE, _AGE, _STRENGTH = 9, 8, 4


class SlotList(RowList[SlotRow]):
    def __init__(self) -> None:
        super().__init__("Slots")
        # Rows decided after this stand out.
        self.day_start = 0
        self.shows_scopes = False
        self.conflicts = ConflictMap()
        # The slots whose statements put another's fact in doubt, and those on the selected row's timeline.
        self.doubting: set[int] = set()
        self.linked: tuple[int, ...] = ()

    def key_of(self, row: SlotRow) -> Key:
        return row.key

    def draw(self, rows: tuple[SlotRow, ...], width: int, palette: Palette) -> list[Text]:
        return [self._draw_row(row, width, palette) for row in rows]

    def _draw_row(self, row: SlotRow, width: int, palette: Palette) -> Text:
        fact, contradiction = next(iter(_doubted_first(row)), None), self._contradiction(row)
        flag = contradiction or _flag(row, width, doubting=row.id in self.doubting)
        flag_tone = palette.gated if contradiction else palette.warning if fact else palette.of(row.decision)
        value = (", " if row.kind == "many" else " / ").join(_values(row))
        scope, strength = _SCOPE * (self.shows_scopes and width >= 64), _STRENGTH * (width >= 70)
        # Where room is short, "earlier" and "later" stand in for the age.
        age = 0 if contradiction and width < 64 else _AGE
        free = width - sum(cell + 1 for cell in (1, scope, age, strength) if cell)
        # A note or a rejection is a sentence, which has its subject in it.
        record = row.name.endswith(REJECTED)
        value = f"  {value}" if record else value
        name = 0 if row.kind == NOTE or record else min(free // 2, 34)
        # A flag takes its room from the value, and then from the name.
        free -= len(flag) + bool(flag)
        name = name and max(min(name, free - min(cell_len(value), 10) - 1), 1)
        room = free - name - bool(name)
        alike = min((each.alike for each in self.conflicts.by_slot.get(row.id, ())), default=0)
        today = row.decided_at >= self.day_start
        quiet = palette.muted if record or not fact else ""
        outcome = marks.outcome(row.decision, row.rule)
        tone = palette.of(outcome) if today else quiet
        weight = "strike" if not fact else "bold" if name else ""
        # The other side of the selected row's story points back at it.
        sign = ("↳", 1, palette.accent) if row.id in self.linked else (marks.SIGNS[outcome] if today else "", 1, tone)
        return marks.columns(
            sign,
            (safe.line(row.name), name, "bold" if today else quiet),
            (conflicts.keeping_difference(value, alike, room), room, f"{tone} {weight}"),
            (flag, len(flag), flag_tone),
            (safe.line(row.scope.rstrip("/").rpartition("/")[2]), scope, palette.muted),
            ((fact.age or "age ?") if fact else "", age, palette.muted),
            (marks.strength(fact.strength, palette) if fact and fact.age else "", strength, ""),
        )

    def _contradiction(self, row: SlotRow) -> str:
        """In a chain of values, only the last is the later one."""
        if not (found := self.conflicts.by_slot.get(row.id)):
            return ""
        earlier = any(conflict.earlier.slot == row.id for conflict in found)
        return f"{marks.CONFLICT} {'earlier' if earlier else 'later  '}"


def _doubted_first(row: SlotRow) -> list[Fact]:
    return sorted(row.facts, key=lambda fact: not fact.outdated_by)


def _values(row: SlotRow) -> list[str]:
    """Among several, those in doubt are marked, so that the flag is not read as the others'."""
    facts = _doubted_first(row)
    marked = [safe.line(fact.value, 300) + "?" * bool(fact.outdated_by and facts[1:]) for fact in facts]
    return marked or [safe.line(row.last_value or "", 300)]


def _flag(row: SlotRow, width: int, *, doubting: bool) -> str:
    if not row.facts:
        return row.decision
    flags = {flag for fact in row.facts for flag in fact.flags}
    if POSSIBLY_OUTDATED in flags and width < 90:
        return "outdated?"
    if doubting and flags.isdisjoint({POSSIBLY_OUTDATED, "contested"}):
        return "? later"
    return next((words for flag, words in marks.FLAG_WORDS.items() if flag in flags), "")
