"""Find a project's sessions. Each transcript is read when it is first asked about, and again only if it has grown."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from types import ModuleType

from memscope_store.formats.markdown import tool_history
from memscope_store.formats.markdown.agents.planning import folders_down_to
from memscope_store.formats.sessions import claude_code, codex
from memscope_store.formats.sessions.model import Loaded, Opening, Run


class Transcript:
    def __init__(self, file: Path, reader: ModuleType, began: Opening) -> None:
        self._file, self._reader, self.began = file, reader, began
        self.agent: str = reader.AGENT
        self.agent_name: str = reader.NAME

    @cached_property
    def loaded(self) -> tuple[Loaded, ...]:
        """Each text once, at the first time that it was loaded."""
        first: dict[tuple[str, str], Loaded] = {}
        for each in self._reader.loaded(self._file, self.began):
            first.setdefault((each.path, each.text), each)
        return tuple(first.values())

    @cached_property
    def runs(self) -> tuple[Run, ...]:
        return tuple(self._reader.runs(self._file, self.began))


class Session:
    """A transcript as one project sees it. The project may have had another path then."""

    def __init__(self, transcript: Transcript, root: Path | None = None, tails: tuple[str, ...] = ()) -> None:
        self.transcript, self.id, self._root, self._tails = transcript, transcript.began.id, root, tails

    def inside(self, path: str) -> str | None:
        """A path of the session's, from the project's root. A worktree under it counts as the root."""
        for tail in self._tails:
            before, found, name = f"{path}/".partition(tail.removeprefix("*"))
            if found and (tail.startswith("*") or not before):
                return (name.split("/", 3)[-1] if name.startswith(".claude/worktrees/") else name).rstrip("/")
        return None

    def files_of(self, loaded: Loaded) -> list[Path]:
        """Where its text is kept today. For Codex, the files that it would join there."""
        name = self.inside(loaded.path)
        path = self._root / name if self._root and name is not None else Path(loaded.path.replace("\0", ""))
        if not loaded.is_joined:
            return [path]
        if not loaded.path:
            return _agents_file(codex.home())
        top = next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), None)
        top = top or (self._root if self._root and path.is_relative_to(self._root) else path)
        below = folders_down_to(posixpath.join(path.relative_to(top).as_posix(), ""))
        return [file for folder in dict.fromkeys(top / each for each in below) for file in _agents_file(folder)]


def _agents_file(folder: Path) -> list[Path]:
    return [file for name in ("AGENTS.override.md", "AGENTS.md") if os.path.isfile(file := folder / name)][:1]


def sessions_of(root: Path) -> list[Session]:
    """Those that began in the project or above it, oldest first."""
    found = []
    for folder in tool_history.transcript_folders(root):
        for each in filter(None, map(transcript_at, tool_history.transcripts_in(folder))):
            session = Session(each, root, tuple(tool_history.tails_of(root, folder, each.began.cwd)))
            # The folder of `shop-admin` is named like one below `shop`.
            if _is_on_the_way(session, root) or tool_history.is_outside_any_project(root):
                found.append(session)
    for each in filter(None, map(transcript_at, codex.rollouts())):
        is_here = (
            "\0" not in each.began.cwd and os.path.isabs(cwd := each.began.cwd) and os.path.realpath(cwd) == str(root)
        )
        session = Session(each, root, (f"{each.began.cwd if is_here else root.as_posix()}/",))
        if _is_on_the_way(session, root):
            found.append(session)
    return sorted(found, key=lambda session: session.transcript.began.at or 0)


def _is_on_the_way(session: Session, root: Path) -> bool:
    cwd = session.transcript.began.cwd
    return session.inside(cwd) is not None or root.is_relative_to(cwd)


def sessions_in(path: Path) -> Iterator[Session]:
    """Of a transcript, or of a folder of them."""
    for file in sorted(path.rglob("*.jsonl*")) if path.is_dir() else [path]:
        if transcript := transcript_at(file):
            yield Session(transcript)


def transcript_at(file: Path) -> Transcript | None:
    with suppress(OSError):
        if file.is_file():
            stat = file.stat()
            return _latest_reading(file).of((stat.st_ino, stat.st_size, stat.st_mtime_ns))
    return None


class _Reading:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._stamp: object = None
        self._transcript: Transcript | None = None

    def of(self, stamp: object) -> Transcript | None:
        if stamp != self._stamp:
            found = (
                Transcript(self._file, by, began) for by in (codex, claude_code) if (began := by.opening(self._file))
            )
            self._transcript, self._stamp = next(found, None), stamp
        return self._transcript


_latest_reading = lru_cache(maxsize=50_000)(_Reading)
