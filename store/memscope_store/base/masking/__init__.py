"""Find credentials, and mask them at equal byte length so that receipts keep their offsets.

`scanning` finds keywords in one pass, and asks the finder of each what stands beside it: `shapes`, `commands`, or for
a name such as "password" `settings`, `layouts`, `speech` and last `nearby`. `values` tells how far a value goes, and
`judging` whether it is one.
"""

import re
from collections.abc import Callable, Collection
from functools import cache

from memscope_store.base.private import hide_private, starred, stars

# Bounded, so that a dump of thousands of tokens is not searched thousands of times.
_MOST_RECURRING = 100
_MOST_PASSES = 4
_SHORTEST_RECURRING = 4
_LONGEST_WORD = 15


def find_secrets(text: str) -> list[str]:
    spans = _scanner()(text)
    return [text[start:end] for start, end in spans] if spans else []


def mask(text: str, known: Collection[str] = ()) -> str:
    """Hide private parts, the credentials wherever they recur in the text, and those `known` from elsewhere."""
    text = hide_private(text)
    # Stars change what their neighbours look like, and masking a masked text must leave it as it is.
    for _ in range(_MOST_PASSES):
        if not (spans := _scanner()(text)) and not known:
            break
        text = hide_known(starred(text, spans), [*known, *(text[start:end] for start, end in spans)])
        known = ()
    return text


def hide_known(text: str, secrets: Collection[str]) -> str:
    """One that could be a word or a number is hidden only where it stands alone: "sword" is part of "password"."""
    # A closing "!" may have been the sentence's.
    forms = dict.fromkeys(form for secret in secrets for form in (secret, secret.rstrip("!?")))
    for secret in sorted(list(forms)[:_MOST_RECURRING], key=len, reverse=True):
        if len(secret) < _SHORTEST_RECURRING or secret not in text:
            continue
        if could_be_ordinary(secret):
            word = re.escape(secret)
            text = re.sub(rf"{word}(?<![A-Za-z0-9]{word})(?![A-Za-z0-9])", stars(secret), text)
        else:
            text = text.replace(secret, stars(secret))
    return text


def could_be_ordinary(secret: str) -> bool:
    word = secret.rstrip("!?")
    return len(word) <= _LONGEST_WORD and (word.isalpha() or word.isdigit())


@cache
def _scanner() -> Callable[[str], list[tuple[int, int]]]:
    from memscope_store.base.masking.scanning import Scanner

    return Scanner().spans
