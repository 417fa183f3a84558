"""Read the memory files under a root, and nothing outside it."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from memscope_store.formats.markdown import layouts
from memscope_store.formats.markdown.blocks import LARGEST, TOO_LARGE, parse
from memscope_store.formats.markdown.layouts import Layout

_LIKELY = ("note.md", "SKILL.md", "any/SKILL.md", "any.mdc")
_URL = re.compile(r"[A-Za-z][\w+.-]+:|//")
_SUBMODULE = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n\0]+)', re.MULTILINE)


class Gathering:
    """A file is kept under its real name, however it was reached."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, bytes] = {}
        # From each name that an agent knows a file by, to the real one.
        self.real_names: dict[str, str] = {}
        self.notes: list[str] = []
        # There is memory here that could not be read, which is not the same as none.
        self.refused = False
        # Every file that the walk passed, memory or not.
        self.seen: list[str] = []
        # Other repositories inside this one, whose memory is their own.
        self.checkouts: list[str] = []

    def walk(self, layout: Layout, is_ignored: Callable[[str], bool]) -> None:
        pending, linked = deque([""]), set[tuple[str, str]]()
        while pending:
            for name, entry in self._entries(pending.popleft()):
                if not os.path.isdir(entry) if entry.is_symlink() else not entry.is_dir():
                    self.seen.append(name)
                    if layout.holds(name):
                        self.add(name)
                elif not layout.may_hold_under(name):
                    continue
                elif not entry.is_symlink():
                    if entry.name in layouts.AGENT_FOLDERS:
                        pending.append(name)
                    elif _is_checkout(entry.path):
                        self.checkouts.append(name)
                    elif not is_ignored(name):
                        pending.append(name)
                elif entry.name in layouts.AGENT_FOLDERS or any(layout.holds(f"{name}/{each}") for each in _LIKELY):
                    real = self._real_name(name)
                    if real is None:
                        self._leads_out(name)
                    # Several agents' folders may link to one skill.
                    elif (way := (name.partition("/")[0], real)) not in linked:
                        linked.add(way)
                        pending.append(name)

    def add(self, name: str) -> None:
        if (real := self._real_name(name)) is None:
            self._leads_out(name)
        elif self._read(real, name):
            self.real_names[name] = real
        self.refused |= name not in self.real_names

    def submodules(self) -> list[str]:
        """The walk does not come to those in a vendored or hidden folder."""
        file = self.root / ".gitmodules"
        try:
            listed = os.fsdecode(file.read_bytes()) if file.is_file() else ""
        except OSError:
            return []
        return [name for path in _SUBMODULE.findall(listed) if (name := self._real_name(path)) and name != "."]

    def follow_imports(self, hops: Mapping[str, int]) -> None:
        """From each of these files, so many deep."""
        for name, most in hops.items():
            reached, newest = {name}, [name]
            for _ in range(most):
                newest = sorted({found for file in newest for found in self._imports_of(file)} - reached)
                reached.update(newest)

    def list_links_out(self, name: str) -> None:
        for link in parse(self.files[name]).links:
            if link.kind == "link" and not _URL.match(link.target) and self._target(name, link.target) is None:
                self.notes.append(
                    f"{name}:{link.line} links to {link.target}, which is outside the folder and not read."
                )

    def _imports_of(self, name: str) -> Iterator[str]:
        for target, line, _ in parse(self.files[name]).imports if b"@" in self.files[name] else ():
            real, says = self._target(name, target), f"{name}:{line} imports {target}, which"
            if real is None:
                self.notes.append(f"{says} is outside the folder and not read.")
            elif not os.path.isfile(self.root / real):
                # Most are no import at all: @someone, @scope/package.
                if layouts.is_markdown(target):
                    self.notes.append(f"{says} does not exist.")
            elif not _is_prose(real):
                self.notes.append(f"{says} is not Markdown and not read.")
            elif self._read(real, real):
                yield real

    def _target(self, source: str, target: str) -> str | None:
        if target.startswith("~/"):
            return self._real_name(os.path.expanduser(target))
        return self._real_name(posixpath.join(posixpath.dirname(source), target))

    def _real_name(self, name: str) -> str | None:
        """None for what is outside the root."""
        try:
            return Path(os.path.realpath(self.root / name)).relative_to(self.root).as_posix()
        except ValueError:
            return None

    def _read(self, real: str, name: str) -> bool:
        if real in self.files:
            return True
        path = self.root / real
        try:
            size = path.stat().st_size
            if not path.is_file() or ".git" in real.split("/"):
                problem = "it is not an ordinary file, and is not read"
            elif size > LARGEST:
                problem = TOO_LARGE
            else:
                self.files[real] = path.read_bytes()
                return True
        except OSError as error:
            problem = f"it cannot be read ({error.strerror})"
        self.notes.append(f"{name}: {problem}.")
        return False

    def _leads_out(self, name: str) -> None:
        self.notes.append(
            f"{name} links to {os.path.realpath(self.root / name)}, which is outside the folder and not read."
        )

    def _entries(self, folder: str) -> list[tuple[str, os.DirEntry[str]]]:
        try:
            with os.scandir(self.root / folder) as entries:
                return sorted((f"{folder}/{entry.name}" if folder else entry.name, entry) for entry in entries)
        except OSError as error:
            self.notes.append(f"{folder or self.root}: it cannot be listed ({error.strerror}).")
            return []


def _is_prose(name: str) -> bool:
    return layouts.is_markdown(name) or posixpath.basename(name) == "README"


def _is_checkout(folder: str) -> bool:
    return os.path.lexists(f"{folder}/.git")
