"""What gives an erased text away short of a whole copy: its names, most of its words in a row, or its fingerprint."""

import re
from collections.abc import Iterator, Mapping
from hashlib import blake2b

from memscope_store.base.patterns import lazy
from memscope_store.base.words import FILLER
from memscope_store.redaction.spellings import Span, plain, spellings

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_WORD = lazy(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")
_SENTENCE_END = re.compile(r"[.!?\n]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CALENDAR = """
monday tuesday wednesday thursday friday saturday sunday january february march april june july august september
october november december
"""
_NO_NAMES = FILLER | {*_CALENDAR.split(), "user"}
_SHORTEST_NAME = 4
# The fingerprint of fewer words could be looked up in a dictionary.
_FEWEST_PRINTED = 3
_LONGEST_RUN = 4


def names_in(text: str, *, is_sentence: bool = True) -> set[str]:
    """Words with a capital that no sentence start explains, and long numbers or codes."""
    found, end = set(), 0
    for match in _WORD().finditer(text):
        word, opens = match[0], _SENTENCE_END.search(text, end, match.start()) if end else is_sentence
        is_name = any(map(str.isupper, word[1:] if opens else word))
        is_code = any(map(str.isdigit, word)) and not _YEAR.fullmatch(word)
        if len(word) >= _SHORTEST_NAME and (is_name or is_code) and word.lower().removesuffix("s") not in _NO_NAMES:
            found.add(word)
        end = match.end()
    return found


def runs_in(text: str) -> set[str]:
    """Each stretch with over half of the text's telling words. Of a long text, a few in a row are enough."""
    telling = [match for match in _WORD().finditer(text) if len(match[0]) > 1 or not match[0].isascii()]
    telling = [match for match in telling if match[0].lower() not in FILLER]
    length = min(max(len(telling) // 2 + 1, 2), _LONGEST_RUN)
    return {text[first.start() : last.end()] for first, last in zip(telling, telling[length - 1 :], strict=False)}


def fingerprint(text: str) -> tuple[int, str] | None:
    """The number and the digest of its words, whatever their case, markup and line breaks."""
    words = [plain(word) for word in _WORD().findall(text)]
    return (len(words), _digest(words)) if len(words) >= _FEWEST_PRINTED else None


def printed(text: str, prints: Mapping[int, set[str]]) -> Iterator[Span]:
    """Where the text has the words of a fingerprint. The digests are given by their number of words."""
    for spelling in spellings(text) if prints else ():
        found = list(_WORD().finditer(spelling.text))
        words = [plain(match[0]) for match in found]
        yield from spelling.origins([
            (found[start].start(), found[start + count - 1].end())
            for count, digests in prints.items()
            for start in range(len(words) - count + 1)
            if _digest(words[start : start + count]) in digests
        ])  # fmt: skip


def _digest(words: list[str]) -> str:
    return blake2b(" ".join(words).encode(errors="replace"), digest_size=8).hexdigest()
