"""Which sessions were given a line of Markdown, by their own record."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memscope_store.formats.markdown.blocks import LARGEST, parse
from memscope_store.formats.markdown.inline import gist
from memscope_store.formats.markdown.version_masking import as_stored, hide
from memscope_store.formats.sessions.finding import Session, sessions_of
from memscope_store.views.lens import Lens
from memscope_store.views.loading import Loading


class Given(NamedTuple):
    at: int
    session: Session


@lru_cache(maxsize=1024)
def lines_of(text: str | bytes) -> Mapping[str, str]:
    """Each line as a store would hold it, masked, by its gist."""
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    return {gist(line): line for line in (as_stored(block.text) for block in parse(hide(data).parsed).blocks)}


def lines_in(file: Path) -> Mapping[str, str] | None:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= LARGEST:
            return lines_of(file.read_bytes())
    return None


def root_of(lens: Lens) -> Path | None:
    """The project's top, which may lie above what was opened."""
    return past.project.root if (past := Loading.of(lens).past) else None


class Loadings:
    """Of one project."""

    def __init__(self, root: Path) -> None:
        self.root, self.sessions = root, sessions_of(root)
        # Most sessions are given the same few texts.
        alike: dict[tuple[str, tuple[Path, ...], bool], list[Given]] = defaultdict(list)
        for session in self.sessions:
            for each in session.transcript.loaded:
                is_ours = session.inside(each.path) is not None
                alike[each.text, tuple(session.files_of(each)), is_ours].append(Given(each.at, session))
        self.count = sum(map(len, alike.values()))
        # By a line's gist, with its real file. That is None where the project's file that gave it no longer has it.
        self._given: dict[str, list[tuple[str | None, list[Given]]]] = defaultdict(list)
        for (text, files, is_ours), loadings in alike.items():
            today = {os.path.realpath(file): lines_in(file) or {} for file in files}
            for line in lines_of(text):
                holders: list[str | None] = [file for file, lines in today.items() if line in lines]
                for file in holders or ([None] if is_ours else today):
                    self._given[line].append((file, loadings))

    @classmethod
    def of(cls, lens: Lens) -> "Loadings | None":
        """None unless the lens is on Markdown that is read in place."""
        if cls not in lens.worked_out:
            lens.worked_out[cls] = cls(root) if (root := root_of(lens)) else None
        found: Loadings | None = lens.worked_out[cls]
        return found

    def of_line(self, file: str | None, line: str) -> Iterator[Given]:
        """With no `file`, of any copy of the line."""
        real = file and os.path.realpath(self.root / os.path.expanduser(file))
        for holder, loadings in self._given.get(gist(line), ()):
            if real is None or holder in (real, None):
                yield from loadings

    def sessions_given(self, file: str | None, line: str, until: int) -> list[Given]:
        """The first time in each session, the latest session first."""
        first: dict[str, Given] = {}
        for each in sorted(self.of_line(file, line), key=lambda each: each.at):
            if each.at <= until:
                first.setdefault(each.session.id, each)
        return list(first.values())[::-1]
