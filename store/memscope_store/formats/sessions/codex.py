"""The instructions and the shell commands in a Codex rollout."""

import posixpath
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from memscope_store.formats.chats.claude_code import Fields, maybe_text, text_in
from memscope_store.formats.compressed import first_line
from memscope_store.formats.markdown.strangers import posix
from memscope_store.formats.readers import home_of
from memscope_store.formats.records import fields_of, json_in, plausible, text_of
from memscope_store.formats.sessions.model import Loaded, Opening, Run, lines_with

AGENT, NAME = "codex", "Codex"
_GIVEN = re.compile(
    r"# AGENTS\.md instructions(?: for ([^\n]*))?\n\s*<INSTRUCTIONS>(.*)</INSTRUCTIONS>"
    r"|<user_instructions>(.*)</user_instructions>",
    re.DOTALL,
)
_NOTICE = re.compile(r"\A\s*(?:These AGENTS\.md instructions replace all|The previously provided AGENTS\.md ).*")
_AFTER_THE_USERS_OWN = "--- project-doc ---"
_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec")
_SHELL = re.compile(r"(?:^|[/\\])(?:\w{0,2}sh|powershell|cmd)(?:\.exe)?$", re.IGNORECASE)
_NEVER_RAN = re.compile(
    r"(?!Chunk ID|Exit code|Wall time|\{).{0,300}(?:rejected|aborted by user|approval policy)", re.I
)


def home() -> Path:
    return home_of("CODEX_HOME", ".codex")


def rollouts() -> list[Path]:
    return sorted(
        file for name in ("sessions", "archived_sessions") for file in (home() / name).rglob("rollout-*.jsonl*")
    )


def opening(file: Path) -> Opening | None:
    line = fields_of(json_in(first_line(file)))
    about = fields_of(line.get("payload"))
    if line.get("type") != "session_meta" or not about.get("id"):
        return None
    return Opening(text_of(about["id"]), posix(text_of(about.get("cwd"))), plausible(line.get("timestamp")))


def loaded(file: Path, began: Opening) -> Iterator[Loaded]:
    for line in map(fields_of, lines_with(file, b"AGENTS.md instructions", b"user_instructions", b'"agents_md"')):
        if at := plausible(line.get("timestamp")):
            for folder, text in _instructions(text_of(line.get("type")), fields_of(line.get("payload")), began.cwd):
                own, _, joined = _NOTICE.sub("", text).rpartition(_AFTER_THE_USERS_OWN)
                parts = (own.strip(), ""), (joined.strip(), folder and posix(folder))
                yield from (Loaded(at, sys.intern(part), path, is_joined=True) for part, path in parts if part)


def _instructions(kind: str, payload: Fields, cwd: str) -> Iterator[tuple[str, str]]:
    """Each with its folder. Text that names none has nothing of the project's in it."""
    if kind == "world_state":
        state = fields_of(fields_of(payload.get("state")).get("agents_md"))
        yield text_of(state.get("directory")), maybe_text(state.get("text")) or ""
    elif kind == "turn_context":
        yield text_of(payload.get("cwd")) or cwd, maybe_text(payload.get("user_instructions")) or ""
    elif kind == "response_item" and payload.get("role") == "user" and isinstance(payload.get("content"), list):
        for block in payload["content"]:
            if found := _GIVEN.match(text_in([block])):
                yield cwd if found[3] else found[1] or "", found[2] or found[3] or ""


def runs(file: Path, began: Opening) -> Iterator[Run]:
    """A call and the event of its end share an id. A script's commands have only the event."""
    found: dict[str, Run] = {}
    cwd = began.cwd
    marks = b'"function_call', b'"local_shell_call"', b'"CommandExecution"', b'"turn_context"'
    for line in map(fields_of, lines_with(file, *marks)):
        payload, at = fields_of(line.get("payload")), plausible(line.get("timestamp"))
        item = fields_of(payload.get("item")) or payload
        call, given = text_of(item.get("call_id") or item.get("id")), _arguments(item)
        if line.get("type") == "turn_context":
            cwd = posix(text_of(payload.get("cwd")) or cwd)
        elif item.get("status") == "declined" or _NEVER_RAN.match(text_in(item.get("output"))):
            found.pop(call, None)
        elif at and (command := _command_line(given.get("cmd") or given.get("command"))):
            folder = text_of(given.get("workdir") or given.get("working_directory") or given.get("cwd"))
            found.setdefault(call, Run(f"{call} {command}", at, _folder(cwd, folder), command))
    return iter(found.values())


def _arguments(item: Fields) -> Fields:
    kind = item.get("type")
    if kind == "function_call" and item.get("name") in _SHELL_TOOLS:
        return fields_of(json_in(text_of(item.get("arguments"))))
    if kind == "local_shell_call":
        return fields_of(item.get("action"))
    # The user can run a command from the prompt.
    return item if kind == "CommandExecution" and item.get("source") != "user_shell" else {}


def _command_line(command: object) -> str:
    if not isinstance(command, list):
        return maybe_text(command) or ""
    words = list(map(text_of, command))
    is_a_script = len(words) > 2 and _SHELL.search(words[0]) and words[-2].lower() in ("-c", "-lc", "-command", "/c")
    return words[-1] if is_a_script else shlex.join(words)


def _folder(cwd: str, named: str) -> str:
    if named.startswith("file://"):
        named = re.sub(r"^file://(?:/(?=\w:))?", "", unquote(named))
    return posix(named if named[1:2] == ":" else posixpath.join(cwd, named))
