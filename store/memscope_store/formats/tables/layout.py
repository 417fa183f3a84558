"""Find a table's delimiter, its header and its columns."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from memscope_store.base.errors import InputError, excerpt
from memscope_store.formats.tables.cells import AM_OR_PM, BLANKS, CLOCK, NO_READING, is_number, is_time, tidy
from memscope_store.formats.tables.zones import is_zone, parted, zone_in
from memscope_store.model.turns import fold

_DELIMITERS = "\t;|, "
_SAMPLE_ROWS = 200
_TIME_NAMES = frozenset(("time", "timestamp", "date", "datetime", "at", "ts", "epoch", "day", "when"))
_VALUE_NAMES = frozenset(("value", "reading", "measurement"))
_SPEAKER_NAMES = ("speaker", "source", "sensor", "device", "host")
_INDEX_NAMES = frozenset(("", "id", "index", "row", "no", "n", "unnamed 0"))
_CLOCK_NAMES = ("time", "hour", "clock", "time of day")
_ZONE_NAMES = ("tz", "timezone", "time zone", "utc offset")
_DECIMAL_AFTER_SPACE = re.compile(r"([^,]+) (-?[1-9]\d?,\d+)")
# In a slot's name, it stands for each row's cell in that column. Prometheus names a series up{job="node"}.
PLACEHOLDER = re.compile(r"\{([^{}=]+)\}")


class Row(NamedTuple):
    line: int
    text: str
    # None when the row's quotation marks do not pair up.
    cells: list[str] | None

    def cell(self, column: int | None) -> str:
        return self.cells[column] if self.cells and column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Row | None
    first_line: int
    width: int
    time: int
    # The time of day, AM or PM, and the zone, where these stand in columns of their own.
    rest_of_time: tuple[int, ...]
    # The zone that the time's heading names.
    zone: str
    value: int
    speaker: int | None
    # Each column's heading, to compare and to show.
    names: Sequence[str]
    shown: Sequence[str]
    placeholders: Mapping[str, int]

    @property
    def others(self) -> list[int]:
        return [n for n in range(self.width) if n not in (self.time, *self.rest_of_time, self.value)]

    def time_cell(self, row: Row) -> str:
        return " ".join(filter(None, map(row.cell, (self.time, *self.rest_of_time))))


def rows_of(lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    """Every row that holds something. One with a stray quotation mark does not swallow those after it."""
    start = 0
    while start < len(lines):
        rest = (lines[n].lstrip() if delimiter == " " else lines[n] for n in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        before = start
        try:
            for cells in reader:
                end = before + reader.line_num
                text, cells = "".join(lines[start:end]).removesuffix("\n"), [tidy(cell) for cell in cells]
                if any(cell.strip("-: ") for cell in cells):
                    yield Row(start + 1, text, cells)
                start = end
        except csv.Error:
            yield Row(start + 1, lines[start].removesuffix("\n"), _loosely(lines[start], delimiter))
            start += 1


def _loosely(line: str, delimiter: str) -> list[str] | None:
    """Spaces after a closing quotation mark are harmless."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return None
    return None if line.count('"') % 2 else [tidy(cell) for cell in cells]


def find_layout(lines: Sequence[str], slot: str) -> Layout:
    if not any(line.strip() for line in lines):
        raise InputError("the file is empty")
    samples = {delimiter: _sample(lines, delimiter) for delimiter in _DELIMITERS}
    readings = {delimiter: [row for row in rows if _is_reading(row)] for delimiter, rows in samples.items()}
    # A space parts the cells only if nothing else does: it also stands inside times and numbers.
    delimiter = max(_DELIMITERS, key=lambda each: min(len(readings[each]), 0.5) if each == " " else len(readings[each]))
    if not (data := readings[delimiter]):
        raise InputError(
            "no row has both a time and a number; a table needs rows like 2026-03-01T09:00:00Z,42.5"
            + (f", and line {rows[-1].line} is {excerpt(rows[-1].text)}" if (rows := samples[","][:2]) else "")
        )
    # A title can hold a date and a number too, so the body starts where the rows look like most of the others.
    shapes = [tuple(map(is_time, row.cells or ()))[:2] for row in data]
    first = data[shapes.index(max(shapes, key=shapes.count))]
    data = data[data.index(first) :]
    header = _header([row for row in samples[delimiter] if row.line < first.line], len(first.cells or ()))
    if delimiter == "," and not header:
        _check_commas(data)
    width = len(header.cells or ()) if header else sorted(len(row.cells or ()) for row in data)[len(data) // 2]
    names = [_name(header.cell(column)) if header else "" for column in range(width)]
    shown = [excerpt(header.cell(n)) if header and header.cell(n) else f"column {n + 1}" for n in range(width)]

    def mostly(test: Callable[[str], object]) -> list[int]:
        filled = [[cell for row in data if (cell := row.cell(n)).lower() not in NO_READING] for n in range(width)]
        return [n for n, cells in enumerate(filled) if 2 * sum(bool(test(cell)) for cell in cells) > len(cells)]

    numbers = mostly(is_number)
    time = _time_column(mostly(is_time), numbers, names, shown)
    rest_of_time = _rest_of_time(time, first, mostly, names, shown)
    placeholders = {match[0]: _column_named(match[1], names, shown) for match in PLACEHOLDER.finditer(slot)}
    speaker = next((names.index(name) for name in _SPEAKER_NAMES if name in names and name != _name(slot)), None)
    taken = time, *rest_of_time, speaker, *placeholders.values()
    value = _value_column([n for n in numbers if n not in taken], names, shown, slot, bool(header))
    above = [row for row in samples[delimiter] if (header.line if header else 0) < row.line < first.line]
    damaged = (row for row in above if is_time(row.cell(time)) or _could_be_data(row, time, value, bool(header)))
    start = next(damaged, first).line
    headings = [header, *(row for row in above if row.line < start)] if header else []
    zone = zone_in(" ".join(row.cell(n) for row in headings for n in (time, *rest_of_time[:1])))
    return Layout(delimiter, header, start, width, time, rest_of_time, zone, value, speaker, names, shown, placeholders)


def _rest_of_time(
    time: int, first: Row, mostly: Callable[[Callable[[str], object]], list[int]], names: list[str], shown: list[str]
) -> tuple[int, ...]:
    start = first.cell(time)
    if is_number(start) and len(start) > len("20260301"):
        return ()
    clocks = [] if ":" in start else [n for n in mostly(CLOCK.fullmatch) if n != time and first.cell(n)][:1]
    if not clocks and ":" not in start:
        # Passing over such a column would put every reading at midnight.
        if unread := [n for n, name in enumerate(names) if name in _CLOCK_NAMES and n != time and first.cell(n)]:
            raise InputError(f"{shown[unread[0]]} holds {excerpt(first.cell(unread[0]))}; write a time of day as 09:00")
        return ()
    halves = [n for n in mostly(AM_OR_PM.fullmatch) if first.cell(n)][:1]
    after = max([time, *clocks, *halves]) + 1
    # A value may look like an offset, and a label like a zone, so the place or the heading has to agree.
    zones = [n for n, name in enumerate(names) if name in _ZONE_NAMES] + [
        n
        for n in mostly(lambda cell: is_zone(cell) and (len(cell) == len("+0100") or not is_number(cell)))
        if names[n] == "zone" or (n == after < len(names) - 1 and not names[n])
    ]
    _, own_zone = parted(first.cell(clocks[0] if clocks else time))
    return *clocks, *halves, *([] if own_zone else zones[:1])


def _check_commas(data: list[Row]) -> None:
    """With no header, `2026-03-01 21,5` is 5 at 21:00, or 21.5 on that day."""
    for row in data:
        if (match := _DECIMAL_AFTER_SPACE.fullmatch(row.text.strip())) and is_time(match[1]):
            raise InputError(
                f"line {row.line}: the comma in {excerpt(match[2])} could part two cells or be a decimal mark; "
                "part the cells with semicolons, or add the header time,value"
            )


def _column_named(wanted: str, names: list[str], shown: list[str]) -> int:
    for column, name in enumerate(names):
        if wanted.strip() == str(column + 1) or (name and name == _name(wanted)):
            return column
    raise InputError(f"the slot names the column {excerpt(wanted)}, and the table has {', '.join(shown)}", "slot")


def _sample(lines: Sequence[str], delimiter: str) -> list[Row]:
    """A column may be empty for a long while, so rows with no value do not use the sample up."""
    rows = rows_of(lines, delimiter)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if sample and len(sample[-1].cells or ()) > 1 and not _is_reading(sample[-1]):
        filled = (row for row in rows if sum(cell.lower() not in BLANKS for cell in row.cells or ()) > 1)
        sample += islice(filled, _SAMPLE_ROWS)
    return sample


def _is_reading(row: Row) -> bool:
    cells = row.cells or []
    numbers = {n for n, cell in enumerate(cells) if is_number(cell)}
    return not row.text.startswith("#") and any(numbers - {n} and is_time(cell) for n, cell in enumerate(cells))


def _could_be_data(row: Row, time: int, value: int, under_header: bool) -> bool:
    if row.cells is None:
        return under_header or row.text.lstrip('"')[:1].isdigit()
    return row.cell(time)[:1].isdigit() or (under_header and is_number(row.cell(value)))


def _header(above: list[Row], width: int) -> Row | None:
    wordy = [
        row
        for row in above
        if row.cells and len(row.cells) > 1 and not any(is_number(cell) or is_time(cell) for cell in row.cells)
    ]
    known = [row for row in wordy if any(_TIME_NAMES & set(_name(cell).split()) for cell in row.cells or ())]
    full = [row for row in known or wordy if sum(map(bool, row.cells or ())) > 1]
    return next(reversed(full or [row for row in wordy if len(row.cells or ()) == width and not row.cell(0)]), None)


def _name(cell: str) -> str:
    """A heading without its unit and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"[(\[].*?[)\]]", "", cell))))


def _time_column(candidates: list[int], numbers: list[int], names: list[str], shown: list[str]) -> int:
    for chosen in (
        [n for n in candidates if names[n] in _TIME_NAMES],
        [n for n in candidates if n not in numbers],
        [n for n in candidates if _TIME_NAMES & set(names[n].split())],
        # A large value reads as an epoch time too; of just two columns, the time comes first.
        candidates[:1] if len(names) == 2 else candidates,
    ):
        if len(chosen) == 1:
            return chosen[0]
    if not candidates:
        raise InputError("no column holds times; write them as 2026-03-01T09:00:00Z or in epoch seconds")
    raise InputError(f'{" and ".join(shown[n] for n in candidates)} hold times; head only the one to read "time"')


def _value_column(candidates: list[int], names: list[str], shown: list[str], slot: str, headed: bool) -> int:
    for wanted in ({_name(PLACEHOLDER.sub("", slot))} - {""}, _VALUE_NAMES):
        named = [n for n, name in enumerate(names) if name in wanted]
        # A column of labels may have such a name too.
        named = [n for n in named if n in candidates or not candidates]
        if len(named) == 1:
            return named[0]
    plain = [n for n in candidates if not headed or names[n] not in _INDEX_NAMES] or candidates
    if len(plain) == 1:
        return plain[0]
    if not plain:
        raise InputError("no column holds numbers")
    raise InputError(
        f"{' and '.join(shown[n] for n in plain)} hold numbers; "
        'head the one to read "value", or give the slot the name of that column'
    )
