"""Commits and blobs, read from git in batches."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from memscope_store.formats.markdown.git import GitError, Repository

# The log is split at NULs, which no name or message can hold.
_FORMAT = "--format=%H %at %ct %P%x00%an%x00%s"
_RAW = ("--raw", "-z", "--no-abbrev", "--first-parent", "-m")
_FILE_MODE = b"100"

# From a path under the repository's top to the name that its edits go by, or to None if they are not wanted.
Naming = Callable[[str], str | None]


class Edit(NamedTuple):
    """A file's blob before and after a commit. None where there is no file, or only a symlink or a submodule."""

    before: str | None
    after: str | None


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    # In epoch seconds.
    authored: int
    committed: int
    author: str
    subject: str
    # Against the first parent, by name.
    edits: Mapping[str, Edit]


def main_line(repository: Repository, tip: str, pathspecs: Sequence[str], name_of: Naming = str) -> list[Commit]:
    """The commits along first parents that touch the paths, oldest first."""
    return _commits(repository.run("log", _FORMAT, *_RAW, "--no-renames", tip, "--", *pathspecs), name_of)[::-1]


def these_commits(
    repository: Repository, ids: Collection[str], pathspecs: Sequence[str], name_of: Naming = str
) -> dict[str, Commit]:
    """Those of the commits that touch the paths."""
    if not ids:
        return {}
    options = ("--no-renames", "--no-walk=unsorted", "--stdin")
    printed = repository.run("log", _FORMAT, *_RAW, *options, "--", *pathspecs, stdin=_lines(ids))
    return {commit.id: commit for commit in _commits(printed, name_of)}


def parents_of_all(repository: Repository, tip: str) -> dict[str, list[str]]:
    rows = (line.split() for line in repository.run("rev-list", "--parents", tip, "--").decode().splitlines())
    return {row[0]: row[1:] for row in rows}


def blobs(repository: Repository, ids: Collection[str]) -> dict[str, bytes]:
    """The blobs that the repository has. A partial clone lacks some."""
    try:
        return _blobs(repository, ids)
    except GitError:
        # Some versions of git give up at the first blob that they may not fetch.
        listed = repository.run("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        return _blobs(repository, set(ids).intersection(listed.decode().split()))


def _blobs(repository: Repository, ids: Collection[str]) -> dict[str, bytes]:
    printed = repository.run("cat-file", "--batch", "--buffer", stdin=_lines(ids)) if ids else b""
    found, position = {}, 0
    while position < len(printed):
        start = printed.index(b"\n", position) + 1
        name, *kind_and_size = printed[position:start].decode().split()
        position = start
        if kind_and_size != ["missing"]:
            end = start + int(kind_and_size[1])
            found[name], position = printed[start:end], end + 1
    return found


def _commits(printed: bytes, name_of: Naming = str) -> list[Commit]:
    """Those that have an edit that is wanted."""
    found: list[tuple[bytes, bytes, bytes, dict[str, Edit]]] = []
    named = cache(lambda path: name_of(os.fsdecode(path)))
    fields = iter(printed.split(b"\0"))
    for field in fields:
        if not field.startswith((b":", b"\n:")):
            if field.strip():
                found.append((field, next(fields), next(fields), {}))
        elif name := named(next(fields)):
            old_mode, new_mode, old, new, _ = field.lstrip(b"\n:").split(b" ")
            if (edit := Edit(_content(old_mode, old), _content(new_mode, new))).before != edit.after:
                found[-1][-1][name] = edit
    return [_commit(*each) for each in found if each[-1]]


def _commit(header: bytes, author: bytes, subject: bytes, edits: Mapping[str, Edit]) -> Commit:
    # A commit with a broken date has an empty one.
    words = header.decode().strip().split(" ")
    name, authored, committed, *parents = words + [""] * (3 - len(words))
    who, what = author.decode(errors="replace"), subject.decode(errors="replace")
    return Commit(name, tuple(parents), int(authored or 0), int(committed or 0), who, what, edits)


def _content(mode: bytes, blob: bytes) -> str | None:
    return blob.decode() if mode.startswith(_FILE_MODE) else None


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in ids).encode()
