"""The files of a folder that are worth reading."""

import os
from collections.abc import Iterator
from pathlib import Path

from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.formats import unknown
from memscope_store.formats.detect import format_of
from memscope_store.formats.markdown import layouts, passed_over
from memscope_store.formats.readers import TRANSCRIPT_NAME, Kind, named_stores_in, names_of, traits_of
from memscope_store.formats.records import text_of

# Enough for .claude/projects/PROJECT/SESSION/subagents and .codex/sessions/YEAR/MONTH/DAY.
_DEEPEST = 5
_SKIPPED = ("node_modules", "__pycache__", "venv")
_LISTED = 5


class Folder:
    """Its transcripts at any depth; or else the one store in it; or else its exports, which come in parts;
    or else its lists of messages. In a code project, lists and deeper transcripts are only its data."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._formats: dict[Path, tuple[int, str | None]] = {}

    def files(self) -> list[Path]:
        is_code = layouts.is_code(layouts.names_in(self._path))
        named = transcripts_under(self._path, 0 if is_code else _DEEPEST)
        transcripts = names_of(Kind.TRANSCRIPT)
        if found := [file for file in named if self._format(file) in transcripts]:
            return found
        formats = {file: self._format(file) for file in sorted(self._path.iterdir()) if file.is_file()}
        lists = [file for file, name in formats.items() if name in names_of(Kind.LIST)]
        exports = [file for file, name in formats.items() if name in names_of(Kind.EXPORT)]
        stores = [file for file, name in formats.items() if name and file not in lists + exports]
        own = {formats[file]: file for file in stores if file.name == traits_of(formats[file] or "").own_name}
        stores = [file for file in stores if own.get(formats[file], file) == file]
        if len(stores) > 1:
            names = ", ".join(f"{file.name} ({formats[file]})" for file in stores[:_LISTED])
            raise InputError(f"{self._path} holds several stores; name one of them: {names}")
        if found := stores or exports or ([] if is_code else lists) or list(named_stores_in(self._path)):
            return found
        what = "a folder with no transcripts and no outside store or Markdown memory; name a file in it"
        raise unknown.refusal(self._path, " ".join([f"{what}.", *self.notes([])]).removesuffix("."))

    def notes(self, read: list[Path]) -> list[str]:
        """What else the folder holds."""
        names, unsearched = passed_over.names_under(self._path, [""])
        taken = {file.relative_to(self._path).as_posix() for file in read}
        # Gemini CLI's NAME.json lives on in NAME.jsonl.
        rest = [name for name in names if name not in taken and f"{name}l" not in taken]
        stores = {name: kind for name, kind in passed_over.stores_among(self._path, rest).items() if name not in taken}
        markdown = [name for name in rest if layouts.looks_like_memory(name) or (read and layouts.is_top_note(name))]
        markdown += passed_over.of_other_agents(self._path)
        chats = passed_over.chat_logs(self._path, rest)
        return [mask(text_of(note)) for note in passed_over.notes(markdown, stores, unsearched, chats)]

    def _format(self, file: Path) -> str | None:
        """A file that was not recognised gets another look once it has grown."""
        size, name = self._formats.get(file, (-1, None))
        if name is None and file.is_file() and size != (size := file.stat().st_size):
            self._formats[file] = size, (name := format_of(file))
        return name


def transcripts_under(folder: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    """The files named as transcripts are. By name, a folder's own files first. Links to folders are not followed."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    files = {entry.name: entry for entry in entries if TRANSCRIPT_NAME.search(entry.name) and entry.is_file()}
    # Gemini CLI resumes NAME.json by copying it into NAME.jsonl.
    yield from (Path(entry.path) for name, entry in files.items() if f"{name}l" not in files)
    for entry in entries if depth else ():
        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith(".") and entry.name not in _SKIPPED:
            yield from transcripts_under(Path(entry.path), depth - 1)
