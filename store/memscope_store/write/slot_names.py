"""Which of a scope's slots a text names."""

import re
import string
from collections.abc import Set
from itertools import filterfalse

from memscope_store.base.word_sets import WordSets
from memscope_store.base.words import without_symbols
from memscope_store.capture.skimming import subject_of_slot
from memscope_store.log.slots import Named, Slots
from memscope_store.model.turns import NOTE, fold

_WORD = re.compile(r"\w+")
_IN_WORDS = (string.ascii_letters + string.digits + "_").encode()
_WORDS_APART = bytes(byte if byte > 127 or byte in _IN_WORDS else ord(" ") for byte in range(256)).lower()


class SlotNames:
    """A scope's names are read when it is first asked about, and then only the new ones."""

    def __init__(self, slots: Slots) -> None:
        self._slots, self._known_to = slots, 0
        self._keys: dict[int, WordSets[Named]] = {}
        self._subjects: dict[int, WordSets[Named]] = {}

    def spelt_out_in(self, scope: int, text: str, most: int) -> list[str]:
        """The longest of the names that the text has word for word."""
        self._catch_up(scope)
        found = list(self._keys[scope].within(_folded_words(text)))
        if any(not slot.key.isalnum() for slot in found):
            folded = fold(text)
            found = [slot for slot in found if slot.key in folded]
        return [slot.name for slot in sorted(found, key=lambda slot: (-len(slot.key), slot.key))[:most]]

    def has_subject_among(self, scope: int, concepts: Set[str]) -> bool:
        self._catch_up(scope)
        return any(self._subjects[scope].within(concepts))

    def _catch_up(self, scope: int) -> None:
        if self._keys and self._known_to < self._slots.last_id:
            self._file(self._slots.named_after(self._known_to))
        self._known_to = self._slots.last_id
        if scope not in self._keys:
            self._keys[scope], self._subjects[scope] = WordSets(), WordSets()
            self._file(self._slots.named_in(scope))

    def _file(self, slots: list[Named]) -> None:
        for slot in slots:
            if slot.scope in self._keys:
                self._keys[slot.scope].add(set(_WORD.findall(slot.key)), slot)
                if slot.kind != NOTE and (subject := subject_of_slot(slot.key)):
                    self._subjects[slot.scope].add(subject, slot)


def _folded_words(text: str) -> set[str]:
    """The words of `fold(text)`. Cutting at ASCII marks first leaves only a few pieces for the slow way."""
    text = without_symbols(text)
    pieces = set(text.encode().translate(_WORDS_APART).decode().split())
    if text.isascii():
        return pieces
    return pieces.union(_WORD.findall(fold(" ".join(filterfalse(str.isascii, pieces)))))
