"""A repository's files as they are now, and the commits that took others away. Paths are under its top."""

import os
import posixpath
import stat
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from hashlib import sha1, sha256
from itertools import pairwise
from typing import NamedTuple

from memscope_store.formats.markdown.blocks import LARGEST
from memscope_store.formats.markdown.git import GitError, Repository
from memscope_store.formats.markdown.git_log import Commit
from memscope_store.views.audit.markdown.symbols import is_source

_MOST_RENAMES = 5
_COMMIT = "--format=%x01%H %at %s"
# One command line holds them all.
_MOST_BASES = 1000


class Removal(NamedTuple):
    commit: str
    # In epoch seconds.
    at: int
    subject: str

    @classmethod
    def of(cls, commit: Commit) -> "Removal":
        return cls(commit.id, commit.authored, commit.subject)


class Death(NamedTuple):
    # None while the removal is not committed, or where only a merge made it.
    removal: Removal | None
    # What it is called today.
    heir: str | None = None


class Paths:
    """Files and their folders, found by how they end, in the order given."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for path in files:
            while path and path not in (named := self._by_name[path.rpartition("/")[2]]):
                named[path] = None
                path = path.rpartition("/")[0]

    def ending_in(self, tail: str) -> list[str]:
        named = self._by_name.get(posixpath.basename(tail), ())
        return [path for path in named if path == tail or path.endswith(f"/{tail}")]


class Tree:
    def __init__(self, repository: Repository, head: str) -> None:
        self.repository, self.head = repository, head
        listed = _fields(repository.run("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"))
        self.files = [entry[2:].rstrip("/") for entry in listed]
        self.paths = Paths(self.files)
        # A sparse checkout leaves these off the disk.
        self._left_out = Paths(entry[2:] for entry in listed if entry.startswith("S"))
        self.is_sparse = any(entry[0] == "S" and not os.path.lexists(repository.top / entry[2:]) for entry in listed)

    def has(self, path: str) -> bool:
        return os.path.lexists(f"{self.repository.top}/{path}") or path in self._left_out.ending_in(path)

    def read(self, path: str) -> bytes:
        """As it is on disk. Empty for a link, and for what is too large or cannot be read."""
        file = f"{self.repository.top}/{path}"
        try:
            about = os.lstat(file)
            if not stat.S_ISREG(about.st_mode) or about.st_size > LARGEST:
                return b""
            with open(file, "rb", buffering=0) as opened:
                return opened.read(about.st_size)
        except OSError:
            return b""

    @cached_property
    def committed_blobs(self) -> dict[str, str]:
        entries = (entry.partition("\t") for entry in _fields(self.repository.run("ls-tree", "-r", "-z", self.head)))
        return {path: about.split()[2] for about, _, path in entries}

    @cached_property
    def committed(self) -> Paths:
        return Paths(self.committed_blobs)

    def objects(self, places: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """For each commit and path that exists, the id of its file or folder."""
        asked = [place for place in dict.fromkeys(places) if "\n" not in place[1]]
        lines = os.fsencode("".join(f"{commit}:{path}\n" for commit, path in asked))
        printed = self.repository.run("cat-file", "--batch-check=%(objectname)", stdin=lines) if asked else b""
        answers = zip(asked, printed.splitlines(), strict=True)
        return {place: answer.decode() for place, answer in answers if b" " not in answer}

    def sources_at(self, commits: Collection[str]) -> set[tuple[str, str]]:
        """The path and blob of each source file that one of the commits had, and that is not so on disk."""
        latest_first = self.repository.run("rev-list", "--no-walk", "--stdin", stdin="\n".join(commits).encode())
        # Each is held against the one after it, so a version that many of them share is listed once.
        steps = pairwise([self.head, *latest_first.decode().split()])
        pairs = "".join(f"{earlier} {later}\n" for later, earlier in steps).encode()
        options = ("--stdin", "--no-commit-id", "-r", "-z", "--raw", "--no-renames", "--diff-filter=d")
        fields = _fields(self.repository.run("diff-tree", *options, stdin=pairs))
        edits = zip(fields[::2], fields[1::2], strict=True)
        digest = sha1 if len(self.head) == 40 else sha256
        return {(path, about.split()[3]) for about, path in edits if is_source(path)} | {
            (path, blob)
            for path, blob in self.committed_blobs.items()
            if is_source(path) and digest(b"blob %d\0%b" % (len(data := self.read(path)), data)).hexdigest() != blob
        }

    def ignored(self, paths: Collection[str]) -> set[str]:
        top = self.repository.top.resolve()
        # Git refuses to be asked about a path beyond a symlink.
        asked = [path for path in paths if os.path.realpath(top / path) == str(top / path)]
        both_forms = os.fsencode("".join(f"./{path}\0./{path}/\0" for path in asked))
        printed = self.repository.run("check-ignore", "--no-index", "-z", "--stdin", stdin=both_forms) if asked else b""
        return {path.removeprefix("./").rstrip("/") for path in _fields(printed)}

    def removals(self, since: Collection[str]) -> dict[str, Removal]:
        """The latest deletion of each file, the latest first. Commits from before all of `since` are not read."""
        bases = self.repository.run("merge-base", "--octopus", *since) if len(since) <= _MOST_BASES else b""
        options = ("-z", "--name-only", "--no-renames", "--diff-filter=D", "--date-order")
        printed = self.repository.run("log", _COMMIT, *options, self.head, "--not", *bases.decode().split(), "--")
        found: dict[str, Removal] = {}
        for removal, paths in _commits(printed):
            for path in paths:
                found.setdefault(path, removal)
        return found

    def deaths(self, paths: Collection[str], removals: dict[str, Removal]) -> dict[str, Death]:
        """Each path's removal and, through any number of renames up to a few, its name today."""
        last: dict[str, Removal] = {}
        for path, removal in removals.items():
            while path and path not in last:
                last[path], path = removal, posixpath.dirname(path)
        found = {path: Death(None if path in self.committed.ending_in(path) else last.get(path)) for path in paths}
        chased = {path: path for path, death in found.items() if death.removal}
        for _ in range(_MOST_RENAMES):
            renames = self._renames({last[name].commit for name in chased.values()})
            heirs = {path: _heir(name, renames.get(last[name].commit, {})) for path, name in chased.items()}
            found |= {path: found[path]._replace(heir=heir) for path, heir in heirs.items() if heir and self.has(heir)}
            chased = {path: heir for path, heir in heirs.items() if heir in last and heir and not found[path].heir}
        return found

    def _renames(self, commits: Collection[str]) -> dict[str, dict[str, str | None]]:
        """For each commit, where each file that it took away went."""
        options = ("--stdin", "-r", "-z", "--name-status", "--find-renames", "-l2000", "--diff-filter=RDA")
        try:
            asked = "".join(f"{commit}\n" for commit in commits).encode()
            printed = self.repository.run("diff-tree", _COMMIT, *options, stdin=asked) if commits else b""
        except GitError:
            # Telling a rename takes blobs, which a partial clone may lack.
            return {}
        found: dict[str, dict[str, str | None]] = {}
        for removal, listed in _commits(printed):
            found[removal.commit] = _went(iter(listed))
        return found


def _went(fields: Iterator[str]) -> dict[str, str | None]:
    went: dict[str, str | None] = {}
    added = {}
    for status in fields:
        path = next(fields)
        if status == "A":
            added[_spelling(path)] = path
        else:
            went[path] = next(fields) if status.startswith("R") else None
    # Git misses a rename that came with a rewrite, as from readFile.js to read-file.ts.
    return {old: new or added.get(_spelling(old)) for old, new in went.items()}


def _spelling(path: str) -> str:
    return posixpath.splitext(path)[0].lower().replace("-", "").replace("_", "")


def _heir(path: str, went: dict[str, str | None]) -> str | None:
    """A folder was renamed if most of its files went to one other folder."""
    if path in went:
        return went[path]
    inside = {old.removeprefix(path): new for old, new in went.items() if old.startswith(f"{path}/")}
    homes = Counter(new.removesuffix(tail) for tail, new in inside.items() if new and new.endswith(tail))
    return next((home for home, count in homes.most_common(1) if 2 * count > len(inside)), None)


def _fields(printed: bytes) -> list[str]:
    return [field for field in os.fsdecode(printed).split("\0") if field]


def _commits(printed: bytes) -> Iterator[tuple[Removal, list[str]]]:
    for record in (b"\0" + printed).split(b"\0\x01")[1:]:
        header, _, listed = record.partition(b"\0")
        commit, at, subject = header.decode(errors="replace").split(" ", 2)
        yield Removal(commit, int(at or 0), subject), _fields(listed.removeprefix(b"\n"))
