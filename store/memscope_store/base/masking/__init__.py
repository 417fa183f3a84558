"""Find credentials, and mask them at equal byte length so that receipts keep their offsets.

`scanning` finds keywords in one pass, and asks the finder of each what stands beside it: `shapes`, `commands`, or for
a name such as "password" `settings`, `layouts`, `speech`, `plainly` and last `nearby`. `values` tells how far a value
goes, `judging` whether it is one, and `recurring` where else it is hidden.
"""

from collections.abc import Callable, Collection
from functools import cache

from memscope_store.base.masking.recurring import MOST_RECURRING, hide_known, recurs
from memscope_store.base.private import hide_private, starred

__all__ = ["Scan", "find_secrets", "hide_known", "mask", "mask_credentials", "secret_spans"]

_MOST_PASSES = 4

Scan = Callable[[str], list[tuple[int, int]]]


def secret_spans(text: str) -> list[tuple[int, int]]:
    """In order, and apart."""
    return _scanner()(text)


def find_secrets(text: str) -> list[str]:
    spans = _scanner()(text)
    return [text[start:end] for start, end in spans] if spans else []


def mask(text: str, known: Collection[str] = ()) -> str:
    """Hide private parts, the credentials wherever they recur in the text, and those `known` from elsewhere."""
    return mask_credentials(hide_private(text), known)


def mask_credentials(text: str, known: Collection[str] = (), scan: Scan = secret_spans) -> str:
    # Stars change what their neighbours look like, and masking a masked text must leave it as it is.
    for _ in range(_MOST_PASSES):
        if not (spans := scan(text)) and not known:
            break
        own = dict.fromkeys(text[start:end] for start, end in spans)
        text, secrets = starred(text, spans), list(dict.fromkeys([*known, *own]))[:MOST_RECURRING]
        text = hide_known(text, [secret for secret in secrets if recurs(secret, text, expected=secret not in own)])
        known = ()
    return text


@cache
def _scanner() -> Scan:
    from memscope_store.base.masking.scanning import Scanner

    return Scanner().spans
