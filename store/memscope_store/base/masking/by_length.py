"""What the stars of a stored turn still tell of a credential, which is its length, and the words that could be it."""

import re
from collections.abc import Iterator

from memscope_store.base.masking import find_secrets
from memscope_store.base.masking.judging import Place, is_secret
from memscope_store.base.masking.names import Kind
from memscope_store.base.masking.values import Value
from memscope_store.base.masking.vocabulary import is_ordinary
from memscope_store.base.patterns import lazy

_STARS = lazy(r"(?<!\*)\*{4,400}+(?!\*)")
_MADE_UP, _MADE_UP_PIN = "q8Zr41LmT0xWv7Kd", "4821"
_REACH, _MOST_RUNS, _SHORTEST_TOKEN = 200, 32, 20
_WORD = lazy(r"""[^\s"'`“”‘’]{4,}""")
_PART = lazy(r"[^=:/,;()<>\[\]{}|\\]{6,}")
# A commit's id, short or whole; an id that says whose it is; a version or a file.
_NO_CREDENTIAL = lazy(
    r"[0-9a-f]{1,12}|[0-9a-f]{40}|(?:toolu|call|msg|req)_\w+|[a-z0-9]+(?:[-_.][a-z0-9]{1,12})+|.*\*\*.*"
)
_TAKEN_UP = lazy(
    r"""(?:\b(?:use|using|try|enter|type|saved?|noted|[Gg]ot\ it|remember)[:,]?\ ["'`“]? | ["`“](?=\w+["`”]))
    ([a-z]{6,15}|\d{4,15})(?=["'`”]?(?:$|[.,!\n]|\ (?:as|for|from|to|when|next|now|then)\b))""",
    re.VERBOSE,
)


def hidden_lengths(text: str) -> set[int]:
    """Of the runs of stars that stand where a credential would, or in a sentence where a vendor's token could."""
    lengths = set()
    for run, _ in zip(_STARS().finditer(text), range(_MOST_RUNS), strict=False):
        before, after = text[max(0, run.start() - _REACH) : run.start()], text[run.end() : run.end() + _REACH]
        line = before.rpartition("\n")[2]
        if before.endswith(">") and "<private" in line.lower():
            continue
        is_token = len(run[0]) >= _SHORTEST_TOKEN and any(map(str.isalpha, line)) and not line.endswith("] ")
        if is_token or any(made in find_secrets(before + made + after) for made in (_MADE_UP, _MADE_UP_PIN)):
            lengths.add(len(run[0]))
    return lengths


def chosen_words(text: str) -> Iterator[str]:
    """Those that look chosen or generated, whole and as parts of a setting or an address."""
    for word in dict.fromkeys(_WORD().findall(text)):
        if word.isalpha() and word[1:].islower():
            continue
        bare = word.lstrip("(*").rstrip(".,;:*")
        for form in dict.fromkeys((bare, bare.rstrip("!?)"), *(part.rstrip(".") for part in _PART().findall(bare)))):
            if looks_chosen_alone(form):
                yield form


def words_taken_up(text: str) -> Iterator[str]:
    """Plain words and numbers that a reply treats as a value: "I will use swordfish"."""
    return (word for word in _TAKEN_UP().findall(text) if not is_ordinary(word))


def looks_chosen_alone(word: str) -> bool:
    if _NO_CREDENTIAL().fullmatch(word) or (len(word) < _SHORTEST_TOKEN and ("/" in word or "=" in word)):
        return False
    return is_secret(Value(0, len(word), word[:256], quoted=True), Kind.PASSWORD, Place.NEAR)
