"""Numbers and times as spreadsheets write them. A spelling that reads two ways is settled by its whole column."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime

from memscope_store.base import times
from memscope_store.base.errors import InputError, excerpt
from memscope_store.formats.tables import zones

BLANKS = frozenset(("", "-", "--", "—", "–", "na", "n/a", "#n/a", "null", "none", "\\n"))
# Home Assistant writes these while a sensor is away.
NO_READING = BLANKS | {"unavailable", "unknown"}
_AMOUNT = re.compile(
    r"(?P<sign>[-+]?)\s*(?P<before>[$€£¥₹]|[A-Z]{3} ?(?![.,]))?\s*(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?)(?P<exponent>[eE][-+]?\d+)?\s*(?P<after>[^\d\s.,:/+-][^\d\s]{0,9})?",
    re.ASCII,
)
_WITH_MARK = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{mark}]\d*)?")
    for mark, group in ((".", ","), (",", "."))
}
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity|∞)", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:[T, ]+(.*))?")
_COMPACT = re.compile(r"((?:19|20)\d\d[01]\d[0-3]\d)([0-2]\d[0-5]\d(?:[0-5]\d)?)")
_HALF_DAY = re.compile(r"(\d\d?)((?::\d\d){0,2}(?:\.\d+)?) ?([ap])\.?m\.?", re.IGNORECASE)
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[,. ]+", re.IGNORECASE)
# As the date command prints it: Mar 1 09:00:00 CET 2026.
_YEAR_AFTER_CLOCK = re.compile(r"([a-z]{3} +\d\d?) (\d\d?:.*) (\d{4})", re.IGNORECASE)
# Python would take 09.30 for 09:00 and a fraction of a second.
_DOTTED_CLOCK = re.compile(r"(?<=\d[ T])\d\d?\.\d\d(?:\.\d\d)?(?![\d.])")
_EPOCH = re.compile(r"\d{9,}([.,]\d+)?")
_MONTH_NAMED = re.compile(r"(.*[a-z]{3}.*?[ -](?:\d{4}|\d\d))(?:(?:,| at)? (\d\d?:.*))?", re.IGNORECASE)
_NAMED_FORMS = [form.replace("b", month) for form in ("%d %b %Y", "%b %d %Y", "%d %b %y") for month in "bB"]
CLOCK = re.compile(r"\d\d?(:\d\d| ?[ap]\.?m\b).*", re.IGNORECASE)
AM_OR_PM = re.compile(r"[ap]\.?m\.?", re.IGNORECASE)

# A line number and what stands there.
Cell = tuple[int, str]


def tidy(cell: str) -> str:
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_PLAIN)
    text = text.strip()
    # Both of these make a spreadsheet keep a cell as text.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


_PLAIN = str.maketrans({"−": "-", "’": "'", "\ufeff": None, "\u200b": None, "\u200e": None})


def is_number(cell: str) -> bool:
    return bool(_NOT_FINITE.fullmatch(cell) or _amounts(cell)[0])


def is_time(cell: str) -> bool:
    """Whatever its zone, so that one which is not known is reported as that."""
    for day_first in (True, False):
        with suppress(InputError):
            _wall_clock(_parted(cell)[0], day_first)
            return True
    return False


def number_reader(column: Sequence[Cell], delimiter: str) -> Callable[[str], float]:
    read = [(line, cell, *_amounts(cell)) for line, cell in column]
    certain = Counter(next(iter(amounts)) for _, _, amounts, _ in read if len(amounts) == 1)
    usual_unit = next(iter(Counter(unit for _, _, amounts, unit in read if amounts).most_common(1)), ("",))[0]
    # Semicolons part the cells where the comma is the decimal mark.
    mark = certain.most_common(1)[0][0] if certain else "," if delimiter == ";" else "."
    for line, cell, amounts, _ in read if len(certain) != 1 else ():
        if len(set(amounts.values())) > 1 and (certain or mark not in cell):
            raise InputError(
                f"line {line}: {excerpt(cell)} could be {' or '.join(f'{each:.12g}' for each in amounts.values())}; "
                "write the column without thousands separators, or with more or fewer than three decimals"
            )

    def number(cell: str) -> float:
        amounts, unit = _amounts(cell)
        if _NOT_FINITE.fullmatch(cell) or not all(map(math.isfinite, amounts.values())):
            raise InputError(f"value {excerpt(cell)} is not a finite number", "value")
        if not amounts:
            raise InputError(f"value {excerpt(cell)} is not a number", "value")
        if unit != usual_unit:
            others = f"are in {excerpt(usual_unit)}" if usual_unit else "have no unit"
            raise InputError(f"value {excerpt(cell)} is unlike the other rows, which {others}", "value")
        # With no doubtful cell in the column, a row that uses the other mark can mean only one thing.
        return amounts[mark] if mark in amounts else next(iter(amounts.values()))

    return number


def time_reader(column: Sequence[Cell], usual_zone: str = "") -> Callable[[str], int]:
    """`usual_zone` is that of the times which name none."""
    parted = {cell: _parted(cell) for _, cell in column}
    for line, cell in column:
        if doubt := zones.doubt_about(parted[cell][1] or usual_zone):
            raise InputError(f"line {line}: {doubt}")
    dates = [(line, cell, match) for line, cell in column if (match := _YEAR_LAST.fullmatch(parted[cell][0]))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for _, _, match in dates)
    month_first = any(int(match[3]) > 12 for _, _, match in dates)
    for line, cell, match in dates if day_first == month_first else ():
        if int(match[1]) != int(match[3]) and (day_first or max(int(match[1]), int(match[3])) <= 12):
            raise InputError(
                f"line {line}: {excerpt(cell)} could have the day or the month first, and the other rows "
                "do not settle it; write dates as 2026-03-01"
            )

    def instant(cell: str) -> int:
        moment, zone = parted[cell]
        as_utc = _wall_clock(moment, day_first)
        is_epoch = _EPOCH.fullmatch(moment) and not _COMPACT.fullmatch(moment)
        if is_epoch or (zone := zone or usual_zone) in ("", "Z"):
            return as_utc
        return times.parse_instant(zones.in_zone(times.to_datetime(as_utc), zone), "time")

    return instant


def _amounts(cell: str) -> tuple[dict[str, float], str]:
    """The number under each decimal mark that allows the spelling, and its unit."""
    owed = cell.startswith("(") and cell.endswith(")")
    if not (match := _AMOUNT.fullmatch(cell[1:-1] if owed else cell)):
        return {}, ""
    digits, amounts = match["digits"], {}
    sign = "-" if owed or "-" in (match["sign"], match["inner"]) else ""
    for mark, form in _WITH_MARK.items():
        if form.fullmatch(digits):
            whole, _, fraction = digits.partition(mark)
            amounts[mark] = float(f"{sign}0{''.join(filter(str.isdigit, whole))}.{fraction}{match['exponent'] or ''}")
    return amounts, (match["before"] or "").strip() + (match["after"] or "")


def _parted(cell: str) -> tuple[str, str]:
    cell = _DOTTED_CLOCK.sub(lambda match: match[0].replace(".", ":"), cell, count=1)
    if cell[:1].isalpha():
        cell = cell[weekday.end() :] if (weekday := _WEEKDAY.match(cell)) else cell
        if match := _YEAR_AFTER_CLOCK.fullmatch(cell):
            cell = f"{match[1]} {match[3]} {match[2]}"
    return zones.parted(cell)


def _wall_clock(cell: str, day_first: bool) -> int:
    if not cell:
        raise InputError("the time is missing", "at")
    try:
        return times.parse_instant(_year_first(cell, day_first), "time")
    except (InputError, ValueError):
        raise InputError(
            f"{excerpt(cell)} is not a time; write it as 2026-03-01T09:00:00Z or in epoch seconds", "at"
        ) from None


def _year_first(cell: str, day_first: bool) -> str:
    text = _HALF_DAY.sub(_whole_day, cell) if cell[-1] in "mM." else cell
    if match := _COMPACT.fullmatch(text):
        return f"{match[1]}T{match[2]}"
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        year = datetime.strptime(match[4], "%y").year if len(match[4]) == 2 else match[4]
        return f"{year}-{month}-{day} {match[5] or ''}"
    if not text[:4].isdigit() and (match := _MONTH_NAMED.fullmatch(text)):
        for form in _NAMED_FORMS:
            with suppress(ValueError):
                named = datetime.strptime(" ".join(re.findall(r"\w+", match[1])), form)
                return f"{named:%Y-%m-%d} {match[2] or ''}"
    return text.replace(",", ".") if text[:9].isdigit() else text


def _whole_day(match: re.Match[str]) -> str:
    if not 1 <= int(match[1]) <= 12:
        raise ValueError(match[0])
    return f"{int(match[1]) % 12 + 12 * (match[3].lower() == 'p'):02}{match[2] or ':00'}"
