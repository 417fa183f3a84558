"""A table of times and values, as people export it, read as a sensor's turns. Each row is its reading's receipt."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import IO

from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.base.text_files import open_text
from memscope_store.formats.records import Contents
from memscope_store.formats.tables.cells import NO_READING, number_reader, time_reader
from memscope_store.formats.tables.layout import Layout, Row, find_layout, rows_of
from memscope_store.formats.tables.series import Tell, by_slot, check_levels
from memscope_store.model.turns import Turn
from memscope_store.turns.parsing import parse_turn

_SUMMARY = re.compile(r"(grand |sub-?)?(totals?|sum|average|avg|mean|median|min|max|count)\W*", re.IGNORECASE)

# A row's time and value, or what is wrong with it.
_Reading = tuple[int, float] | InputError


def _unheard(sentence: str) -> None:
    """For a caller that has nobody to tell."""


def read_table(
    source: Path | IO[str], slot: str, scope: str | None = None, name: str | None = None, tell: Tell = _unheard
) -> Contents:
    return Contents(_name_of(source, name), turns=table_turns(source, slot, scope, name, tell))


def table_turns(
    source: Path | IO[str], slot: str, scope: str | None = None, name: str | None = None, tell: Tell = _unheard
) -> Iterator[tuple[str, Turn | InputError]]:
    """Each row's place, with its turn or what is wrong with it. A row with an empty value is no reading.

    What makes the whole table doubtful is raised: skipping bad rows must not turn a doubt into a guess.
    `tell` hears of rows that were left out, and of speakers or labels that were taken together.
    """
    name = _name_of(source, name)
    if not slot.strip():
        raise InputError("a table needs the name of the slot that its readings belong to", "slot")
    with open_text(source) if isinstance(source, Path) else source as file:
        lines = file.readlines()
    read: list[tuple[Row, str, _Reading]] = []
    try:
        layout = find_layout(lines, slot)
        rows = _body(lines, layout)
        read_time = time_reader([(row.line, layout.time_cell(row)) for row in rows], layout.zone)
        for own_slot, own_rows in by_slot(rows, layout, slot, tell).items():
            readings = _readings(own_rows, layout, read_time)
            values = [(row, found[1]) for row, found in readings if isinstance(found, tuple)]
            check_levels(values, layout, slot, tell)
            read += [(row, own_slot, found) for row, found in readings]
    except InputError as error:
        raise InputError(f"{name}{',' if str(error).startswith('line ') else ':'} {error}", error.field) from None
    for row, own_slot, found in read:
        turn = found if isinstance(found, InputError) else _turn(row, *found, own_slot, scope, row.cell(layout.speaker))
        yield f"{name}, line {row.line}", turn


def _readings(rows: list[Row], layout: Layout, read_time: Callable[[str], int]) -> list[tuple[Row, _Reading]]:
    """Of one series, oldest first."""
    read_number = number_reader([(row.line, row.cell(layout.value)) for row in rows], layout.delimiter)
    read: list[tuple[Row, _Reading]] = []
    for row in rows:
        try:
            _check_shape(row, layout)
            read.append((row, (read_time(layout.time_cell(row)), read_number(row.cell(layout.value)))))
        except InputError as error:
            read.append((row, error))
    return read[::-1] if _newest_first([found[0] for _, found in read if isinstance(found, tuple)]) else read


def _name_of(source: Path | IO[str], name: str | None) -> str:
    return name or (str(source) if isinstance(source, Path) else "the table")


def _body(lines: list[str], layout: Layout) -> list[Row]:
    heading = layout.header.cells if layout.header else None
    return [
        row
        for row in rows_of(lines, layout.delimiter)
        if row.line >= layout.first_line
        and not row.text.startswith("#")
        and (row.cells is None or not (row.cells == heading or _holds_no_reading(row, layout)))
    ]


def _holds_no_reading(row: Row, layout: Layout) -> bool:
    cells = row.cells or []
    if _SUMMARY.fullmatch(next(filter(None, cells), "")) and not row.cell(layout.time)[:1].isdigit():
        return True
    # A row that stops before its value and starts like data has been cut off, or has another delimiter.
    cut_off = len(cells) <= layout.value and row.text.lstrip('" ')[:1].isdigit()
    return row.cell(layout.value).lower() in NO_READING and not cut_off and not any(cells[layout.width :])


def _check_shape(row: Row, layout: Layout) -> None:
    if row.cells is None:
        raise InputError("a quotation mark is never closed")
    if any(row.cells[layout.width :]):
        hint = "; put a number that holds a comma in quotation marks" if layout.delimiter == "," else ""
        raise InputError(f"the row has {len(row.cells)} cells, and the table has {layout.width} columns{hint}")
    if len(row.cells) <= layout.value:
        raise InputError(f"the row ends before its value, which belongs in column {layout.value + 1}")


def _newest_first(instants: list[int]) -> bool:
    """Read as it stands, such an export would make every reading but the first a late one."""
    steps = [after < before for before, after in pairwise(instants) if after != before]
    return bool(steps) and instants[-1] < instants[0] and 2 * sum(steps) > len(steps)


def _turn(row: Row, at: int, value: float, slot: str, scope: str | None, speaker: str) -> Turn | InputError:
    claim = {"slot": slot, "value": value, "kind": "reading", "quote": row.text}
    when = times.iso(times.to_datetime(at))
    try:
        return parse_turn(
            {"text": row.text, "at": when, "role": "sensor", "scope": scope, "speaker": speaker, "claims": [claim]}
        )
    except InputError as error:
        return error
