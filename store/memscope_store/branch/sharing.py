"""Tell what belongs to the repository from what is one person's, and name files as the repository does."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memscope_store.formats.markdown.git import Repository
from memscope_store.formats.markdown.layouts import PROJECT
from memscope_store.model.answers import Fact
from memscope_store.views.audit import BROKEN_RULE, TAINTED
from memscope_store.views.audit.report import Finding, Report
from memscope_store.views.audit.wording import counted
from memscope_store.views.fixes import ROTATE
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import MARKDOWN
from memscope_store.views.overview import provenance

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

    @classmethod
    def of(cls, lens: Lens) -> "Sharing | None":
        """None where nothing is a project's: a file or a folder of one's own that is named is shown in full."""
        if past := lens.kept.markdown:
            return cls(past.project.root) if past.project.kind == PROJECT else None
        # In an ingested copy only a file's name tells.
        return cls(Path(os.sep)) if any(origin.format == MARKDOWN for origin in provenance(lens)) else None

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
        # A repository that ignores the whole project, as one of dotfiles may, says nothing of its files.
        return path.endswith(_LOCAL) or (self._is_ignored(path) and not self._is_ignored(f"{self.path_of('.')}/"))

    def is_personal_fact(self, fact: Fact) -> bool:
        return bool(fact.origin and fact.origin.file and self.is_personal(fact.origin.file))

    def places(self, finding: Finding) -> list[Place]:
        return [Place(path, line) for name, line in _lines(finding) if (path := self.path_of(name))]

    def shared(self, report: Report, without: tuple[str, ...]) -> Report:
        """The report without those checks, and without a finding that quotes a personal file."""
        public = [finding for finding in report.findings if finding.check not in without]
        kept = tuple(finding for finding in public if not self._personal_lines(finding))
        notes = self._public(report.not_checked)
        if left_out := len(public) - len(kept):
            notes = (f"{counted(left_out, 'finding', 'findings')} in personal files: a plain audit shows them.", *notes)
        not_run = {**report.not_run, **dict.fromkeys(without, "it quotes personal sessions, which stay out of CI")}
        return replace(report, findings=kept, not_checked=notes, not_run=not_run)

    def discreet(self, report: Report) -> Report:
        """A finding in a personal file keeps its id and its place, and loses its words."""
        findings = tuple(map(self._wordless, report.findings))
        return replace(report, findings=findings, not_checked=self._public(report.not_checked))

    def _wordless(self, finding: Finding) -> Finding:
        if not (places := self._personal_lines(finding)):
            return finding
        name, line = places[0]
        reason = f"It is in a personal file: {name}{f', line {line}' if line else ''}. A plain audit quotes it."
        facts = tuple(fact for fact in finding.facts if not self.is_personal_fact(fact))
        return replace(finding, reason=reason, facts=facts, fix=ROTATE if finding.check == "secret" else None)

    def _personal_lines(self, finding: Finding) -> list[tuple[str, int | None]]:
        return [(name, line) for name, line in _lines(finding) if self.is_personal(name)]

    def _public(self, notes: tuple[str, ...]) -> tuple[str, ...]:
        """A note on one file opens with its name, and may quote its imports."""
        named = ((note, note.partition(":")[0]) for note in notes)
        return tuple(note for note, name in named if not (name.endswith((".md", ".mdc")) and self.is_personal(name)))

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


def _lines(finding: Finding) -> list[tuple[str, int | None]]:
    lines = [
        (fact.origin.file, fact.origin.line if fact.status == "current" else None)
        for fact in finding.facts
        if fact.origin and fact.origin.file
    ]
    return [finding.place, *lines] if finding.place else lines
