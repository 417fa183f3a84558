"""Find the Markdown memory that a path holds."""

import os
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from memscope_store.base.errors import MemscopeError
from memscope_store.formats.markdown import layouts, passed_over, shared_context
from memscope_store.formats.markdown.gathering import Gathering
from memscope_store.formats.markdown.git import Repository
from memscope_store.formats.markdown.layouts import Layout

_DIARIES = ("activecontext.md", "progress.md", "raw_memories.md", "changelog.md", "decisionlog.md")
_IN_AN_AGENTS_FOLDER = re.compile(r"(.*)/(?:\.claude/CLAUDE\.md|\.(?:claude|cursor)/rules/.+|\.clinerules/.+)")
# What a repository says about itself. In lower case, the second kind are as likely someone's notes.
_PAPERS = re.compile(
    r"(?:^|/)(?:(?i:readme|changelog|licen[cs]e|contributing|code[_-]of[_-]conduct)|AUTHORS|CHANGES|CONTRIBUTORS|COPYING"
    r"|GOVERNANCE|HISTORY|INSTALL|MAINTAINERS|NEWS|NOTICE|RELEAS(?:E|ES|ING)|SECURITY|SUPPORT|UPGRADING)(?:[._-][^/]*)?$"
)
_DOCS = ("docs", "doc", "documentation")
_ATTACHMENTS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".txt", ".canvas")
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


@dataclass(frozen=True)
class Project:
    root: Path
    # "project", "file", "notes", or the program whose folder it is.
    kind: str
    files: Mapping[str, bytes]
    notes: tuple[str, ...]
    layout: Layout
    # From each name that an agent looks for to its key in `files`. They differ for a symlink.
    real_names: Mapping[str, str]
    # For each of those names, its file and all that it imports.
    imported: Mapping[str, frozenset[str]]

    def holds(self, name: str) -> bool:
        return name in self.files or self.layout.holds(name)

    @cached_property
    def pathspecs(self) -> tuple[str, ...]:
        named = (f":(literal){name}" for name in self.files if not self.layout.holds(name))
        return (*(f":(glob){glob}" for glob in self.layout.globs), *named)

    @cached_property
    def loaded_together(self) -> tuple[frozenset[str], ...]:
        if self.kind == layouts.PROJECT:
            return shared_context.loaded_together(self.imported, self.files)
        return (frozenset(self.files),)

    def is_diary(self, name: str) -> bool:
        return is_diary(name)

    def is_index(self, name: str) -> bool:
        return posixpath.basename(name) == layouts.INDEX


def is_diary(name: str) -> bool:
    """It records what happened, so what it names need not exist any more."""
    file = posixpath.basename(name)
    return file.lower() in _DIARIES or bool(layouts.DATED.search(file)) or "rollout_summaries/" in name


def find_project(path: Path) -> Project | None:
    """None when the path holds no Markdown memory."""
    real = Path(os.path.realpath(path))
    if os.path.isfile(real):
        return _one_file(path, real) if layouts.is_markdown(path.name) else None
    if not os.path.isdir(real) or (layouts.keeps_sessions(real) and not layouts.shows_memory(real)):
        return None
    is_ignored = _ignored_under(real)
    if layout := layouts.program_layout(real):
        return _project(layout, _gathered(real, layout, is_ignored))
    layout = layouts.project_layout(real)
    found = _gathered(real, layout, is_ignored)
    # An index alone does not make a project of a folder of notes.
    if found.real_names.keys() <= {layouts.INDEX} and _is_folder_of_notes(real, found.seen):
        layout = layouts.notes_layout()
        found = _gathered(real, layout, is_ignored)
    return _project(layout, found)


def _one_file(path: Path, real: Path) -> Project | None:
    inside = _IN_AN_AGENTS_FOLDER.fullmatch(real.as_posix())
    root = Path(inside[1] or "/") if inside and Path(inside[1]) != Path.home().resolve() else real.parent
    found = Gathering(root)
    # A link's own name tells which agent loads the file.
    named = Path(os.path.realpath(path.parent), path.name)
    found.add((named if named.is_relative_to(root) else real).relative_to(root).as_posix())
    return _project(Layout(layouts.FILE, ()), found)


def _gathered(root: Path, layout: Layout, is_ignored: Callable[[str], bool]) -> Gathering:
    found = Gathering(root)
    found.walk(layout, is_ignored)
    return found


def _project(layout: Layout, found: Gathering) -> Project | None:
    if not (found.files or found.refused):
        return None
    found.follow_imports()
    for name in found.files:
        if posixpath.basename(name) == layouts.INDEX:
            found.list_links_out(name)
    files, notes = dict(sorted(found.files.items())), tuple(dict.fromkeys([*_passed_over(layout, found), *found.notes]))
    return Project(found.root, layout.kind, files, notes, layout, found.real_names, found.imported)


def _passed_over(layout: Layout, found: Gathering) -> list[str]:
    if layout.kind == layouts.FILE:
        return []
    names = found.seen
    # A program's folder is walked only where its memory lies.
    is_walked = layout.may_hold_under("any folder")
    folders = dict.fromkeys([*found.checkouts, *found.submodules()]) if is_walked else [""]
    further, unsearched = passed_over.names_under(found.root, folders)
    if layout.kind == layouts.PROJECT:
        markdown = filter(layouts.looks_like_memory, further)
    elif is_walked:
        markdown = filter(layouts.is_markdown, [*names, *further])
    else:
        # Other people's packages, which Claude Code keeps beside the user's own files.
        names = further = [name for name in further if not name.startswith("plugins/")]
        markdown = filter(layouts.looks_like_memory, further)
    unread = [name for name in markdown if name not in found.files and name not in found.real_names]
    return passed_over.notes(unread, passed_over.stores_among(found.root, names), unsearched)


def _ignored_under(root: Path) -> Callable[[str], bool]:
    """Only folders count: CLAUDE.local.md is ignored, and loaded. Git is asked once, if there is a folder to ask of."""

    @cache
    def ignored() -> frozenset[str]:
        try:
            if not (repository := Repository.around(root)):
                return frozenset()
            listed = repository.run(*_LIST_IGNORED, "--", f":(literal){repository.prefix or '.'}")
        except MemscopeError:
            return frozenset()
        return frozenset(name.removeprefix(repository.prefix) for name in os.fsdecode(listed).split("\0"))

    return lambda folder: f"{folder}/" in ignored()


def _is_folder_of_notes(root: Path, names: Sequence[str]) -> bool:
    """Mostly Markdown, and neither a code project's documents nor a copy of an agent's folder of transcripts."""
    counted = [name for name in names if not _is_incidental(name)]
    notes = [name for name in counted if layouts.is_markdown(name) and not _is_documentation(name)]
    if 2 * len(notes) <= len(counted) or layouts.is_code(names):
        return False
    if layouts.INDEX in names:
        return True
    if root.name.lower() in _DOCS and (layouts.is_code(above := layouts.names_in(root.parent)) or ".git" in above):
        return False
    has_sessions = any(name.endswith(".jsonl") and "/" not in name for name in names)
    return not (has_sessions and all(name.startswith("memory/") for name in notes))


def _is_documentation(name: str) -> bool:
    return name.partition("/")[0].lower() in _DOCS or bool(_PAPERS.search(name))


def _is_incidental(name: str) -> bool:
    """Notes and code both have these."""
    file = posixpath.basename(name).lower()
    return file.endswith(_ATTACHMENTS) or file.startswith(".") or file == "readme.md"
