"""Time zones as tables name them: beside a time, or once in its column's heading."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from memscope_store.base.errors import InputError, excerpt

_NAMES_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "MDT", -5: "EST", -4: "EDT", -3.5: "NST",
    -3: "ADT BRT", -2.5: "NDT", 0: "Z UT UTC GMT WET", 1: "CET MEZ WEST BST WAT", 2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK EAT IDT", 5: "PKT", 7: "WIB ICT", 8: "HKT SGT AWST", 9: "JST KST", 9.5: "ACST", 10: "AEST",
    10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
_REGIONS = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
# People write these all year round for the place's clock, and programs only for the fixed offset.
_PLACES = {
    "America/Anchorage": "AKST AKDT", "America/Los_Angeles": "PST PDT", "America/Denver": "MST MDT",
    "America/New_York": "EST EDT", "America/St_Johns": "NST NDT", "Europe/Lisbon": "WET WEST", "Europe/London": "BST",
    "Europe/Berlin": "CET CEST MEZ MESZ", "Europe/Athens": "EET EEST", "Australia/Adelaide": "ACST ACDT",
    "Australia/Sydney": "AEST AEDT", "Pacific/Auckland": "NZST NZDT",
}  # fmt: skip
_PLACE_OF = {name: place for place, names in _PLACES.items() for name in names.split()}
_AMBIGUOUS = {
    "CST": "the central US (-06:00), China (+08:00) or Cuba (-05:00)",
    "CDT": "the central US (-05:00) or Cuba (-04:00)",
    "IST": "India (+05:30), Ireland (+01:00) or Israel (+02:00)",
    "AST": "the Atlantic (-04:00) or Arabia (+03:00)",
    "GST": "the Gulf (+04:00) or South Georgia (-02:00)",
    "SST": "Samoa (-11:00) or Singapore (+08:00)",
}
_FIX = "write an offset such as +01:00, or a name such as Europe/Berlin"

_SIGNED = r"([-+])([01]?\d)(?::?([0-5]\d))?"
_OFFSET = re.compile(rf"(?:UTC|GMT)? ?{_SIGNED}", re.IGNORECASE)
_PLACE = r"[A-Za-z]+(?:/[A-Za-z][\w+-]*){1,2}"
_CLOCK = r"(?:\d:\d\d(?::\d\d)?+|T\d{4,6}+|\d(?= ?[ap]\.?m))(?:[.,]\d+)?+(?: ?[ap]\.?m\b\.?)?+"
# An offset settles it, whatever name follows.
_ZONED = re.compile(
    rf"(?P<moment>.*?{_CLOCK}) ?"
    rf"(?:(?P<offset>{_OFFSET.pattern})(?: ?[(\[][^()]*[)\]]| [a-z]+)?|[(\[]?(?P<name>{_PLACE}|[a-z]{{1,5}})[)\]]?)",
    re.IGNORECASE,
)
_IN_HEADING = re.compile(rf"(?i:UTC|GMT) ?{_SIGNED}|[-+]\d\d:?\d\d|{_PLACE}|[A-Za-z]{{3,}}|[A-Z]{{2}}")


def parted(cell: str) -> tuple[str, str]:
    """A cell's date and time, and what stands in the place of a zone."""
    match = _ZONED.fullmatch(cell)
    return (match["moment"], match["offset"] or match["name"]) if match else (cell, "")


def is_zone(word: str) -> bool:
    return word.upper() in _AMBIGUOUS or _zone(word) is not None


def zone_in(heading: str) -> str:
    return next((match[0] for match in _IN_HEADING.finditer(heading) if is_zone(match[0])), "")


def doubt_about(name: str) -> str | None:
    places = _AMBIGUOUS.get(name.upper())
    return places and f"the zone {excerpt(name)} could be that of {places}; {_FIX}"


def in_zone(wall_clock: datetime, name: str) -> datetime:
    if (zone := _zone(name)) is None:
        raise InputError(f"{excerpt(name)} is not a known time zone; {_FIX}", "at")
    moment = wall_clock.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise InputError(
            f"{moment:%Y-%m-%d %H:%M} came twice or never in {name}, as the clocks changed; give it an offset", "at"
        )
    if (place := _PLACE_OF.get(name.upper())) and (local := _zone(place)):
        # Both folds, since in the hour that comes twice the abbreviation tells which is meant.
        offsets = {wall_clock.replace(tzinfo=local, fold=fold).utcoffset() for fold in (0, 1)}
        if moment.utcoffset() not in offsets:
            raise InputError(
                f"{moment:%Y-%m-%d %H:%M} {name} could be {moment:%z} or the time in {place}, whose clocks differed "
                f"from {name} on that day; {_FIX}",
                "at",
            )
    return moment.astimezone(UTC)


@lru_cache(maxsize=256)
def _zone(name: str) -> tzinfo | None:
    if name.upper() in _HOURS:
        return timezone(timedelta(hours=_HOURS[name.upper()]))
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    if not re.fullmatch(_PLACE, place := _REGIONS.get(name, name)):
        return None
    try:
        return ZoneInfo(place)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
