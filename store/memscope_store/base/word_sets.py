"""Find, among many sets of words, those that a text has in full. The work follows the text, not their number."""

from collections.abc import Iterable, Iterator, Set
from typing import Generic, TypeVar

# A set is filed under this many of its words, the longest first, since a long word is more often a rare one.
_DEPTH = 3

T = TypeVar("T")


class WordSets(Generic[T]):
    __slots__ = ("_branches", "_items")

    def __init__(self) -> None:
        self._branches: dict[str, WordSets[T]] = {}
        self._items: list[tuple[tuple[str, ...], T]] = []

    def add(self, words: Iterable[str], item: T) -> None:
        node, ordered = self, sorted(words, key=lambda word: (-len(word), word))
        for word in ordered[:_DEPTH]:
            if word not in node._branches:
                node._branches[word] = WordSets()
            node = node._branches[word]
        node._items.append((tuple(ordered[_DEPTH:]), item))

    def within(self, words: Set[str]) -> Iterator[T]:
        """In no particular order."""
        yield from (item for rest, item in self._items if all(word in words for word in rest))
        for word in self._branches.keys() & words:
            yield from self._branches[word].within(words)
