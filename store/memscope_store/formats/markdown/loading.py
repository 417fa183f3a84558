"""The lines that an agent is never shown, because they are past its limit.

Where a limit is known only roughly, the larger figure is used, and a line that is shown in part counts as shown.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from memscope_store.formats.markdown import layouts
from memscope_store.formats.markdown.blocks import LARGEST, parse
from memscope_store.formats.markdown.projects import Project
from memscope_store.formats.markdown.shared_context import folders_down_to, is_overridden
from memscope_store.formats.readers import home_of

_INDEX_LINES, _INDEX_BYTES = 200, 25 * 1024
_CODEX_BYTES = 32 * 1024
_CODEX_FILES = ("AGENTS.override.md", "AGENTS.md")
_OPENCLAW_CHARACTERS, _OPENCLAW_HEAD = 20_000, 0.75


class CutOff(NamedTuple):
    file: str
    # Counted from 1, both included.
    first_line: int
    last_line: int
    reason: str


def cut_offs(project: Project) -> list[CutOff]:
    found = {cut.file: cut for rule in (_codex, _claude_index, _openclaw) for cut in rule(project)}
    return sorted(cut for cut in found.values() if _hides_a_memory(project, cut))


def _hides_a_memory(project: Project, cut: CutOff) -> bool:
    return any(
        cut.first_line <= block.last_line and block.line <= cut.last_line
        for block in parse(project.files[cut.file]).blocks
    )


def _claude_index(project: Project) -> Iterator[CutOff]:
    for name, real in project.real_names.items():
        path = project.root / name
        if path.name != layouts.INDEX or not layouts.is_auto_memory(path.parent):
            continue
        lines = project.files[real].splitlines(keepends=True)
        unshown = {line for first, last in parse(project.files[real]).unshown for line in range(first, last + 1)}
        count = size = 0
        for number, line in enumerate(lines, 1):
            if number in unshown or not (count or line.strip()):
                continue
            if count >= _INDEX_LINES or size >= _INDEX_BYTES:
                limit = f"{_INDEX_LINES} lines" if count >= _INDEX_LINES else f"{_INDEX_BYTES // 1024} KB"
                yield CutOff(real, number, len(lines), f"Claude Code loads only the first {limit} of MEMORY.md.")
                break
            count, size = count + 1, size + len(line)


def _codex(project: Project) -> Iterator[CutOff]:
    """The files from the repository's top down to the working folder share one budget. The global file is exempt."""
    names = [name for name in project.real_names if posixpath.basename(name) in _CODEX_FILES]
    is_project = project.kind in (layouts.PROJECT, layouts.FILE) and not layouts.program_layout(project.root)
    if not (names and is_project):
        return
    sizes = {
        name.removesuffix(posixpath.basename(name)): (name, len(project.files[project.real_names[name]]))
        for name in names
        if not is_overridden(name, project.real_names)
    }
    settings = (project.root / ".codex/config.toml", home_of("CODEX_HOME", ".codex") / "config.toml")
    limit = _setting("project_doc_max_bytes", *settings) or _CODEX_BYTES
    in_repository = any(os.path.exists(folder / ".git") for folder in (project.root, *project.root.parents))
    for folder, (name, size) in sizes.items():
        above = [sizes[outer] for outer in folders_down_to(folder) if outer != folder and outer in sizes]
        spent = sum(size for _, size in above) if in_repository else 0
        real = project.real_names[name]
        # A twin of a file further up has been shown already.
        if spent + size <= limit or any(project.real_names[outer] == real for outer, _ in above):
            continue
        lines = project.files[real].splitlines(keepends=True)
        shown = sum(start < limit for start in accumulate(map(len, lines[:-1]), initial=spent))
        amount = f"{limit // 1024} KiB" if limit % 1024 == 0 else f"{limit:,} bytes"
        shared = f", and the files above this one take {spent:,} bytes" if spent else ""
        if shown < len(lines):
            yield CutOff(
                real, shown + 1, len(lines), f"Codex loads only the first {amount} of AGENTS.md files{shared}."
            )


def _openclaw(project: Project) -> Iterator[CutOff]:
    layout = layouts.program_layout(project.root)
    if not layout or layout.kind != layouts.OPENCLAW:
        return
    settings = (
        project.root.parent / "openclaw.json",
        home_of("OPENCLAW_STATE_DIR", ".openclaw") / "openclaw.json",
    )
    limit = _setting("bootstrapMaxChars", *settings) or _OPENCLAW_CHARACTERS
    for name in layouts.OPENCLAW_FILES:
        if not (real := project.real_names.get(name)):
            continue
        lengths = [
            len(line.decode(errors="replace")) for line in project.files[real].rstrip().splitlines(keepends=True)
        ]
        head, tail = limit * _OPENCLAW_HEAD, sum(lengths) - limit * (1 - _OPENCLAW_HEAD)
        ends = zip(accumulate(lengths), lengths, strict=True)
        if dropped := [line for line, (end, length) in enumerate(ends, 1) if head <= end - length and end <= tail]:
            reason = f"OpenClaw loads only {limit:,} characters of {name}, and drops its middle."
            yield CutOff(real, dropped[0], dropped[-1], reason)


def _setting(key: str, *files: Path) -> int | None:
    """The largest that any profile sets it to. One pattern serves for TOML and JSON5."""
    pattern = re.compile(rf"^(?:(?!#|//).)*?\b{key}[\"']?\s*[=:]\s*(\d[\d_]{{0,15}})", re.MULTILINE)
    for file in files:
        try:
            text = file.read_text("utf-8", "replace") if file.is_file() and file.stat().st_size <= LARGEST else ""
        except OSError:
            continue
        if values := pattern.findall(text):
            return max(int(value.replace("_", "")) for value in values)
    return None
