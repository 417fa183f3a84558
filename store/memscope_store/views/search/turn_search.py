"""BM25 over the turns of one scope, up to the cursor, with the speaker and the turns on either side.

Only what a user or an assistant wrote counts. Every count and list here has a ceiling, so the work does not grow with
the store.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from memscope_store.base.words import matching, role_word, stem, terms, words
from memscope_store.capture.sentences import own_sentences
from memscope_store.log.rewinds import rewound_sources
from memscope_store.views.lens import Lens
from memscope_store.views.search.fact_search import Search
from memscope_store.views.search.query import Scorer, Stems

_TALKERS = ("user", "assistant")
# A word is sought in this many of its latest turns, and its rarity is judged among this many.
_MOST_POSTINGS, _MOST_COUNTED = 500, 2000
# Telling the author's words from pasted ones takes the whole turn, so a longer one is passed over.
LONGEST_TURN_BYTES = 200_000
# The turn before often asks what a turn answers, and the turn after often repeats it.
_BEFORE, _AFTER = 0.4, 0.2
_SATURATION, _LENGTH_PENALTY, _TYPICAL_WORDS = 1.2, 0.4, 25


class Sentence(NamedTuple):
    # In bytes.
    start: int
    end: int
    text: str
    stems: frozenset[str]


@dataclass(frozen=True)
class Turn:
    source: int
    session: str | None
    role: str
    speaker: str | None
    at: int | None
    known_at: int
    basis: str
    sentences: list[Sentence]
    # The BM25 of its own sentences and its speaker, as a share of the query's weight.
    score: float


class TurnSearch:
    def __init__(self, search: Search) -> None:
        self._lens, self._query = search.lens, search.query
        self.last = _last_source(search.lens)
        rewound = rewound_sources(self._lens.connection, self._lens.scope, self._lens.until)
        self._turns: dict[int, Turn | None] = dict.fromkeys(rewound)
        self.named_speakers: set[str] = set()
        self._sides: dict[tuple[int, bool], int | None] = {}
        senses = [sense for senses in search.query.senses.values() for sense in senses]
        self._postings = {sense: self._having([sense], _MOST_POSTINGS) for sense in senses}
        # A turn that came with one claim on all of it is indexed only as that fact.
        counts = {sense: max(len(found), search.facts_with(sense), 1) for sense, found in self._postings.items()}
        total = max([len(self._having([], _MOST_COUNTED)), *counts.values()])
        self.scorer = Scorer(search.query, lambda sense: math.log(1 + (total + 1) / counts[sense]))

    def candidates(self, most: int) -> set[int]:
        """The turns with most of the query's weight, and those beside the best of them."""
        rough: dict[int, float] = {}
        for senses in self.scorer.weights.values():
            # The closer sense comes last, and so has the say.
            weights = {source: weight for sense, weight in senses[::-1] for source in self._postings[sense]}
            for source, weight in weights.items():
                rough[source] = rough.get(source, 0) + weight
        common = [own for own, *_ in self._query.senses.values() if len(self._postings[own]) == _MOST_POSTINGS]
        together = self._having(common, most) if len(common) > 1 else []
        best = sorted(rough, key=lambda source: (-rough[source], -source))[:most]
        sides = (self._beside(source, after=after) for source in best[: most // 2] for after in (False, True))
        return {*best, *together, *filter(None, sides)}

    def turn(self, source: int | None) -> Turn | None:
        if source is not None and source not in self._turns:
            self._turns[source] = self._read(source)
        return None if source is None else self._turns[source]

    def context(self, source: int) -> float:
        """What the turns on either side add to a turn's score."""
        before, after = (self.turn(self._beside(source, after=after)) for after in (False, True))
        return (_BEFORE * before.score if before else 0) + (_AFTER * after.score if after else 0)

    def is_by_another(self, turn: Turn) -> bool:
        """Whether the query names a speaker, and not this turn's. Such a turn mostly just addresses that person."""
        return bool(self.named_speakers) and turn.speaker not in self.named_speakers

    def _having(self, groups: Iterable[Stems], most: int) -> list[int]:
        if not self.last:
            return []
        sql = """
        SELECT rowid FROM source_words WHERE source_words MATCH :match AND rowid <= :last
        ORDER BY rowid DESC LIMIT :most
        """
        match = matching(self._lens.scope, map(role_word, _TALKERS), *groups)
        return [source for (source,) in self._lens.search(sql, match=match, last=self.last, most=most)]

    def _beside(self, source: int, *, after: bool) -> int | None:
        if (source, after) not in self._sides:
            side, order = (">", "ASC") if after else ("<", "DESC")
            sql = f"""
            SELECT n.id FROM sources s JOIN sources n ON n.scope = s.scope AND n.session = s.session
            WHERE s.id = :id AND (n.at, n.id) {side} (s.at, s.id) AND +n.id <= :last AND n.role IN {_TALKERS}
            ORDER BY n.at {order}, n.id {order} LIMIT 1
            """
            self._sides[source, after] = self._lens.scalar(sql, id=source, last=self.last)
        return self._sides[source, after]

    def _read(self, source: int) -> Turn | None:
        sql = f"""
        SELECT session, role, speaker, at, known_at, basis, CAST(body AS BLOB) FROM sources
        WHERE id = :id AND role IN {_TALKERS} AND length(body) <= {LONGEST_TURN_BYTES}
        """
        if not (row := self._lens.rows(sql, id=source).fetchone()):
            return None
        session, role, speaker, at, known_at, basis, body = row
        sentences, counts = _sentences(body.decode(errors="surrogateescape"))
        counts.update(name := terms(speaker or ""))
        if role == "user" and name & self._query.terms.keys():
            self.named_speakers.add(speaker)
        return Turn(source, session, role, speaker, at, known_at, basis, sentences, self._bm25(counts))

    def _bm25(self, counts: Counter[str]) -> float:
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * counts.total() / _TYPICAL_WORDS)
        score = 0.0
        for term, weight in self.scorer.found_in(counts.keys()).items():
            times = counts[term] or 1
            score += weight * times * (_SATURATION + 1) / (times + damping)
        return score / self.scorer.total


def _last_source(lens: Lens) -> int:
    """What was known at the cursor is a prefix of the scope's turns. This is where it ends."""
    sql = """
    SELECT source FROM events WHERE scope = :scope AND known_at <= :until AND source IS NOT NULL
    ORDER BY known_at DESC, seq DESC LIMIT 1
    """
    return int(lens.scalar(sql) or 0)


def _sentences(text: str) -> tuple[list[Sentence], Counter[str]]:
    """The author's own sentences, and how often each stem occurs in them."""
    sentences, character, byte = [], 0, 0
    counts: Counter[str] = Counter()
    for start, end in own_sentences(text):
        first = byte + len(text[character:start].encode(errors="surrogateescape"))
        character, byte = end, first + len(text[start:end].encode(errors="surrogateescape"))
        counts.update(stems := list(map(stem, words(text[start:end]))))
        sentences.append(Sentence(first, byte, text[start:end], frozenset(stems)))
    return sentences, counts
