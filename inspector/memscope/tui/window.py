"""Which rows of a list of any length are on screen. The selection is a key, so new rows never shift it."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from memscope_store.views.paging import Key, Seek

T = TypeVar("T")
Fetch = Callable[[Seek], Sequence[T]]


class Place(NamedTuple):
    """The selected key, or else an end of the list; the line that it was drawn on; and rows to move from there."""

    anchor: Key | None = None
    at_end: bool = False
    line: int = 0
    move: int = 0
    height: int = 1


class Window(NamedTuple, Generic[T]):
    rows: tuple[T, ...] = ()
    line: int = 0
    more_above: bool = False
    more_below: bool = False

    @property
    def selected(self) -> T | None:
        return self.rows[self.line] if self.rows else None


def window(fetch: Fetch[T], place: Place) -> Window[T]:
    height, move = max(place.height, 1), place.move
    line = height - 1 if place.anchor is None and place.at_end else min(place.line, height - 1)
    below: Sequence[T] = []
    if place.anchor or not place.at_end:
        below = fetch(Seek(place.anchor, limit=height + max(move, 0) + 1))
    above: Sequence[T] = []
    if place.anchor or place.at_end:
        wanted = max(line, height - len(below)) + max(-move, 0) + 2
        above = fetch(Seek(place.anchor, forward=False, inclusive=False, limit=wanted))[::-1]
    if not (rows := [*above, *below]):
        return Window()
    position = _within(min(len(above), len(rows) - 1) + move, len(rows) - 1)
    top = _within(position - _within(line + move, height - 1), len(rows) - height)
    return Window(tuple(rows[top : top + height]), position - top, top > 0, top + height < len(rows))


def listed(items: Sequence[T]) -> Fetch[tuple[int, T]]:
    """Page through a list that is already in memory. Each row comes with its position, which is its key."""

    def fetch(seek: Seek) -> list[tuple[int, T]]:
        step = 1 if seek.forward else -1
        start = seek.key[1] + step * (not seek.inclusive) if seek.key else 0 if seek.forward else len(items)
        positions = range(start, len(items)) if seek.forward else range(min(start, len(items) - 1), -1, -1)
        return [(n, items[n]) for n in positions[: seek.limit]]

    return fetch


def _within(value: int, most: int) -> int:
    return max(0, min(value, most))
