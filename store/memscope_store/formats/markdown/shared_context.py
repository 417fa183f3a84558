"""Which files one agent has in its context at once."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain

from memscope_store.formats.markdown.blocks import parse

# An agent, and the names that it loads. `folder` is where it has to be working; `rule` may wait to be needed.
_LOADED = tuple(
    (agent, re.compile(rf"(?P<folder>(?:[^/]+/)*?)(?:{names})"))
    for agent, names in (
        ("claude", r"(?:\.claude/)?CLAUDE(?:\.local)?\.md|(?P<rule>\.claude/rules/.+)|\.claude/memory/.+"),
        ("claude", r"(?P<apart>\.claude/agent-memory(?:-local)?/[^/]+/).+"),
        ("codex", r"AGENTS(?:\.override)?\.md"),
        ("gemini", r"(?:\.gemini/)?GEMINI\.md"),
        ("cursor", r"\.cursorrules|(?P<rule>\.cursor/rules/.+)"),
        ("cline", r"\.clinerules(?:/.+)?|memory-bank/.+"),
        ("notes", r"MEMORY\.md|memory/.+"),
    )
)


def loaded_together(imported: Mapping[str, frozenset[str]], files: Mapping[str, bytes]) -> tuple[frozenset[str], ...]:
    """`imported` gives, for each name that an agent looks for, the real files that it brings in."""
    always: dict[tuple[str, str], set[str]] = defaultdict(set)
    sometimes: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for name, reached in imported.items():
        if is_overridden(name, imported):
            continue
        for agent, pattern in _LOADED:
            if found := pattern.fullmatch(name):
                parts = found.groupdict()
                waits = parts.get("rule") and _waits(agent, files.get(name, b""))
                if occasion := name if waits else parts.get("apart"):
                    sometimes[agent, found["folder"], occasion] |= reached
                else:
                    always[agent, found["folder"]] |= reached
                break
    occasions = [(agent, folder, reached) for (agent, folder, *_), reached in chain(always.items(), sometimes.items())]
    groups = {
        frozenset(extra.union(*(always.get((agent, above), ()) for above in folders_down_to(folder))))
        for agent, folder, extra in occasions
    }
    return tuple(sorted((group for group in groups if not any(group < other for other in groups)), key=sorted))


def is_overridden(name: str, names: Mapping[str, object]) -> bool:
    return posixpath.basename(name) == "AGENTS.md" and name.removesuffix("md") + "override.md" in names


def folders_down_to(folder: str) -> Iterator[str]:
    """For `a/b/`: the root as an empty string, `a/` and `a/b/`."""
    yield ""
    yield from (folder[: slash.end()] for slash in re.finditer("/", folder))


def _waits(agent: str, rule: bytes) -> bool:
    fields = parse(rule).front_matter
    return bool(fields.get("paths")) if agent == "claude" else fields.get("alwaysApply") != "true"
