"""Which facts would change a reply, and which of them need their date."""

from collections import Counter
from collections.abc import Hashable, Sequence

from memscope_store.capture.english.grammar import FIRST_PERSON, POINTERS
from memscope_store.capture.english.kinds import ONE_AT_A_TIME
from memscope_store.capture.english.nouns import VAGUE
from memscope_store.capture.statements import LONGEST_PARSED, frame_of_text, read_turn
from memscope_store.capture.tokens import RARE, REAL, has_sort
from memscope_store.model.answers import Fact
from memscope_store.model.turns import NOTE

_POINTING = POINTERS | {"it", "they", "he", "she"}
_OWN = FIRST_PERSON | {"my", "our", "me"}
# With more than this share of feelings and generalities among its words, a note tells nothing.
_MOST_VAGUE = 0.4


def would_change_a_reply(fact: Fact) -> bool:
    """Not so pep talk, or a sentence that has lost its subject. Another program's memory is told as it is."""
    if fact.kind != NOTE or fact.origin or "(asked: " in (text := str(fact.value)):
        return True
    statements = [said for sentence in read_turn(text[:LONGEST_PARSED]) for said in sentence.statements]
    tokens = [token for said in statements for token in said.clause.tokens]
    if not tokens:
        return True
    if all(said.clause.pronoun in _POINTING for said in statements) and not has_sort(tokens, REAL):
        return False
    content = [token.term for token in tokens if token.is_content]
    is_vague = sum(term in VAGUE for term in content) > _MOST_VAGUE * len(content)
    is_personal = any(token.word in _OWN for token in tokens) and any(said.frame.telling for said in statements)
    return has_sort(tokens, (*REAL, RARE)) or not is_vague or (is_personal and fact.lane == "standing")


def rivalled(facts: Sequence[Fact]) -> set[int]:
    """Those that give a value for the same thing as another does."""
    about = {fact.id: _subjects(fact) for fact in facts if not fact.origin}
    counts = Counter(subject for subjects in about.values() for subject in subjects)
    return {fact for fact, subjects in about.items() if any(counts[subject] > 1 for subject in subjects)}


def _subjects(fact: Fact) -> set[Hashable]:
    frame = frame_of_text(str(fact.value))
    subjects: set[Hashable] = {*(frame.kinds & ONE_AT_A_TIME)}
    if fact.kind == "one":
        subjects.add(fact.slot_id)
    elif fact.kind == NOTE and frame.values and frame.core:
        subjects.add(frame.core)
    return subjects
