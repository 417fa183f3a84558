"""Zstandard files, into which Codex packs its idle sessions. They are unpacked in memory."""

import io
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

from memscope_store.base.errors import InputError

MOST_UNPACKED_BYTES = 256 * 2**20
_LONGEST_FIRST_LINE = 2**20
_MAGIC = b"\x28\xb5\x2f\xfd"


def open_unpacked(path: Path) -> io.BufferedReader:
    """The file's bytes, whether or not it is compressed."""
    stream = path.open("rb")
    if not is_compressed(stream.peek(len(_MAGIC))):
        return stream
    with stream:
        data = _unpacked(stream, path)
    return io.BufferedReader(io.BytesIO(data))


def is_compressed(start: bytes) -> bool:
    return start.startswith(_MAGIC)


def first_line(path: Path) -> str:
    """Without unpacking the rest. Empty if it cannot be read."""
    with path.open("rb") as stream:
        if not is_compressed(stream.peek(len(_MAGIC))):
            return stream.readline(_LONGEST_FIRST_LINE).decode(errors="replace")
        with suppress(_zstd().ZstdError, EOFError), _zstd().ZstdFile(stream) as file:
            return str(file.readline(_LONGEST_FIRST_LINE), errors="replace")
    return ""


def _zstd() -> ModuleType:
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def _unpacked(stream: BinaryIO, path: Path) -> bytes:
    zstd = _zstd()
    try:
        with zstd.ZstdFile(stream) as file:
            data: bytes = file.read(MOST_UNPACKED_BYTES + 1)
    except (zstd.ZstdError, EOFError):
        raise InputError(f"{path} is a Zstandard file that is damaged or cut short") from None
    if len(data) > MOST_UNPACKED_BYTES:
        limit = MOST_UNPACKED_BYTES // 2**20
        raise InputError(f"{path} unpacks to more than the limit of {limit} MB; unpack it with `zstd -d` first")
    return data
