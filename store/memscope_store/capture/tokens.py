"""A sentence as tokens, each with its sort. Fixed phrases are joined, and cues marked."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from memscope_store.base.words import stem
from memscope_store.capture.english import grammar, kinds
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import ORDINARY
from memscope_store.capture.english.phrases import CUES, JOINED, Table
from memscope_store.capture.english.verbs import CHANGE, REJECT, REPLACE, STOP, VERBS, Verb

# A small word or a mark, a cue, an ordinary word, one that is in no list, and a sentence in quotes.
SMALL, CUE, PLAIN, RARE, QUOTATION = "", "cue", "plain", "rare", "quotation"
NAME, NUMBER, TIME, DAY, DATE, VERSION = "name", "number", "time", "day", "date", "version"
AMOUNTS = frozenset((NUMBER, TIME, VERSION, "money", "share", "duration", "size"))
MEASURES = AMOUNTS | {DAY, DATE}
# Sorts that are a real value wherever they stand.
REAL = MEASURES | {NAME, "email", "link", "path"}

_TOKEN = re.compile(
    r"""(?P<skipped>\x1b\[[\d;]*m|\(\d{4}-\d\d-\d\d\)|(?<![\w*])\*{1,3}(?=\w)|(?<=\w)\*{1,3}(?![\w*]))
    |`[^`]{1,120}`|["“][^"”]{1,300}["”]|(?<!\w)['‘][^'’]{1,200}['’](?!\w)|\*{4,}
    |\b(?:Dr|Mr|Mrs|Ms|Prof|St)\.|[ap]\.m\.|e\.g\.|o['’]clock|\w+?(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b
    |(?:[$€£¥₹#@+~]|(?<!\S)-(?=\d)|~?/|\*?\.(?=[a-z]))?\w++(?:(?:[-./@_+&=]|://|[,:](?=\d))\w++)*+(?:\+\+|\.\*|[%€£°#])?
    |->|\S""",
    re.VERBOSE | re.IGNORECASE,
)
_SHAPES = re.compile(
    r"""(?P<money>[$€£¥₹]\d.*|\d[\d.,]*k?[$€£])
    |(?P<time>\d\d?:\d\d(?::\d\d)?(?:[ap]m)?|\d\d?(?:\.\d\d)?[ap]m|noon|midnight|midday)
    |(?P<date>\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d+|q[1-4])|(?P<share>[\d.]+%)
    |(?P<duration>(?:[\d.]+-?|(?:one|two|three|four|six)-)(?:ms|s|secs?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|years?))
    |(?P<size>[\d.]+[kmgt](?:i|i?b))|(?P<version>v\d[\w.]*|\d+\.\d+\.[\dx][\w.-]*)
    |(?P<number>[-+#~]?\d[\d.,/-]*[a-z°/]{0,6})|(?P<email>[^@]+@[^@]+\.\w+)
    |(?P<link>\w+://.+|[\w.-]+\.(?:com|org|net|io|dev|app|example|internal|local)(?:[/:].*)?)|(?P<path>[~.]?/.+)""",
    re.VERBOSE,
)
_DERIVED = ("ly", "ness", "ment", "tion", "sion", "ity", "ful", "less", "ous", "ive", "able", "ing", "ed")
_PARTICLES = ("out", "off", "away", "down", "up", "back", "forward", "over", "in")
_SEPARABLE = (STOP, CHANGE, REPLACE, REJECT)
_LENGTHS_OF_TIME = forms("a an one few couple of several some about") | kinds.UNITS.keys()
_TITLES = forms("dr mr mrs ms prof")
_NOT_ADVERBS = forms("family assembly anomaly friendly lovely elderly costly curly jelly belly rally ugly early silly")


@dataclass(slots=True)
class Token:
    word: str
    # The concept of its stem, by which words are compared.
    term: str
    sort: str
    # What it is if it is a verb.
    verb: Verb | None
    start: int
    end: int

    @property
    def is_content(self) -> bool:
        return self.sort not in (SMALL, CUE)


def tokenize(text: str, start: int, end: int, *, opens: bool = True) -> list[Token]:
    """Where the text `opens` a sentence, its first capital means nothing."""
    tokens: list[Token] = []
    shouted = opens and text[start:end].isupper()
    for match in _TOKEN.finditer(text, start, end):
        if not match["skipped"]:
            tokens += [Token(*word, *match.span()) for word in _words_in(match[0], opens or shouted)]
            opens = match[0] in "-—–"
    return _with_phrases(_in_context(tokens))


@lru_cache(maxsize=50_000)
def _words_in(typed: str, opens: bool) -> tuple[tuple[str, str, str, Verb | None], ...]:
    word = typed.lower().replace("’", "'")
    if len(typed) > 2 and typed[0] in "`\"“'‘" and typed[-1] in "`\"”'’":
        spoken = typed.count(" ") > 2 and typed[0] != "`"
        return ((word[1:-1], word[1:-1], QUOTATION if spoken else _shape(word[1:-1]) or NAME, None),)
    if word in grammar.SPELT_OUT and not (len(word) < 3 and word.isalpha() and typed.isupper()):
        return tuple(_words_in(part, False)[0] for part in grammar.SPELT_OUT[word].split())
    term, sort = _term(word), _sort(typed, word, opens)
    return (
        (
            word,
            word[:3] if sort == DAY and word[:4] != "week" else term,
            sort,
            VERBS.get(word) if sort != NAME else None,
        ),
    )


def _term(word: str) -> str:
    """Only the last part of "on-call" is stemmed, as the index would. 09:30 is 9:30."""
    if word[2:3] == ":":
        word = word.removeprefix("0")
    first, hyphen, last = word.rstrip(".").rpartition("-")
    return kinds.concept(first + hyphen + stem(last))


def _sort(typed: str, word: str, opens: bool) -> str:
    capital = typed[0].isupper() and not opens
    if word in kinds.MONTHS and (capital or word not in ("may", "march")):
        return DATE
    if word in grammar.FUNCTION_WORDS:
        return NAME if capital and len(word) > 1 and word in ("it", "us", "will") else SMALL
    if not any(map(str.isalnum, word)):
        return NAME if word.startswith("****") else SMALL
    if word in kinds.DAYS or word.removesuffix("s") in kinds.DAYS:
        return DAY
    if word in kinds.NUMBERS:
        return NUMBER
    if shape := _shape(word):
        return shape
    if word in kinds.PLACES or not word.replace("-", "").replace("'", "").isalpha():
        return NAME
    if word.islower() and "-" in word and typed.islower() and word.endswith(("-first", "-only", "-based", "-free")):
        return PLAIN
    ordinary = all(map(_is_ordinary, word.split("-"))) or _is_ordinary(word)
    if capital or (word in kinds.PRODUCTS and not ordinary) or (typed[0].isupper() and not ordinary):
        return NAME
    return PLAIN if ordinary else RARE


def _is_ordinary(word: str) -> bool:
    term = stem(word)
    listed = word in VERBS or word in CUES or word in grammar.FUNCTION_WORDS or word in kinds.UNITS
    thing = word in kinds.KINDS and word not in kinds.PRODUCTS
    synonym = len(kinds.synonyms(term)) > 1 and not kinds.kind_of(kinds.concept(term))
    return listed or thing or synonym or term in ORDINARY or (word.endswith(_DERIVED) and len(word) > 6)


def _shape(word: str) -> str | None:
    return match.lastgroup if len(word) < 200 and (match := _SHAPES.fullmatch(word)) else None


def _in_context(tokens: list[Token]) -> list[Token]:
    """Give words the sort and the sense that their neighbours show."""
    for n, token in enumerate(tokens):
        before, after = tokens[n - 1] if n else None, tokens[n + 1] if n + 1 < len(tokens) else None
        if (
            token.word == "one"
            and after
            and after.sort in (PLAIN, RARE)
            and after.word not in CUES
            and not (before and before.is_content)
        ):
            token.sort = NUMBER
        elif token.word == "'s" and before and _is_contraction(before, tokens[n + 1 : n + 3]):
            word = "us" if before.word == "let" else "has" if after and after.word in ("been", "got") else "is"
            tokens[n] = _read_as(token, word)
        elif token.word == "its" and after and after.sort == SMALL:
            tokens[n : n + 1] = _read_as(token, "it"), _read_as(token, "is")
        elif (
            token.word in ("got", "gets") and after and after.verb and after.verb.form == "past" and after.word != "rid"
        ):
            tokens[n] = _read_as(token, "been" if token.word == "got" else "is")
        elif before and before.word in _TITLES and token.sort in (RARE, NAME):
            before.sort = token.sort = NAME
        elif token.word == "→":
            tokens[n] = _read_as(token, "to" if before and before.sort in MEASURES else "=")
        elif before and before.sort in (NUMBER, kinds.UNITS.get(token.word)) and token.word in kinds.UNITS:
            before.sort = token.sort = kinds.UNITS[token.word]
            token.verb = None
        elif before and {before.sort, token.sort} == {NUMBER, DATE}:
            before.sort = token.sort = DATE
    return tokens


def _is_contraction(before: Token, following: list[Token]) -> bool:
    """As against a possessive."""
    if before.sort == SMALL or before.word == "let":
        return True
    if not following:
        return False
    after, small = following[0], [token.sort == SMALL and token.word not in grammar.AUXILIARIES for token in following]
    form = after.verb.form if after.verb else ""
    return form == "past" or (form == "ing" and small[1:] == [True]) or (after.sort == SMALL and after.word.isalpha())


def _read_as(token: Token, word: str) -> Token:
    return Token(*_words_in(word, False)[0], token.start, token.end)


def _with_phrases(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    n = 0
    while n < len(tokens):
        token, length = tokens[n], 1
        named = token.sort == NAME and n > 0
        cue, joined = (None, None) if named else (_cue_at(tokens, n), _phrase_at(tokens, n, JOINED))
        if (
            joined
            and tokens[n + joined[0] - 1].word == "no"
            and any(after.is_content for after in tokens[n + 2 : n + 3])
        ):
            # "The physio said no jumping" turns nothing down.
            joined = None
        if cue and not (joined and joined[0] > cue[0]):
            length, token = cue[0], Token(cue[1], token.word, CUE, None, token.start, tokens[n + cue[0] - 1].end)
        elif joined:
            length, token = joined[0], _joined(token, joined[1], tokens[n + joined[0] - 1].end)
        elif token.word == "ago":
            while result and (result[-1].sort in MEASURES or result[-1].word in _LENGTHS_OF_TIME):
                token = replace(token, start=result.pop().start)
            token = replace(token, word="when", sort=CUE)
        elif token.verb and (particle := _separated_particle(tokens, n)):
            del tokens[particle[0]]
            token = _joined(token, particle[1], token.end)
        result.append(token)
        n += length
    return result


def _phrase_at(tokens: list[Token], n: int, table: Table) -> tuple[int, str] | None:
    for rest, name in table.get(tokens[n].word, ()):
        if rest == tuple([token.word for token in tokens[n + 1 : n + 1 + len(rest)]]):
            return 1 + len(rest), name
    return None


def _cue_at(tokens: list[Token], n: int) -> tuple[int, str] | None:
    word, following = tokens[n].word, tokens[n + 1 : n + 4]
    if word == "last" and following and following[0].sort == DAY:
        return 2, "when"
    if word == "too":
        degree = following and (following[0].is_content or following[0].word in ("many", "much"))
        return None if degree and following[0].word != "now" else (1, "also")
    if word.endswith("ly") and word not in CUES and _is_adverb(tokens[n]):
        return 1, "filler"
    if not (cue := _phrase_at(tokens, n, CUES)):
        if word == "as" and len(following) > 1 and following[0].word == "of":
            return 3 + (len(following) > 2 and (not following[1].is_content or following[2].sort in MEASURES)), "now"
        return None
    # Some cue words are ordinary words elsewhere.
    after = tokens[n + cue[0]] if n + cue[0] < len(tokens) else None
    alone = after is None or not after.word[0].isalnum() or after.word == "on"
    if (cue[1] == "news" or word in ("correction", "typo") or (word, cue[1]) == ("but", "undone")) and not alone:
        return None
    return None if word == "used" and n and tokens[n - 1].word in grammar.BE else cue


def _is_adverb(token: Token) -> bool:
    listed = token.verb or token.word in kinds.KINDS or token.word in _NOT_ADVERBS or "-" in token.word
    return token.sort == PLAIN and not listed


def _joined(first: Token, name: str, end: int) -> Token:
    token = replace(_read_as(first, name), word=name, end=end)
    if token.verb:
        token.verb = token.verb._replace(form=first.verb.form if first.verb else "past" if name == STOP else "base")
    return token


def _separated_particle(tokens: list[Token], n: int) -> tuple[int, str] | None:
    """Where the rest of a verb stands, as in "gave the piano away" or "put the rent up", and what the two mean."""
    particles = {
        rest[0]: name for rest, name in JOINED.get(tokens[n].word, ()) if len(rest) == 1 and name in _SEPARABLE
    }
    for m in range(n + 1, min(n + 7, len(tokens)) if particles else 0):
        word, after = tokens[m].word, tokens[m + 1].word if m + 1 < len(tokens) else ""
        if word in particles and word in _PARTICLES:
            return None if particles[word] == STOP and after in ("to", "as", "by") else (m, particles[word])
        if not word[0].isalnum() or word in grammar.PREPOSITIONS or word in grammar.CONJUNCTIONS:
            break
    return None
