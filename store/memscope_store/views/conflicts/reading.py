"""A memory's text as the statements that it makes. Pure."""

import re
from functools import lru_cache

from memscope_store.base.words import words
from memscope_store.capture.english.grammar import AUXILIARIES
from memscope_store.capture.english.verbs import NO_VERB, PAST, THIRD, VERBS
from memscope_store.capture.statements import LONGEST_PARSED, Statement, read_turn
from memscope_store.capture.third_person import first_person
from memscope_store.views.clauses import lacks_subject, parts_of
from memscope_store.views.json_fields import fields_of

MOST_KEPT = 512
_SENTENCE_END = re.compile(r"(?<=[.!?] )(?![a-z])|(?<=[\n。])")
# Capture passes over code, and would not know it without its opening fence.
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


def passages_of(text: str) -> list[str]:
    """Runs of whole sentences, each short enough for `statements_of` unless one sentence is too long."""
    if len(text) <= LONGEST_PARSED:
        return [text]
    passages = [""]
    for piece in _SENTENCE_END.split(_FENCED.sub("", text)):
        if passages[-1] and len(passages[-1]) + len(piece) > LONGEST_PARSED:
            passages.append("")
        passages[-1] += piece
    return [passage.strip() for passage in passages]


def read_once(text: str, owner: str) -> list[Statement]:
    """A memory is read as if its owner had said it. Of a long one, only the opening is read."""
    sentences = read_turn(_as_said(text[:LONGEST_PARSED], owner))
    return [said for sentence in sentences for said in sentence.statements if said.frame.terms]


# A question about one memory reads its neighbours several times.
statements_of = lru_cache(maxsize=MOST_KEPT)(read_once)


def _as_said(text: str, owner: str) -> str:
    """A clause with no subject is the owner's only while the one before it was, and told of nobody else's doing."""
    said, before = "", "I "
    for gap, part in parts_of(text):
        carries = before.startswith("I ") and not (gap.endswith("and ") and _has_another_verb(before))
        before = first_person(part, owner) if carries or not lacks_subject(part) else part
        said += gap + before
    return said


def _has_another_verb(clause: str) -> bool:
    return any(word in AUXILIARIES or VERBS.get(word, NO_VERB).form in (THIRD, PAST) for word in clause.split()[2:])


def field_claims(text: str, owner: str) -> list[str]:
    """Each field of a JSON object as a statement: about what the object names, and about the owner if that is them."""
    fields = [field.partition(": ")[::2] for field in fields_of(text)]
    name = next((value for key, value in fields if key.lower() == "name"), "")
    claims = [f"{name}'s {key} is {value}" for key, value in fields if name and key.lower() != "name"]
    if fields and set(words(name)) <= set(words(owner)):
        claims += [f"{key}: {value}" for key, value in fields]
    return claims
