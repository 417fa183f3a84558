"""Where a credential comes up again with nothing to name it, and where the same letters are only a word."""

import re
from collections.abc import Collection

from memscope_store.base.masking.vocabulary import SHARED_ACCOUNTS
from memscope_store.base.patterns import lazy
from memscope_store.base.private import stars

# Bounded, so that a dump of thousands of tokens is not searched thousands of times.
MOST_RECURRING = 100
_SHORTEST, _LONGEST_WORD, _LONGEST_COMMON_NUMBER, _REACH = 4, 15, 5, 60
_WORDS = lazy(r"[^\W\d_]+(?:[-_ ][^\W\d_]+)?|\d+")
# After an article, as part of a path or a longer name, or as another setting's value.
_BEFORE_A_NAME = lazy(
    r"""(?:\b(?:the|an?|our|my|port|cd)\ [`*]{0,2} | \w[/_.@-] | //
      | (?:user|name|db|database|image|host|port|project|service)["'`*]{0,3}(?:\ is|\ ?[:=])\ ?["'`*]{0,3}
      | (?:\ -[ud]|\buser|\bdatabase)\ [`"']? | ^\#+\ )$""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER_A_NAME = lazy(r"/|[_.:@-]\w")
_BEFORE_A_VALUE = lazy(
    r"""(?:\b(?:use|using|try|tried|enter|type|typed|it['’]s|it\ is|it\ was|(?:it|that)\ to|saved?|noted|remember):?\ |
        \b(?:pass(?:word|phrase|code)|pin|(?:log|sign)(?:ged|ed|ging|ing)?[ -]?in|unlock\w*)\b[^.\n]*
      | (?:^|[,:.!]\ )\W{0,3}(?P<opens>)$ )\W{0,2}$""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER_A_VALUE = lazy(r"\W{0,2}(?:$|[.,!?\n]| (?:is|was|it is|works|worked|didn|doesn|did|does)\b)")


def hide_known(text: str, secrets: Collection[str]) -> str:
    """One that could be a word or a number is hidden only where it stands alone: "sword" is part of "password"."""
    # A closing "!" may have been the sentence's.
    forms = dict.fromkeys(form for secret in secrets for form in (secret, secret.rstrip("!?")))
    for secret in sorted(list(forms)[:MOST_RECURRING], key=len, reverse=True):
        if len(secret) < _SHORTEST or secret not in text:
            continue
        if could_be_ordinary(secret):
            text = re.sub(_alone(secret), stars(secret), text)
        else:
            text = text.replace(secret, stars(secret))
    return text


def could_be_ordinary(secret: str) -> bool:
    word = secret.rstrip("!?")
    return len(word) <= _LONGEST_WORD and bool(_WORDS().fullmatch(word))


def is_a_name(secret: str, text: str) -> bool:
    """Whether it is also what something is called, as a project's name is when it serves as its local password."""
    if not could_be_ordinary(secret) or (secret.isdigit() and len(secret) > _LONGEST_COMMON_NUMBER):
        return False
    return secret.lower() in SHARED_ACCOUNTS or any(
        _BEFORE_A_NAME().search(before) or _AFTER_A_NAME().match(after) for before, after in _settings(secret, text)
    )


def recurs(secret: str, text: str, *, expected: bool = False) -> bool:
    """Whether to hide it in this text. A word has to be used as a credential is, unless it is `expected` here."""
    if not could_be_ordinary(secret) or (secret.isdigit() and len(secret) > _LONGEST_COMMON_NUMBER):
        return True
    if is_a_name(secret, text):
        return False
    return expected or any(
        (cue := _BEFORE_A_VALUE().search(before)) and (cue["opens"] is None or _AFTER_A_VALUE().match(after))
        for before, after in _settings(secret, text)
    )


def _settings(secret: str, text: str) -> list[tuple[str, str]]:
    """What stands before the word on its line, and after it, at its first places."""
    if (word := secret.rstrip("!?")) not in text:
        return []
    places = zip(re.finditer(_alone(word), text), range(MOST_RECURRING), strict=False)
    return [
        (
            text[max(0, found.start() - _REACH) : found.start()].rpartition("\n")[2],
            text[found.end() : found.end() + _REACH],
        )
        for found, _ in places
    ]


def _alone(word: str) -> str:
    word = re.escape(word)
    return rf"{word}(?<![A-Za-z0-9]{word})(?![A-Za-z0-9])"
