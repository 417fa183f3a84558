"""The lines that a Claude Code session wrote to its memory files, which outlive the session whatever their source."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from memscope_store.formats.chats.messages import Part
from memscope_store.formats.records import fields_of, text_of

WRITING_TOOLS = ("Write", "Edit", "MultiEdit")
# Followed by the file's path, it is the speaker of such lines.
WRITTEN_TO = "written to "
_MEMORY_FILE = re.compile(
    r"(?:^|/)(?:(?:CLAUDE|AGENTS|GEMINI|MEMORY)(?:\.local|\.override)?"
    r"|(?:memory-bank|\.claude/(?:rules|memory|agent-memory(?:-local)?)|projects/[^/]+/memory)/.+)\.md$"
)
_LONGEST_PATH = 500


def is_memory_file(path: str) -> bool:
    return bool(_MEMORY_FILE.search(path[-_LONGEST_PATH:].replace("\\", "/")))


def edits_in(given: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """An Edit's input is one edit, and a MultiEdit's lists several."""
    return list(map(fields_of, several)) if isinstance(several := given.get("edits"), list) else [given]


class MemoryWrites:
    """Give it each line of a transcript. A write counts once its result says that it worked."""

    def __init__(self) -> None:
        self._unanswered: dict[str, Mapping[str, Any]] = {}

    def parts(self, line: Mapping[str, Any]) -> Iterator[Part]:
        content = fields_of(line.get("message")).get("content")
        for block in map(fields_of, content if isinstance(content, list) else ()):
            if block.get("type") == "tool_use" and block.get("name") in WRITING_TOOLS:
                if is_memory_file(text_of((given := fields_of(block.get("input"))).get("file_path"))):
                    self._unanswered[text_of(block.get("id"))] = given
            elif (answered := self._unanswered.pop(text_of(block.get("tool_use_id")), None)) is not None:
                added = _added(answered, text_of(fields_of(line.get("tooluseresult")).get("originalfile")))
                if added and not block.get("is_error"):
                    yield Part("system", added, WRITTEN_TO + text_of(answered["file_path"])[-_LONGEST_PATH:])


def _added(given: Mapping[str, Any], original: str) -> str:
    edits = edits_in(given)
    before = {
        line for text in (original, *(text_of(edit.get("old_string")) for edit in edits)) for line in text.splitlines()
    }
    after = (line for edit in edits for line in text_of(edit.get("new_string", edit.get("content"))).splitlines())
    return "\n".join(line for line in after if line.strip() and line not in before)
