"""A long table holds several series, told apart by a column of labels. Each gets its own slot, or is left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median

from memscope_store.base.errors import InputError, excerpt
from memscope_store.formats.table_cells import BLANKS, is_number, is_time
from memscope_store.formats.table_layout import PLACEHOLDER, Layout, Row
from memscope_store.model.turns import fold

_LABEL_WORDS = re.compile(
    r"\b(id|metric|name|key|series|variable|parameter|measure|field|tag|channel|unit|sensor|device|host|station)\b"
)
_REMARKS = re.compile(r"(notes?|comments?|remarks?|description|message|status|quality|flags?|(week)?day|month)")
# With fewer rows than this, labels that are all different may yet be the names of series.
_ENOUGH_ROWS = 20
# How far a speaker's level may lie from the others', as a share of theirs, and still be of the same quantity.
_NEAR = 0.1
_MOST_NAMED = 4

Tell = Callable[[str], object]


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
            if column != layout.speaker and _tells_series_apart(own, column, layout):
                labels = _listed(row.cell(column) for row in own)
                raise InputError(
                    f"{layout.shown[column]} names several series ({labels}), and a slot holds one; "
                    f'{_ways_out(slot, column, layout)}. If they are all one, head that column "note"'
                )
    return slots


def check_speakers(readings: Mapping[str, Sequence[float]], layout: Layout, slot: str, tell: Tell) -> None:
    """Sensors may be witnesses of one quantity, as a quorum needs, or each measure its own."""
    if layout.speaker is None or layout.names[layout.speaker] == "speaker" or len(readings) < 2:
        return
    level = median(map(median, readings.values()))
    agreeing = [values for values in readings.values() if _is_at(level, values)]
    named = f"{layout.shown[layout.speaker]} names several speakers ({_listed(readings)})"
    ways_out = _ways_out(slot, layout.speaker, layout)
    if 2 * len(agreeing) <= len(readings):
        raise InputError(
            f'{named} whose readings lie far apart; {ways_out}. If they measure one thing, head it "speaker"'
        )
    tell(f"{named}, which are read as measuring one thing. If they do not, {ways_out}.")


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


def _tells_series_apart(rows: list[Row], column: int, layout: Layout) -> bool:
    whole = [row for row in rows if row.cells and not any(row.cells[layout.width :])]
    cells = [fold(row.cell(column)) for row in whole]
    name, labels = layout.names[column], set(cells) - BLANKS
    if len(labels) < 2 or _REMARKS.fullmatch(name):
        return False
    repeats = len(labels) < len(cells)
    moments = [layout.time_cell(row) for row in whole]
    shares_times = 2 * len(set(moments)) <= len(moments) and len(set(zip(moments, cells, strict=True))) == len(cells)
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
