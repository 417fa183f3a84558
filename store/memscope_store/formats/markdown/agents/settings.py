"""The table as it stands for one project on this machine: where each agent's folders are, and what is set there."""

import json
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memscope_store.formats.markdown.agents import table
from memscope_store.formats.markdown.agents.model import Agent, Limit, Place, Source
from memscope_store.formats.readers import home_of

_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
_LARGEST = 1024 * 1024
_LONGEST_SLUG = 200
_FILE_NAME = re.compile(r"\w[\w .-]*|\.\w[\w.-]*")


class Setup(NamedTuple):
    root: Path
    agents: tuple[Agent, ...] = table.AGENTS
    # By agent and place, for the places outside a project.
    folders: Mapping[tuple[str, Place], Path] = {}
    # The agents of which the project's top shows a sign, and those of which the user's home does.
    signed: frozenset[str] = frozenset()
    at_home: frozenset[str] = frozenset()
    # False in a folder that a program keeps for itself.
    is_project: bool = True


def setup_of_project(root: Path) -> Setup:
    homes = {agent.id: home(agent) for agent in table.AGENTS if agent.home}
    folders = {(name, Place.HOME): folder for name, folder in homes.items()}
    folders |= {(agent.id, Place.USER): _real(Path.home()) for agent in table.AGENTS}
    folders[table.CLAUDE_CODE.id, Place.MANAGED] = managed_folder()
    memories = {
        table.CLAUDE_CODE.id: auto_memory(root),
        table.GEMINI.id: _gemini_memory(root),
        table.HERMES.id: homes[table.HERMES.id] / "memories",
    }
    folders |= {(name, Place.MEMORY): _real(folder) for name, folder in memories.items() if folder}
    signed = (agent.id for agent in table.AGENTS if any(os.path.lexists(root / sign) for sign in agent.signs))
    at_home = (name for name, folder in homes.items() if os.path.isdir(folder))
    return Setup(root, _configured(root), folders, frozenset(signed), frozenset(at_home))


def setup_of_folder(root: Path, owner: Agent | None, places: Mapping[Place, Path]) -> Setup:
    """For a folder that `owner` keeps for itself, or one of notes."""
    if not owner:
        return Setup(root, is_project=False)
    folders = {(owner.id, place): folder for place, folder in places.items()}
    return Setup(root, _configured(root), folders, frozenset([owner.id]), is_project=False)


def home(agent: Agent) -> Path:
    if agent.id == table.GEMINI.id:
        return _real(home_of("GEMINI_CLI_HOME", "") / agent.home)
    return _real(home_of(agent.variable, agent.home))


def managed_folder() -> Path:
    return Path(_MANAGED.get(sys.platform, "/etc/claude-code"))


def auto_memory(root: Path) -> Path | None:
    """Claude Code keeps one for a repository and all its worktrees. None if it is turned off."""
    layers = _claude_layers(root)
    if _last(layers, "autoMemoryEnabled") is False or os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1":
        return None
    if moved := moved_auto_memory(root):
        return moved
    projects = home(table.CLAUDE_CODE) / "projects"
    slug = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or re.sub("[^A-Za-z0-9]", "-", str(_main_worktree(root)))
    if len(slug) > _LONGEST_SLUG:
        hashed = list(projects.glob(f"{slug[:_LONGEST_SLUG]}-*"))
        return hashed[0] / "memory" if len(hashed) == 1 else None
    return projects / slug / "memory"


def moved_auto_memory(root: Path | None = None) -> Path | None:
    moved = _last(_claude_layers(root), "autoMemoryDirectory")
    if not (moved and isinstance(moved, str) and moved.isprintable()):
        return None
    return _real((root or Path.home()) / os.path.expanduser(moved))


def read(file: Path) -> Mapping[str, Any]:
    """JSON or TOML. Empty if it is missing or broken."""
    try:
        found = (tomllib.loads if file.suffix == ".toml" else json.loads)(_text(file) or "0")
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _configured(root: Path) -> tuple[Agent, ...]:
    claws = (root.parent / "openclaw.json", home(table.OPENCLAW) / "openclaw.json")
    changed = (_claude(root), _codex(root), _gemini(root), _with_limits(table.OPENCLAW, claws))
    by_id = {agent.id: agent for agent in changed}
    return tuple(by_id.get(agent.id, agent) for agent in table.AGENTS)


def _claude(root: Path) -> Agent:
    user, *_, managed = layers = _claude_layers(root)
    modes = (
        _last((user, managed), "pluginConfigs", plugin, "options", "instructionFiles")
        for plugin in ("cc-plugin-agents-md@builtin", "agents-md@builtin")
    )
    mode, sources = next(filter(None, modes), None), table.CLAUDE_CODE.sources
    why = f"Claude Code's instructionFiles is set to {mode}."
    if mode == "claude-md-and-agents-md":
        sources = tuple(source._replace(unless=()) for source in sources)
    elif mode in ("claude-md", "managed-only"):
        off = [source for source in sources if source.unless or (mode == "managed-only" and _is_instruction(source))]
        sources = tuple(each._replace(kind=table.IGNORED, why=why) if each in off else each for each in sources)
    excludes = tuple(glob for layer in layers for glob in _strings(layer.get("claudeMdExcludes")))
    return table.CLAUDE_CODE._replace(sources=sources, excludes=excludes)


def _is_instruction(source: Source) -> bool:
    return source.kind in (table.ALWAYS, table.RULE) and source.place in (Place.HOME, Place.EACH)


def _codex(root: Path) -> Agent:
    files = (root / ".codex/config.toml", home(table.CODEX) / "config.toml")
    sources = list(table.CODEX.sources)
    last = next(source for source in sources if (source.glob, source.place) == (table.SHARED, Place.EACH))
    for name in _file_names(_last(map(read, reversed(files)), "project_doc_fallback_filenames")):
        fallback = last._replace(glob=name, unless=(*last.unless, last.glob))
        sources.insert(sources.index(last) + 1, last := fallback)
    # Outside a repository it reads only the folder that it is started in.
    if not any(os.path.lexists(folder / ".git") for folder in (root, *root.parents)):
        sources = [each._replace(place=Place.TOP) if each.place == Place.EACH else each for each in sources]
    return _with_limits(table.CODEX._replace(sources=tuple(sources)), files)


def _gemini(root: Path) -> Agent:
    layers = [read(home(table.GEMINI) / "settings.json"), read(root / ".gemini/settings.json")]
    if not (names := _file_names(_last(layers, "context", "fileName") or _last(layers, "contextFileName"))):
        return table.GEMINI
    named = (Source(name, place, borrowed=True) for place in (Place.HOME, Place.EACH) for name in names)
    why = f"Gemini CLI's context.fileName is set to {', '.join(names)}."
    rest = (s._replace(kind=table.IGNORED, why=why) if s.glob == "GEMINI.md" else s for s in table.GEMINI.sources)
    return table.GEMINI._replace(sources=(*named, *rest))


def _gemini_memory(root: Path) -> Path | None:
    slug = _last([read(home(table.GEMINI) / "projects.json")], "projects", str(root))
    return next((home(table.GEMINI) / "tmp" / name / "memory" for name in _file_names(slug)), None)


def _with_limits(agent: Agent, files: Iterable[Path]) -> Agent:
    """Each is the largest that any profile sets it to. One pattern serves for TOML and JSON5."""
    texts = list(filter(None, map(_text, files)))

    def as_set(limit: Limit | None) -> Limit | None:
        for text in texts if limit and limit.setting else ():
            assert limit
            pattern = rf"(?m)^(?:(?!#|//).)*?\b{limit.setting}[\"']?\s*[=:]\s*(\d[\d_]{{0,15}})"
            if values := re.findall(pattern, text):
                return limit._replace(size=max(int(value.replace("_", "")) for value in values))
        return limit

    sources = tuple(source._replace(limit=as_set(source.limit)) for source in agent.sources)
    return agent._replace(sources=sources, budget=as_set(agent.budget))


def _claude_layers(root: Path | None) -> list[Mapping[str, Any]]:
    """The weakest first."""
    own = [root / ".claude/settings.json", root / ".claude/settings.local.json"] if root else []
    return list(
        map(read, [home(table.CLAUDE_CODE) / "settings.json", *own, managed_folder() / "managed-settings.json"])
    )


def _main_worktree(root: Path) -> Path:
    top = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), root)
    linked = re.match(r"gitdir: ([^\0]+)[/\\]\.git[/\\]worktrees[/\\]", _text(top / ".git"))
    return _real(top / linked[1]) if linked else top


def _last(layers: Iterable[Mapping[str, Any]], *keys: str) -> Any:
    found = None
    for layer in layers:
        value: Any = layer
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        found = found if value is None else value
    return found


def _strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def _file_names(value: object) -> list[str]:
    return [name for name in dict.fromkeys(_strings(value)) if _FILE_NAME.fullmatch(name)]


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() and file.stat().st_size <= _LARGEST else ""
    except OSError:
        return ""


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
