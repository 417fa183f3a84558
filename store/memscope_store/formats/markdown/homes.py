"""The folders in which agents keep Markdown memory on this machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memscope_store.formats.markdown import layouts
from memscope_store.formats.readers import home_of

_MANAGED = Path("/etc/claude-code/CLAUDE.md")


def of_this_project(here: Path) -> Iterator[Path]:
    """The project that `here` is in, then what Claude Code has noted about it."""
    home = Path.home().resolve()
    # A home folder is no project, even as a repository of dotfiles, and walking it would take minutes.
    around = [folder for folder in (here, *here.parents) if not home.is_relative_to(folder)]
    tops = [folder for folder in around if os.path.lexists(folder / ".git")]
    tops = tops or [folder for folder in around if layouts.shows_memory(folder)]
    yield from tops[:1]
    for folder in (*tops[:1], here):
        yield home_of("CLAUDE_CONFIG_DIR", ".claude") / "projects" / re.sub("[^A-Za-z0-9]", "-", str(folder)) / "memory"


def of_programs() -> Iterator[Path]:
    home, claude, codex = Path.home(), home_of("CLAUDE_CONFIG_DIR", ".claude"), home_of("CODEX_HOME", ".codex")
    yield from (_MANAGED, claude, codex, codex / "memories", home / ".gemini")
    yield from claude.glob("projects/*/memory")
    yield from layouts.moved_auto_memory()
    yield from home.glob(".gemini/tmp/*/memory")
    yield from home_of("OPENCLAW_STATE_DIR", ".openclaw").glob("workspace*")
    yield from home.glob(".letta/agents/*/memory")
    yield from layouts.basic_memory_projects()
