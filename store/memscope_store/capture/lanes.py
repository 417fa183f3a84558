"""How long a statement can be expected to hold."""

from memscope_store.capture import mood
from memscope_store.capture.english.nouns import concepts
from memscope_store.capture.english.verbs import CHANGE
from memscope_store.capture.statements import Statement

_LASTING = concepts("prefer likes dislikes name allergy favourite birthday speak born pronoun preference native diet")
_FLEETING = concepts("status progress current ongoing pending")


def lane_of(said: Statement) -> str | None:
    """None leaves it to the slot, or else to the default. Status fades in weeks, so it takes a clear sign."""
    clause, frame = said.clause, said.frame
    if "status" in said.cues or (said.passing and not any(value.is_measure for value in frame.values)):
        return "status"
    rule = (mood.is_rule(clause) and "onward" not in said.cues) or clause.imperative
    identity = clause.verb.base == "be" and clause.pronoun == "i" and not any(phrase.role for phrase in clause.rest)
    if frame.terms & _LASTING or identity or (rule and clause.verb.kind != CHANGE):
        return "standing"
    level = "now" in said.cues and any(
        value.role == "at" and value.sorts & {"number", "share", "size"} for value in frame.values
    )
    fleeting = any(token.term in _FLEETING for token in clause.subject) or "progress" in frame.kinds
    return "status" if level or fleeting or (clause.verb.base == "work" and clause.after("on")) else None
