"""Name the memory in a folder that is not read when the folder is opened. The work is bounded, whatever its size."""

import os
import re
from collections import deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from memscope_store.base.errors import MemscopeError
from memscope_store.formats.detect import format_of
from memscope_store.formats.markdown import layouts
from memscope_store.formats.readers import TRANSCRIPT_NAME, named_stores_in
from memscope_store.log.connection import is_store

UNOPENED = "not looked into"
_STORE_NAME = re.compile(r"\.(?:db|sqlite3?|af)$|^(?:conversations|memory).*\.json$")
# At the top of a folder a store may go by any name.
_TOP_NAME = re.compile(r"[^./]+(?:[^/]*\.(?:json|zip))?")
_MEMORY_FOLDERS = frozenset({"rules", "memory", "memories", "steering", "instructions"})
_MOST_NAMED, _MOST_PROBED, _MOST_FOLDERS = 10, 60, 1000
# Only JSON lines can be told from their start alone.
_MOST_PROBED_BYTES = 2 * 2**20


def stores_among(root: Path, names: Iterable[str]) -> dict[str, str]:
    """The files that are transcripts or stores, each with its format, or with UNOPENED if telling would cost much."""
    likely = sorted(filter(_may_be_store, names), key=lambda name: (name.count("/"), name))
    found = {name: _format(root / name) for name in likely[:_MOST_PROBED]}
    found |= dict.fromkeys(likely[_MOST_PROBED:], UNOPENED)
    found |= {file.relative_to(root).as_posix(): name for file, name in named_stores_in(root).items()}
    return {name: format for name, format in found.items() if format}


def names_under(root: Path, folders: Iterable[str]) -> tuple[list[str], list[str]]:
    """The files in these folders, the nearest first; and the folders that the search did not get to."""
    pending, names = deque((folder, "") for folder in folders), []
    for _ in range(_MOST_FOLDERS):
        if not pending:
            break
        top, below = pending.popleft()
        try:
            entries = sorted(os.scandir(root / top / below), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                names.append(Path(top, below, entry.name).as_posix())
            elif layouts.is_own_folder(inner := f"{below}/{entry.name}".lstrip("/")):
                pending.append((top, inner))
    return names, list(dict.fromkeys(Path(top or below.partition("/")[0]).as_posix() for top, below in pending))


def of_other_agents(root: Path) -> list[str]:
    """Rules and notes in the hidden folder of an agent that is not in the table."""
    tops = sorted(name for name in layouts.names_in(root) - layouts.AGENT_FOLDERS if name[0] == "." and name != ".git")
    folders = (f"{top}/{name}" for top in tops for name in sorted(layouts.names_in(root / top) & _MEMORY_FOLDERS))
    names = (f"{folder}/{name}" for folder in folders for name in sorted(layouts.names_in(root / folder)))
    return list(filter(layouts.is_markdown, names))


def chat_logs(root: Path, names: Iterable[str]) -> list[str]:
    hidden = (f".specstory/history/{name}" for name in sorted(layouts.names_in(root / ".specstory/history")))
    return [name for name in (*names, *hidden) if name.endswith(".md") and layouts.is_chat_log(name)]


def notes(
    markdown: Sequence[str], stores: dict[str, str], unsearched: Sequence[str], chats: Sequence[str]
) -> list[str]:
    known = [f"{name} ({format})" for name, format in stores.items() if format != UNOPENED]
    lists = {
        "Markdown that is not read, unless you name it or its folder": [name for name in markdown if name not in chats],
        "Chat logs, which are not memory and are passed over": chats,
        "Transcripts and stores that are not read, unless you name them": known,
        "Not looked into, and may hold more": [
            *(f"parts of {folder}/" for folder in unsearched),
            *(name for name, format in stores.items() if format == UNOPENED),
        ],
    }
    return [f"{what}: {listed(names)}." for what, names in lists.items() if names]


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _may_be_store(name: str) -> bool:
    file = name.rpartition("/")[2]
    return bool(TRANSCRIPT_NAME.search(file) or _STORE_NAME.search(file) or _TOP_NAME.fullmatch(name))


def _format(file: Path) -> str | None:
    try:
        stat = file.stat()
        # SQLite takes a file of one byte for an empty database.
        if not file.is_file() or stat.st_size <= 1:
            return None
        if stat.st_size > _MOST_PROBED_BYTES and ".jsonl" not in file.name:
            return UNOPENED
        return _format_when(file, (stat.st_ino, stat.st_size, stat.st_mtime_ns))
    except (MemscopeError, OSError):
        return None


@lru_cache(maxsize=4 * _MOST_PROBED)
def _format_when(file: Path, _stamp: tuple[int, int, int]) -> str | None:
    """A project that is followed live is searched again and again."""
    return "memscope" if is_store(file) else format_of(file)
