"""The folders in which agents keep Markdown memory on this machine."""

import os
from collections.abc import Iterator
from pathlib import Path

from memscope_store.formats.markdown import layouts
from memscope_store.formats.markdown.agents import settings, table


def of_this_project(here: Path) -> Iterator[Path]:
    """The project that `here` is in, then what Claude Code has noted about it."""
    home = Path.home().resolve()
    # A home folder is no project, even as a repository of dotfiles, and walking it would take minutes.
    around = [folder for folder in (here, *here.parents) if not home.is_relative_to(folder)]
    tops = [folder for folder in around if os.path.lexists(folder / ".git")]
    tops = tops or [folder for folder in around if layouts.shows_memory(folder)]
    yield from tops[:1]
    yield from filter(None, map(settings.auto_memory, (*tops[:1], here)))


def of_programs() -> Iterator[Path]:
    claude, codex, gemini = map(settings.home, (table.CLAUDE_CODE, table.CODEX, table.GEMINI))
    yield from (settings.managed_folder() / "CLAUDE.md", claude, codex, codex / "memories", gemini)
    yield settings.home(table.HERMES)
    yield from claude.glob("projects/*/memory")
    yield from layouts.moved_auto_memory()
    yield from gemini.glob("tmp/*/memory")
    yield from settings.home(table.OPENCLAW).glob("workspace*")
    yield from Path.home().glob(".letta/agents/*/memory")
    yield from layouts.basic_memory_projects()
