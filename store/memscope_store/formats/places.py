"""Find the stores on this machine, in the places where their programs put them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_config_path

from memscope_store.base import times
from memscope_store.base.errors import MemscopeError
from memscope_store.base.watching import last_written
from memscope_store.formats.chats import claude_code, cline, codex, gemini_cli, openclaw, qwen_code
from memscope_store.formats.detect import format_of
from memscope_store.formats.folders import transcripts_under
from memscope_store.formats.markdown import homes, layouts
from memscope_store.formats.markdown.layouts import home_of
from memscope_store.formats.markdown.model import NAME
from memscope_store.formats.markdown.projects import find_project
from memscope_store.formats.stores import engram_sync
from memscope_store.log.connection import is_store

# The variable that moves it, its folder under the home folder, and its name.
_FILES = (
    ("MEM0_DIR", ".mem0", "history.db"),
    ("CLAUDE_MEM_DATA_DIR", ".claude-mem", "claude-mem.db"),
    ("ENGRAM_DATA_DIR", ".engram", "engram.db"),
)
_APP_DATA = (".local/share", "Library/Application Support")
# A variable, and the way from what it names to a store.
_NAMED = (("MCP_MEMORY_SQLITE_PATH", ""), ("LOCALAPPDATA", "mcp-memory/sqlite_vec.db"), ("DATA_DIR", "webui.db"))
_UNDER_NPX = ".npm/_npx/*/node_modules/@modelcontextprotocol/server-memory/dist/memory.json*"
_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".af", ".jsonl", ".zip")
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_CLINE_TASKS = "User/globalStorage/saoudrizwan.claude-dev/tasks"
_MOST_NEARBY = 50


class Found(NamedTuple):
    format: str
    path: Path
    changed_at: int

    @property
    def age(self) -> str:
        return times.age(times.now() - self.changed_at)


def find_stores() -> list[Found]:
    """This project's Markdown memory; then stores, other Markdown memory and transcripts, each the latest first."""
    ours = _markdown(homes.of_this_project(Path(os.path.realpath(os.curdir))))
    others = [found for path, found in _markdown(homes.of_programs()).items() if path not in ours]
    files = {file.resolve(): found for file in _files() if (found := _recognised(file))}
    projects = sorted(home_of("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*"))
    folders = [(claude_code.FORMAT.name, project) for project in projects]
    folders.append((codex.FORMAT.name, home_of("CODEX_HOME", ".codex") / "sessions"))
    folders += _other_agents_folders()
    transcripts = [
        Found(name, folder, changed_at)
        for name, folder in folders
        if (changed_at := max(map(last_written, transcripts_under(folder)), default=0))
    ]
    groups = (files.values(), others, transcripts)
    return [*ours.values(), *(found for group in groups for found in sorted(group, key=lambda f: -f.changed_at))]


def _other_agents_folders() -> Iterator[tuple[str, Path]]:
    home = Path.home()
    editors = [user_config_path(editor, appauthor=False, roaming=True) for editor in _EDITORS]
    tasks = [folder / _CLINE_TASKS for folder in (*editors, home / ".vscode-server/data")]
    places = {
        cline.FORMAT: [*tasks, home_of("CLINE_DIR", ".cline") / "data/tasks"],
        qwen_code.FORMAT: [*home_of("QWEN_HOME", ".qwen").glob("projects/*/chats")],
        gemini_cli.FORMAT: [*home_of("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*/chats")],
        openclaw.FORMAT: [
            *home_of("OPENCLAW_STATE_DIR", ".openclaw").glob("agents/*/sessions"),
            *home.glob(".pi/agent/sessions/*"),
        ],
    }
    return ((format.name, folder) for format, folders in places.items() for folder in sorted(folders))


def _files() -> Iterator[Path]:
    yield from (home_of(variable, folder) / name for variable, folder, name in _FILES)
    if named := os.environ.get("MEMORY_FILE_PATH"):
        yield Path(named).expanduser()
    yield from Path.home().glob(_UNDER_NPX)
    yield Path("conversations.json")
    yield from (Path.home() / folder / "mcp-memory" / "sqlite_vec.db" for folder in _APP_DATA)
    yield from (Path(named).expanduser() / rest for name, rest in _NAMED if (named := os.environ.get(name)))
    yield engram_sync.MANIFEST
    with suppress(OSError):
        yield from islice((file for file in sorted(Path().iterdir()) if file.suffix in _SUFFIXES), _MOST_NEARBY)


def _markdown(paths: Iterable[Path]) -> dict[str, Found]:
    found = {}
    for path in dict.fromkeys(paths):
        if project := find_project(path):
            name = NAME if project.kind in (layouts.PROJECT, layouts.FILE, layouts.NOTES) else f"{project.kind} notes"
            written = (last_written(project.root / file) for file in project.files)
            found[os.path.realpath(path)] = Found(name, path, max(written, default=last_written(path)))
    return found


def _recognised(file: Path) -> Found | None:
    with suppress(MemscopeError, OSError):
        if file.is_file() and file.stat().st_size and (name := "memscope" if is_store(file) else format_of(file)):
            return Found(name, file, last_written(file))
    return None
