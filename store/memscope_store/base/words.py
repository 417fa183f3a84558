"""Text as search terms, for the full-text indexes and for ranking."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable

import Stemmer  # type: ignore[import-not-found]

# Scripts written without spaces, and Korean with its particles, are searched by character.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff])")
_WORD = re.compile(r"[^\W_]+")
_ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_ONLY_RUNS = bytes(code if code > 127 or chr(code) in "'_" else _ONLY_WORDS[code] for code in range(256))
_ASCII = bytes(range(128))
_ACCENT = re.compile("[\u0300-\u036f]")
_CONTRACTION = re.compile(r"['’](?:s|re|ve|ll|d|m|t)\b")
_FILLER_TEXT = """
a about again all also am an and any are as at be been being but by can could did do does for from had has have he her
here him his how i if in into is it its just me my now of on or our ours please she should so still than that the their
them then there these they this those to too us was we were what when where which who whom whose why will with would
you your
"""
FILLER = frozenset(_FILLER_TEXT.split())
_IRREGULAR_TEXT = """
go went gone|get got gotten|take took taken|make made|choose chose chosen|keep kept|send sent|build built|run ran
write wrote written|rewrite rewrote rewritten|rebuild rebuilt|buy bought|sell sold|pay paid|leave left|give gave given
come came|bring brought|begin began begun|become became|drive drove driven|ride rode ridden|speak spoke spoken
eat ate eaten|drink drank|meet met|hold held|lead led|teach taught|say said|think thought|tell told|hear heard
see saw seen|know knew known|find found|lose lost|rise risen|fall fell fallen|grow grew grown|shrink shrank shrunk
break broke broken|wear wore worn|stick stuck|sit sat|sleep slept|spend spent|wake woke|fly flew flown|mean meant
throw threw thrown|win won|withdraw withdrew withdrawn|forget forgot forgotten|feel felt|catch caught|swim swam
tear tore torn|stand stood|outgrow outgrew outgrown|steal stole stolen|feed fed|sing sang sung|shoot shot
redo redid redone|hide hid hidden|forbid forbade forbidden|lay laid|creep crept|swear swore sworn|draw drew drawn
blow blew blown|hang hung|ring rang|fight fought|lend lent|understand understood|child children|person people
"""
# Each irregular form, with its base.
IRREGULAR = {form: entry.split()[0] for entry in re.split(r"[|\n]", _IRREGULAR_TEXT) for form in entry.split()[1:]}
_LONGEST_STEMMED, _MOST_STEMS = 40, 100_000
_STEMMER, _STEMMING = Stemmer.Stemmer("english", 0), threading.Lock()
STEMMER_VERSION: str = Stemmer.version()


def index_text(scope: int, text: str) -> str:
    """A document for an index. The scope is a word of it, so that a search never reads other scopes' rows."""
    return f"{scope_word(scope)} {' '.join(terms(text))}"


def scope_word(scope: int) -> str:
    return f"0scope{scope}"


def role_word(role: str) -> str:
    return f"0role{role}"


def words(text: str) -> list[str]:
    text = text.casefold()
    if text.isascii():
        # The same words as below, four times as fast.
        plain = _CONTRACTION.sub("", text) if "'" in text else text
        return plain.encode().translate(_ONLY_WORDS).decode().split()
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(_CONTRACTION.sub("", _UNSPACED.sub(r" \1 ", text)))


class _Stems(dict[str, str]):
    """Every word of every text is looked up here, which in an `lru_cache` takes twice as long."""

    def __missing__(self, word: str) -> str:
        if len(word) > _LONGEST_STEMMED:
            return word
        with _STEMMING:
            if len(self) > _MOST_STEMS:
                self.clear()
            found = self[word] = str(_STEMMER.stemWord(IRREGULAR.get(word, word)))
        return found


# The one stemmer of the indexes, of ranking and of capture: Snowball's, after the irregular forms.
stem: Callable[[str], str] = _Stems().__getitem__


def without_symbols(text: str) -> str:
    """The same words as ASCII, if only arrows, dashes and rules kept it from being so. Tool output is full of those."""
    if text.isascii():
        return text
    data = text.encode(errors="replace")
    others = set(data.translate(None, _ASCII).decode())
    return data.translate(_ASCII + b" " * 128).decode() if all(map(_only_parts_words, others)) else text


def _only_parts_words(character: str) -> bool:
    is_symbol = unicodedata.category(character)[0] in "SP" and character != "’"
    return is_symbol and not unicodedata.decomposition(character)


def terms(text: str) -> set[str]:
    if (text := without_symbols(text)).isascii():
        return set(map(stem, set(words(text))))
    # One accent or curly apostrophe must not send all of a long text the slow way.
    runs = set(text.encode(errors="replace").translate(_ONLY_RUNS).decode().split())
    plain = set(filter(str.isascii, runs))
    return set(map(stem, {*words(" ".join(plain)), *words(" ".join(runs - plain))}))


def query_terms(text: str) -> dict[str, str]:
    """The telling words of a query, by their stem."""
    found = words(text)
    return {stem(word): word for word in [word for word in found if word not in FILLER] or found}


def matching(scope: int | None, *groups: Iterable[str]) -> str:
    """An index query for rows that have a term of every group. Terms hold no quotes, so text stays text."""
    wanted = [*groups, [scope_word(scope)]] if scope else groups
    return " AND ".join("(" + " OR ".join(f'"{term}"' for term in group) + ")" for group in wanted)
