"""Find the few sentences of an assistant's reply that could give a value for a slot, without parsing the others."""

import re
from bisect import bisect_right
from collections.abc import Callable, Set
from functools import lru_cache
from itertools import starmap

from memscope_store.base.words import FILLER, stem, words
from memscope_store.capture.clauses import Clause
from memscope_store.capture.english.kinds import concept
from memscope_store.capture.english.nouns import GENERIC, WHOLES, concepts
from memscope_store.capture.forms import PERSONAL_SLOTS, USES
from memscope_store.capture.pairs import Pair
from memscope_store.capture.sentences import own_sentences
from memscope_store.capture.statements import Sentence, pairs_in, read_sentence, with_neighbours

# A shorter reply is read in full.
LONGEST_UNSKIMMED = 300
_BREAK = re.compile(r"\n|[.!?] (?=[A-Z])")
_THE_USERS = re.compile(r"(?<!\w)(?:yo)?ur\b.{1,120}?(?:\b(?:is|are|be|been)\b|['’]s|[:=→])", re.IGNORECASE)
# Capture ends a slot's name with these, though nobody said them.
_UNSPOKEN = concepts(" ".join((*PERSONAL_SLOTS, USES, "owner handled due")))

NamesASlot = Callable[[Set[str]], bool]


def subject_of_slot(name: str) -> set[str]:
    """The concepts that a sentence about the slot cannot do without."""
    named = {_concept(word) for word in words(name) if word not in FILLER}
    return named - _UNSPOKEN - GENERIC - WHOLES or named - _UNSPOKEN or named


def gives_a_value(clause: Clause, pair: Pair | None) -> bool:
    return bool(pair and pair.value.is_real and clause.subject) and not clause.pronoun


def skim(text: str, names_a_slot: NamesASlot) -> list[Sentence]:
    """Those that give a value are read with their neighbours. In a long reply they must name a slot, or say "your"."""
    is_short = len(text) <= LONGEST_UNSKIMMED
    bounds = [0, len(text)] if is_short else _promising(text, names_a_slot)
    spans = own_sentences(text) if bounds else ()
    promising = (n for n, span in enumerate(spans) if _overlaps(bounds, *span))
    giving = [n for n in promising if any(starmap(gives_a_value, pairs_in(text, *spans[n])))]
    if not giving:
        return []
    read = range(len(spans)) if is_short else {beside for n in giving for beside in (n - 1, n, n + 1)}
    return with_neighbours(
        [read_sentence(text, *span) if n in read else Sentence(*span, asked=False) for n, span in enumerate(spans)]
    )


def _promising(text: str, names_a_slot: NamesASlot) -> list[int]:
    """The starts and ends, in turn, of the rough sentences that are worth parsing."""
    bounds, start = [], 0
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        piece = text[start:end]
        said = set(map(_concept, words(piece)))
        if (("your" in said or "ur" in said) and _THE_USERS.search(piece)) or (said and names_a_slot(said)):
            bounds += [start, end]
        start = end
    return bounds


def _overlaps(bounds: list[int], start: int, end: int) -> bool:
    place = bisect_right(bounds, start)
    return place % 2 == 1 or (place < len(bounds) and bounds[place] < end)


@lru_cache(maxsize=50_000)
def _concept(word: str) -> str:
    return concept(stem(word))
