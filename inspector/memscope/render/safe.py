"""Stored text as harmless text. Everything that came from a store passes through here before a terminal sees it."""

import re

from memscope_store.model.turns import Value, show_value

# Controls, direction marks and overrides, line separators, surrogates, and characters that hide text.
_ACTIVE = (
    "\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e007f"
)
_IN_LINE = re.compile(f"[\0-\x1f{_ACTIVE}]")
_IN_BLOCK = re.compile(f"[\0-\t\x0b-\x1f{_ACTIVE}]")
_CONTROL_PICTURES = 0x2400


def _mark(match: re.Match[str]) -> str:
    code = ord(match[0])
    return {9: " ", 10: "↵"}.get(code) or (chr(_CONTROL_PICTURES + code) if code < 32 else f"‹U+{code:04X}›")


def line(value: Value | None, longest: int | None = None) -> str:
    text = show_value(value)
    if longest is not None and len(text) > longest:
        text = text[:longest] + "…"
    return _IN_LINE.sub(_mark, text)


def block(text: str) -> str:
    """Like `line`, but line breaks stay."""
    return _IN_BLOCK.sub(_mark, text.replace("\r\n", "\n"))


def json_text(encoded: str) -> str:
    """The same JSON value, with the characters that a terminal would obey written as escapes."""

    def escape(match: re.Match[str]) -> str:
        units = match[0].encode("utf-16-be", "surrogatepass").hex()
        return "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4))

    return re.sub(f"[{_ACTIVE}]", escape, encoded)
