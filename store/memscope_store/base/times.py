"""Instants are whole microseconds since 1970 in UTC inside the store, and datetimes outside it."""

import re
import time
from datetime import UTC, date, datetime, timedelta
from datetime import time as clock_time

from memscope_store.base.errors import InputError, excerpt

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
FOREVER = 2**62

When = datetime | date | str | int | float

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
# Zero and small numbers are placeholders or row counts, not times.
_EARLIEST, _LATEST = 365 * DAY, 7000 * 365 * DAY
_NUMBER = re.compile(r"\d{9,19}(\.\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(\d\d?)(:.*?))?\s*(?:UTC|GMT)?", re.IGNORECASE)
_DATE_ONLY = re.compile(r"\d{4}-\d\d-\d\d")


def now() -> int:
    return time.time_ns() // 1000


def to_datetime(instant: int) -> datetime:
    return _EPOCH + timedelta(microseconds=instant)


def maybe_datetime(instant: int | None) -> datetime | None:
    return None if instant is None else to_datetime(instant)


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def parse_instant(when: object, field: str = "at") -> int:
    """Read a time from data. One with no zone is UTC, so that a file means the same on every machine."""
    try:
        instant = _instant(when)
    except (ValueError, OverflowError):
        raise InputError(
            f"{field} {excerpt(when)} is not a time; write it as 2026-03-01T09:00:00Z or in epoch seconds", field
        ) from None
    if not _EARLIEST <= instant <= _LATEST:
        raise InputError(f"{field} {excerpt(when)} is not a plausible time", field)
    return instant


def parse_cursor(when: When, field: str = "as_of") -> int:
    """Read a time that a person asks about. A date is the end of that day; no zone means the local one."""
    if isinstance(when, str):
        try:
            text = when.strip()
            when = date.fromisoformat(text) if _DATE_ONLY.fullmatch(text) else when
            if isinstance(when, str) and not _NUMBER.fullmatch(text):
                when = datetime.fromisoformat(text)
        except ValueError:
            raise InputError(
                f"{field} {excerpt(when)} is not a date or time; write 2026-03-01 or 2026-03-01T09:00:00Z", field
            ) from None
    if isinstance(when, date) and not 1971 <= when.year <= 8000:
        raise InputError(f"{field} must lie between the years 1971 and 8000", field)
    if isinstance(when, datetime):
        return parse_instant(when if when.tzinfo else to_datetime(_local_instant(when)), field)
    return day_end(when) if isinstance(when, date) else parse_instant(when, field)


def local_day(instant: int) -> date:
    return to_datetime(instant).astimezone().date()


def day_start(day: date) -> int:
    """Where the clocks skip midnight, that is when they jump. A day that was skipped whole starts with the next."""
    return _local_instant(datetime.combine(day, clock_time()))


def day_end(day: date) -> int:
    return day_start(day + timedelta(days=1)) - 1


def existing_day(day: date, *, forward: bool) -> date:
    """The day itself or, if the local zone skipped it, the one after or before."""
    return local_day(day_start(day) if forward else day_end(day))


def span(length: int) -> str:
    """A length of time in its largest short unit: 5d, 3w, 4mo."""
    days = length // DAY
    if days < 14:
        return f"{days}d"
    if days < 91:
        return f"{days // 7}w"
    return f"{days // 30}mo" if days < 730 else f"{days // 365}y"


def age(length: int) -> str:
    return "today" if length < DAY else f"{span(length)} ago"


def duration(length: int) -> str:
    """A length of time for a sentence: 43 days, 1 hour."""
    for size, unit in ((DAY, "day"), (HOUR, "hour"), (60 * SECOND, "minute")):
        if length >= size:
            count = (length + size // 2) // size
            return f"{count} {unit}{'' if count == 1 else 's'}"
    return "moments"


def _local_instant(wall_clock: datetime) -> int:
    # Not astimezone(), which before Python 3.12 puts a time that the clocks skipped before their jump.
    return round(wall_clock.replace(microsecond=0).timestamp()) * SECOND + wall_clock.microsecond


def _instant(when: object) -> int:
    if isinstance(when, str):
        text = when.strip()
        when = float(text) if _NUMBER.fullmatch(text) else _from_text(text)
    if isinstance(when, datetime):
        return ((when if when.tzinfo else when.replace(tzinfo=UTC)) - _EPOCH) // _TICK
    if isinstance(when, date):
        return (datetime.combine(when, clock_time(), UTC) - _EPOCH) // _TICK
    if isinstance(when, bool) or not isinstance(when, int | float):
        raise ValueError(when)
    # Seconds, milliseconds, microseconds and nanoseconds of any plausible date do not overlap.
    for limit, scale in ((1e11, SECOND), (1e14, 1000), (1e17, 1)):
        if when < limit:
            return round(when * scale)
    return int(when) // 1000


def _from_text(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if not (match := _YEAR_FIRST.fullmatch(text)):
            raise
    year, month, day, hour, rest = match.groups()
    clock = f"T{int(hour):02}{rest.replace(' ', '').upper()}" if hour else ""
    return datetime.fromisoformat(f"{year}-{int(month):02}-{int(day):02}{clock}")
