"""Find the few earlier memories that a statement could be about, however many share its words."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from memscope_store.capture.comparison import Known
from memscope_store.capture.frames import Frame
from memscope_store.capture.statements import NOW, Statement

Maker = TypeVar("Maker")
_PER_SUBJECT = 3
_PER_WORD = 4
_RAREST_WORDS = 3
# A word in more statements than this points at none of them.
_COMMON = 200


@dataclass(eq=False, slots=True)
class Entry(Generic[Maker]):
    """One statement, and the memories that make it."""

    known: Known
    memories: list[Maker]
    keys: list[Hashable]


class Index(Generic[Maker]):
    """The standing statements of one owner."""

    def __init__(self) -> None:
        # Dicts as ordered sets, the latest last.
        self._entries: dict[Hashable, dict[Entry[Maker], None]] = {}

    def add(self, known: Known, memory: Maker) -> None:
        entry = Entry(known, [memory], [*_subject_keys(known.frame), *known.frame.telling])
        for key in entry.keys:
            self._entries.setdefault(key, {})[entry] = None

    def remove(self, entry: Entry[Maker]) -> None:
        for key in entry.keys:
            self._entries[key].pop(entry, None)

    def near(self, said: Statement) -> list[Entry[Maker]]:
        """A plain statement can only be about the same subject. One that tells of a change may word it freely."""
        found = [entry for key in _subject_keys(said.frame) for entry in self._latest(key, _PER_SUBJECT)]
        if said.change >= NOW or said.ended:
            sizes = ((len(self._entries.get(word, ())), word) for word in said.frame.telling)
            words = sorted((size, word) for size, word in sizes if 0 < size <= _COMMON)
            found += [entry for _, word in words[:_RAREST_WORDS] for entry in self._latest(word, _PER_WORD)]
        return list(dict.fromkeys(found))

    def _latest(self, key: Hashable, most: int) -> Iterator[Entry[Maker]]:
        return islice(reversed(self._entries.get(key, {})), most)


def _subject_keys(frame: Frame) -> list[Hashable]:
    """Each narrows a subject's memories to those that could repeat, deny or rival this one."""
    keys: list[Hashable] = [frame.keys or frame.telling]
    if frame.core and (frame.single or not frame.clean):
        keys.append((frame.core, any(value.is_measure for value in frame.values)))
    return keys + [(kind, frame.core) for kind in frame.kinds]
