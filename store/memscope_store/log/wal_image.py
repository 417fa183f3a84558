"""A database and its WAL as one image in memory. SQLite itself would need a -shm file, or a raw copy on disk."""

import struct
from collections.abc import Iterator

# The layout is at https://sqlite.org/fileformat2.html#walformat.
HEADER = struct.Struct(">4I8s2I")
_FRAME = struct.Struct(">2I8s2I")
_BYTE_ORDERS = {0x377F0682: "<", 0x377F0683: ">"}


def checkpointed(database: bytes, wal: bytes) -> bytearray:
    image = bytearray(database)
    for pages, length in _commits(memoryview(wal)):
        image += bytes(max(length - len(image), 0))
        for start, page in pages:
            image[start : start + len(page)] = page
        del image[length:]
    return image


def _commits(wal: memoryview) -> Iterator[tuple[list[tuple[int, memoryview]], int]]:
    """Each one's pages by offset, and the database's length after it. A torn or older frame ends the log."""
    if len(wal) < HEADER.size:
        return
    magic, _, size, _, salt, *sums = HEADER.unpack_from(wal)
    if not (order := _BYTE_ORDERS.get(magic)) or size % 8 or sums != _checksum(order, wal[:24], [0, 0]):
        return
    pages = []
    for at in range(HEADER.size, len(wal) - _FRAME.size - size + 1, _FRAME.size + size):
        number, pages_after, frame_salt, *stated = _FRAME.unpack_from(wal, at)
        page = wal[at + _FRAME.size : at + _FRAME.size + size]
        if not number or frame_salt != salt:
            return
        if stated != (sums := _checksum(order, page, _checksum(order, wal[at : at + 8], sums))):
            return
        pages.append(((number - 1) * size, page))
        if pages_after:
            yield pages, pages_after * size
            pages = []


def _checksum(order: str, data: memoryview, sums: list[int]) -> list[int]:
    first, second = sums
    for left, right in struct.iter_unpack(f"{order}2I", data):
        first = (first + left + second) & 0xFFFFFFFF
        second = (second + right + first) & 0xFFFFFFFF
    return [first, second]
