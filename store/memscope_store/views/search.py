"""Find and score the facts that a text is about.

The index only finds candidates. Its own scores would count rows from after the cursor and from other scopes.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from memscope_store.base.words import FILLER, query_terms, scope_word, stem, terms, words
from memscope_store.capture.lexicon import CONCEPTS
from memscope_store.log.projector import INDEXED_QUOTE_BYTES
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.views.lens import HOLDS_IN_PLACE, NO_SUCH_SCOPE, Lens

# A term that matches this many facts is common: it narrows a search but does not start one.
COMMON = 48
_MOST_TERMS = 32
_FIELD_WEIGHTS = {"slot": 1.0, "value": 0.9, "quote": 0.5}
_TYPICAL_QUOTE_TERMS = 8


class Candidate(NamedTuple):
    fact: int
    slot: int


@dataclass(frozen=True)
class Match:
    fact: int
    slot: int
    relevance: float
    # Each query word that was found, and the best field that has it.
    found: dict[str, str]
    # How much of the value the query spells out.
    names_value: float


class Search:
    def __init__(self, lens: Lens, query: str) -> None:
        self.lens = lens
        self.terms = dict(list(_with_concepts(query_terms(query[:10_000])).items())[:_MOST_TERMS])
        self._current = {term: self._facts([word], retired=False) for term, word in self.terms.items()}
        self.rarity = {term: math.log(1 + COMMON / max(len(found), 1)) for term, found in self._current.items()}

    def current(self, wanted: int) -> list[Match]:
        present = {term: found for term, found in self._current.items() if found}
        common = [self.terms[term] for term, found in present.items() if len(found) == COMMON]
        candidates = {fact for found in present.values() if len(found) < COMMON for fact in found}
        if len(common) > 1:
            candidates.update(self._facts(common, retired=False))
        if common and len(candidates) < wanted:
            for word in common:
                candidates.update(self._facts([word], retired=False, most=max(wanted, COMMON)))
        return self._scored(candidates)

    def retired(self) -> list[Match]:
        rare = [self.terms[term] for term, found in self._current.items() if len(found) < COMMON]
        return self._scored({fact for word in rare for fact in self._facts([word], retired=True, most=8)})

    def sources(self, most: int = 12) -> list[int]:
        """Turns that have the query's words, those with the most telling ones first."""
        sql = """
        SELECT s.id FROM source_words CROSS JOIN sources s ON s.id = source_words.rowid
        WHERE source_words MATCH :match AND s.known_at <= :until ORDER BY source_words.rowid DESC LIMIT :most
        """
        scores: dict[int, float] = {}
        searches = [[word] for word in self.terms.values()] + [list(self.terms.values())] * (len(self.terms) > 1)
        for wanted in searches if self.lens.scope != NO_SUCH_SCOPE else []:
            found = self.lens.rows(sql, match=self._expression(wanted), most=COMMON).fetchall()
            for (source,) in found:
                scores[source] = scores.get(source, 0) + len(wanted) * math.log(1 + COMMON / len(found))
        return sorted(scores, key=lambda source: (-scores[source], -source))[:most]

    def share(self, found: set[str]) -> float:
        """How much of the query these terms cover, the rarer ones counting for more."""
        return sum(self.rarity[term] for term in found & self.terms.keys()) / (sum(self.rarity.values()) or 1)

    def _expression(self, wanted: list[str]) -> str:
        scoped = [] if self.lens.scope == ALL_SCOPES else [scope_word(self.lens.scope)]
        return " AND ".join(f'"{word}"' for word in [*wanted, *scoped])

    def _facts(self, wanted: list[str], *, retired: bool, most: int = COMMON) -> list[Candidate]:
        if self.lens.scope == NO_SUCH_SCOPE:
            return []
        versions = "SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id"
        state = f"EXISTS ({versions} AND {HOLDS_IN_PLACE})"
        if retired:
            state = f"NOT {state} AND EXISTS ({versions} AND v.known_from <= :until)"
        sql = f"""
        SELECT o.id, o.slot FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
        WHERE fact_words MATCH :match AND {state} ORDER BY fact_words.rowid DESC LIMIT :most
        """
        return list(map(Candidate._make, self.lens.rows(sql, match=self._expression(wanted), most=most)))

    def _scored(self, candidates: set[Candidate]) -> list[Match]:
        sql = f"""
        SELECT o.id, o.slot, t.name, o.value,
               substr(CAST(s.body AS BLOB), o.start + 1, min(o.end - o.start, {INDEXED_QUOTE_BYTES})),
               iif(o.variant = '', NULL, json_extract(o.detail, '$.words'))
        FROM json_each(:facts) f CROSS JOIN observations o ON o.id = f.value
        CROSS JOIN slots t ON t.id = o.slot CROSS JOIN sources s ON s.id = o.source
        """
        rows = self.lens.rows(sql, facts=str(sorted(candidate.fact for candidate in candidates)))
        return [match for row in rows if (match := self._score(*row)).found]

    def _score(self, fact: int, slot: int, name: str, value: object, quote: bytes | None, rest: str | None) -> Match:
        """`rest` is what an outside memory holds besides its title."""
        fields = {"slot": _telling(name), "value": _telling(str(value)[:INDEXED_QUOTE_BYTES])}
        fields["quote"] = terms(f"{(quote or b'').decode(errors='ignore')} {rest or ''}")
        total, found = 0.0, {}
        for term, word in self.terms.items():
            if field := next((field for field, has in fields.items() if term in has), None):
                total += self.rarity[term] * _FIELD_WEIGHTS[field]
                found[word] = field
        coverage = total / sum(self.rarity.values())
        # "editor" fits the slot "editor" better than "sister's editor"; and, as in BM25, a short text beats a long one.
        fit, names_value = (len(fields[f] & self.terms.keys()) / (len(fields[f]) or 1) for f in ("slot", "value"))
        brevity = _TYPICAL_QUOTE_TERMS / (_TYPICAL_QUOTE_TERMS + len(fields["quote"]))
        return Match(fact, slot, coverage * (0.6 + 0.35 * max(fit, names_value) + 0.05 * brevity), found, names_value)


def _with_concepts(found: dict[str, str]) -> dict[str, str]:
    """Capture files "I live in Leeds" under "home", so a question about living asks for that too."""
    concepts = {CONCEPTS[term] for term in found if term in CONCEPTS}
    return found | {stem(concept): concept for concept in sorted(concepts) if stem(concept) not in found}


def _telling(text: str) -> set[str]:
    found = words(text)
    return {stem(word) for word in found if word not in FILLER} or set(map(stem, found))
