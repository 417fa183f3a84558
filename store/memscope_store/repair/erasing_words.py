"""The words that an erasure is to remove, sorted by how surely a copy of them is a copy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from memscope_store.base.words import FILLER, stem, terms, words
from memscope_store.log import rewriting
from memscope_store.log.rows import ObservationRow, unpack
from memscope_store.model.turns import ERASED, NOTE, Value
from memscope_store.redaction.blanking import is_distinct, written
from memscope_store.redaction.giveaways import fingerprint, names_in, runs_in
from memscope_store.redaction.spellings import plain
from memscope_store.redaction.text_search import Sought
from memscope_store.repair.erasing_links import is_link
from memscope_store.repair.erasing_marks import Marks, statement

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。！？]")
_SHORTEST_QUOTE, _LONGEST_QUOTE = 8, 2000
# A sentence is known by its start, and a long turn by its first sentences.
_SHORTEST_SENTENCE, _SENTENCE_START = 16, 60
_READ_OF_TALK, _READ_OF_OUTPUT = 10_000, 1000
_OPENING = 200


class Words:
    def __init__(self, marks: Marks) -> None:
        self._still_stated = {statement(row) for row in marks.of_slots if row.id not in marks.gone}
        self._going = {
            row.id for row in marks.of_slots if row.id in marks.gone and statement(row) not in self._still_stated
        }
        self._by_slot: defaultdict[int | None, set[str]] = defaultdict(set)
        self._of_slot: dict[int | None, Sought] = {}
        # Values that are removed wherever the scope has them, and those that may be anywhere by chance.
        self.values: set[str] = set()
        self.short: set[str] = set()
        # The words in which a short or a reworded value was given. They are removed like a value.
        self.quotes: set[str] = set()
        # Those of the turns that go whole, and commoner quotes. Others may well have said the same.
        self.sentences: set[str] = set()
        # By turn, the stems of the quotes in which a value was said in other words.
        self.rewordings: defaultdict[int, set[str]] = defaultdict(set)
        # What gives a value away in part. It may be said of other things too, so it is reported and not removed.
        self.parts: set[str] = set()
        # By these an ingest knows an outside memory again, wherever its source has put it since.
        self.prints: set[tuple[int, str]] = set()
        # Turns that go whole, and have more sentences than are sought.
        self.too_long: list[int] = []
        self._openings: set[str] = set()
        self._take_values(marks)
        self._take_turns(marks)
        whole = marks.nameless if marks.session is None else ()
        names = {row.name for row in marks.of_slots if row.name and row.slot in whole and row.kind != NOTE}
        self.keys = set(filter(is_distinct, names))
        self.anywhere, self.quoted, self.retold = Sought(self.values), Sought(self.quotes), Sought(self.sentences)
        self.stems = {each for text in self.values | self.short for each in _stems(text)}
        self._telling = self._only_in_copies(marks)

    def of_slot(self, slot: int | None) -> Sought:
        """What one slot loses, however short."""
        if slot not in self._of_slot:
            self._of_slot[slot] = Sought(self._by_slot.get(slot, ()))
        return self._of_slot[slot]

    def is_in_query(self, query: str) -> bool:
        """An agent asks with the very message that it is about to store."""
        copies = self.anywhere, self.quoted, self.retold
        if self._telling and not self._telling.isdisjoint(_stems(query)):
            return True
        return _opening(query) in self._openings or any(sought.finds(query) for sought in copies)

    def _only_in_copies(self, marks: Marks) -> set[str]:
        """Another program's memory is a whole sentence, and a query for it has only the words that set it apart."""
        copies = (row for row in marks.of_slots if row.id in self._going and ":" in row.variant)
        stems = {each for row in copies for value in _stated(row) for each in _stems(str(value))}
        for row in rewriting.observations_in(marks.connection, marks.scope) if stems else ():
            if row.id not in marks.gone:
                stems -= _stems(f"{row.name} {row.value}")
        return stems

    def _take_values(self, marks: Marks) -> None:
        for row in marks.of_slots:
            for value in _stated(row) if row.id in self._going else ():
                (self.values if is_distinct(value) else self.short).update(forms := written(value))
                self._by_slot[row.slot] |= forms
                if isinstance(value, str):
                    self._take_parts(row, value)
                    # A sentence is quoted as often without its full stop.
                    self.values.update(filter(is_distinct, [value.rstrip(".!")]))
        # A brief gives a slot of readings as its estimate, which no turn need have said.
        for slot, observation, estimate in rewriting.estimates_of(marks.connection, marks.slots):
            if observation in marks.gone and (slot, str(estimate)) not in self._still_stated:
                self._by_slot[slot] |= written(estimate)

    def _take_parts(self, row: ObservationRow, value: str) -> None:
        is_copy = ":" in row.variant
        self.parts |= runs_in(value) | names_in(value, is_sentence=row.kind == NOTE or is_copy)
        if is_copy and (whole := fingerprint(value if row.kind == NOTE else f"{row.name} {value}")):
            self.prints.add(whole)

    def _take_turns(self, marks: Marks) -> None:
        for source, body in rewriting.sources_among(marks.connection, marks.said.keys() | marks.proposed.keys()):
            read = _READ_OF_OUTPUT if source.role in ("tool", "system") else _READ_OF_TALK
            text = body[:read].decode(errors="ignore")
            self._openings.add(_opening(text))
            if source.id in marks.emptied:
                self.sentences.update(sentences_of(text))
                self.too_long += [source.id] if len(body) > read else []
            own = [row for row in marks.said.get(source.id, ()) if row.id in self._going and _gives_value(row)]
            self._take_quotes(own, body)

    def _take_quotes(self, own: list[ObservationRow], body: bytes) -> None:
        """A quote such as "until May" or "Yes, that one" is said of other things too, unless it names its slot."""
        vague = reworded(own, body)
        in_other_words = {row.id for row in vague}
        for source, name, start, end in {(row.source, row.name, row.start, row.end) for row in vague}:
            self.rewordings[source] |= _stems(body[start:end].decode(errors="ignore")) - terms(name or "")
        for row in own:
            is_enough = row.id not in in_other_words and is_distinct(row.value or "")
            if is_enough or not _SHORTEST_QUOTE <= row.end - row.start <= _LONGEST_QUOTE:
                continue
            quote = body[row.start : row.end].decode(errors="ignore")
            is_own_phrase = row.id in in_other_words and _SHORTEST_SENTENCE <= row.end - row.start < len(body)
            names_slot = plain(row.name or "") in plain(quote)
            (self.quotes if is_own_phrase or names_slot else self.sentences).add(quote)


def forms_of(rows: Iterable[ObservationRow]) -> set[str]:
    return {form for row in rows if not is_link(row) for value in _stated(row) for form in written(value)}


def reworded(rows: list[ObservationRow], body: bytes) -> list[ObservationRow]:
    """The claims of a turn whose quote does not hold their value, so that any part of it may be what said it."""
    rows = [row for row in rows if row.value is not None and not is_link(row)]
    sought = Sought(forms_of(rows))
    spans = {(row.start, row.end) for row in rows}
    found = {(start, end): sought.found(body[start:end].decode(errors="ignore")) for start, end in spans}
    return [row for row in rows if found[row.start, row.end].isdisjoint(map(plain, forms_of([row])))]


def _stated(row: ObservationRow) -> list[Value]:
    return [value for value in (row.value, unpack(row.detail).get("option")) if value not in (None, ERASED)]


def _gives_value(row: ObservationRow) -> bool:
    """A link has another statement's words, and "ok, do it" is said of many things."""
    return row.value is not None and not is_link(row) and "replies_to" not in unpack(row.detail)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in FILLER}


def _opening(text: str) -> str:
    return plain(text.lstrip()[:_OPENING])


def sentences_of(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(text):
        start = sentence.strip()[:_SENTENCE_START].rstrip(".!? ")
        if len(start.encode()) >= _SHORTEST_SENTENCE and any(map(str.isalpha, start)):
            yield start
