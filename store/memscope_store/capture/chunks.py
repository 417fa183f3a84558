"""Noun phrases, their terms, and how much each looks like a value."""

from collections.abc import Iterable

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.tokens import Token

_QUALITY_ENDINGS = (
    "ed",
    "ing",
    "ful",
    "ive",
    "able",
    "ible",
    "ous",
    "less",
    "ish",
    "ky",
    "sy",
    "zy",
    "ly",
    "-first",
    "-free",
    "-proof",
    "-friendly",
)
_QUALITY_OPENINGS = ("multi", "non-", "self-", "well-", "cross-")
_DEGREES = lex.forms("very too so more less much super")
_EMPTY = lex.forms("new current next latest whole entire brand")
_LEADING = (lex.DETERMINERS - {"every", "each"}) | {"new", "me"}
_DEFINING = lex.DEFINITE | {"'s"}
_AMOUNTS = sorts.MEASURES | sorts.CONTACTS
_PER = lex.forms("a an per every each")


class Chunk:
    __slots__ = ("_parts", "content", "definite", "role", "terms", "tokens")

    def __init__(self, role: str, tokens: Iterable[Token] = ()) -> None:
        self.role = role
        self.tokens: list[Token] = []
        self.content: list[Token] = []
        self.terms: tuple[str, ...] = ()
        self.definite = False
        self._parts: dict[str, list[str]] | None = None
        for token in tokens:
            self.add(token)

    def add(self, token: Token) -> None:
        self.tokens.append(token)
        self._parts = None
        if token.word in _DEFINING:
            self.definite = True
        if token.is_content and (token.sort or token.word not in _EMPTY):
            self.content.append(token)
            self.terms += (lex.concept(token.lemma),)

    @property
    def is_name(self) -> bool:
        content = self.content
        return (
            bool(content)
            and content[0].sort == sorts.NAME
            and all(token.sort for token in content)
            and (
                self.tokens[0].word not in lex.DEFINITE - {"the"}
                and all(token.word != "'s" for token in self.tokens[:-1])
            )
        )

    @property
    def is_measure(self) -> bool:
        return not _AMOUNTS.isdisjoint(self.parts)

    @property
    def is_when(self) -> bool:
        return bool(self.parts.keys() & sorts.WHENS) and not self.parts.keys() - sorts.WHENS - {"number"}

    @property
    def parts(self) -> dict[str, list[str]]:
        if self._parts is None:
            self._parts, content = {}, self.content
            plain = sorts.WORD if not content or any(token.sort for token in content) else self._plain_sort(content)
            for n, its_term in enumerate(self.terms):
                self._parts.setdefault(_sort_in_place(content, n) or plain, []).append(its_term.replace(",", ""))
        return self._parts

    @property
    def typed_run(self) -> list[Token]:
        """From the first name or figure to the last, with the unit after it."""
        typed = [n for n, token in enumerate(self.tokens) if token.sort]
        if not typed or any(token.word == "'s" for token in self.tokens[typed[-1] :]):
            return []
        unit = any(token.lemma in sorts.UNITS for token in self.tokens[typed[-1] + 1 : typed[-1] + 2])
        return self.tokens[typed[0] : typed[-1] + 1 + unit]

    @property
    def weight(self) -> float:
        """How much it looks like a value and not like the thing that has one."""
        content = self.content
        if not content:
            return -10
        if self.is_measure:
            return 5 if content[-1].sort or not self.definite else 3
        if self.is_name:
            acronym = len(content) == 1 and len(content[0].word) <= 3 and content[0].lemma not in sorts.PRODUCTS
            return 4 - self.definite - acronym
        return 2 - self.definite + 0.5 * any(token.sort or sorts.family(token.lemma) for token in content)

    def shown(self, text: str) -> str:
        """The words as they were typed, less a leading article and quotation marks."""
        tokens = self.tokens
        while len(tokens) > 1 and tokens[0].word in _LEADING and not tokens[0].sort:
            tokens = tokens[1:]
        typed = text[tokens[0].start : tokens[-1].end]
        return typed[1:-1] if len(tokens) == 1 and len(typed) > 2 and typed[0] in "`\"“'‘" else typed

    def _plain_sort(self, content: list[Token]) -> str:
        last = content[-1]
        described = (
            self.tokens[0].word in _DEGREES
            or last.lemma in lex.ADJECTIVES
            or (last.word.endswith(_QUALITY_ENDINGS) and len(last.word) > 4)
            or last.word.startswith(_QUALITY_OPENINGS)
        )
        return (
            sorts.QUALITY
            if described and self.tokens[0].word not in lex.DETERMINERS and self.role == "object" and len(content) == 1
            else sorts.WORD
        )


def term(token: Token) -> str:
    return lex.concept(token.lemma)


def chunked(tokens: list[Token], role: str = "object") -> list[Chunk]:
    """Cut at prepositions, and where one noun phrase runs into the next."""
    if not tokens:
        return []
    chunks = [Chunk(role)]
    for n, token in enumerate(tokens):
        if token.is_content and token.sort not in sorts.MEASURES:
            chunks[-1].add(token)
            continue
        last, following = chunks[-1], tokens[n + 1] if n + 1 < len(tokens) else None
        word = "" if token.sort else token.word
        rate = word in _PER and last.is_measure and following is not None and following.lemma in sorts.UNITS
        if word in ("on", "off") and following is None and not last.tokens:
            last.add(Token(word, word, token.start, token.end, sorts.WORD))
        elif word == "to" and _is_infinitive(tokens, n):
            chunks.append(Chunk("aside"))
        elif (
            (last.role == "aside" and word not in ("not", "versus") and (last.tokens or token.is_word))
            or rate
            or (word == "of" and last.is_when)
            or (word in ("and", "or", ",") and _lists_on(last, tokens[n:]))
        ):
            last.add(token)
        elif word == "of" and last.role in ("out", "off") and not last.tokens:
            continue
        elif word in lex.PREPOSITIONS or word == "not":
            chunks.append(Chunk("versus" if word == "not" else word))
        elif word in lex.PARTICLES or not token.is_word or word in lex.CONJUNCTIONS:
            if last.content:
                chunks.append(Chunk("" if word in lex.PARTICLES or word in ("and", ":") else "aside"))
        elif word in lex.DETERMINERS and last.content and last.tokens[-1].word not in ("and", "or", ","):
            chunks.append(Chunk("every" if word in ("every", "each") else "as", [token]))
        elif token.sort in sorts.MEASURES and role == last.role == "object" and last.definite and _ends_plainly(last):
            chunks.append(Chunk("", [token]))
        else:
            last.add(token)
    for chunk in chunks:
        while chunk.tokens and chunk.tokens[-1].word in ("and", "or", ","):
            chunk.tokens.pop()
    return [chunk for chunk in chunks if chunk.tokens]


def _ends_plainly(chunk: Chunk) -> bool:
    return bool(chunk.content) and chunk.content[-1].sort is None


def _is_infinitive(tokens: list[Token], n: int) -> bool:
    """A purpose, as in "to cut costs", and not a destination."""
    after = tokens[n + 1 : n + 3]
    verb = (
        len(after) == 2
        and after[0].lemma in lex.VERBS
        and not after[0].sort
        and not after[0].word.endswith(("s", "ing"))
    )
    return verb and n > 0 and (after[1].word not in lex.PREPOSITIONS or after[0].word != "work")


def _lists_on(chunk: Chunk, tokens: list[Token]) -> bool:
    if not chunk.content or len(tokens) < 2 or tokens[1].word in lex.PREPOSITIONS | {"not", "no"}:
        return False
    return (
        tokens[0].word != "," or tokens[1].sort is not None or any(token.word in ("and", "or") for token in tokens[:5])
    )


def _sort_in_place(content: list[Token], n: int) -> str | None:
    """ "30 days" is a duration and "20 May" a date, though 30 and 20 are numbers."""
    token = content[n]
    before, after = content[n - 1] if n else None, content[n + 1] if n + 1 < len(content) else None
    if token.sort == "number" or token.word in sorts.ORDINALS or token.word == "one":
        # In "1200 a month" the month is no unit of the 1200.
        if after and after.lemma in sorts.UNITS and (after.start - token.end < 2 or token.word == "half"):
            return sorts.UNITS[after.lemma]
        near_month = any(other and other.sort == "date" for other in (before, after))
        return "date" if near_month or (token.word.endswith(("st", "nd", "rd", "th")) and not after) else "number"
    if token.lemma in sorts.UNITS and not token.sort and before and (before.sort == "number" or before.word == "one"):
        return sorts.UNITS[token.lemma] if token.start - before.end < 2 or before.word == "half" else None
    if sorts.STATES.get(token.lemma) == "frequency" or (
        token.lemma in ("hour", "day", "week", "month", "year") and len(content) == 1
    ):
        return "duration" if len(content) == 1 else None
    return token.sort
