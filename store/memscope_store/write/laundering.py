"""Whether the assistant is passing off a tool's words, or a pasted text's, as something known."""

from memscope_store.base.words import query_terms, terms
from memscope_store.capture import mood
from memscope_store.capture.statements import read_turn
from memscope_store.capture.tokens import MEASURES, PLAIN, tokenize
from memscope_store.log import lookups
from memscope_store.log.appender import Appender
from memscope_store.model.turns import Claim

_UNTRUSTED = ("tool", "system")
_MOST_TERMS, _MOST_TURNS = 16, 20
_LONGEST_READ = 600
# How much of a value in ordinary words must come from a tool for it to count as reworded.
_REWORDED_SHARE = 0.6


def is_laundered(log: Appender, scope: int, claim: Claim) -> bool:
    """Any session of the scope counts. One name is enough, so that adding a word to it changes nothing."""
    value = str(claim.value)[:_LONGEST_READ]
    names = _names(value)
    # A figure or an ordinary word turns up by chance, so it counts only beside a word of the slot.
    beside = [query_terms(claim.slot or "")] if claim.slot != claim.value and query_terms(claim.slot or "") else []
    unsaid, planted = 0, 0
    for term in sorted(query_terms(value), key=lambda term: term not in names)[:_MOST_TERMS]:
        said, pasted = _from_user(log, scope, term)
        if said:
            continue
        foreign = pasted or lookups.has_turn(log, scope, _UNTRUSTED, [term], *beside * (term not in names))
        if foreign and term in names:
            return True
        unsaid, planted = unsaid + 1, planted + foreign
    return planted > 0 and planted >= _REWORDED_SHARE * unsaid


def _names(value: str) -> set[str]:
    content = (token for token in tokenize(value, 0, len(value)) if token.is_content)
    return terms(" ".join(token.word for token in content if token.sort not in (PLAIN, *MEASURES)))


def _from_user(log: Appender, scope: int, term: str) -> tuple[bool, bool]:
    """Whether the user has stated the term, and whether they have pasted it. Asking about it is neither."""
    pasted = False
    for body in lookups.users_turns(log, scope, term, _MOST_TURNS):
        text = body.decode(errors="ignore")
        having = [each for each in read_turn(text) if term in terms(text[each.start : each.end])]
        stated = (said.clause for each in having for said in each.statements if said.mood in (None, mood.HISTORY))
        if any(term in terms(text[clause.start : clause.end]) and clause.verb_token for clause in stated):
            return True, False
        pasted |= not having and term in terms(text)
    return False, pasted
