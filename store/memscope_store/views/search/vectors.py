"""The vectors of one scope's facts and sentences: read from the store's file, or else made from their text."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memscope_store.base import embedding
from memscope_store.capture.sentences import own_sentences
from memscope_store.log import stored_vectors
from memscope_store.log.word_index import INDEXED_QUOTE_BYTES
from memscope_store.views.lens import Lens
from memscope_store.views.search.turns import LONGEST_TURN_BYTES

Vector = NDArray[Any]
# Half the bytes, and precise enough for a cosine. A vector that is not stored is rounded alike.
_STORED = "<f2"

_FACT_TEXTS = f"""
SELECT o.id, t.name, o.value, substr(CAST(s.body AS BLOB), o.start + 1, min(o.end - o.start, {INDEXED_QUOTE_BYTES}))
FROM json_each(:facts) f CROSS JOIN observations o ON o.id = f.value
CROSS JOIN slots t ON t.id = o.slot CROSS JOIN sources s ON s.id = o.source
"""
_USERS_TURN = f"role = 'user' AND length(body) <= {LONGEST_TURN_BYTES}"


class Table:
    """A row for each distinct text, and the facts or turns that have it."""

    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        self.owners: list[list[int]] = []
        self.rows_of: dict[int, list[int]] = {}
        self._matrix: Vector = np.empty((0, 0), dtype=np.float32)

    def add(self, owner: int, texts: Iterable[str], vector_of: Callable[[str], Vector]) -> None:
        if owner in self.rows_of:
            return
        rows = [self._row(text, vector_of) for text in texts]
        for row in rows:
            self.owners[row].append(owner)
        self.rows_of[owner] = rows

    def cosines(self, query: Vector) -> Vector:
        # Not a matrix product, whose threads spin on a busy machine.
        found: Vector = np.einsum("ij,j->i", self._matrix[: len(self.owners)], query) if self.owners else np.empty(0)
        return found

    def _row(self, text: str, vector_of: Callable[[str], Vector]) -> int:
        if text not in self.rows:
            vector, row = vector_of(text), len(self.owners)
            if row == len(self._matrix):
                self._matrix = np.resize(self._matrix, (row + row // 2 + 64, len(vector)))
            self._matrix[row] = vector
            self.owners.append([])
            self.rows[text] = row
        return self.rows[text]


class ScopeVectors:
    """The log only grows, so each read adds what came since the last. It covers every cursor: the caller filters."""

    def __init__(self, erased_at: int | None, width: int) -> None:
        self.erased_at, self._width = erased_at, width
        self._facts, self._sentences = Table(), Table()
        self._last_seq = self._last_source = 0

    def facts(self, lens: Lens) -> Table:
        sql = f"""
        SELECT DISTINCT fact FROM events e NOT INDEXED WHERE seq > :seq AND fact IS NOT NULL AND {lens.in_scope("e")}
        """
        if new := [fact for (fact,) in lens.rows(sql, seq=self._last_seq) if fact not in self._facts.rows_of]:
            vector_of = _reader(lens, self._width)
            for fact, text in _fact_texts(lens, new):
                self._facts.add(fact, [text], vector_of)
        self._last_seq = lens.scalar("SELECT max(seq) FROM events") or 0
        return self._facts

    def sentences(self, lens: Lens) -> Table:
        sql = f"""
        SELECT id, CAST(body AS BLOB) FROM sources NOT INDEXED WHERE id > :source AND scope = :scope AND {_USERS_TURN}
        """
        vector_of = _reader(lens, self._width)
        for source, body in lens.rows(sql, source=self._last_source):
            self._sentences.add(source, _sentences(body), vector_of)
        self._last_source = lens.scalar("SELECT max(id) FROM sources") or 0
        return self._sentences


def vectors_of(lens: Lens, width: int) -> ScopeVectors:
    """Erasing alone rewrites stored text, and another process may have done it: then all are made anew."""
    erased_at, kept = stored_vectors.last_erasure(lens.connection), lens.kept.vectors
    if kept and next(iter(kept.values())).erased_at != erased_at:
        lens.kept.drop()
    found: ScopeVectors = kept.get(lens.scope) or kept.setdefault(lens.scope, ScopeVectors(erased_at, width))
    return found


def texts_to_store(lens: Lens, after: int, last: int) -> set[str]:
    """The facts and the user's sentences of a span of the log, but for what another program remembers."""
    span = """
    FROM events e NOT INDEXED WHERE seq > :after AND seq <= :last
    AND NOT EXISTS (SELECT 1 FROM slots t WHERE t.id = e.slot AND instr(t.variant, ':'))
    """
    facts = [fact for (fact,) in lens.rows(f"SELECT DISTINCT fact {span} AND fact", after=after, last=last)]
    turns = f"SELECT CAST(body AS BLOB) FROM sources WHERE id IN (SELECT source {span}) AND {_USERS_TURN}"
    said = {text for (body,) in lens.rows(turns, after=after, last=last) for text in _sentences(body)}
    return said | {text for _, text in _fact_texts(lens, facts)}


def packed_vector(text: str) -> bytes:
    return embedding.search_vector(text).astype(_STORED).tobytes()


def _reader(lens: Lens, width: int) -> Callable[[str], Vector]:
    has_stored = stored_vectors.made_up_to(lens.connection, embedding.search_model())

    def vector_of(text: str) -> Vector:
        stored = stored_vectors.vector_of(lens.connection, text) if has_stored else None
        return np.frombuffer(stored if stored and len(stored) == 2 * width else packed_vector(text), _STORED)

    return vector_of


def _fact_texts(lens: Lens, facts: list[int]) -> Iterator[tuple[int, str]]:
    for fact, slot, value, quote in lens.rows(_FACT_TEXTS, facts=str(facts)).fetchall():
        yield fact, _fact_text(slot, value, (quote or b"").decode(errors="ignore"))


def _fact_text(slot: str, value: object, quote: str) -> str:
    # One number means no more than the next, so a feed of readings costs one vector.
    if not isinstance(value, str):
        return slot
    value = value[:INDEXED_QUOTE_BYTES]
    return value if quote.strip() in ("", value) and " " in value else f"{slot}: {value}. {quote}"


def _sentences(body: bytes) -> Iterator[str]:
    text = body.decode(errors="surrogateescape")
    return (text[start:end] for start, end in own_sentences(text))
