"""How far a value goes: to its closing quote, or to where the text around it takes over."""

import re
from collections.abc import Callable
from typing import NamedTuple

from memscope_store.base.patterns import lazy

Span = tuple[int, int]
# Takes the text and the place of a keyword in it.
Finder = Callable[[str, int], list[Span]]

# Only so much of a value is read before it is judged.
JUDGED = 256
_LONGEST_QUOTED = 8192
_LOOK_BACK = 200

_OPENER = lazy(
    r"""(?:[bruf@$](?=["']))?(\\{0,15})("{3}|'{3}|["'`“‘«„「]|&quot;|\*\*(?=[^\s*]{4,200}\*\*)|<!\[CDATA\[)"""
)
# As SQL and YAML write one, and as a shell does.
_QUOTE_INSIDE = lazy(r"'(?:\\')?'")
_CLOSERS = {"“": "”", "‘": "’", "«": "»", "„": "“", "「": "」", "<![CDATA[": "]]>"}
# Punctuation belongs to a password, unless it closes a string, a link or an element.
_CLOSING = r"""
    \\{0,15}+["'`](?:[\s,;)\]}>"'`\\]|[.:/](?!\w)|[^\x00-\x7f]|$) | ,\\{0,15}+["'] | \]\( | </ | <br | /> | &&\s
  | (?<=[a-z])\*\*(?:\s|$)
"""
# After `name=`, it may also begin the next setting of a query or a connection string.
_NEXT_SETTING = r"(?:[&;,]|\\u0026)[A-Za-z_][\w.-]{0,30}(?:\ [A-Za-z]{2,12})?=(?![=\s]|$)"
_CHARACTER = r"[^\s，。、；！（）”\u3040-\u30ff]"
_BARE = lazy(rf"(?:[A-Za-z0-9]++|\\\ (?=\w)|(?!{_CLOSING}){_CHARACTER})++", re.VERBOSE)
_BARE_IN_A_LIST = lazy(rf"(?:[A-Za-z0-9]++|\\\ (?=\w)|(?!{_CLOSING}|{_NEXT_SETTING}){_CHARACTER})++", re.VERBOSE)
_LAST_WORD_END = ".,;:\\"
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Value(NamedTuple):
    start: int
    end: int
    # Cut to the length that is judged.
    text: str
    quoted: bool = False


def value_at(text: str, at: int) -> Value | None:
    if opener := _OPENER().match(text, at):
        return _quoted(text, opener.end(), opener[1], opener[2])
    return _bare(text, at, at + JUDGED)


def whole(text: str, value: Value) -> list[Span]:
    """For a value that was judged a secret, and may be longer than what was read of it."""
    if not value.quoted and value.end - value.start > JUDGED - 16:
        value = _bare(text, value.start, len(text)) or value
    return [(value.start, value.end)]


def line_start(text: str, at: int) -> int:
    """Or a place some way back, on a long line."""
    floor = max(0, at - _LOOK_BACK)
    return text.rfind("\n", floor, at) + 1 or floor


def _bare(text: str, at: int, limit: int) -> Value | None:
    pattern = _BARE_IN_A_LIST if text.endswith(("=", "\\u003d"), 0, at) else _BARE
    if not (found := pattern().match(text, at, limit)):
        return None
    value = found[0].rstrip(_LAST_WORD_END)
    for _ in _BRACKETS:
        if (last := value[-1:]) not in _BRACKETS or value.count(_BRACKETS[last]) >= value.count(last):
            break
        value = value[:-1].rstrip(_LAST_WORD_END)
    return Value(at, at + len(value), value[:JUDGED]) if value else None


def _quoted(text: str, start: int, escapes: str, quote: str) -> Value | None:
    if _ends_a_string(text, start, escapes + quote):
        return None
    closer, limit = _CLOSERS.get(quote, quote), start + _LONGEST_QUOTED
    if len(quote) != len('"""') and (line_end := text.find("\n", start, limit)) >= 0:
        limit = line_end
    end = text.find(closer, start, limit)
    while end >= 0:
        if closer == "'" and end > start and (inner := _QUOTE_INSIDE().match(text, end)):
            end = inner.end() - 1
        elif _closes(text[max(start, end - 64) : end], len(escapes)):
            end -= len(escapes)
            return Value(start, end, text[start : min(end, start + JUDGED)], True)
        end = text.find(closer, end + 1, limit)
    return _bare(text, start, start + JUDGED)


def _closes(before: str, depth: int) -> bool:
    """A string that opened after `depth` backslashes closes after as many, beyond its own escaped backslashes."""
    return (len(before) - len(before.rstrip("\\"))) % (2 * depth + 2) == depth


def _ends_a_string(text: str, after: int, quote: str) -> bool:
    """As in input("Password: "), where the quote after the name opens nothing."""
    if text[after : after + 1].isalnum() or quote[-1] not in "\"'`":
        return False
    return text.count(quote, line_start(text, after), after) % 2 == 0
