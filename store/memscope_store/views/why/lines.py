"""A line of Markdown is as often an order as a statement, so it is matched by its wording."""

import re

from memscope_store.base.words import FILLER, stem, terms, words
from memscope_store.model.answers import Fact
from memscope_store.views.audit.memories import Survey
from memscope_store.views.conflicts.memories import Relations
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import MARKDOWN
from memscope_store.views.overview import provenance

_NEARLY_ALL = 0.8
_FEWEST_WORDS = 2
LONGEST_READ = 4000
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")
_NEGATION = re.compile(r"\b(?:never|not|no|avoid\w*|cannot|without|instead|rather)\b|n['’]t\b", re.IGNORECASE)
_PROHIBITION = re.compile(r"(?:^|: )\W*(?:never|do not|don['’]t)\b(?P<deed>(?:[^,:;(—.]|\.(?=\w))*)", re.IGNORECASE)
# A ban with one of these forbids the deed only at times.
_PROVISO = re.compile(r"\b(?:unless|except|without|until|before|if|when|only)\b", re.IGNORECASE)
# They say how strongly an order is meant, and a reply puts that in its own words.
_FORCE = frozenset({"always", "never", "not", "no", "don", "must", "avoid", "cannot", "won", "ever", "shouldn"})


def is_line(fact: Fact | None) -> bool:
    return fact is not None and fact.origin is not None and fact.origin.format == MARKDOWN


def says(fact: Fact, text: str) -> bool:
    """Whether the line has nearly all of the text's words, and in the same sense."""
    wanted, line = _telling(text), str(fact.value)[:LONGEST_READ]
    if wanted and quotes(fact, text):
        return not forbids(fact, text)
    if len(wanted) < _FEWEST_WORDS or not terms(" ".join(_values(text))) <= terms(line):
        return False
    sentence = max(_SENTENCE_END.split(line), key=lambda each: len(wanted & terms(each)))
    is_same_sense = bool(_NEGATION.search(text)) == bool(_NEGATION.search(sentence))
    return is_same_sense and len(wanted & terms(sentence)) >= _NEARLY_ALL * len(wanted)


def forbids(fact: Fact, text: str) -> bool:
    """Whether the text does the very thing that the line says never to do."""
    if _NEGATION.search(text):
        return False
    bans = filter(None, map(_PROHIBITION.search, _SENTENCE_END.split(str(fact.value)[:LONGEST_READ])))
    deeds = (_telling(ban["deed"]) for ban in bans if not _PROVISO.search(ban["deed"]))
    return any(len(deed) >= _FEWEST_WORDS and deed <= terms(text) for deed in deeds)


def quotes(fact: Fact, text: str) -> bool:
    """Whether the text is a stretch of the line, word for word."""
    return f" {' '.join(words(text))} " in f" {' '.join(words(str(fact.value)[:LONGEST_READ]))} "


def has_lines(lens: Lens) -> bool:
    return any(origin.format == MARKDOWN for origin in provenance(lens))


def conflicting(lens: Lens, fact: Fact) -> list[int]:
    """By the audit's own rule, so that the two agree: prose that one agent has in its context with this line."""
    # Only commands that open Markdown pay for its parser.
    from memscope_store.views.conflicts.between_lines import relate

    if Relations not in lens.worked_out:
        relate(Survey(lens), related := Relations())
        lens.worked_out[Relations] = related
    found: Relations = lens.worked_out[Relations]
    pairs = ({conflict.older.id, conflict.newer.id} for conflict in found.conflicts)
    return sorted({other for pair in pairs if fact.id in pair for other in pair} - {fact.id})


def _telling(text: str) -> set[str]:
    return set(map(stem, set(words(text)) - FILLER - _FORCE))


def _values(text: str) -> list[str]:
    """Figures and names. One that differs makes another statement, however alike the rest is."""
    later = text.split()[1:]
    return [word for word in later if _telling(word) and (word != word.lower() or any(map(str.isdigit, word)))]
