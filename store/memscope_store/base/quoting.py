"""Any text as one printable literal, which stays text wherever it is pasted."""

import json
import re
import shlex

# These would run a command if a call were pasted into a shell by mistake.
_SUBSTITUTION = re.compile(r"`|\$(?=[({\[])")


def toml_string(text: str) -> str:
    return "".join(char if char.isprintable() else _escape(char) for char in json.dumps(text, ensure_ascii=False))


def python_string(text: str) -> str:
    return _SUBSTITUTION.sub(lambda found: _escape(found[0]), toml_string(text))


def json_literal(value: object) -> str:
    encoded = json.dumps(value, ensure_ascii=False)
    printable = "".join(char if char.isprintable() else _json_escape(char) for char in encoded)
    return _SUBSTITUTION.sub(lambda found: _escape(found[0]), printable)


def shell_word(text: str) -> str:
    """A terminal obeys a pasted control character even inside quotes, so those are written as escapes."""
    if text.isprintable() and "\\" not in text:
        return shlex.quote(text)
    # With no quote or backslash of the text's left inside, a shell that lacks $'...' still sees one word.
    parts = (char if char.isprintable() and char not in "'\\" else _bytes(char) for char in text)
    return f"$'{''.join(parts)}'"


def _escape(char: str) -> str:
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def _json_escape(char: str) -> str:
    return _escape(char) if ord(char) <= 0xFFFF else json.dumps(char)[1:-1]


def _bytes(char: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in char.encode(errors="replace"))
