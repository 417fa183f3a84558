"""Which facts would change a reply, and which of them need their date."""

from collections import Counter
from collections.abc import Hashable, Sequence, Set

from memscope_store.capture.english.kinds import ONE_AT_A_TIME
from memscope_store.capture.english.nouns import FEELING, VAGUE
from memscope_store.capture.personal import is_personal
from memscope_store.capture.statements import LONGEST_PARSED, frame_of_text, read_turn
from memscope_store.capture.tokens import REAL, has_sort
from memscope_store.model.answers import Fact
from memscope_store.model.turns import NOTE

_POINTING = {"it", "that", "this", "these", "those", "they", "he", "she"}
# With more than this share of generalities among its words, chatter tells nothing.
_MOST_VAGUE = 0.4


def would_change_a_reply(fact: Fact, talkers: Set[str]) -> bool:
    """Not so pep talk, or a sentence that has lost its subject. `talkers` are those who speak, if several do."""
    if fact.kind != NOTE or fact.origin or "(asked: " in (text := str(fact.value)) or is_personal(text):
        return True
    clauses = [said.clause for sentence in read_turn(text[:LONGEST_PARSED]) for said in sentence.statements]
    tokens = [token for clause in clauses for token in clause.tokens if token.word not in talkers]
    if not tokens or has_sort(tokens, REAL):
        return True
    if all(clause.pronoun in _POINTING for clause in clauses if clause.subject) and clauses[0].subject:
        return False
    content = [token.term for token in tokens if token.is_content]
    vague = sum(term in VAGUE for term in content)
    # People cheer each other on. What they tell an assistant in a level voice is mostly meant.
    if talkers or text.endswith("!"):
        is_ban = clauses[0].negated and not (clauses[0].subject or vague)
        return is_ban or (len(content) > 1 and FEELING.isdisjoint(content) and vague <= _MOST_VAGUE * len(content))
    return vague < len(content) or not clauses[0].subject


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
