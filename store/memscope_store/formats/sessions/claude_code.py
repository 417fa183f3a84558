"""The instructions and the shell commands in a Claude Code transcript."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from memscope_store.formats.chats import claude_code
from memscope_store.formats.chats.claude_code import SHELLS, Line, maybe_text, text_in
from memscope_store.formats.markdown.strangers import posix
from memscope_store.formats.records import fields_of, plausible, text_of
from memscope_store.formats.sessions.model import Loaded, Opening, Run, lines_with

AGENT, NAME = "claude-code", "Claude Code"
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# How versions that mark no denial say that a call never ran.
_NEVER_RAN = re.compile(
    r"The user doesn't want|Permission (?:to use|for this)|<tool_use_error>|\[Request interrupted|PreToolUse:"
    r"|Claude requested permissions|.{0,200}(?:requires? approval|blocked by hook)"
)


def opening(file: Path) -> Opening | None:
    parent = claude_code.parent_of(file)
    began = claude_code.opening(parent or file) or claude_code.opening(file)
    if not began.get("sessionid"):
        return None
    # A fork opens with lines that carry its parent's id.
    name = (parent or file).stem
    session = name if _UUID.fullmatch(name) else text_of(began["sessionid"])
    return Opening(session, posix(text_of(began["cwd"])), plausible(began.get("timestamp")), parent is not None)


def loaded(file: Path, began: Opening) -> Iterator[Loaded]:
    at = began.at
    for line in map(Line, lines_with(file, b'"instructions"', b'"nested_memory"')):
        attached, at = fields_of(line.fields.get("attachment")), plausible(line.timestamp) or at
        kind = attached.get("type") if line.fields.get("type") == "attachment" else None
        files = [attached.get("content")] if kind == "nested_memory" else attached.get("files")
        if at is None or kind not in ("instructions", "nested_memory") or not isinstance(files, list):
            continue
        for each in map(fields_of, files):
            path = text_of(each.get("path") or attached.get("path"))
            if path and (text := maybe_text(each.get("content"))):
                yield Loaded(at, sys.intern(text), posix(path), is_on_demand=kind == "nested_memory")


def runs(file: Path, began: Opening) -> Iterator[Run]:
    """A call that was refused did not run."""
    found: dict[str, Run] = {}
    marks = (f'"{shell}"'.encode() for shell in SHELLS)
    for line in map(Line, lines_with(file, *marks, b'"is_error":true', b'"is_error": true', b'"toolDenialKind"')):
        at, cwd = plausible(line.timestamp), posix(text_of(line.fields.get("cwd")) or began.cwd)
        for block in line.blocks():
            if block.get("type") == "tool_use" and block.get("name") in SHELLS:
                call, command = text_of(block.get("id")), maybe_text(fields_of(block.get("input")).get("command"))
                if at and command and line.fields.get("type") == "assistant":
                    found.setdefault(call, Run(f"{call} {line.uuid}", at, cwd, command))
            elif line.fields.get("tooldenialkind") or (
                block.get("is_error") and _NEVER_RAN.match(text_in(block.get("content")))
            ):
                found.pop(text_of(block.get("tool_use_id")), None)
    return iter(found.values())
