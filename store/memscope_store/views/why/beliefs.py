"""A stored fact as capture would read it, and how a statement stands to it."""

from functools import lru_cache

from memscope_store.base.words import terms
from memscope_store.capture import link
from memscope_store.capture.comparison import Known
from memscope_store.capture.frames import Frame, stored_frame
from memscope_store.capture.statements import Statement, frame_of_all
from memscope_store.capture.values import could_rival
from memscope_store.model.answers import Fact
from memscope_store.model.turns import NOTE, show_value
from memscope_store.views.conflicts.reading import statements_of
from memscope_store.views.origins import SPOKEN

# Without a value to go by, this share of a fact's words must be in a statement that repeats it.
_MOST_OF_IT = 0.6


def is_sentence(fact: Fact) -> bool:
    """An outside memory is a sentence even where it is filed under a key."""
    return fact.kind == NOTE or (is_outside(fact) and str(fact.value).count(" ") > 1)


def statements_in(fact: Fact) -> list[Statement]:
    return _read(show_value(fact.value) if is_sentence(fact) else f"{fact.slot}: {show_value(fact.value)}", fact.scope)


def frame_of(fact: Fact) -> Frame:
    if is_sentence(fact):
        return frame_of_all(statements_in(fact))
    return stored_frame(fact.slot, show_value(fact.value), "", single=fact.kind != "many")


def is_outside(fact: Fact) -> bool:
    """Another program wrote it down. A fact that our rules drew from a transcript is not such."""
    return fact.origin is not None and fact.origin.address != SPOKEN


def repeats(said: Frame, fact: Fact) -> bool:
    """Whether a statement gives the fact's value, for no other subject and in the same sense."""
    held = frame_of(fact)
    words = held.terms | terms(fact.slot)
    if said.negated != held.negated or ((said.core & said.rare) - words and not held.core <= said.terms):
        return False
    if not (claimed := [value for value in said.values if value.is_real]):
        return _covers(said.terms, held.telling) or (
            bool(held.core) and held.core <= said.terms and spells_out(said, fact)
        )
    named = [value for value in claimed if value.key <= words or (not value.is_measure and value.key & held.rare)]
    if any(
        could_rival(value, own)
        for value in claimed
        if value not in named
        for own in held.values
        if not own.key <= said.terms
    ):
        return False
    # A figure or a day turns up by chance, and a name does not.
    on_its_subject = not held.subject or not held.subject.isdisjoint(said.terms)
    return any(on_its_subject or (not value.is_measure and value.key & held.keys) for value in named)


def spells_out(said: Frame, fact: Fact) -> bool:
    """Whether the fact says nearly all that the statement does."""
    return _covers(frame_of(fact).terms | terms(fact.slot), said.telling)


def _covers(words: frozenset[str], wanted: frozenset[str]) -> bool:
    return bool(wanted) and len(wanted & words) >= _MOST_OF_IT * len(wanted)


def answers_otherwise(said: Statement, fact: Fact) -> bool:
    """A reply is briefer than a memory: "your budget is 60" is opposed by "the Orion budget is 48"."""
    ours, held = said.frame, frame_of(fact)
    pairs = [(new, old) for new in ours.values for old in held.values if new.is_real and old.is_real]
    if any(new.key <= old.key for new, old in pairs):
        return False
    if (sure := contradiction(said, fact)) or ours.negated or held.negated:
        return bool(sure)
    on_its_subject = bool(ours.subject) and ours.subject <= held.subject
    rivals = [(new, old) for new, old in pairs if could_rival(new, old)]
    if any(new.kinds & old.kinds for new, old in rivals) and held.standing:
        return sure is not None or ours.core <= held.terms
    return on_its_subject and (sure is not None or any(new.is_measure for new, _ in rivals))


def contradiction(said: Statement, fact: Fact) -> bool | None:
    """True if the statement surely contradicts the fact, False if it may, and None if it does not."""
    frame = frame_of(fact)
    found = link.weigh(said, None, Known(fact.id, fact.slot, show_value(fact.value), frame))
    if found is None or found.effect == link.REPEATS:
        return None
    if found.effect == link.RETIRES:
        return True
    return False if any(new.is_real and could_rival(new, old) for new in said.offers for old in frame.values) else None


@lru_cache(maxsize=2000)
def _read(text: str, owner: str) -> list[Statement]:
    return statements_of(text, owner)
