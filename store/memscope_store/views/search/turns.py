"""The turns of one scope up to the cursor, read as they are wanted. Only what a user or an assistant wrote counts.

Every count and list here has a ceiling, so the work does not grow with the store.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from memscope_store.base.words import matching, role_word
from memscope_store.capture import make_believe
from memscope_store.capture.sentences import own_sentences
from memscope_store.capture.shapes import typed_sentences
from memscope_store.log.lookups import LONGEST_PAUSE
from memscope_store.log.rewinds import rewound_sources
from memscope_store.views.lens import Lens
from memscope_store.views.search.bm25 import plain_terms, rarity, spellings

USER, ASSISTANT = _TALKERS = "user", "assistant"
# A term is sought in this many of its latest turns, and its rarity is judged among this many.
MOST_POSTINGS, _MOST_COUNTED = 500, 2000
# Telling the author's words from pasted ones takes the whole turn, so a longer one is passed over.
LONGEST_TURN_BYTES = 200_000
# A reply answers how the assistant ended, and the rest of a long answer touches on everything.
_LAST_SENTENCES, _LAST_CHARACTERS = 4, 1000

_LAST_SOURCE = """
SELECT source FROM events WHERE scope = :scope AND known_at <= :until AND source IS NOT NULL
ORDER BY known_at DESC, seq DESC LIMIT 1
"""
_FORGOTTEN_SESSIONS = """
SELECT json_extract(evidence, '$.session') FROM events INDEXED BY inputs_by_rule
WHERE decision IS NULL AND rule = 'repair' AND scope = :scope AND known_at <= :until
"""
_HAVING = "SELECT rowid FROM source_words WHERE source_words MATCH :match AND rowid <= :last ORDER BY rowid DESC"
_TURNS_BEFORE = f"""
SELECT CAST(body AS BLOB) FROM sources WHERE {{among}} AND role = '{USER}' AND length(body) <= {LONGEST_TURN_BYTES}
AND at BETWEEN :at - {LONGEST_PAUSE} AND :at AND +id < :id ORDER BY at DESC, id DESC LIMIT {make_believe.WHOLE_GAME}
"""
_IN_SESSION = "scope = :scope AND session = :session"
# No index has the turns without a session.
_IN_NO_SESSION = "+scope = :scope AND session IS NULL AND id BETWEEN :id - 40 AND :id"
_TURN = f"""
SELECT session, role, speaker, at, known_at, basis, CAST(body AS BLOB) FROM sources
WHERE id = :id AND role IN {_TALKERS} AND length(body) <= {LONGEST_TURN_BYTES}
"""


class Sentence(NamedTuple):
    # In bytes.
    start: int
    end: int
    text: str
    terms: list[str]


@dataclass(frozen=True)
class Turn:
    source: int
    session: str | None
    role: str
    speaker: str | None
    at: int | None
    known_at: int
    basis: str
    text: str
    # The author's own, and how often each term occurs in them.
    sentences: list[Sentence]
    counts: Counter[str]

    def is_after(self, other: "Turn") -> bool:
        return self.at is not None and other.at is not None and (self.at, self.source) > (other.at, other.source)


class Turns:
    def __init__(self, lens: Lens) -> None:
        self.lens = lens
        # What was known at the cursor is a prefix of the scope's turns. This is where it ends.
        self.last = int(lens.scalar(_LAST_SOURCE) or 0)
        self._forgotten = forgotten_sessions(lens)
        self._turns: dict[int, Turn | None] = dict.fromkeys(rewound_sources(lens.connection, lens.scope, lens.until))
        self._sides: dict[tuple[int, bool], int | None] = {}
        self._postings: dict[tuple[frozenset[str], str], frozenset[int]] = {}
        self._size = len(self._latest(USER, [], _MOST_COUNTED))

    def having(self, terms: Iterable[str], role: str = USER) -> frozenset[int]:
        """The latest turns that have any of the terms, if only in what was pasted."""
        key = frozenset().union(*map(spellings, terms)), role
        if key not in self._postings:
            self._postings[key] = frozenset(self._latest(role, [key[0]], MOST_POSTINGS))
        return self._postings[key]

    def having_all(self, terms: Iterable[str], most: int) -> list[int]:
        return self._latest(USER, map(spellings, terms), most)

    def rarity(self, terms: Iterable[str], at_least: int = 1) -> float:
        return rarity(max(len(self.having(terms)), at_least), self._size)

    def read(self, source: int | None) -> Turn | None:
        """None for a machine's turn, and for one that was rewound or forgotten."""
        if source is not None and source not in self._turns:
            self._turns[source] = self._read(source)
        return None if source is None else self._turns[source]

    def beside(self, source: int, steps: int) -> int | None:
        """The turn so many after this one in its session, or before it."""
        found: int | None = source
        for _ in range(abs(steps)):
            found = found and self._next(found, after=steps > 0)
        return found

    def in_earnest(self, turn: Turn) -> list[Sentence]:
        """Without what capture takes for an unmarked paste, or for make-believe."""
        sql = _TURNS_BEFORE.format(among=_IN_NO_SESSION if turn.session is None else _IN_SESSION)
        before = self.lens.rows(sql, session=turn.session, at=turn.at, id=turn.source)
        pretending = make_believe.goes_on([body for (body,) in before])
        spans = make_believe.in_earnest(turn.text, typed_sentences(turn.text), pretending)
        meant = {turn.text[start:end] for start, end in spans}
        # Capture cuts off a label such as "user: ".
        return [each for each in turn.sentences if each.text in meant or each.text.partition(": ")[2] in meant]

    def _latest(self, role: str, groups: Iterable[Iterable[str]], most: int) -> list[int]:
        if not self.last:
            return []
        match = matching(self.lens.scope, [role_word(role)], *groups)
        return [source for (source,) in self.lens.search(f"{_HAVING} LIMIT {most}", match=match, last=self.last)]

    def _next(self, source: int, *, after: bool) -> int | None:
        if (source, after) not in self._sides:
            side, order = (">", "ASC") if after else ("<", "DESC")
            sql = f"""
            SELECT n.id FROM sources s JOIN sources n ON n.scope = s.scope AND n.session = s.session
            WHERE s.id = :id AND (n.at, n.id) {side} (s.at, s.id) AND +n.id <= :last AND n.role IN {_TALKERS}
            ORDER BY n.at {order}, n.id {order} LIMIT 1
            """
            self._sides[source, after] = self.lens.scalar(sql, id=source, last=self.last)
        return self._sides[source, after]

    def _read(self, source: int) -> Turn | None:
        if not (row := self.lens.rows(_TURN, id=source).fetchone()) or row[0] in self._forgotten:
            return None
        session, role, speaker, at, known_at, basis, body = row
        sentences = _sentences(text := body.decode(errors="surrogateescape"), role)
        counts = Counter(term for sentence in sentences for term in sentence.terms)
        return Turn(source, session, role, speaker, at, known_at, basis, text, sentences, counts)


def best_sources(scores: Mapping[int, float]) -> list[int]:
    """Of equals, the later first."""
    return sorted(scores, key=lambda source: (-scores[source], -source))


def forgotten_sessions(lens: Lens) -> set[str]:
    return {session for (session,) in lens.rows(_FORGOTTEN_SESSIONS) if session is not None}


def _start_of_the_end(text: str) -> int:
    """A paragraph's start outside any fence, so that the bulk of a long answer need not be read."""
    cut = max(text.rfind("\n\n", 0, max(len(text) - _LAST_CHARACTERS, 0)), 0)
    return text.rfind("```", 0, cut) if text.count("```", 0, cut) % 2 else cut


def _sentences(text: str, role: str) -> list[Sentence]:
    cut = 0 if role == USER else _start_of_the_end(text)
    spans = [(cut + start, cut + end) for start, end in own_sentences(text[cut:])]
    sentences, character, byte = [], 0, 0
    for start, end in spans if role == USER else spans[-_LAST_SENTENCES:]:
        first = byte + len(text[character:start].encode(errors="surrogateescape"))
        character, byte = end, first + len(text[start:end].encode(errors="surrogateescape"))
        sentences.append(Sentence(first, byte, text[start:end], plain_terms(text[start:end])))
    return sentences
