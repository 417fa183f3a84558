"""A memory's text as the statements that it makes. Pure."""

import re

from memscope_store.capture.statements import LONGEST_PARSED, Statement, read_turn
from memscope_store.capture.third_person import first_person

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


def statements_of(text: str, owner: str) -> list[Statement]:
    """A memory is read as if its owner had said it. Of a long one, only the opening is read."""
    sentences = read_turn(first_person(text[:LONGEST_PARSED], owner))
    return [said for sentence in sentences for said in sentence.statements if said.frame.terms]
