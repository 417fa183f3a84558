"""The files of a folder that are worth reading."""

import os
from collections.abc import Iterator
from pathlib import Path

from memscope_store.base.errors import InputError
from memscope_store.formats import claude_code, codex, message_list, unknown
from memscope_store.formats.detect import format_of

_TRANSCRIPTS = (claude_code.FORMAT.name, codex.FORMAT.name)
# Enough for .claude/projects/PROJECT/SESSION/subagents and .codex/sessions/YEAR/MONTH/DAY.
_DEEPEST = 5
_SKIPPED = ("node_modules", "__pycache__", "venv")
_LISTED = 5
_LINES = (".jsonl", ".jsonl.zst")


class Folder:
    """Its transcripts at any depth; or else the one store in it; or else its lists of messages."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._formats: dict[Path, tuple[int, str | None]] = {}

    def files(self) -> list[Path]:
        if found := [file for file in json_lines_under(self._path) if self._format(file) in _TRANSCRIPTS]:
            return found
        formats = {file: self._format(file) for file in sorted(self._path.iterdir()) if file.is_file()}
        lists = [file for file, name in formats.items() if name == message_list.FORMAT.name]
        stores = [file for file, name in formats.items() if name and file not in lists]
        if len(stores) > 1:
            names = ", ".join(f"{file.name} ({formats[file]})" for file in stores[:_LISTED])
            raise InputError(f"{self._path} holds several stores; name one of them: {names}")
        if not (stores or lists):
            what = "a folder with no transcripts and no outside store or Markdown memory; name a file in it"
            raise unknown.refusal(self._path, what)
        return stores or lists

    def _format(self, file: Path) -> str | None:
        """A file that was not recognised gets another look once it has grown."""
        size, name = self._formats.get(file, (-1, None))
        if name is None and file.is_file() and size != (size := file.stat().st_size):
            self._formats[file] = size, (name := format_of(file))
        return name


def json_lines_under(folder: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    """By name, a folder's own files first. Links to folders are not followed."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    yield from (Path(entry.path) for entry in entries if entry.name.endswith(_LINES) and entry.is_file())
    for entry in entries if depth else ():
        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith(".") and entry.name not in _SKIPPED:
            yield from json_lines_under(Path(entry.path), depth - 1)
