"""Which tool results hold a stranger's words, and which only show the project to the agent."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from memscope_store.base.patterns import lazy
from memscope_store.formats.chats.claude_code import SHELLS
from memscope_store.formats.records import text_of

_TARGETS = ("url", "file_path", "command", "query", "path", "pattern", "description")
_FETCHING = lazy(
    r"(?:^|[|;&(`{\n]|\$\w{1,40} ?=)\s*"
    r"(?:(?:(?:curl|wget)(?:\.exe)?|https?|lynx|w3m|xh|(?i:iwr|irm|invoke-webrequest|invoke-restmethod))\s"
    r"(?![^|;&\n]*\b(?:localhost|127\.0\.0\.1)\b)"
    r"|(?:gh|glab)\s+(?:api|search|(?:issue|pr|mr|gist|release|repo)\s+(?:view|list))\b)"
)
_OTHERS_CODE = lazy(r"/(?:node_modules|vendor|third[_-]party|site-packages)/")
_DOCUMENT = lazy(r"\.(?:eml|mbox|msg|pdf|docx|txt)$", re.IGNORECASE)
_BUILD_FILE = lazy(r"(?:requirements|constraints|cmakelists|readme|robots)[^/]*(?:/[^/]+)?\.txt$", re.IGNORECASE)
_AGENTS_OWN = lazy(r"/\.claude/|/memory/[^/]+\.md$|/(?:CLAUDE|AGENTS|GEMINI)[.\w]*\.md$")


def target_of(given: Mapping[str, Any]) -> str | None:
    return next((text_of(given[name]) for name in _TARGETS if given.get(name)), None)


def is_from_a_stranger(tool: str, given: Mapping[str, Any], home: str) -> bool:
    """`home` is the folder that the session worked in."""
    if tool in ("WebFetch", "WebSearch", "ReadMcpResourceTool"):
        return True
    if tool.startswith("mcp__"):
        return not tool.startswith("mcp__ide__")
    if tool in SHELLS:
        return bool(_FETCHING().search(text_of(given.get("command"))))
    return tool == "Read" and _is_foreign_file(posix(text_of(given.get("file_path"))), posix(home))


def posix(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _is_foreign_file(path: str, home: str) -> bool:
    is_inside = path.startswith(f"{home.rstrip('/')}/") or not re.match(r"/|\w:", path)
    name = path.removeprefix(home)
    if _OTHERS_CODE().search(name):
        return True
    if _AGENTS_OWN().search(name):
        return False
    return not is_inside or bool(_DOCUMENT().search(name) and not _BUILD_FILE().search(name))
