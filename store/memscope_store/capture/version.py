"""Which capture made a frame. A stored frame is trusted only by the capture that would make the same one."""

import zlib
from functools import cache
from importlib.resources import files


@cache
def frame_version() -> str:
    """A checksum of capture's own code and word lists, so that no change to them can be forgotten."""
    sources = [file for file in files("memscope_store.capture").iterdir() if file.is_file()]
    sources.append(files("memscope_store.base") / "words.py")
    code = b"".join(file.read_bytes() for file in sorted(sources, key=lambda file: file.name))
    return f"{zlib.crc32(code):08x}"
