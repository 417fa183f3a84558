"""A sentence as tokens, each with its sort. Fixed phrases are joined, and cues marked."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import lru_cache

from memscope_store.base.words import stem
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english import kinds
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import ORDINARY
from memscope_store.capture.english.phrases import CUES, JOINED, Table
from memscope_store.capture.english.verbs import BASE, CHANGE, ING, NO_VERB, PAST, REJECT, REPLACE, STOP, VERBS, Verb

# A small word or a mark, a cue, an ordinary word, one that is in no list, and a sentence in quotes.
SMALL, CUE, PLAIN, RARE, QUOTATION = "", "cue", "plain", "rare", "quotation"
NAME, NUMBER, TIME, DAY, DATE, VERSION = "name", "number", "time", "day", "date", "version"
MONEY, SHARE, DURATION, SIZE, EMAIL, LINK, PATH = "money", "share", "duration", "size", "email", "link", "path"
AMOUNTS = frozenset((NUMBER, TIME, VERSION, MONEY, SHARE, DURATION, SIZE))
MEASURES = AMOUNTS | {DAY, DATE}
# Sorts that are a real value wherever they stand.
REAL = MEASURES | {NAME, EMAIL, LINK, PATH}

# The first choice only saves time: most tokens are plain words.
_TOKEN = re.compile(
    r"""(?=\S)(?:[a-z]++(?![^ ])
    |(?P<skipped>\x1b\[[\d;]*m|\(\d{4}-\d\d-\d\d\)|(?<![\w*])\*{1,3}(?=\w)|(?<=[\w.!?])\*{1,3}(?![\w*]))
    |`[^`]{1,120}`|["“][^"”]{1,300}["”]|(?<!\w)['‘][^'’]{1,200}['’](?!\w)|\*{4,}
    |\b(?:Dr|Mr|Mrs|Ms|Prof|St)\.|[ap]\.m\.|e\.g\.|o['’]clock|\w+?(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b
    |(?:[$€£¥₹#@+~]|(?<!\S)-(?=\d)|~?/|\*?\.(?=[a-z]))?
      \w++(?:(?:[-./@_+&=]|://|[,:](?=\d))\w++)*+(?:\+\+|\.\*(?!\*)|[%€£°#])?
    |->|\S)""",
    re.VERBOSE | re.IGNORECASE,
)
# After this, a final ".*" ends the sentence and its emphasis, and is no wildcard.
_OPEN_EMPHASIS = re.compile(r"(?<![\w*])\*(?:\w[^*]{0,300})?$")
# Each group is named for a sort.
_SHAPES = re.compile(
    r"""(?P<money>[$€£¥₹]\d.*|\d[\d.,]*k?[$€£])
    |(?P<time>\d\d?:\d\d(?::\d\d)?(?:[ap]m)?|\d\d?(?:\.\d\d)?[ap]m|noon|midnight|midday)
    |(?P<date>\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d+|q[1-4])|(?P<share>[\d.]+%)
    |(?P<duration>(?:[\d.]+-?|(?:one|two|three|four|six)-)
      (?:ms|s|secs?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|years?))
    |(?P<size>[\d.]+[kmgt](?:i|i?b))|(?P<version>v\d[\w.]*|\d+\.\d+\.[\dx][\w.-]*)
    |(?P<number>[-+#~]?\d[\d.,/-]*[a-z°/]{0,6})|(?P<email>[^@]+@[^@]+\.\w+)
    |(?P<link>\w+://.+|[\w.-]+\.(?:com|org|net|io|dev|app|example|internal|local)(?:[/:].*)?)|(?P<path>[~.]?/.+)""",
    re.VERBOSE,
)
_QUOTED = re.compile("[`\"“'‘].+[`\"”'’]", re.DOTALL)
_DERIVED = ("ly", "ness", "ment", "tion", "sion", "ity", "ful", "less", "ous", "ive", "able", "ing", "ed")
_PARTICLES = ("out", "off", "away", "down", "up", "back", "forward", "over", "in")
_SEPARABLE = (STOP, CHANGE, REPLACE, REJECT)
_LENGTHS_OF_TIME = forms("a an one few couple of several some about") | kinds.UNITS.keys()
_DAYS = kinds.DAYS | {f"{day}s" for day in kinds.DAYS}
_TITLES = forms("dr mr mrs ms prof")
_ENDS_AN_OBJECT = g.PREPOSITIONS | g.CONJUNCTIONS
_CONTRACTED = forms("'s its got gets →")
_PHRASES = [(first, rest) for table in (CUES, JOINED) for first in table for rest, _ in table[first]]
# The tables are searched only at these pairs of words, and at words that are a phrase alone or with a later particle.
_OPENING_PAIRS = {(first, rest[0]) for first, rest in _PHRASES if rest}
_OPENING_WORDS = forms("last too ago") | {first for first, rest in _PHRASES if not rest or rest[0] in _PARTICLES}
# A phrase's length in tokens, and the cue or word that it stands for.
_Found = tuple[int, str]


@dataclass(slots=True)
class Token:
    word: str
    # The concept of its stem, by which words are compared.
    term: str
    sort: str
    # What it is if it is a verb.
    verb: Verb | None
    # It is neither a small word nor a cue.
    is_content: bool
    start: int
    end: int

    @property
    def as_verb(self) -> Verb:
        return self.verb or NO_VERB


_EDGE = Token("", "", "edge", None, False, 0, 0)


def token_at(tokens: list[Token], n: int) -> Token:
    """Beyond either end there is a token with no word, which passes no test."""
    return tokens[n] if 0 <= n < len(tokens) else _EDGE


def has_sort(tokens: list[Token], sorts: Container[str]) -> bool:
    return any(token.sort in sorts for token in tokens)


def is_name(tokens: list[Token]) -> bool:
    return bool(tokens) and all(token.sort in (NAME, RARE) for token in tokens)


def terms_of(tokens: list[Token]) -> frozenset[str]:
    return frozenset([token.term for token in tokens])


def read_as(token: Token, word: str) -> Token:
    return Token(*_words_in(word, False)[0], token.start, token.end)


def tokenize(text: str, start: int, end: int, *, opens: bool = True) -> list[Token]:
    """Where the text `opens` a sentence, its first capital means nothing."""
    tokens: list[Token] = []
    shouted = opens and text[start:end].isupper()
    for match in _TOKEN.finditer(text, start, end):
        if match.lastgroup != "skipped":
            typed, (left, right) = match[0], match.span()
            if typed.endswith(".*") and _OPEN_EMPHASIS.search(text, start, left):
                typed, right = typed[:-2], right - 2
            for word, term, sort, verb, is_content in _words_in(typed, opens or shouted):
                tokens.append(Token(word, term, sort, verb, is_content, left, right))
            opens = typed in "-—–"
    return _with_phrases(_in_context(tokens))


# First, each word by itself.


@lru_cache(maxsize=50_000)
def _words_in(typed: str, opens: bool) -> tuple[tuple[str, str, str, Verb | None, bool], ...]:
    word = typed.lower().replace("’", "'")
    if _QUOTED.fullmatch(typed):
        return ((word[1:-1], word[1:-1], _sort_in_quotes(word), None, True),)
    if word in g.SPELT_OUT and not (len(word) < 3 and typed.isupper() and word.isalpha()):
        return tuple(_words_in(part, False)[0] for part in g.SPELT_OUT[word].split())
    sort = _fixed_sort(word, capital=typed[0].isupper() and not opens)
    sort = _open_sort(typed, word, opens) if sort is None else sort
    return ((word, _term(word, sort), sort, VERBS.get(word) if sort != NAME else None, sort != SMALL),)


def _term(word: str, sort: str) -> str:
    """Only the last part of "on-call" is stemmed, as the index would. 09:30 is 9:30."""
    if sort == DAY and not word.startswith("week"):
        return word[:3]
    if word[2:3] == ":":
        word = word.removeprefix("0")
    first, hyphen, last = word.rstrip(".").rpartition("-")
    return kinds.concept(first + hyphen + (last if last.isdigit() else stem(last)))


def _sort_in_quotes(quoted: str) -> str:
    spoken = quoted.count(" ") > 2 and quoted[0] != "`"
    return QUOTATION if spoken else _shape(quoted[1:-1]) or NAME


def _fixed_sort(word: str, *, capital: bool) -> str | None:
    """For the words that can be listed in full, and those with a shape."""
    if word in kinds.MONTHS and (capital or word not in ("may", "march")):
        return DATE
    if word in g.FUNCTION_WORDS:
        return NAME if capital and word in ("it", "us", "will") else SMALL
    if not any(map(str.isalnum, word)):
        return NAME if word.startswith("****") else SMALL
    if word in _DAYS:
        return DAY
    return NUMBER if word in kinds.NUMBERS else _shape(word)


def _open_sort(typed: str, word: str, opens: bool) -> str:
    if word in kinds.PLACES or not word.replace("-", "").replace("'", "").isalpha():
        return NAME
    if typed.islower() and word.endswith(("-first", "-only", "-based", "-free")):
        return PLAIN
    if all(map(_is_ordinary, word.split("-"))) or _is_ordinary(word):
        return NAME if typed[0].isupper() and not opens else PLAIN
    return NAME if typed[0].isupper() or word in kinds.PRODUCTS else RARE


def _is_ordinary(word: str) -> bool:
    term = stem(word)
    listed = any(word in words for words in (VERBS, CUES, g.FUNCTION_WORDS, kinds.UNITS)) or term in ORDINARY
    thing = word in kinds.KINDS and word not in kinds.PRODUCTS
    synonym = len(kinds.synonyms(term)) > 1 and not kinds.kind_of(kinds.concept(term))
    derived = word.endswith(_DERIVED) and len(word) > 6
    return listed or thing or synonym or derived


def _shape(word: str) -> str | None:
    return match.lastgroup if len(word) < 200 and (match := _SHAPES.fullmatch(word)) else None


# Then the sort and the sense that a word's neighbours show.


def _in_context(tokens: list[Token]) -> list[Token]:
    before = _EDGE
    for n, token in enumerate(tokens):
        if token.word in _CONTRACTED and (meant := _in_full(before, token.word, tokens[n + 1 : n + 3])):
            tokens[n : n + 1] = [read_as(token, word) for word in meant.split()]
        elif token.word == "one" and _counts(before, token_at(tokens, n + 1)):
            token.sort, token.is_content = NUMBER, True
        elif before.sort in MEASURES or before.word in _TITLES:
            _share_sort(before, token)
        before = tokens[n]
    return tokens


def _counts(before: Token, after: Token) -> bool:
    """The "one" of "with one approval", as against that of "the blue one"."""
    return after.sort in (PLAIN, RARE) and after.word not in CUES and not before.is_content


def _in_full(before: Token, word: str, following: list[Token]) -> str | None:
    after = token_at(following, 0)
    if word == "'s":
        return _verb_in_s(before, after, token_at(following, 1)) if before is not _EDGE else None
    if word == "its":
        return "it is" if after.sort == SMALL else None
    if word == "→":
        return "to" if before.sort in MEASURES else "="
    passive = after.as_verb.form == PAST and after.word != "rid"
    return {"got": "been", "gets": "is"}[word] if passive else None


def _verb_in_s(before: Token, after: Token, third: Token) -> str | None:
    """None for a possessive: "Bo's meeting", but "Bo's moving to Porto"."""
    if before.word == "let":
        return "us"
    under_way = after.as_verb.form == ING and third.sort == SMALL and third.word not in g.AUXILIARIES
    small_next = after.sort == SMALL and after.word.isalpha()
    if before.sort == SMALL or after.as_verb.form == PAST or under_way or small_next:
        return "has" if after.word in ("been", "got") else "is"
    return None


def _share_sort(before: Token, token: Token) -> None:
    """Both words of "Dr Wu", "30 days" or "3 March" get the sort of the whole."""
    unit = kinds.UNITS.get(token.word)
    if before.word in _TITLES and token.sort in (RARE, NAME):
        before.sort = token.sort = NAME
    elif unit and before.sort in (NUMBER, unit):
        before.sort = token.sort = unit
        token.verb, token.is_content = None, True
    elif {before.sort, token.sort} == {NUMBER, DATE}:
        before.sort = token.sort = DATE


# Last, cues and fixed phrases become one token each.


def _with_phrases(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    n = 0
    while n < len(tokens):
        token, length = tokens[n], 1
        word, after = token.word, tokens[n + 1].word if n + 1 < len(tokens) else ""
        if word in _OPENING_WORDS or (word, after) in _OPENING_PAIRS:
            token, length = _phrase_from(tokens, n)
            token = _time_ago(result, token) if token.word == "ago" else token
        result.append(token)
        n += length
    return result


def _phrase_from(tokens: list[Token], n: int) -> tuple[Token, int]:
    """The token for the longest phrase that starts here, and how many it stands for."""
    token = tokens[n]
    cue, joined = (None, None) if token.sort == NAME and n else (_cue_at(tokens, n), _joined_at(tokens, n))
    if cue and not (joined and joined[0] > cue[0]):
        return Token(cue[1], token.word, CUE, None, False, token.start, tokens[n + cue[0] - 1].end), cue[0]
    if joined:
        return _joined(token, joined[1], tokens[n + joined[0] - 1].end), joined[0]
    if token.verb and (particle := _separated_particle(tokens, n)):
        del tokens[particle[0]]
        return _joined(token, particle[1], token.end), 1
    return token, 1


def _time_ago(earlier: list[Token], ago: Token) -> Token:
    """Takes the length of time off the end of the `earlier` tokens."""
    start = ago.start
    while earlier and (earlier[-1].sort in MEASURES or earlier[-1].word in _LENGTHS_OF_TIME):
        start = earlier.pop().start
    return replace(ago, word="when", sort=CUE, is_content=False, start=start)


def _listed_at(tokens: list[Token], n: int, table: Table) -> _Found | None:
    second = token_at(tokens, n + 1).word
    for rest, name in table.get(tokens[n].word, ()):
        if not rest or (rest[0] == second and rest == tuple(t.word for t in tokens[n + 1 : n + 1 + len(rest)])):
            return 1 + len(rest), name
    return None


def _joined_at(tokens: list[Token], n: int) -> _Found | None:
    found = _listed_at(tokens, n, JOINED)
    # "The physio said no jumping" turns nothing down.
    forbids = found and tokens[n + found[0] - 1].word == "no" and token_at(tokens, n + 2).is_content
    return None if forbids else found


def _cue_at(tokens: list[Token], n: int) -> _Found | None:
    word, after = tokens[n].word, token_at(tokens, n + 1)
    if word == "last" and after.sort == DAY:
        return 2, "when"
    if word == "too":
        return None if _takes_a_degree(after) else (1, "also")
    if cue := _listed_at(tokens, n, CUES):
        return None if _is_no_cue_here(tokens, n, cue) else cue
    return _as_of(tokens[n + 2 : n + 4]) if (word, after.word) == ("as", "of") else None


def _takes_a_degree(token: Token) -> bool:
    """As in "too slow" and "too many"."""
    return (token.is_content and token.word != "now") or token.word in ("many", "much")


def _as_of(day: list[Token]) -> _Found | None:
    """The day in "as of Monday" is one token, and in "as of the 3rd" or "as of 3 March" two."""
    in_two = len(day) == 2 and (not day[0].is_content or day[1].sort in MEASURES)
    return (3 + in_two, "now") if day else None


def _is_no_cue_here(tokens: list[Token], n: int, cue: _Found) -> bool:
    """Some cue words are ordinary words elsewhere: "update the docs", "it is used to sign"."""
    word, after = tokens[n].word, token_at(tokens, n + cue[0]).word
    must_stand_alone = cue[1] == "news" or word in ("correction", "typo") or (word, cue[1]) == ("but", "undone")
    goes_on = after[:1].isalnum() and after != "on"
    return (must_stand_alone and goes_on) or (word == "used" and token_at(tokens, n - 1).word in g.BE)


def _joined(first: Token, name: str, end: int) -> Token:
    token = read_as(first, name)
    token.word, token.end = name, end
    if token.verb:
        token.verb = token.verb._replace(form=first.as_verb.form or (PAST if name == STOP else BASE))
    return token


def _separated_particle(tokens: list[Token], n: int) -> tuple[int, str] | None:
    """Where the rest of a verb stands, as in "gave the piano away" or "put the rent up", and what the two mean."""
    meanings = {rest: name for rest, name in JOINED.get(tokens[n].word, ()) if name in _SEPARABLE}
    for m, token in enumerate(tokens[n + 1 : n + 7], n + 1):
        if token.word in _PARTICLES and (meaning := meanings.get((token.word,))):
            handed_on = meaning == STOP and token_at(tokens, m + 1).word in ("to", "as", "by")
            return None if handed_on else (m, meaning)
        if not token.word[0].isalnum() or token.word in _ENDS_AN_OBJECT:
            break
    return None
