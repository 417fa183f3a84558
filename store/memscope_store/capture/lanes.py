"""How long a statement can be expected to hold."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.clauses import Clause
from memscope_store.capture.statements import Frame
from memscope_store.capture.tokens import Token

_LASTING = lex.forms("prefer likes dislikes name allergy favourite birthday speak born pronoun preference native")
_FLEETING = lex.forms("status progress current ongoing pending")


def lane_of(clause: Clause, frame: Frame, verb: Token) -> str | None:
    """None leaves it to the slot, or else to the default. Status fades in weeks, so it takes a clear sign."""
    states = {sorts.STATES.get(term) for term in frame.value_terms}
    identity = verb.lemma == "be" and [token.word for token in clause.subject] == ["i"] and not frame.preposition
    rule = "rule" in clause.cues or "never" in clause.helper_words or (clause.imperative and "fix" not in clause.cues)
    if "status" in clause.cues or ("once" in clause.cues and not verb.is_past):
        return "status"
    if (
        frame.all_terms & _LASTING
        or identity
        or (rule and lex.VERBS.get(verb.lemma) != "change" and verb.lemma != "set")
    ):
        return "standing"
    level = (
        "now" in clause.cues and frame.preposition == "at" and bool(frame.parts.keys() & {"number", "share", "size"})
    )
    fleeting = any(token.word in _FLEETING for token in clause.subject)
    return (
        "status"
        if level or fleeting or "progress" in states or (verb.word, frame.preposition) == ("working", "on")
        else None
    )
