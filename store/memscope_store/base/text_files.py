"""Text files as editors and shells save them: UTF-8, or what a BOM says, with any line ending."""

import codecs
import io
import re
from pathlib import Path
from typing import IO, BinaryIO, cast

from memscope_store.base.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Only ever a reason to refuse a file.
_UNMARKED_UTF_16 = re.compile(rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}")
# surrogateescape cannot stand in for bytes under 128, which a broken UTF-16 unit may hold.
codecs.register_error("memscope.surrogate", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


def encoding_of(head: bytes) -> str:
    return next((encoding for mark, encoding in _MARKS if head.startswith(mark)), "utf-8-sig")


def as_text(stream: BinaryIO) -> IO[str]:
    """Bytes that do not decode become lone surrogates, so that a reader can refuse just their line."""
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(cast(io.RawIOBase, stream))
    if _UNMARKED_UTF_16.match(head := buffered.peek(4)[:4]):
        buffered.close()
        name = getattr(stream, "name", "the input")
        raise InputError(f"{name} has NUL bytes, as UTF-16 with no BOM does; save it as UTF-8")
    encoding = encoding_of(head)
    return io.TextIOWrapper(buffered, encoding, "surrogateescape" if encoding == "utf-8-sig" else "memscope.surrogate")


def open_text(path: Path) -> IO[str]:
    try:
        return as_text(path.open("rb"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()
