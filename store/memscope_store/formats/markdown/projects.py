"""Find the Markdown memory that a path holds."""

import os
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from memscope_store.base.errors import InputError, MemscopeError
from memscope_store.base.masking import mask
from memscope_store.base.quoting import python_string
from memscope_store.formats.markdown import layouts, passed_over
from memscope_store.formats.markdown.agents import settings
from memscope_store.formats.markdown.agents.planning import Files, Plan
from memscope_store.formats.markdown.agents.reach import Reach
from memscope_store.formats.markdown.agents.settings import Setup
from memscope_store.formats.markdown.gathering import Gathering
from memscope_store.formats.markdown.git import Repository
from memscope_store.formats.markdown.layouts import Layout
from memscope_store.formats.markdown.model import Block
from memscope_store.formats.markdown.personal import Personal, personal_files
from memscope_store.formats.records import text_of

_DIARIES = ("activecontext.md", "progress.md", "raw_memories.md", "changelog.md", "decisionlog.md")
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
    setup: Setup
    # The user's own files, if they were asked for. Those that are memory are in `files` too.
    personal: Mapping[str, Personal] = field(default_factory=dict)
    # Markdown in agents' folders that is no memory, such as commands and specifications.
    unread: tuple[str, ...] = ()

    @property
    def within(self) -> str:
        return self.layout.within

    def holds(self, name: str) -> bool:
        return name in self.files or self.layout.holds(name)

    def without_personal(self) -> "Project":
        files = {name: data for name, data in self.files.items() if name not in self.personal}
        return replace(self, files=files, personal={}) if self.personal else self

    def path_of(self, name: str) -> Path:
        return self.personal[name].path if name in self.personal else self.root / name

    @cached_property
    def pathspecs(self) -> tuple[str, ...]:
        named = (f":(literal){name}" for name in self.files if not (self.layout.holds(name) or name in self.personal))
        return (*self.layout.pathspecs, *named)

    @cached_property
    def reach(self) -> Reach:
        return self.reach_of(self.files)

    def reach_of(self, files: Mapping[str, bytes]) -> Reach:
        """With these versions in place of today's."""
        data = {**files, **{name: each.data for name, each in self.personal.items() if not each.is_memory}}
        names = {name: name for name in data if name in self.personal or self.layout.holds(name)}
        names |= {name: real for name, real in self.real_names.items() if real in data and name not in names}
        paths = {name: each.path for name, each in self.personal.items()}
        return Reach(Files(self.setup, data, names, paths, is_today=files is self.files))

    def marks_of(self, name: str, block: Block | None) -> dict[str, object]:
        """What is noted with a memory. `block` is where it stands today, if it still does."""
        marks: dict[str, object] = {"personal": True} if name in self.personal else {}
        if block and (unloaded := self.reach.unloaded(name, block.line, block)):
            marks["not_loaded"] = mask(text_of(unloaded.reason))
            marks["to_load"] = mask(text_of(unloaded.cause.value.format(python_string(name))))
        return marks

    def is_diary(self, name: str) -> bool:
        return is_diary(name)

    def is_index(self, name: str) -> bool:
        return posixpath.basename(name) == layouts.INDEX


def is_diary(name: str) -> bool:
    """It records what happened, so what it names need not exist any more."""
    file = posixpath.basename(name)
    return file.lower() in _DIARIES or bool(layouts.DATED.search(file)) or "rollout_summaries/" in name


def find_project(path: Path, *, personal: bool = False) -> Project | None:
    """None when the path holds no Markdown memory. With `personal`, a project comes with the user's own files."""
    real = Path(os.path.realpath(path))
    if os.path.isfile(real):
        return _one_file(path, real) if layouts.is_markdown(path.name) else None
    if not os.path.isdir(real) or (layouts.keeps_sessions(real) and not layouts.shows_memory(real)):
        return None
    is_ignored = _ignored_under(real)
    if layout := layouts.program_layout(real):
        return _project(layout, _gathered(real, layout, is_ignored))
    setup = settings.setup_of_project(real)
    layout = layouts.project_layout(real, setup.agents)
    found = _gathered(real, layout, is_ignored)
    # An index alone does not make a project of a folder of notes.
    if found.real_names.keys() <= {layouts.INDEX} and _is_folder_of_notes(real, found.seen):
        return _project(layouts.notes_layout(), _gathered(real, layouts.notes_layout(), is_ignored))
    # A folder of transcripts, or one with a store, opens as that.
    is_of_others = cache(lambda: not found.files and bool(passed_over.stores_among(real, found.seen)))
    if (top := _top_above(real)) and not is_of_others() and (above := _with_what_is_above(top, real)):
        layout, found, setup = above
    own = personal_files(setup) if personal and (found.files or not (is_of_others() or top)) else {}
    return _project(layout, found, setup, own if found.files or _has_auto_memory(setup, own) else {})


def _top_above(folder: Path) -> Path | None:
    """Of its repository, or else the nearest folder above it that has memory. A home folder is no project."""
    home = Path.home().resolve()
    around = [each for each in (folder, *folder.parents) if not home.is_relative_to(each)]
    tops = [each for each in around if os.path.lexists(each / ".git")] or list(filter(layouts.shows_memory, around))
    return tops[0] if tops and tops[0] != folder and not layouts.program_layout(tops[0]) else None


def _with_what_is_above(top: Path, folder: Path) -> tuple[Layout, Gathering, Setup] | None:
    within, setup = f"{folder.relative_to(top).as_posix()}/", settings.setup_of_project(top)
    layout = layouts.project_layout(top, setup.agents, within)
    if not layout.may_hold_under(within[:-1]) or not layouts.AGENT_FOLDERS.isdisjoint(within.split("/")):
        return None
    # The folder's own index and notes stay its own.
    own = tuple(within + glob for glob in layouts.project_layout(folder).globs)
    layout, is_ignored = replace(layout, globs=(*layout.globs, *own)), _ignored_under(top)
    found = _gathered(top, layout, lambda name: not within.startswith(f"{name}/") and is_ignored(name))
    return (layout, found, setup) if any(not name.startswith(within) for name in found.real_names) else None


def _has_auto_memory(setup: Setup, own: Mapping[str, Personal]) -> bool:
    folder = settings.auto_memory(setup.root)
    return any(each.path.parent == folder for each in own.values())


def _one_file(path: Path, real: Path) -> Project | None:
    if layouts.is_chat_log(real.as_posix()):
        raise InputError(f"{path} is a chat log in Markdown, which no agent loads as memory")
    # A link's own name tells which agent loads the file.
    named = Path(os.path.realpath(path.parent), path.name)
    tops = (each.parent for each in real.parents if each.name in layouts.AGENT_FOLDERS and each.name[0] == ".")
    root = next(tops, real.parent)
    if root == Path.home().resolve() or not layouts.project_layout(root).holds(real.relative_to(root).as_posix()):
        root = real.parent
    found, kept = Gathering(root), layouts.program_layout(root)
    found.add((named if named.is_relative_to(root) else real).relative_to(root).as_posix())
    if kept:
        return _project(Layout(layouts.FILE, (), owner=kept.owner, places=kept.places), found)
    return _project(Layout(layouts.FILE, ()), found, settings.setup_of_project(root))


def _gathered(root: Path, layout: Layout, is_ignored: Callable[[str], bool]) -> Gathering:
    found = Gathering(root)
    found.walk(layout, is_ignored)
    return found


def _project(
    layout: Layout, found: Gathering, setup: Setup | None = None, own: Mapping[str, Personal] | None = None
) -> Project | None:
    if not (found.files or found.refused or own):
        return None
    setup = setup or settings.setup_of_folder(found.root, layout.owner, layout.places)
    looked_for = Files(setup, dict(found.files), found.real_names)
    for plan in (Plan(agent, looked_for) for agent in setup.agents if agent.hops):
        found.follow_imports(dict.fromkeys(plan.importers, plan.agent.hops))
    for name in found.files:
        if posixpath.basename(name) == layouts.INDEX:
            found.list_links_out(name)
    paths = {found.root / name for name in (*found.files, *found.real_names)} if own else set()
    own = {name: each for name, each in (own or {}).items() if each.path not in paths and name not in found.files}
    files = dict(sorted(found.files.items())) | {name: each.data for name, each in own.items() if each.is_memory}
    notes = tuple(dict.fromkeys([*_passed_over(layout, found), *found.notes]))
    unread = tuple(
        name for name in found.seen if _is_an_agents(name) and name not in files and name not in found.real_names
    )
    return Project(found.root, layout.kind, files, notes, layout, found.real_names, setup, own, unread)


def _is_an_agents(name: str) -> bool:
    if not layouts.is_markdown(name):
        return False
    folders = name.split("/")[:-1]
    return "prompts" in folders[:2] if folders[:1] == [".github"] else not layouts.AGENT_FOLDERS.isdisjoint(folders)


def _passed_over(layout: Layout, found: Gathering) -> list[str]:
    if layout.kind == layouts.FILE:
        return []
    names = found.seen
    # A program's folder is walked only where its memory lies.
    is_walked = layout.may_hold_under(f"{layout.within}any folder")
    folders = dict.fromkeys([*found.checkouts, *found.submodules()]) if is_walked else [""]
    further, unsearched = passed_over.names_under(found.root, folders)
    if layout.kind == layouts.PROJECT:
        markdown = [*filter(layouts.looks_like_memory, further), *passed_over.of_other_agents(found.root)]
    elif is_walked:
        markdown = list(filter(layouts.is_markdown, [*names, *further]))
    else:
        # Other people's packages, which Claude Code keeps beside the user's own files.
        names = further = [name for name in further if not name.startswith("plugins/")]
        markdown = list(filter(layouts.looks_like_memory, further))
    unread = [name for name in markdown if name not in found.files and name not in found.real_names]
    chats = passed_over.chat_logs(found.root, names)
    return passed_over.notes(unread, passed_over.stores_among(found.root, names), unsearched, chats)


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
    counted = [name for name in names if not (_is_incidental(name) or name.startswith(".github/"))]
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
