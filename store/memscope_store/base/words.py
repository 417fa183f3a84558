"""Text as search terms, for the full-text indexes and for ranking."""

import re
import unicodedata
from functools import lru_cache

# Scripts written without spaces are searched by character.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff])")
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_CONTRACTION = re.compile(r"['’](?:s|re|ve|ll|d|m|t)\b")
_FILLER_TEXT = """
a about again all also am an and any are as at be been being but by can could did do does for from had has have he her
here him his how i if in into is it its just me my now of on or our ours please she should so still than that the their
them then there these they this those to too us was we were what when where which who whom whose why will with would
you your
"""
FILLER = frozenset(_FILLER_TEXT.split())


def index_text(scope: int, text: str) -> str:
    """A document for an index. The scope is a word of it, so that a search never reads other scopes' rows."""
    return f"{scope_word(scope)} {text if text.isascii() else ' '.join(words(text))}"


def scope_word(scope: int) -> str:
    return f"0scope{scope}"


def words(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
        text = _UNSPACED.sub(r" \1 ", text)
    return _WORD.findall(_CONTRACTION.sub("", text))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Enough to make deploys, deployed and deploying one term."""
    if len(word) < 4 or not word.isalpha():
        return word[:-1] if word == "use" else word
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for suffix in ("ing", "ed"):
        root = word.removesuffix(suffix)
        if root != word and len(root) > 1 and any(vowel in root for vowel in "aeiouy") and not word.endswith("eed"):
            return root[:-1] if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "lsf" else root
    return word[:-1] if word.endswith("e") and (len(word) > 3 or word == "use") else word


def terms(text: str) -> set[str]:
    return {stem(word) for word in words(text)}


def query_terms(text: str) -> dict[str, str]:
    """The telling words of a query, by their stem."""
    found = words(text)
    return {stem(word): word for word in [word for word in found if word not in FILLER] or found}
