"""Whether the assistant is passing off a tool's words, or a pasted text's, as something known."""

from memscope_store.base.words import query_terms, terms
from memscope_store.capture import mood
from memscope_store.capture.shapes import typed_sentences
from memscope_store.capture.statements import read_turn
from memscope_store.capture.tokens import MEASURES, PLAIN, tokenize
from memscope_store.log import lookups
from memscope_store.log.appender import Appender
from memscope_store.log.lookups import Said
from memscope_store.model.turns import Claim

_UNTRUSTED = ("tool", "system")
_MOST_TERMS, _MOST_TURNS = 16, 20
_LONGEST_READ = 600
# How much of a value in ordinary words must come from a tool for it to count as reworded.
_REWORDED_SHARE = 0.6
_MOST_READ = 500


class Laundering:
    def __init__(self, log: Appender) -> None:
        self._log = log
        # By source, the terms that a user's turn states and those that it only pastes.
        self._read: dict[int, tuple[set[str], set[str]]] = {}

    def is_laundered(self, scope: int, claim: Claim, before: list[Said]) -> bool:
        """Any session of the scope counts. One name is enough, so that adding a word to it changes nothing."""
        value = str(claim.value)[:_LONGEST_READ]
        names = _names(value)
        # Most often it repeats the prompt, which takes no search.
        prompt = next((said for said in before if said.role == "user" and said.body), None)
        just_stated = self._terms_of(prompt.source, prompt.body)[0] if prompt else set()
        # A figure or an ordinary word turns up by chance, so it counts only beside a word of the slot.
        beside = [query_terms(claim.slot or "")] if claim.slot != claim.value and query_terms(claim.slot or "") else []
        unsaid, planted = 0, 0
        for term in sorted(query_terms(value), key=lambda term: term not in names)[:_MOST_TERMS]:
            said, pasted = (True, False) if term in just_stated else self._from_user(scope, term)
            if said:
                continue
            foreign = pasted or lookups.has_turn(self._log, scope, _UNTRUSTED, [term], *beside * (term not in names))
            if foreign and term in names:
                return True
            unsaid, planted = unsaid + 1, planted + foreign
        return planted > 0 and planted >= _REWORDED_SHARE * unsaid

    def _from_user(self, scope: int, term: str) -> tuple[bool, bool]:
        """Whether the user has stated the term, and whether they have pasted it. Asking about it is neither."""
        was_pasted = False
        for source in lookups.users_turns(self._log, scope, term, _MOST_TURNS):
            stated, pasted = self._terms_of(source)
            if term in stated:
                return True, False
            was_pasted |= term in pasted
        return False, was_pasted

    def _terms_of(self, source: int, body: bytes | None = None) -> tuple[set[str], set[str]]:
        if source not in self._read:
            if len(self._read) > _MOST_READ:
                self._read.clear()
            text = (body or lookups.body_of(self._log, source)).decode(errors="ignore")
            self._read[source] = _stated_and_pasted(text)
        return self._read[source]


def _names(value: str) -> set[str]:
    content = (token for token in tokenize(value, 0, len(value)) if token.is_content)
    return terms(" ".join(token.word for token in content if token.sort not in (PLAIN, *MEASURES)))


def _stated_and_pasted(text: str) -> tuple[set[str], set[str]]:
    own, stated = set[str](), set[str]()
    for sentence in read_turn(text, typed_sentences(text)):
        own |= (in_sentence := terms(text[sentence.start : sentence.end]))
        for said in sentence.statements:
            if said.mood in (None, mood.HISTORY) and said.clause.verb_token:
                stated |= in_sentence & terms(text[said.clause.start : said.clause.end])
    return stated, terms(text) - own
