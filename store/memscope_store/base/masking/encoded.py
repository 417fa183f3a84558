"""Base64 of a file of settings, found by how the name of a credential comes out in it."""

import binascii
import re
from base64 import b64encode

from memscope_store.base.masking import find_secrets
from memscope_store.base.masking.values import Finder, Span
from memscope_store.base.patterns import lazy

_NAMES = ("PASSWORD", "password", "SECRET", "secret", "_TOKEN", "API_KEY", "api_key", "PRIVATE KEY")
# Tools wrap it at 64 or 76 characters.
_RUN = lazy(
    r"(?:(?:[A-Za-z0-9+/]{76}|[A-Za-z0-9+/]{64})\r?\n(?=[A-Za-z0-9+/]+=*\r?$))*+[A-Za-z0-9+/]++={0,2}", re.MULTILINE
)
_REACH = 8192


def _spellings(name: str) -> list[str]:
    """One for each place in a group of three bytes, without the characters that its neighbours share."""
    return [
        b64encode(bytes(lead) + name.encode()).decode()[(0, 2, 3)[lead] : (lead + len(name)) * 4 // 3]
        for lead in range(3)
    ]


def _finder(spelling: str) -> Finder:
    def find(text: str, at: int) -> list[Span]:
        if not text.startswith(spelling, at):
            return []
        runs = _RUN().finditer(text, max(0, at - _REACH), at + _REACH)
        run = next(run for run in runs if run.end() > at)
        letters = "".join(run[0].split()).rstrip("=")
        try:
            plain = binascii.a2b_base64(f"{letters}==").decode()
        except ValueError:
            return []
        return [run.span()] if find_secrets(plain) else []

    return find


FINDERS = tuple((each.lower(), _finder(each)) for name in _NAMES for each in _spellings(name))
