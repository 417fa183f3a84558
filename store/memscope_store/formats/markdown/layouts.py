"""Which files each program keeps its memory in, and how to tell its folder."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from memscope_store.formats.readers import home_of

PROJECT, FILE, NOTES = "project", "file", "notes"
CLAUDE, CODEX, GEMINI, OPENCLAW = "Claude Code", "Codex", "Gemini CLI", "OpenClaw"
CLINE, LETTA, BASIC_MEMORY = "Cline", "Letta", "basic-memory"
INDEX = "MEMORY.md"
SUFFIXES = (".md", ".mdc", ".markdown")
BARE_RULES = (".cursorrules", ".clinerules")
AGENT_FOLDERS = frozenset({".claude", ".cursor", ".gemini", ".clinerules", "memory-bank"})
# What OpenClaw puts in every prompt.
OPENCLAW_FILES = ("AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md", "BOOTSTRAP.md", INDEX)
DATED = re.compile(r"\d{4}-\d\d-\d\d")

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
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", *BARE_RULES)
_RULES = (".claude/rules/**/*.md", ".cursor/rules/**/*.mdc", ".cursor/rules/**/*.md", ".clinerules/**/*.md")
_MEMORIES = (".claude/memory", ".claude/agent-memory", ".claude/agent-memory-local", "memory-bank")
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

    def holds(self, name: str) -> bool:
        if not self.pattern.fullmatch(name):
            return False
        folder, _, file = name.rpartition("/")
        if self.kind == NOTES and not folder and _BOILERPLATE.fullmatch(file):
            return False
        return is_own_folder(folder)

    def may_hold_under(self, folder: str) -> bool:
        top = folder.partition("/")[0]
        return is_own_folder(folder) and any(glob.startswith(("**/", f"{top}/")) for glob in self.globs)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        escaped = (re.escape(glob).replace(r"\*\*/", "(?:[^/]+/){0,}").replace(r"\*", "[^/]*") for glob in self.globs)
        return re.compile("|".join(escaped))


_ANYWHERE = (*_INSTRUCTIONS, *_RULES, *(f"{folder}/**/*.md" for folder in _MEMORIES))
_ANY_PROJECT = Layout(PROJECT, (INDEX, *(f"**/{glob}" for glob in _ANYWHERE)))


def is_own_folder(folder: str) -> bool:
    """Not vendored, and hidden only if it is an agent's."""
    parts = folder.split("/")
    hidden = any(part.startswith(".") and part not in AGENT_FOLDERS for part in parts)
    # A folder of rules about vendors is not vendored.
    outside = takewhile(lambda part: part not in AGENT_FOLDERS, parts)
    return not hidden and _FOREIGN.isdisjoint(outside) and not _NOT_THIS_PROJECT.search(folder)


def is_markdown(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or name.rpartition("/")[2] in BARE_RULES


def is_code(names: Iterable[str]) -> bool:
    """Whether a folder with these names in it builds a program or a site."""
    return not _MANIFESTS.isdisjoint(names)


def looks_like_memory(name: str) -> bool:
    """By its name alone, wherever its project's top may be."""
    *folders, file = name.split("/")
    if not is_markdown(file):
        return False
    is_in_memory = not {"memory", "memories"}.isdisjoint(folders[-1:]) and not _BOILERPLATE.fullmatch(file)
    return is_in_memory or file in OPENCLAW_FILES or bool(_ANY_PROJECT.pattern.fullmatch(name))


def is_top_note(name: str) -> bool:
    return "/" not in name and is_markdown(name) and not _BOILERPLATE.fullmatch(name)


def keeps_sessions(folder: Path) -> bool:
    """An agent's own folder of transcripts. The memory in it has a folder of its own, and is no project's."""
    return _is_home(folder, "OPENCLAW_STATE_DIR", ".openclaw") or bool(_SESSIONS.search(folder.as_posix()))


def notes_layout(kind: str = NOTES) -> Layout:
    return Layout(kind, (*_EVERY_NOTE, *BARE_RULES))


def project_layout(root: Path) -> Layout:
    globs = list(_ANY_PROJECT.globs)
    # A folder called memory is as often source code, or sits beside transcripts, which open as themselves.
    if _is_memory(names_in(root / "memory")) and not names_in(root).isdisjoint((INDEX, *_INSTRUCTIONS, ".git")):
        globs.append("memory/**/*.md")
    return Layout(PROJECT, tuple(globs))


def program_layout(root: Path) -> Layout | None:
    """For a folder that one program keeps for itself."""
    names = names_in(root)
    if _is_home(root, "CLAUDE_CONFIG_DIR", ".claude"):
        return Layout(CLAUDE, ("CLAUDE.md", "rules/**/*.md", "memory/**/*.md", "agent-memory/**/*.md"))
    if _is_home(root, "CODEX_HOME", ".codex"):
        return Layout(CODEX, ("AGENTS.md", "AGENTS.override.md"))
    if root.name == ".gemini":
        return Layout(GEMINI, ("GEMINI.md",))
    if root.parent.name == ".openclaw" or ("SOUL.md" in names and not names.isdisjoint(("IDENTITY.md", "USER.md"))):
        return Layout(OPENCLAW, (*OPENCLAW_FILES, "memory/**/*.md"))
    if not names.isdisjoint(("memory_summary.md", "raw_memories.md", "rollout_summaries")):
        return Layout(CODEX, (INDEX, "memory_summary.md", "raw_memories.md", "rollout_summaries/*.md"))
    kind = _keeper(root, names)
    return notes_layout(kind) if kind else None


def _keeper(root: Path, names: set[str]) -> str | None:
    if root.name == "memory" and ".gemini" in root.parts:
        return GEMINI
    if root.name == "memory" and (".letta" in root.parts or _is_memory_repository(root, names)):
        return LETTA
    if is_auto_memory(root):
        return CLAUDE
    if root.name == "memory-bank" or {"projectbrief.md", "activeContext.md"} <= names:
        return CLINE
    if root in basic_memory_projects() and "pyproject.toml" not in names:
        return BASIC_MEMORY
    return None


def is_auto_memory(folder: Path) -> bool:
    """Whether Claude Code itself loads this folder's index. A `.claude/memory` is only a habit of its users."""
    if folder.parent.name in ("agent-memory", "agent-memory-local") or folder in moved_auto_memory():
        return True
    is_slug = re.fullmatch(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]*", folder.parent.name)
    return folder.name == "memory" and bool(is_slug or folder.parts[-4:-2] == (".claude", "projects"))


def shows_memory(folder: Path) -> bool:
    """From its own listing alone, so without a walk."""
    return not names_in(folder).isdisjoint((INDEX, *_INSTRUCTIONS, *AGENT_FOLDERS))


def moved_auto_memory() -> list[Path]:
    return _folders([_setting(home_of("CLAUDE_CONFIG_DIR", ".claude") / "settings.json", "autoMemoryDirectory")])


def basic_memory_projects() -> list[Path]:
    projects = _setting(Path.home() / ".basic-memory/config.json", "projects")
    entries = projects.values() if isinstance(projects, dict) else ()
    named = (entry.get("path") if isinstance(entry, dict) else entry for entry in entries)
    return _folders([str(home_of("BASIC_MEMORY_HOME", "basic-memory")), *named])


def _setting(file: Path, key: str) -> object:
    try:
        settings = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None
    return settings.get(key) if isinstance(settings, dict) else None


def _folders(settings: Iterable[object]) -> list[Path]:
    paths = (os.path.expanduser(setting) for setting in settings if isinstance(setting, str) and setting)
    return [Path(os.path.realpath(path)) for path in paths if os.path.isdir(path)]


def names_in(folder: Path) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:
        return set()


def _is_home(root: Path, variable: str, folder: str) -> bool:
    return root.name == folder or root == home_of(variable, folder).resolve()


def _is_memory(names: Iterable[str]) -> bool:
    return any(name == INDEX or (DATED.match(name) and name.endswith(".md")) for name in names)


def _is_memory_repository(root: Path, names: set[str]) -> bool:
    return ".git" in names and any(map(is_markdown, names_in(root / "system")))
