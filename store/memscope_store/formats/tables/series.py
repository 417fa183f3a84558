"""A long table holds several series, told apart by a column of labels. Each gets its own slot, or is left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median

from memscope_store.base.errors import InputError, excerpt
from memscope_store.formats.tables.cells import BLANKS, is_number, is_time
from memscope_store.formats.tables.layout import PLACEHOLDER, Layout, Row
from memscope_store.model.turns import fold

_LABEL_WORDS = re.compile(
    r"\b(id|metric|name|key|series|variable|parameter|measure|field|tag|channel|unit|sensor|device|host|station)\b"
)
_REMARKS = re.compile(r"(notes?|comments?|remarks?|description|message|status|quality|flags?|(week)?day|month)")
_YES_OR_NO = frozenset(("true", "false", "yes", "no"))
# With fewer rows than this, labels that are all different may yet be the names of series.
_ENOUGH_ROWS = 20
# How far a label's level may lie from the others', as a share of theirs, and still be of the same quantity.
_NEAR = 0.1
_MOST_NAMED = 4

Tell = Callable[[str], object]
# The readings under each label of a column.
_Groups = Mapping[str, Sequence[float]]


def by_slot(rows: list[Row], layout: Layout, slot: str, tell: Tell) -> dict[str, list[Row]]:
    """`slot` may name columns in braces, or be one of a column's labels. Raises if a slot would get several series."""
    slots: defaultdict[str, list[Row]] = defaultdict(list)
    if layout.placeholders:
        spelt: dict[str, str] = {}
        for row in rows:
            name = _filled(slot, row, layout)
            slots[spelt.setdefault(fold(name), name)].append(row)
    else:
        slots[slot] = _chosen(rows, layout, slot, tell)
    for own in slots.values():
        for column in layout.others:
            if _may_name_series(own, column, layout) and not _may_be_remarks(own, column, layout):
                raise _several_series((row.cell(column) for row in own), column, layout, slot)
    return slots


def check_levels(readings: Sequence[tuple[Row, float]], layout: Layout, slot: str, tell: Tell) -> None:
    """Where the columns leave open whether a slot's rows are one series, their values decide."""
    rows = [row for row, _ in readings]
    for column in layout.others:
        if column == layout.speaker and layout.names[column] != "speaker":
            _check_speakers(_by_label(readings, column), column, layout, slot, tell)
        elif _may_name_series(rows, column, layout):
            groups = _by_label(readings, column)
            if _agreeing(groups) < len(groups):
                raise _several_series(groups, column, layout, slot)
            tell(
                f"{layout.shown[column]} ({_listed(groups)}) is read as remarks on one series. "
                f"If it names several, {_ways_out(slot, column, layout)}."
            )


def _check_speakers(groups: _Groups, column: int, layout: Layout, slot: str, tell: Tell) -> None:
    """Sensors may be witnesses of one quantity, as a quorum needs, or each measure its own."""
    if len(groups) < 2:
        return
    named = f"{layout.shown[column]} names several speakers ({_listed(groups)})"
    ways_out = _ways_out(slot, column, layout)
    if _agreeing(groups) < len(groups):
        raise InputError(
            f'{named} whose readings lie far apart; {ways_out}. If they measure one thing, head it "speaker"'
        )
    tell(f"{named}, which are read as measuring one thing. If they do not, {ways_out}.")


def _several_series(labels: Iterable[str], column: int, layout: Layout, slot: str) -> InputError:
    return InputError(
        f"{layout.shown[column]} names several series ({_listed(labels)}), and a slot holds one; "
        f'{_ways_out(slot, column, layout)}. If they are all one, head that column "note"'
    )


def _by_label(readings: Sequence[tuple[Row, float]], column: int) -> _Groups:
    groups = defaultdict(list)
    for row, value in readings:
        if label := row.cell(column):
            groups[label].append(value)
    return groups


def _agreeing(groups: _Groups) -> int:
    level = median(map(median, groups.values()))
    return sum(_is_at(level, values) for values in groups.values())


def _is_at(level: float, values: Sequence[float]) -> bool:
    ordered = sorted(values)
    # Without the extremes, since one spike would make any two series overlap.
    low, high = ordered[len(ordered) // 4], ordered[-1 - len(ordered) // 4]
    return low - _NEAR * abs(level) <= level <= high + _NEAR * abs(level)


def _filled(slot: str, row: Row, layout: Layout) -> str:
    def label(match: re.Match[str]) -> str:
        return row.cell(layout.placeholders[match[0]]) or "(none)"

    return PLACEHOLDER.sub(label, slot).strip()


def _chosen(rows: list[Row], layout: Layout, slot: str, tell: Tell) -> list[Row]:
    key = fold(slot)
    for column in layout.others:
        if any(fold(row.cell(column)) == key for row in rows):
            # A row that cannot be split may be one of them, so it stays to be reported.
            own = [row for row in rows if row.cells is None or fold(row.cell(column)) == key]
            if others := len(rows) - len(own):
                tell(f"Not read: rows whose {layout.shown[column]} is not {excerpt(slot)} ({others:,}).")
            return own
    return rows


def _may_be_remarks(rows: list[Row], column: int, layout: Layout) -> bool:
    """Such as the weather or a version, beside one reading for each time."""
    name = layout.names[column]
    return bool(name) and not _LABEL_WORDS.search(name) and len(set(map(layout.time_cell, rows))) == len(rows)


def _may_name_series(rows: list[Row], column: int, layout: Layout) -> bool:
    whole = [row for row in rows if row.cells and not any(row.cells[layout.width :])]
    cells = [fold(row.cell(column)) for row in whole]
    name, labels = layout.names[column], set(cells) - BLANKS
    if column == layout.speaker or len(labels) < 2 or _REMARKS.fullmatch(name):
        return False
    repeats = len(labels) < len(cells)
    moments = [layout.time_cell(row) for row in whole]
    shares_times = 2 * len(set(moments)) <= len(moments) and len(set(zip(moments, cells, strict=True))) == len(cells)
    if labels <= _YES_OR_NO:
        return shares_times
    if all(is_number(label) or is_time(label) for label in labels):
        named_as_labels = bool(_LABEL_WORDS.search(name)) and (repeats or name != "id")
        return all(map(str.isdigit, labels)) and (named_as_labels or (repeats and shares_times))
    return repeats or shares_times or (len(cells) < _ENOUGH_ROWS and name != "id")


def _ways_out(slot: str, column: int, layout: Layout) -> str:
    each = f"{slot} {{{layout.names[column] or column + 1}}}"
    return f'give each a slot with --slot "{each}"' + " or name one as the slot" * (not layout.placeholders)


def _listed(labels: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, labels)))
    return ", ".join([*map(excerpt, distinct[:_MOST_NAMED]), *["…"] * (len(distinct) > _MOST_NAMED)])
