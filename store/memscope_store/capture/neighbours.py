"""What the clauses around a statement add to it. People spread one update over several."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.chunks import Chunk, chunked
from memscope_store.capture.clauses import Clause
from memscope_store.capture.draft import phrases
from memscope_store.capture.statements import Statement

_MOST_NEIGHBOURS = 4
_EVENTS = ("change", "replace")


def note_neighbours(statement: Statement, others: list[Clause]) -> None:
    for other in others[-_MOST_NEIGHBOURS:] if statement.value else ():
        chunks = [*chunked(other.subject, "subject"), *chunked(other.rest)[:2]]
        statement.nearby += phrases(chunks)
        statement.change_nearby |= _tells_of_change(other)
        if other.negated or (other.verb and other.verb.is_past):
            statement.bygone |= {term for chunk in chunks for term in chunk.parts.get(sorts.NAME, ())}


def _tells_of_change(clause: Clause) -> bool:
    if clause.negated or not clause.verb:
        return clause.tokens[0].word == "new"
    named = any(lex.VERBS.get(token.lemma) in _EVENTS for token in clause.subject[-1:])
    return named or clause.tokens[0].word == "new" or lex.VERBS.get(clause.verb.lemma) in _EVENTS


def note_complaint(statement: Statement, clause: Clause, previous: Clause | None) -> None:
    """ "Jenkins was flaky, so we went with Drone" names the old value, a clause early."""
    frame, verb = statement.frame, clause.verb
    chosen = verb is not None and statement.happened and lex.VERBS.get(verb.lemma) in ("choose", "change")
    if not (chosen and previous and previous.verb and sorts.NAME in frame.parts) or frame.phrases or statement.old:
        return
    blamed = Chunk("subject", previous.subject)
    if blamed.is_name and (previous.verb.is_past or clause.joint == "so" or "kept" in previous.helper_words):
        statement.old = set(blamed.terms)
