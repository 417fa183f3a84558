"""What one call of the agent's did, copied so that nothing the agent does later can change it."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memscope_store.formats.records import Format, Record

LIMIT = "Only calls made through watch() are recorded. Any other memory or change joins when the agent first reads it."
_BYTES_BESIDE_A_TEXT = 300


class Source(NamedTuple):
    format: Format
    # Tells this store from another of its kind, in the form of an absolute path.
    place: str = "/"


class Effects(NamedTuple):
    # What the call returned, the best first. A DELETE stands for a memory that was asked for and is not there.
    read: Sequence[Record] = ()
    # None where the call served nothing, and empty where it fetched or listed without a question.
    query: str | None = None
    # Whose search it was, for one that found nothing.
    scope: str | None = None
    first_rank: int = 1
    written: Sequence[Record] = ()
    emptied: bool = False


class Later(NamedTuple):
    """Holds the copies. The rest of the work is left to the recorder's thread."""

    effects: Callable[[], Effects]
    # Roughly the bytes that it keeps in memory.
    size: int = _BYTES_BESIDE_A_TEXT


def size_of(texts: Iterable[str]) -> int:
    return _BYTES_BESIDE_A_TEXT + sum(sys.getsizeof(text) + _BYTES_BESIDE_A_TEXT for text in texts)


class Call(NamedTuple):
    source: Source
    began: int
    ended: int
    later: Later
