"""What can be told cheaply about an outside memory: how long it should hold, and what is wrong with it."""

import re

from memscope_store import times
from memscope_store.formats.records import Record, instant, text_of
from memscope_store.masking import mask

_STATUS = re.compile(
    r"\b(?:currently|right now|at the moment|for now|today|tonight|tomorrow|this (?:week|morning|afternoon|sprint)"
    r"|in progress|out of office|on (?:leave|holiday|vacation)|is (?:working on|waiting|blocked|debugging|down))\b"
)
_STANDING = re.compile(
    r"\b(?:prefer|favou?rite|allerg|intoleran|birthday|born\b|name is|is (?:named|called)|pronouns|speaks|native|always"
    r"|never|must\b|(?:dis)?likes|loves|hates|enjoys|vegan|vegetarian|married|grew up|graduated|is from"
    r"|(?:wife|husband|son|daughter|sister|brother|mother|father)\b)"
    # Who someone is, and what has happened, do not go out of date.
    r"|^(?:(?:the )?user )?(?:is (?:an?|the) |(?:[a-z]{2,}[a-df-z]ed|went|met|bought|won|wrote|saw|took|had) )"
)
_LANE_CHARACTERS = 300
_CREDENTIALS = (
    (r"A[KS]IA", "AWS access key"),
    (r"gh[pousr]_|github_pat_", "GitHub token"),
    (r"glpat-", "GitLab token"),
    (r"xox.-|xapp-", "Slack token"),
    (r"eyJ", "JSON web token"),
    (r"[srp]k[-_]|AIza|SG\.|gsk_", "API key"),
)
_INTRODUCTIONS = (
    (r"PRIVATE KEY[ A-Z]*-----$", "private key"),
    (r"://[^\s/]*:$", "password in a URL"),
    (r"hooks\.slack\.com\S*$", "Slack webhook"),
    (r"pass|pwd?\b|\bpin\b", "password"),
    (r"key", "API key"),
    (r"token|bearer|authorization", "token"),
)


def lane_of(text: str) -> str | None:
    """From its words alone: parsing every memory of a large file would cost more than the rest of the import."""
    start = text[:_LANE_CHARACTERS].lower()
    return "status" if _STATUS.search(start) else "standing" if _STANDING.search(start) else None


def credential_kind(secret: str, text: str) -> str:
    before = text[: text.find(secret)][-60:]
    by_shape = (kind for start, kind in _CREDENTIALS if re.match(start, secret))
    by_words = (kind for words, kind in _INTRODUCTIONS if re.search(words, before, re.IGNORECASE))
    return next(by_shape, None) or next(by_words, "credential")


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
