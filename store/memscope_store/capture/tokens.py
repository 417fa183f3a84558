"""A sentence as tokens, with fixed phrases joined and cues marked."""

import re
from functools import lru_cache
from itertools import takewhile

from memscope_store.capture import lexicon, sorts
from memscope_store.capture.lexicon import lemma
from memscope_store.capture.phrases import CUES, JOINED

_TOKEN = re.compile(
    r"""`[^`]{1,120}`|["“][^"”]{1,300}["”]|(?<!\w)['‘][^'’]{1,200}['’](?!\w)
    |\*{4,}|(?P<colour>\x1b\[[\d;]*m)|(?P<opener>(?<![\w*])\*{1,3}(?=\w))|(?P<closer>(?<=[^\s*])\*{1,3})|\b(?:Dr|Mr|Mrs|Ms|Prof|St)\.|[ap]\.m\.|e\.g\.|o['’]clock|\w+?(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b
    |(?:[$€£¥₹#@+~]|(?<!\S)-(?=\d)|~?/|\.(?=[a-z]))?\w++(?:(?:[-./@_+&=]|://|[,:](?=\d))\w++)*+(?:\+\+|[%€£°#/])?|->|→|\S""",
    re.VERBOSE | re.IGNORECASE,
)
_UNAPOSTROPHED = {
    "dont": "do n't", "doesnt": "does n't", "didnt": "did n't", "isnt": "is n't", "arent": "are n't", "cant": "ca n't",
    "wont": "will n't", "im": "i 'm", "ive": "i 've", "weve": "we 've", "cannot": "can not", "wo": "will",
    "thats": "that 's", "theyre": "they 're", "gonna": "going to", "->": "→", "&": "and", "w/": "with",
}  # fmt: skip
_ROUGHLY = lexicon.forms("a an one few couple of several some about")
_ENDING_PARTICLES = ("out", "off", "away", "down", "up", "back")
_SEPARABLE = {"stop": _ENDING_PARTICLES, "reject": _ENDING_PARTICLES, "change": ("up", "forward"), "replace": ("in",)}
_ASPECTS = lexicon.lemmas("start stop begin keep continue quit try like love hate prefer consider avoid end")
_KNOWN = frozenset().union(
    lexicon.VERBS,
    lexicon.CONCEPTS,
    lexicon.CHATTER,
    lexicon.GENERIC_NOUNS,
    lexicon.ADJECTIVES,
    lexicon.REQUESTS,
    JOINED,
)
_VOCABULARY = _KNOWN.union(
    *(words for words in vars(lexicon).values() if isinstance(words, frozenset)),
    *(words for table in (CUES, JOINED) for phrases in table.values() for words, _ in phrases),
    *(sorts.STATES, sorts.PRODUCTS, sorts.UNITS, sorts.ORDINALS, _UNAPOSTROPHED),
)
# The only words that may begin a phrase or be read as another.
_SPECIAL = frozenset().union(CUES, JOINED, lexicon.lemmas("ago as too one ' using n't ca →"))


class Token:
    __slots__ = ("cue", "end", "is_content", "is_past", "is_word", "joined", "lemma", "sort", "start", "word")

    def __init__(
        self,
        word: str,
        lemma: str,
        start: int,
        end: int,
        sort: str | None = None,
        cue: str | None = None,
        joined: bool = False,
    ) -> None:
        self.word, self.lemma, self.sort = word, lemma, sort
        self.start, self.end, self.cue = start, end, cue
        # Several words that act as one verb or preposition.
        self.joined = joined
        self.is_word, self.is_content, self.is_past = _traits(word, sort)

    def read_as(self, word: str, sort: str | None = None) -> "Token":
        return Token(word, lemma(word), self.start, self.end, sort, self.cue)


@lru_cache(maxsize=20_000)
def _traits(word: str, sort: str | None) -> tuple[bool, bool, bool]:
    is_word = sort is not None or word[0].isalnum() or word[0] in "'*"
    irregular = word in lexicon.IRREGULAR_FORMS and not word.endswith(("s", "ing"))
    is_past = (
        word in ("was", "put", "quit", "shut", "cut", "set")
        or (irregular and word not in ("am", "are", "'m", "'re", "'ve"))
        or (word.endswith("ed") and not word.endswith("eed"))
    )
    return is_word, sort is not None or (is_word and word not in lexicon.FUNCTION_WORDS), is_past


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens: list[Token] = []
    shouted, opening, emphasised = text[start:end].isupper(), True, False
    for match in _TOKEN.finditer(text, start, end):
        # Markdown's emphasis is no part of a value, but the star of "*.py" is.
        if match["colour"] or match["opener"] or (match["closer"] and emphasised):
            emphasised |= bool(match["opener"])
            continue
        first, last = match.span()
        for word, its_lemma, sort in _words_in(match[0], opening, shouted):
            tokens.append(Token(word, its_lemma, first, last, sort))
        opening = tokens[-1].word in ":—-"
    return _with_phrases(tokens)


@lru_cache(maxsize=20_000)
def _words_in(raw: str, opening: bool, shouted: bool) -> tuple[tuple[str, str, str | None], ...]:
    """The word, lemma and sort of each token in what was typed as one."""
    word = raw.lower().replace("’", "'")
    if len(raw) > 2 and raw[0] in "`\"“'‘" and raw[-1] in "`\"”'’":
        word = word[1:-1]
        spoken = raw.count(" ") > 2 and raw[0] != "`"
        return ((word, lemma(word), "quotation" if spoken else sorts.sort_of(word, True) or sorts.NAME),)
    sort = sorts.sort_of(word, raw[0].isupper() and not opening) or _name(raw, word, opening or shouted)
    return tuple((part, lemma(part), sort) for part in _UNAPOSTROPHED.get(word, word).split())


def is_known(word: str) -> bool:
    return word in _VOCABULARY or lemma(word) in _VOCABULARY


def _name(raw: str, word: str, capital_means_nothing: bool) -> str | None:
    if word in _UNAPOSTROPHED or word == "i" or not (raw[0].isalnum() or len(raw) > 1) or word[0] in "'*":
        return None
    if lemma(word) in sorts.PRODUCTS or (not word.replace("-", "").isalpha() and "'" not in word and word != "e.g."):
        return sorts.NAME
    if raw.islower():
        return None
    plain = (
        word in lexicon.IRREGULAR_FORMS
        or word in lexicon.FUNCTION_WORDS
        or lemma(word) in _KNOWN
        or word.endswith(("ing", "ly", "ed", "tion", "ment"))
    )
    return None if capital_means_nothing and plain else sorts.NAME


def _with_phrases(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    n = 0
    while n < len(tokens):
        token, length = tokens[n], 1
        if token.lemma not in _SPECIAL:
            result.append(token)
            n += 1
            continue
        before = result[-1].word if result else ""
        if found := _phrase_at(tokens, n, CUES, inflected=False):
            if _is_cue(tokens, n, found, before):
                length = found[0]
                token = Token(token.word, token.lemma, token.start, tokens[n + length - 1].end, cue=found[1])
        elif token.word == "as" and [after.word for after in tokens[n + 1 : n + 2]] == ["of"] and n + 2 < len(tokens):
            length = 3 + (n + 3 < len(tokens) and (not tokens[n + 2].is_content or bool(tokens[n + 3].sort)))
            token = Token("as", "as", token.start, tokens[n + length - 1].end, cue="now")
        elif token.word == "ago" and (span := _length_of_time(result)):
            token = Token("ago", "ago", result[-span].start, token.end, cue="when")
            del result[-span:]
        elif token.word == "too" and not any(
            after.is_content and after.word != "now" for after in tokens[n + 1 : n + 2]
        ):
            token.cue = "also"
        if not token.cue and (found := _phrase_at(tokens, n, JOINED, inflected=True)) and _joins(token, found[1]):
            length, name = found
            token = _joined(token, name, tokens[n + length - 1].end)
        elif not token.cue and (particle := _separated_particle(tokens, n)):
            del tokens[particle[0]]
            token = _joined(token, particle[1], token.end)
        elif (
            token.word == "one"
            and any(after.is_content for after in tokens[n + 1 : n + 2])
            and before not in ("old", "no")
        ):
            token = token.read_as("one", "number")
        elif token.word == "→":
            # "TTL -> 900" sets a value, and "300 -> 900" moves one.
            figures = [other.sort in sorts.MEASURES for other in (*result[-2:], *tokens[n + 1 : n + 2])]
            sets = figures[-1:] == [True] and not any(figures[:-1])
            result += [Token("→", "→", token.start, token.end, cue="switch")] * sets
            token = token.read_as("=" if sets else "to")
        elif token.word == "'" and before.endswith("s"):
            token = token.read_as("'s")
        elif (
            token.word == "using"
            and result
            and result[-1].is_content
            and result[-1].lemma not in _ASPECTS
            and not result[-1].cue
        ):
            token = token.read_as("with")
        if token.word in ("n't", "ca"):
            token = token.read_as("not" if token.word == "n't" else "can")
        result.append(token)
        n += length
    return result


def _joins(first: Token, name: str) -> bool:
    """We "passed on" an option, but tests "pass on" Windows."""
    return name != "reject" or first.word not in ("pass", "passes")


def _length_of_time(tokens: list[Token]) -> int:
    """How many of the last tokens say "three weeks" or "a few days"."""
    if not tokens or sorts.UNITS.get(tokens[-1].lemma) != "duration" or tokens[-1].lemma == "year":
        return 0
    counting = takewhile(lambda token: token.sort == "number" or token.word in _ROUGHLY, reversed(tokens[-5:-1]))
    return 1 + sum(1 for _ in counting)


def _joined(first: Token, name: str, end: int) -> Token:
    word = name
    if lemma(name) in lexicon.VERBS or name == "takeover":
        word += "ed" if first.is_past else "ing" if first.word.endswith("ing") else "s" * first.word.endswith("s")
    return Token(word, lemma(name), first.start, end, joined=True)


def _separated_particle(tokens: list[Token], n: int) -> tuple[int, str] | None:
    """Where the rest of a verb of ending or change stands, as in "gave the piano away" or "took me off it"."""
    particles = {
        words[1]: name
        for words, name in JOINED.get(tokens[n].lemma, ())
        if len(words) == 2 and words[1] in _SEPARABLE.get(name, ())
    }
    # "Took the dog out" ends nothing.
    if tokens[n].lemma == lemma("take") and not any(token.word == "of" for token in tokens[n : n + 8]):
        particles.pop("out")
    if not particles or tokens[n].sort:
        return None
    for m in range(n + 1, min(n + 7, len(tokens))):
        if tokens[m].word in particles:
            return (
                None
                if any(after.word in ("to", "as") for after in tokens[m + 1 : m + 2])
                else (m, particles[tokens[m].word])
            )
        if not tokens[m].is_word or tokens[m].word in lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS:
            break
    return None


def _phrase_at(
    tokens: list[Token], n: int, table: dict[str, list[tuple[tuple[str, ...], str]]], *, inflected: bool
) -> tuple[int, str] | None:
    following = tokens[n + 1].word if n + 1 < len(tokens) else ""
    for words, name in table.get(tokens[n].lemma, ()):
        if len(words) > 1 and words[1] != following:
            continue
        found = tuple(token.word for token in tokens[n : n + len(words)])
        if found[1:] == words[1:] and (inflected or found[0] == words[0]):
            return len(words), name
    return None


def _is_cue(tokens: list[Token], n: int, found: tuple[int, str], before: str) -> bool:
    """Some cue words are ordinary words elsewhere."""
    after = tokens[n + found[0]] if n + found[0] < len(tokens) else None
    word = tokens[n].word
    if found[1] == "undone" and word == "switched" and after is not None and after.word == "to":
        return False
    if found[1] == "news" or word in ("correction", "typo"):
        return after is None or not after.is_word or after.word == "on"
    if (word, after and after.word) in (("instead", "of"), ("rather", "than")) or (
        word == "used" and before in lexicon.BE
    ):
        return False
    return not (n and found[0] == 1 and tokens[n].sort == sorts.NAME and before not in ":—-,")
