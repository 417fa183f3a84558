"""Asks git about a repository that may be a stranger's: nothing it configures is run, and nothing in it changes."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memscope_store.base.errors import StoreError

# These read objects and the index. A command that compares the working tree, as status does, would run filters.
_DIFFING = frozenset({"log", "show", "diff-tree"})
_READING = _DIFFING | {"cat-file", "check-ignore", "ls-files", "ls-tree", "merge-base", "rev-list", "rev-parse"}
_OPTIONS_THAT_RUN_OR_WRITE = frozenset(
    {"--ext-diff", "--filters", "--modified", "--output", "--remerge-diff", "--show-signature", "--textconv"}
)
# For these, exit status 1 is an answer: none, or no.
_MAY_ANSWER_NO = frozenset({"check-ignore", "merge-base", "rev-parse"})

_SETTINGS = (
    # Each of these could name a program, or lead to one.
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "diff.submodule=short",
    "format.pretty=medium",
    "log.diffMerges=separate",
    "log.showSignature=false",
    # And these would change what git prints.
    "color.diff=false",
    "color.ui=false",
    "core.quotePath=false",
    f"diff.orderFile={os.devnull}",
    "diff.relative=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
)
_ENVIRONMENT = {
    # No protocol is allowed, which stops a partial clone's fetch in a git too old for the next variable.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
# The user's own settings, safe.directory among them. The other variables, as a hook sets them, aim git elsewhere.
_KEPT_VARIABLES = ("GIT_CEILING_DIRECTORIES", "GIT_CONFIG_", "GIT_EXEC_PATH")


class GitError(StoreError):
    """Git could not answer. The message is a sentence that can be shown as a note."""


@dataclass(frozen=True)
class Repository:
    top: Path
    # The folder that was asked about, under top: "" or, as git prints it, "docs/notes/".
    prefix: str
    is_shallow: bool

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        """The repository whose working tree holds the folder. If None, `why_no_repository` has the reason."""
        try:
            return _locate(folder)
        except GitError:
            return None

    def head(self) -> str | None:
        """None before the first commit."""
        return self.run("rev-parse", "--quiet", "--verify", "HEAD^{commit}").decode().strip() or None

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run a reading command in `top`, and return what it printed. Raises GitError if it fails."""
        return _run(self.top, args, stdin)

    def staged(self, pathspecs: Sequence[str]) -> dict[str, str]:
        """The id of each regular file in the index, by its name under `prefix`."""
        listed = _run(self.top / self.prefix, ("ls-files", "--stage", "-z", "--", *pathspecs), b"", self._hooks_index())
        entries = (entry.partition("\t") for entry in os.fsdecode(listed).split("\0"))
        return {name: about.split()[1] for about, _, name in entries if about.startswith("100")}

    def blobs(self, names: Sequence[str]) -> list[bytes]:
        """Empty for a name that is no file."""
        asked = b"".join(os.fsencode("-" if "\n" in name else name) + b"\n" for name in names)
        printed, at, found = self.run("cat-file", "--batch", stdin=asked) if names else b"", 0, []
        for _ in names:
            end = printed.index(b"\n", at)
            header, at = printed[at:end].split(), end + 1
            size = int(header[-1]) if header[-1].isdigit() else -1
            found.append(printed[at : at + size] if size > 0 and header[-2] == b"blob" else b"")
            at += size + 1
        return found

    def _hooks_index(self) -> dict[str, str]:
        """`git commit -a` and `git commit FILE` commit another index, and name it to their hooks."""
        if not (named := os.environ.get("GIT_INDEX_FILE")):
            return {}
        own = Path(os.fsdecode(self.run("rev-parse", "--absolute-git-dir")).removesuffix("\n"))
        index = (self.top / named).resolve()
        return {"GIT_INDEX_FILE": str(index)} if index.parent == own.resolve() else {}


def why_no_repository(folder: Path) -> str | None:
    """A sentence for a folder that `Repository.around` finds nothing for."""
    try:
        _locate(folder)
    except GitError as error:
        return str(error)
    return None


def _locate(folder: Path) -> Repository:
    printed = _run(folder, ("rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-cdup"))
    # A folder's name may hold a newline, so the path is whatever lies between the other two answers.
    shallow, _, rest = os.fsdecode(printed).partition("\n")
    top, _, way_up = rest.removesuffix("\n").rpartition("\n")
    depth = way_up.count("../")
    below = folder.resolve().parts[-depth:] if depth else ()
    if not top or Path(top, *below).resolve() != folder.resolve():
        raise GitError("This folder is outside its git repository's working tree, so git gives no history.")
    return Repository(Path(top), "".join(f"{part}/" for part in below), shallow == "true")


def _run(folder: Path, args: tuple[str, ...], stdin: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes:
    command, *rest = args
    options = {arg.partition("=")[0] for arg in (rest[: rest.index("--")] if "--" in rest else rest)}
    if command == "ls-files" and "-m" in options:
        options.add("--modified")
    if command not in _READING or options & _OPTIONS_THAT_RUN_OR_WRITE:
        raise ValueError(f"git {' '.join(args)} could write, or run a program that the repository configures")
    guards = ["--no-ext-diff", "--no-textconv"] if command in _DIFFING else []
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-C", str(folder), *settings, command, *guards, *rest],
            input=stdin,
            capture_output=True,
            env={**_environment(), **(variables or {})},
            check=False,
        )
    except FileNotFoundError:
        raise GitError("Git is not installed, so git gives no history.") from None
    except OSError as error:
        raise GitError(f"Git could not be run ({error.strerror}), so it gives no history.") from None
    answered_no = done.returncode == 1 and command in _MAY_ANSWER_NO
    if done.returncode and not answered_no:
        raise GitError(_complaint(done.stderr.decode(errors="replace")))
    return done.stdout


def _environment() -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_KEPT_VARIABLES) or not name.startswith("GIT_")
    }
    return inherited | _ENVIRONMENT


def _complaint(printed: str) -> str:
    if "dubious ownership" in printed or "unsafe repository" in printed:
        return (
            "Git will not read this repository, because another user owns it. "
            "If you trust it, add it to safe.directory in your global git config."
        )
    if "not a git repository (or any" in printed:
        return "This folder is not in a git repository, so git gives no history."
    if "promisor remote" in printed or "lazy fetching" in printed:
        return "This is a partial clone that lacks part of its history, and memscope fetches nothing."
    last_line = printed.strip().rpartition("\n")[2].removeprefix("fatal: ").rstrip(".")
    return f"Git could not read this repository: {last_line or 'it gave no reason'}."
