"""What each way of comparing memories starts from, and what it finds."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from memscope_store.capture.statements import LONGEST_PARSED, Statement, read_turn
from memscope_store.capture.third_person import first_person
from memscope_store.views.audit.memories import Memory

_SENTENCE_END = re.compile(r"(?<=[.!?] )(?![a-z])|(?<=[\n。])")
# Capture passes over code, and would not know it without its opening fence.
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


class Conflict(NamedTuple):
    older: Memory
    newer: Memory
    # What the link rests on, to finish "... because".
    ground: str


@dataclass
class Relations:
    conflicts: list[Conflict] = field(default_factory=list)
    # Those whose ground is not sure.
    possible: list[Conflict] = field(default_factory=list)
    duplicates: list[tuple[Memory, Memory]] = field(default_factory=list)
    # How many memories had no subject and value that capture could read.
    unread: int = 0
    # How many had a sentence that was too long to read to its end.
    cut_short: int = 0

    def add(self, other: "Relations") -> None:
        self.conflicts += other.conflicts
        self.possible += other.possible
        self.duplicates += other.duplicates
        self.unread += other.unread
        self.cut_short += other.cut_short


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
