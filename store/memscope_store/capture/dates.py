"""The days that a statement points to: when "tomorrow" was, and when talk of the future runs out."""

import calendar
import re
from datetime import date, timedelta

from memscope_store.capture import diary_lines
from memscope_store.capture.english.kinds import WEEKDAYS

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{diary_lines.MONTH})"
_LOOKS_AHEAD = re.compile(
    r"\b(?:until|till|through|deadline|due(?! to (?!be|start|end|expire|arrive|launch|ship))"
    r"|expires?|ends|starts|begins|scheduled|booked|planned"
    r"|planning|plans|will"
    r"|upcoming|appointment|tomorrow|tonight|(?:next|this) (?:week|weekend|month|[a-z]+day))\b"
)
# A yearly date never runs out, and a record of the past never looked ahead.
_TIMELESS = re.compile(r"\b(?:every|each|annual(?:ly)?|yearly|birthday|anniversary|was|were|had|did|missed)\b")
_ISO = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")
_WRITTEN = re.compile(
    rf"\b(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?{_MONTH}\b\.?(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b(?!:))?"
    r"(?:,? (?P<year>\d{4})\b)?"
)
_RELATIVE = {"tonight": 1, "tomorrow": 1, "this weekend": 7, "this week": 7, "next week": 14, "next month": 62}
_DAYS_AHEAD = {"tonight": 0, "tomorrow": 1, "tmrw": 1, "the day after tomorrow": 2}
_NEAR_DAY = re.compile(
    rf"\b(?:{'|'.join(sorted(_DAYS_AHEAD, reverse=True))}"
    rf"|(?:next|this(?: coming)?) (?P<weekday>{'|'.join(WEEKDAYS)}))\b"
    r"(?!['’]| \(\d)",
    re.IGNORECASE,
)
_ONWARDS = re.compile(r"\b(?:from|since|starting|as of|effective) (?:on )?$")
_LONGEST_READ = 600


def lapse(text: str, said: date | None) -> date | None:
    """The last day that the text looks ahead to. None if it names none, or one already past when it was said."""
    plain = text[:_LONGEST_READ].lower()
    if not _LOOKS_AHEAD.search(plain) or _TIMELESS.search(plain):
        return None
    if diary_lines.is_diary_line(plain) or diary_lines.is_deed(plain) or diary_lines.dates_a_deed(plain):
        return None
    days = [_day(*map(int, found.groups())) for found in _ISO.finditer(plain) if _is_limit(plain, found.start())]
    days += [_written(found, said) for found in _WRITTEN.finditer(plain) if _is_limit(plain, found.start())]
    if said and not any(days):
        reach = (n for words, n in _RELATIVE.items() if words in plain and _is_limit(plain, plain.index(words)))
        days = [said + timedelta(n) for n in reach]
    last = max(filter(None, days), default=None)
    return last if last and (said is None or last >= said) else None


def _is_limit(text: str, position: int) -> bool:
    return not _ONWARDS.search(text, max(position - 16, 0), position)


def _written(found: re.Match[str], said: date | None) -> date | None:
    month, day = _MONTHS.index(found["month"][:3]) + 1, int(found["before"] or found["after"] or 0)
    if found["year"]:
        return _day(int(found["year"]), month, day)
    if not said or (found["month"] in ("may", "mar") and not day):
        return None
    this_year = _day(said.year, month, day)
    return this_year if this_year and this_year >= said else _day(said.year + 1, month, day)


def _day(year: int, month: int, day: int) -> date | None:
    """With no day, the month's last."""
    try:
        return date(year, month, day or calendar.monthrange(year, month)[1])
    except ValueError:
        return None


def with_days(text: str, said: date) -> str:
    """The text with the day that each "tomorrow" or "next Tuesday" stood for when it was said."""

    def dated(found: re.Match[str]) -> str:
        word = found["weekday"] and found["weekday"].lower()
        # Taken as the first such day to come, which is what most people mean.
        ahead = (WEEKDAYS.index(word) - said.weekday() - 1) % 7 + 1 if word else _DAYS_AHEAD[found[0].lower()]
        ahead %= 7 if found[0][:4].lower() == "this" else 8
        return f"{found[0]} ({said + timedelta(ahead)})"

    return _NEAR_DAY.sub(dated, text)
