"""How long a statement can be expected to hold."""

from memscope_store.capture import mood
from memscope_store.capture.english.nouns import concepts
from memscope_store.capture.english.verbs import CHANGE
from memscope_store.capture.personal import is_personal
from memscope_store.capture.statements import Statement
from memscope_store.capture.tokens import NAME, NUMBER, RARE, SHARE, SIZE

_LASTING = concepts("prefer likes dislikes name allergy favourite birthday speak born pronoun preference native diet")
_FLEETING = concepts("status progress current ongoing pending")


def lane_of(said: Statement) -> str | None:
    """None leaves it to the slot, or else to the default. Status fades in weeks, so it takes a clear sign."""
    if is_personal(" ".join(token.word for token in said.clause.tokens)) or _may_name_a_medicine(said):
        return "standing"
    if "status" in said.cues or (said.passing and not any(value.is_measure for value in said.frame.values)):
        return "status"
    return "standing" if _is_standing(said) else "status" if _is_fleeting(said) else None


def _may_name_a_medicine(said: Statement) -> bool:
    """No list has them all: "I am on Eliquis", "I take lamotrigine"."""
    tokens = said.clause.tokens
    unknown = (n for n, token in enumerate(tokens) if n and token.sort in (NAME, RARE) and not said.frame.kinds)
    before = (" ".join(token.word for token in tokens[:n]) for n in unknown)
    return any(words in ("i am on", "i take", "i am taking") for words in before)


def _is_standing(said: Statement) -> bool:
    """As are "I prefer tea", "I am a nurse" and "never deploy on Friday"."""
    clause = said.clause
    rule = (mood.is_rule(clause) and "onward" not in said.cues) or clause.imperative
    identity = clause.verb.base == "be" and clause.pronoun == "i" and not any(phrase.role for phrase in clause.rest)
    return bool(said.frame.terms & _LASTING) or identity or (rule and clause.verb.kind != CHANGE)


def _is_fleeting(said: Statement) -> bool:
    """As are "the backlog is now at 41", "the job is paused" and "I am working on the parser"."""
    clause, values = said.clause, said.frame.values
    level = "now" in said.cues and any(value.role == "at" and value.sorts & {NUMBER, SHARE, SIZE} for value in values)
    progress = any(token.term in _FLEETING for token in clause.subject) or "progress" in said.frame.kinds
    return level or progress or (clause.verb.base == "work" and bool(clause.after("on")))
