"""Text files as editors and shells save them: UTF-8 or UTF-16, with or without a BOM, with any line ending."""

import codecs
import io
from pathlib import Path
from typing import IO, BinaryIO, cast

from memscope_store.base.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) > 3 and head[:4].count(0) == 2 and head[0] != head[1] and 0 in head[:2]:
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def as_text(stream: BinaryIO) -> IO[str]:
    """Bytes that do not decode become lone surrogates, so that a reader can refuse just their line."""
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(cast(io.RawIOBase, stream))
    encoding = encoding_of(buffered.peek(4)[:4])
    return io.TextIOWrapper(buffered, encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")


def open_text(path: Path) -> IO[str]:
    try:
        return as_text(path.open("rb"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()
