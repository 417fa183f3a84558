"""Which files are read in a project or in a program's own folder, and how to tell such a folder."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

from memscope_store.formats.markdown.agents import settings, table
from memscope_store.formats.markdown.agents.model import IN_PROJECT, WORKING_FOLDERS, Agent, Place, regex_of
from memscope_store.formats.readers import home_of

PROJECT, FILE, NOTES = "project", "file", "notes"
BASIC_MEMORY = "basic-memory"
WHOLE_FOLDER = ":(literal)."
INDEX = table.INDEX
SUFFIXES = (".md", ".mdc", ".markdown")
DATED = re.compile(r"\d{4}-\d\d-\d\d")


def _globs_of(agents: Iterable[Agent], places: Iterable[Place]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.glob for agent in agents for each in agent.sources if each.place in places))


_ANYWHERE = _globs_of(table.AGENTS, IN_PROJECT)
AGENT_FOLDERS = frozenset(glob.partition("/")[0] for glob in _ANYWHERE if "/" in glob)
_INSTRUCTIONS = tuple(glob for glob in _ANYWHERE if "/" not in glob)
_BARE_RULES = tuple(glob for glob in _INSTRUCTIONS if not glob.endswith(SUFFIXES))
_BARE_RULE = re.compile("|".join(map(regex_of, _BARE_RULES)))
_CHAT_LOG = re.compile("|".join(map(regex_of, table.CHAT_LOGS)))
_OPENCLAW_FILES = _globs_of([table.OPENCLAW], [Place.MEMORY])

_FOREIGN = frozenset(
    {"node_modules", "bower_components", "vendor", "vendored", "third_party", "third-party", "site-packages", "Pods"}
    | {"venv", "__pycache__"}
)
# Under an agent's folder: other checkouts, other people's packages, and each project's own memory.
_NOT_THIS_PROJECT = re.compile(
    r"(?:^|/)\.(?:claude|cursor|gemini)/(?:worktrees|plugins|extensions|projects|tmp)(?:/|$)"
)
_BOILERPLATE = re.compile(
    r"(?:readme|changelog|license|licence|contributing|code_of_conduct)(?:[._-][a-z]{2})*\.md", re.IGNORECASE
)
_MANIFESTS = frozenset(
    {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "Gemfile"}
    | {"composer.json", "CMakeLists.txt", "Makefile", "build.gradle.kts", "Package.swift", "mix.exs", "pubspec.yaml"}
    | {"mkdocs.yml", "mkdocs.yaml", "book.toml", "conf.py", "docs.json", "mint.json", "docfx.json"}
)
_SESSIONS = re.compile(
    r"/(?:\.claude/projects|\.gemini/tmp|\.qwen/projects)(?:/[^/]+)?$|/\.openclaw/agents(?:/[^/]+)?$"
)
_EVERY_NOTE = tuple(f"**/*{suffix}" for suffix in SUFFIXES)


@dataclass(frozen=True)
class Layout:
    kind: str
    # As git reads a glob: `*` stays in one folder, and `**/` is any number of them.
    globs: tuple[str, ...]
    # These start from any folder in which an agent may work.
    anywhere: tuple[str, ...] = ()
    # The agent whose folder it is, and which of its places lie there.
    owner: Agent | None = None
    places: Mapping[Place, Path] = field(default_factory=dict)
    # Where a subfolder was opened: only what is in it or applies to it is read. It ends in a slash.
    within: str = ""

    def holds(self, name: str) -> bool:
        if not ((name.endswith(self._endings) or is_markdown(name)) and (found := self.pattern.fullmatch(name))):
            return False
        folder, _, file = name.rpartition("/")
        if (self.kind == NOTES and not folder and _BOILERPLATE.fullmatch(file)) or is_chat_log(name):
            return False
        return is_own_folder(folder) and self._is_on_the_way(found["folder"] or "")

    def may_hold_under(self, folder: str) -> bool:
        top, *_ = parts = folder.split("/")
        if self.anywhere:
            working = takewhile(lambda part: part not in AGENT_FOLDERS, parts)
            return is_own_folder(folder) and self._is_on_the_way("".join(f"{part}/" for part in working))
        return is_own_folder(folder) and any(glob.startswith(("**/", f"{top}/")) for glob in self.globs)

    @property
    def pathspecs(self) -> tuple[str, ...]:
        """Git tries a wildcard on each entry of each folder that a commit touched. To list all is far quicker."""
        return (WHOLE_FOLDER,) if self.anywhere else tuple(f":(glob){glob}" for glob in self.globs)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return _pattern(self.globs, self.anywhere)

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(filter(None, {glob.rpartition("*")[2] for glob in (*self.globs, *self.anywhere)}))

    def _is_on_the_way(self, folder: str) -> bool:
        return self.within.startswith(folder) or folder.startswith(self.within)


@cache
def _pattern(globs: tuple[str, ...], anywhere: tuple[str, ...]) -> re.Pattern[str]:
    own, shared = ("|".join(map(regex_of, each)) or "(?!)" for each in (globs, anywhere))
    return re.compile(f"{own}|(?P<folder>{WORKING_FOLDERS})(?:{shared})")


def is_own_folder(folder: str) -> bool:
    """Not vendored, and hidden only if it is an agent's."""
    parts = folder.split("/")
    hidden = any(part.startswith(".") and part not in AGENT_FOLDERS for part in parts)
    # A folder of rules about vendors is not vendored.
    outside = takewhile(lambda part: part not in AGENT_FOLDERS, parts)
    return not hidden and _FOREIGN.isdisjoint(outside) and not _NOT_THIS_PROJECT.search(folder)


def is_markdown(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or bool(_BARE_RULE.fullmatch(name.rpartition("/")[2]))


def is_chat_log(name: str) -> bool:
    return bool(_CHAT_LOG.fullmatch(name.lstrip("/")))


def is_code(names: Iterable[str]) -> bool:
    """Whether a folder with these names in it builds a program or a site."""
    return not _MANIFESTS.isdisjoint(names)


def looks_like_memory(name: str) -> bool:
    """By its name alone, wherever its project's top may be."""
    *folders, file = name.split("/")
    if not is_markdown(file):
        return False
    is_in_memory = not {"memory", "memories"}.isdisjoint(folders[-1:]) and not _BOILERPLATE.fullmatch(file)
    return is_in_memory or file in _OPENCLAW_FILES or bool(_pattern((INDEX,), _ANYWHERE).fullmatch(name))


def is_top_note(name: str) -> bool:
    return "/" not in name and is_markdown(name) and not (_BOILERPLATE.fullmatch(name) or is_chat_log(name))


def keeps_sessions(folder: Path) -> bool:
    """An agent's own folder of transcripts. The memory in it has a folder of its own, and is no project's."""
    return _is_home(folder, table.OPENCLAW) or bool(_SESSIONS.search(folder.as_posix()))


def notes_layout(kind: str = NOTES) -> Layout:
    return Layout(kind, (*_EVERY_NOTE, *_BARE_RULES))


def project_layout(root: Path, agents: Iterable[Agent] = table.AGENTS, within: str = "") -> Layout:
    globs = [INDEX]
    # A folder called memory is as often source code, or sits beside transcripts, which open as themselves.
    if _is_memory(names_in(root / "memory")) and not names_in(root).isdisjoint((INDEX, *_INSTRUCTIONS, ".git")):
        globs.append("memory/**/*.md")
    return Layout(PROJECT, tuple(globs), _globs_of(agents, IN_PROJECT), within=within)


def program_layout(root: Path) -> Layout | None:
    """For a folder that one program keeps for itself."""
    names = names_in(root)
    if _is_home(root, table.HERMES) or ("SOUL.md" in names and _has_hermes_memories(root / "memories")):
        return _kept(table.HERMES, {Place.HOME: root, Place.MEMORY: root / "memories"}, root, table.SHARED)
    if root.name == "memories" and _has_hermes_memories(root) and "SOUL.md" in names_in(root.parent):
        return _kept(table.HERMES, {Place.MEMORY: root}, root, "*.md")
    if _is_home(root, table.CLAUDE_CODE):
        return _kept(table.CLAUDE_CODE, {Place.HOME: root}, root, "memory/**/*.md")
    for agent in (table.CODEX, table.GEMINI):
        if _is_home(root, agent):
            return _kept(agent, {Place.HOME: root}, root)
    if root.parent.name == ".openclaw" or ("SOUL.md" in names and not names.isdisjoint(("IDENTITY.md", "USER.md"))):
        return _kept(table.OPENCLAW, {Place.MEMORY: root}, root)
    if not names.isdisjoint(("memory_summary.md", "raw_memories.md", "rollout_summaries")):
        return _kept(table.CODEX, {Place.MEMORY: root}, root)
    if keeper := _keeper(root, names):
        return _kept(keeper, {Place.MEMORY: root}, root, *notes_layout().globs)
    return notes_layout(BASIC_MEMORY) if root in basic_memory_projects() and "pyproject.toml" not in names else None


def _kept(owner: Agent, places: Mapping[Place, Path], root: Path, *more: str) -> Layout:
    globs = (
        (folder / glob).relative_to(root).as_posix()
        for place, folder in places.items()
        for glob in _globs_of([owner], [place])
    )
    return Layout(owner.name, tuple(dict.fromkeys([*globs, *more])), owner=owner, places=places)


def _keeper(root: Path, names: set[str]) -> Agent | None:
    if root.name == "memory" and (".gemini" in root.parts or root.is_relative_to(settings.home(table.GEMINI))):
        return table.GEMINI
    if root.name == "memory" and (".letta" in root.parts or _is_memory_repository(root, names)):
        return table.LETTA
    if is_auto_memory(root):
        return table.CLAUDE_CODE
    return table.CLINE if root.name == "memory-bank" or {"projectbrief.md", "activeContext.md"} <= names else None


def _has_hermes_memories(folder: Path) -> bool:
    return not names_in(folder).isdisjoint((INDEX, "USER.md"))


def is_auto_memory(folder: Path) -> bool:
    """Whether Claude Code itself loads this folder's index. A `.claude/memory` is only a habit of its users."""
    if folder.parent.name in ("agent-memory", "agent-memory-local") or folder in moved_auto_memory():
        return True
    is_slug = re.fullmatch(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]*", folder.parent.name)
    return folder.name == "memory" and bool(is_slug or folder.parts[-4:-2] == (".claude", "projects"))


def shows_memory(folder: Path) -> bool:
    """From its own listing alone, so without a walk."""
    return not names_in(folder).isdisjoint((INDEX, *_INSTRUCTIONS, *AGENT_FOLDERS - {".github"}))


def moved_auto_memory() -> list[Path]:
    return _folders([str(settings.moved_auto_memory() or "")])


def basic_memory_projects() -> list[Path]:
    projects = settings.read(Path.home() / ".basic-memory/config.json").get("projects")
    entries = projects.values() if isinstance(projects, dict) else ()
    named = (entry.get("path") if isinstance(entry, dict) else entry for entry in entries)
    return _folders([str(home_of("BASIC_MEMORY_HOME", "basic-memory")), *named])


def _folders(named: Iterable[object]) -> list[Path]:
    paths = (os.path.expanduser(name) for name in named if isinstance(name, str) and name)
    return [Path(os.path.realpath(path)) for path in paths if os.path.isdir(path)]


def names_in(folder: Path) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:
        return set()


def _is_home(root: Path, agent: Agent) -> bool:
    return root.name == agent.home or root == settings.home(agent)


def _is_memory(names: Iterable[str]) -> bool:
    return any(name == INDEX or (DATED.match(name) and name.endswith(".md")) for name in names)


def _is_memory_repository(root: Path, names: set[str]) -> bool:
    return ".git" in names and any(map(is_markdown, names_in(root / "system")))
