"""Tell what belongs to the repository from what is one person's, and name files as the repository does."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memscope_store.formats.markdown.git import Repository
from memscope_store.views.audit import BROKEN_RULE, TAINTED
from memscope_store.views.audit.report import Finding, Report
from memscope_store.views.audit.wording import counted

# These quote a person's own sessions.
FROM_SESSIONS = (BROKEN_RULE, TAINTED)
_LOCAL = (".local.md", ".local.json")


class Place(NamedTuple):
    # From the repository's top, with links resolved.
    file: str
    # None for a line that is there no longer.
    line: int | None


class Sharing:
    def __init__(self, root: Path) -> None:
        """`root` is the folder that a memory's files are named from."""
        self._root, self._repository = root, Repository.around(root)
        self._top = (self._repository.top if self._repository else root).resolve()

    def path_of(self, name: str) -> str | None:
        """None for a file outside the repository."""
        real = Path(os.path.realpath(os.path.expanduser(name) if name.startswith("~/") else self._root / name))
        return real.relative_to(self._top).as_posix() if real.is_relative_to(self._top) else None

    def is_personal(self, name: str) -> bool:
        """Outside the repository, ignored by it, or named as local and never added."""
        if (path := self.path_of(name)) is None:
            return True
        if path in self._tracked:
            return False
        return path.endswith(_LOCAL) or self._is_ignored(path)

    def places(self, finding: Finding) -> list[Place]:
        lines = [
            (fact.origin.file, fact.origin.line if fact.status == "current" else None)
            for fact in finding.facts
            if fact.origin and fact.origin.file
        ]
        own = [finding.place] if finding.place else []
        return [Place(path, line) for name, line in [*own, *lines] if (path := self.path_of(name))]

    def shared(self, report: Report, without: tuple[str, ...]) -> Report:
        """The report without those checks, and without a finding that quotes a personal file."""
        public = [finding for finding in report.findings if finding.check not in without]
        kept = tuple(finding for finding in public if not any(map(self.is_personal, _files(finding))))
        notes = report.not_checked
        if left_out := len(public) - len(kept):
            notes = (f"{counted(left_out, 'finding', 'findings')} in personal files: a plain audit shows them.", *notes)
        not_run = {**report.not_run, **dict.fromkeys(without, "it quotes personal sessions, which stay out of CI")}
        return replace(report, findings=kept, not_checked=notes, not_run=not_run)

    @cached_property
    def _tracked(self) -> set[str]:
        return self._listed("--cached")

    @cached_property
    def _ignored(self) -> set[str]:
        return self._listed("--others", "--ignored", "--exclude-standard", "--directory")

    def _is_ignored(self, path: str) -> bool:
        return path in self._ignored or any(f"{folder.as_posix()}/" in self._ignored for folder in Path(path).parents)

    def _listed(self, *options: str) -> set[str]:
        printed = self._repository.run("ls-files", "-z", *options) if self._repository else b""
        return set(os.fsdecode(printed).split("\0"))


def _files(finding: Finding) -> set[str]:
    named = {fact.origin.file for fact in finding.facts if fact.origin and fact.origin.file}
    return named | {finding.place[0]} if finding.place else named
