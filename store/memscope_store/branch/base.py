"""The project as it was where a branch left its base.

Checks read code as well as memory, so the base is a whole checkout. It is made in a private temporary folder, by a
repository of its own that borrows the user's objects: theirs is not written to, and nothing that it configures runs.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.locations import Location
from memscope_store.branch.sharing import Sharing
from memscope_store.formats.markdown.git import Repository, why_no_repository
from memscope_store.formats.markdown.projects import find_project
from memscope_store.intake.opening import Opened
from memscope_store.views.lens import Lens

_WHOLE_HISTORY = "In GitHub Actions, give the checkout `fetch-depth: 0`"
# They are no memory, but they decide what is loaded.
_SETTINGS = (".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".gemini/settings.json")
_SHA1_DIGITS = 40


@dataclass(frozen=True)
class Base:
    path: Path
    repository: Repository
    # None before the first commit, when all is new.
    commit: str | None

    @classmethod
    def of(cls, location: Location, ref: str) -> "Base":
        if not isinstance(location, Path):
            raise InputError("--base compares Markdown memory in a git repository, and takes no URL")
        if not location.exists():
            raise InputError(f"{location} does not exist")
        # A link's own name tells which agent loads the file.
        path = location.resolve() if location.is_dir() else location.parent.resolve() / location.name
        folder = path if path.is_dir() else path.parent
        if not (repository := Repository.around(folder)):
            raise InputError(f"--base needs git's history. {why_no_repository(folder)}")
        if repository.is_shallow:
            raise InputError(
                f"--base needs the whole history, and this is a shallow clone: git fetch --unshallow. {_WHOLE_HISTORY}"
            )
        base = cls(path, repository, _merge_base(repository, ref))
        if base.commit and base._lacks_history():
            raise InputError("--base needs the whole history, and this is a partial clone: clone without a filter")
        return base

    @contextmanager
    def viewing(self) -> Iterator[Lens | None]:
        """None if there was no memory then."""
        if not self.commit:
            yield None
            return
        with TemporaryDirectory(prefix="memscope-") as folder:
            # Under the same names, since a scope and a layout are told by the folders above.
            top = self.repository.top.resolve()
            copy = Path(folder).resolve().joinpath(*top.parts[1:])
            self._check_out(self.commit, copy)
            self._add_personal_files(top, copy)
            opened = copy / self.path.relative_to(top)
            # A new folder was already given what is above it.
            if self.path.is_dir() and os.path.realpath(opened) == str(opened):
                with suppress(OSError):
                    opened.mkdir(parents=True)
            with memory_at(opened) as lens:
                yield lens

    def _check_out(self, commit: str, copy: Path) -> None:
        def git(*args: str) -> None:
            inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
            unconfigured = inherited | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
            done = subprocess.run(["git", *args], cwd=copy, env=unconfigured, capture_output=True, check=False)
            # Some versions of git report a file that they could not write, and exit 0.
            if done.returncode or b"error: " in done.stderr:
                cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
                raise InputError(f"--base could not check out {commit[:7]} in a temporary folder: {cause}")

        copy.mkdir(parents=True, exist_ok=True)
        git("init", "--quiet", "--template=", f"--object-format={'sha1' if len(commit) == _SHA1_DIGITS else 'sha256'}")
        (copy / ".git/objects/info/alternates").write_bytes(os.fsencode(self._git_path("objects")))
        if (excluded := self._git_path("info/exclude")).is_file():
            (copy / ".git/info").mkdir(exist_ok=True)
            shutil.copyfile(excluded, copy / ".git/info/exclude")
        git("update-ref", "--no-deref", "HEAD", commit)
        git("read-tree", "--reset", "-u", commit)

    def _add_personal_files(self, top: Path, copy: Path) -> None:
        """No branch brought them, and they change what else is loaded. So both sides have them."""
        if not (project := find_project(self.path)):
            return
        sharing = Sharing(project.root)
        for name in filter(sharing.is_personal, [*project.files, *_SETTINGS]):
            if (own := (project.root / name).resolve()).is_relative_to(top) and own.is_file():
                target = copy / own.relative_to(top)
                # The base may have a link on the way, which leads anywhere.
                if os.path.realpath(target) == str(target) and not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(own, target)

    def _lacks_history(self) -> bool:
        """Without its old versions a line looks new, and a name in it that has died looks like one yet to be made."""
        if not any(self._git_path("objects").glob("pack/*.promisor")):
            return False
        return bool(self.repository.run("rev-list", "--objects", "--quiet", "--missing=print", "HEAD", "--"))

    def _git_path(self, name: str) -> Path:
        printed = self.repository.run("rev-parse", "--git-path", name)
        return self.repository.top / os.fsdecode(printed).removesuffix("\n")


@contextmanager
def memory_at(path: Path) -> Iterator[Lens | None]:
    if not find_project(path):
        yield None
        return
    with Opened(path) as opened, opened.database.viewing() as lens:
        yield lens


def _merge_base(repository: Repository, ref: str) -> str | None:
    head = repository.head()
    if not head and ref == "HEAD":
        return None
    named = b"" if ref.startswith("-") else repository.run("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}")
    if not named.strip().isalnum():
        raise InputError(f"--base {excerpt(ref)} is no commit in this repository: fetch it first. {_WHOLE_HISTORY}")
    if not (head and (shared := repository.run("merge-base", named.decode().strip(), head).decode().strip())):
        raise InputError(f"--base {excerpt(ref)} shares no history with what is checked out")
    return shared
