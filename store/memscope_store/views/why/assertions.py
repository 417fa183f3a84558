"""Split what an agent said into the things that it asserts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.capture import mood
from memscope_store.capture.frames import Frame, words_frame
from memscope_store.capture.statements import LONGEST_PARSED, Statement, read_turn
from memscope_store.capture.third_person import first_person
from memscope_store.capture.tokens import tokenize

# Advice and questions take things for granted, but are seldom what a reply is wrong about.
_WEIGHTS = {None: 1.0, mood.CONDITION: 0.9, mood.HEARSAY: 0.9, mood.HISTORY: 0.7}
_IN_PASSING = 0.4
_LONGEST_LOOK_UP = 5
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_DECORATION = re.compile(r"^[\s>#|*•-]*(?:\d{1,3}[.)] )?")
# Each keeps its length, so that spans stay true.
_AS_THE_USER = {"you": "we ", "your": "our ", "yours": "ours ", "you're": "we're ", "you've": "we've "}
_SECOND_PERSON = re.compile(r"\byou(?:['’](?:re|ve)|rs?)?\b(?!['’])", re.IGNORECASE)


class Assertion(NamedTuple):
    text: str
    frame: Frame
    weight: float = 1.0
    # None for a key, a value or a question, which is looked up and not weighed.
    statement: Statement | None = None

    @property
    def in_passing(self) -> bool:
        return self.weight <= _IN_PASSING


def assertions(query: str) -> list[Assertion]:
    lines = [_DECORATION.sub("", line) for line in _FENCED.sub("\n", query).splitlines()]
    found = {each.text: each for line in dict.fromkeys(lines) for each in _in_line(line)}
    statements = [each.statement for each in found.values() if each.statement]
    # A subject that was only supplied, as for "orders database", does not make a sentence.
    has_subject = any(
        each.statement and each.statement.clause.subject and each.text in query for each in found.values()
    )
    few_words = len(query.split()) <= _LONGEST_LOOK_UP and not has_subject
    if few_words or all(said.mood == mood.QUESTION for said in statements):
        return [Assertion(query, words_frame(tokenize(query, 0, min(len(query), LONGEST_PARSED))))]
    return list(found.values())


def _in_line(line: str) -> Iterator[Assertion]:
    spoken = _SECOND_PERSON.sub(lambda word: _AS_THE_USER[word[0].lower().replace("’", "'")], line)
    # A pasted memory is in the third person: "Uses Helix as editor".
    if len(converted := first_person(spoken)) != len(spoken):
        line = converted
    for sentence in read_turn(converted):
        if not sentence.statements:
            yield Assertion(line[sentence.start : sentence.end], words_frame(sentence.tokens))
        for said in sentence.statements:
            if said.frame.telling or said.frame.values:
                start, end = sentence.span_of([said])
                yield Assertion(line[start:end].strip(), said.frame, _WEIGHTS.get(said.mood, _IN_PASSING), said)
