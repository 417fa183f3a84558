"""What can be told cheaply about an outside memory: how long it should hold, and what is wrong with it."""

import re

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.capture.personal import is_personal
from memscope_store.formats.records import Record, instant, text_of

_STATUS_WORDS = frozenset(("currently", "today", "tonight", "tomorrow", "debugging", "temporarily"))
_STATUS_PHRASES = (
    "right now|at the moment|for now|this week|this morning|this afternoon|this sprint|in progress|out of office"
    "|on leave|on holiday|on vacation|is working on|is waiting|is blocked|is down"
)
_STANDING_TEXT = """
prefer prefers preferred preference favorite favourite likes dislikes loves hates enjoys allergic allergy intolerant
vegan vegetarian birthday born name named pronouns speaks native married graduated always never must
wife husband son daughter sister brother mother father
"""
_STANDING_WORDS = frozenset(_STANDING_TEXT.split())
_STATUS = re.compile(rf" (?:{_STATUS_PHRASES}) ")
# Who someone is, and what has happened, do not go out of date.
_SETTLED = re.compile(r" (?:(?:the )?user )?(?:is (?:an?|the|from)|[a-z]{2,}[a-df-z]ed|went|met|bought|won|grew) ")
_UNPUNCTUATED = bytes.maketrans(b".,;:!?()\"'\n", b" " * 11)
_LANE_CHARACTERS = 300


def lane_of(text: str) -> str | None:
    """From its words alone: parsing every memory of a large file would cost more than the rest of the import."""
    start = f" {text[:_LANE_CHARACTERS].lower().encode().translate(_UNPUNCTUATED).decode()} "
    words = start.split()
    if not _STATUS_WORDS.isdisjoint(words) or _STATUS.search(start):
        return "standing" if is_personal(text) else "status"
    return None if _STANDING_WORDS.isdisjoint(words) and not _SETTLED.match(start) else "standing"


def dated(record: Record, now: int) -> tuple[int | None, str | None]:
    """The record's time, or else a phrase that says what is impossible about the one it has."""
    if record.at is None or record.at == "":
        return None, None
    if (at := instant(record.at)) is None:
        flaw = "which is not a plausible time"
    elif at > now + times.DAY:
        flaw = "which is in the future"
    # SQLite's own times are cut to the second.
    elif record.born is not None and at + times.SECOND < (instant(record.born) or 0) <= now + times.DAY:
        flaw = f"before the memory was created ({text_of(record.born)})"
    else:
        return at, None
    return None, f"dated {mask(text_of(record.at))[:60]}, {flaw}"
