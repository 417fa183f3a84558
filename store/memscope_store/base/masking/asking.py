"""A credential that is named only by the turn before, which asked for it."""

import re

from memscope_store.base.patterns import lazy

_NAME = r"(?:pass(?:word|phrase|code)|(?:api|access|secret|licen[cs]e)[ _]key|token|secret)"
_ASKS = lazy(
    rf"""\b(?:what(?:['’]s|\ is)|send|paste|give|provide|share|enter|tell\ me|need)(?:\ [\w'-]{{1,30}}){{0,5}}
    \ {_NAME}(?:[?.:,!]|$|\ (?:for|to|so|here|please|of|and)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_ANSWER = lazy(
    r"""(?:(?:sure|ok|okay|yes|yep|here(?:\ you\ go|\ you\ are|\ it\ is)?|it['’]?s|it\ is|try|use)[,:.!]?\s+){0,3}
    ["'`]?(\S{6,400}?)["'`]?\.?(?:,?\ thanks\W?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_END = 200


def asks_for_one(body: bytes) -> bool:
    end = body[-_END:].decode(errors="ignore").lower()
    return any(word in end for word in ("pass", "key", "token", "secret")) and bool(_ASKS().search(end))


def answered(text: str) -> tuple[str, ...]:
    """The value, where the turn is little else."""
    from memscope_store.base.masking.by_length import looks_chosen_alone

    found = _ANSWER().fullmatch(text.strip())
    return (found[1],) if found and looks_chosen_alone(found[1]) else ()
