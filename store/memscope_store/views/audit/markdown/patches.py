"""A change to a few lines of one file, as a patch that `git apply` takes. Pure."""

import os
import re
from collections.abc import Mapping
from itertools import groupby

from memscope_store.formats.markdown.version_masking import hide

_NO_NEWLINE = "\n\\ No newline at end of file\n"
# Git ends no line at a lone carriage return, and Markdown does.
_NOT_PATCHABLE = re.compile(rb"\r(?!\n)|\0")
_PLAIN_NAME = re.compile(r"[\w./@+-]+", re.ASCII)


class File:
    def __init__(self, data: bytes) -> None:
        self.hidden = hide(data)
        self.lines = data.splitlines(keepends=True)
        self._shown = self.hidden.stored.splitlines(keepends=True)
        self.can_be_patched = not _NOT_PATCHABLE.search(data) and len(self.lines) == len(self._shown)

    def may_show(self, number: int) -> bool:
        line = self.lines[number - 1]
        return line == self._shown[number - 1] and line.decode(errors="replace").encode() == line


def patch(path: str, file: File, changes: Mapping[int, bytes | None]) -> str | None:
    """`changes` gives new text for lines, counted from 1, or None to delete one.

    None where the patch would show a credential, private text, or bytes that are not UTF-8.
    """
    # Git needs a line of context after a change, unless that ends the file. It can do without one before.
    needed = {near for number in changes for near in (number, number + 1) if near <= len(file.lines)}
    if not (changes and file.can_be_patched and all(map(file.may_show, needed))):
        return None
    shown = sorted(needed | {number - 1 for number in changes if number > 1 and file.may_show(number - 1)})
    before, after = _name(f"a/{path}"), _name(f"b/{path}")
    parts, deleted = [f"diff --git {before} {after}\n--- {before}\n+++ {after}\n"], 0
    for _, run in groupby(enumerate(shown), key=lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in run]
        rows = [row.decode() for number in numbers for row in _rows(file.lines[number - 1], number, changes)]
        kept = sum(not row.startswith("-") for row in rows)
        parts.append(f"@@ -{numbers[0]},{len(numbers)} +{numbers[0] - deleted - (not kept)},{kept} @@\n")
        parts += [row if row.endswith("\n") else row + _NO_NEWLINE for row in rows]
        deleted += len(numbers) - kept
    return "".join(parts)


def _rows(line: bytes, number: int, changes: Mapping[int, bytes | None]) -> list[bytes]:
    if number not in changes:
        return [b" " + line]
    return [b"-" + line, b"+" + new] if (new := changes[number]) else [b"-" + line]


def _name(path: str) -> str:
    if _PLAIN_NAME.fullmatch(path):
        return path
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in os.fsencode(path))
    return f'"{"".join(escaped)}"'
