"""Choose a reader by a file's content."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Protocol

from memscope_store.base.errors import InputError, MemscopeError
from memscope_store.base.text_files import as_text
from memscope_store.base.watching import last_written
from memscope_store.formats import compressed, unknown
from memscope_store.formats.chats import (
    chatgpt,
    claude_ai,
    claude_code,
    cline,
    codex,
    export_zip,
    gemini_cli,
    message_list,
    openai_session,
    openclaw,
    qwen_code,
    unknown_keys,
)
from memscope_store.formats.json_values import json_values
from memscope_store.formats.records import Contents, Format, Turns, Values, fields_of
from memscope_store.formats.sqlite_file import Tables, tables_of
from memscope_store.formats.stores import (
    claude_mem,
    engram,
    engram_sync,
    graphiti,
    langgraph,
    letta,
    mcp_memory,
    mcp_memory_service,
    mem0,
    mem0_get_all,
    open_webui,
)
from memscope_store.log.connection import SQLITE_MAGIC, explained
from memscope_store.turns.parsing import READ_KEYS


class DatabaseReader(Protocol):
    FORMAT: Format

    def matches(self, tables: Tables) -> bool: ...
    def read(self, path: Path, tables: Tables) -> Contents: ...


class JsonReader(Protocol):
    FORMAT: Format

    def matches(self, value: object) -> bool: ...
    def read(self, name: str, values: Values) -> Contents: ...


_DATABASES: tuple[DatabaseReader, ...] = (
    mem0,
    langgraph,
    claude_mem,
    engram,
    mcp_memory_service,
    open_webui,
    openai_session,
)
# Qwen Code's envelope is Claude Code's, and a Cline task or a Gemini session is also a list of messages.
_JSON: tuple[JsonReader, ...] = (
    codex,
    qwen_code,
    claude_code,
    gemini_cli,
    openclaw,
    cline,
    chatgpt,
    claude_ai,
    mcp_memory,
    graphiti,
    letta,
    engram_sync,
    mem0_get_all,
    message_list,
)
_WRITTEN_LIVE = (claude_code, codex, gemini_cli, openclaw, qwen_code)
# A transcript's first lines need not be messages, and a file's first lines may be damaged.
_PROBED_VALUES = 20
_PEEKED_BYTES = 2000
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_MARKDOWN_ENDINGS = (".md", ".mdc", ".markdown", ".cursorrules", ".clinerules", ".windsurfrules")


def is_named_as_markdown(path: Path) -> bool:
    """Any text is valid Markdown, so only a name can tell. Content that is plainly something else overrules it."""
    if not (path.name.lower().endswith(_MARKDOWN_ENDINGS) and path.is_file()):
        return False
    with explained(path), path.open("rb") as stream:
        start = stream.read(_PEEKED_BYTES)
    return not (start.startswith(SQLITE_MAGIC) or unknown.binary(start) or _JSON_START.match(start))


def read(path: Path, vectors: Path | None = None, *, live: bool = False) -> Contents:
    """In a `live` file, a last line that does not end and cannot be read is taken to be still on its way."""
    with explained(path):
        if not path.exists():
            raise InputError(f"{path} does not exist")
        stream = path.open("rb")
        if not (start := stream.peek(_PEEKED_BYTES)).startswith(SQLITE_MAGIC):
            if compressed.is_compressed(start):
                stream.close()
                return replace(_read_compressed(path), modified_at=last_written(path))
            if start.startswith(export_zip.MAGIC):
                stream.close()
                return replace(export_zip.read(path), modified_at=last_written(path))
            if what := unknown.binary(start):
                stream.close()
                raise unknown.refusal(path, what)
            if engram_sync.is_named_as_manifest(path):
                contents = engram_sync.read(str(path), _Lines(as_text(stream)).values(lambda: False))
            else:
                contents = read_stream(as_text(stream), str(path), live=live)
        else:
            stream.close()
            with tables_of(path) as tables:
                contents = _read_tables(path, tables, vectors)
    return replace(contents, modified_at=last_written(path))


def _read_compressed(path: Path) -> Contents:
    try:
        stream = compressed.open_unpacked(path)
    except InputError as error:
        if not codex.is_named_as_packed(path):
            raise
        # As a bad line, so that the other sessions of its folder are still read.
        return Contents(str(path), codex.FORMAT, turns=[(str(path), error)])
    if unknown.binary(stream.peek(_PEEKED_BYTES)):
        raise unknown.refusal(path, "a Zstandard file that holds no text")
    return read_stream(as_text(stream), str(path))


def _read_tables(path: Path, tables: Tables, vectors: Path | None) -> Contents:
    if mem0.matches(tables):
        return mem0.read(path, tables, vectors)
    for reader in _DATABASES:
        if reader.matches(tables):
            return reader.read(path, tables)
    if not tables.columns:
        return Contents(str(path))
    raise unknown.refusal(path, unknown.database(tables))


def read_stream(file: IO[str], name: str, *, live: bool = False) -> Contents:
    lines = _Lines(file)
    values = lines.values(lambda: live)
    probed: list[tuple[int, object]] = []
    for line, value in islice(values, _PROBED_VALUES):
        probed.append((line, value))
        if "text" in fields_of(value) and not message_list.is_request(value):
            break
        if reader := next((reader for reader in _JSON if reader.matches(value)), None):
            # A transcript is read while its program runs.
            live = live or reader in _WRITTEN_LIVE
            if reader is message_list:
                return message_list.read(name, chain(probed, values), is_array=lines.start.lstrip().startswith("["))
            return reader.read(name, chain(probed, values))
    else:
        if what := _stranger([value for _, value in probed], lines.start):
            file.close()
            cause = f"line {probed[0][0]} " + ('has no "text"' if fields_of(probed[0][1]) else "is not a JSON object")
            raise unknown.refusal(name, what, cause)
    skipped = Counter[str]()
    turns = message_list.turns(name, unknown_keys.checked(chain(probed, values), skipped))
    return Contents(name, turns=turns, skipped=skipped)


def read_turns(file: IO[str], name: str, after_line: int) -> Turns:
    """The rest of a turn file that is still being written."""
    values = ((after_line + line, value) for line, value in _Lines(file).values(lambda: True))
    return message_list.turns(name, unknown_keys.checked(values, Counter()))


def _stranger(values: list[object], start: str) -> str | None:
    """None for what may be a turn file with faults, whose lines had better be named one by one."""
    readable = [value for value in values if not isinstance(value, InputError)]
    if not values or any(_could_be_a_turn(fields_of(value)) for value in readable):
        return None
    if start.lstrip().startswith(("{", "[")):
        return unknown.json_value(readable[0]) if readable else None
    return unknown.text(start)


def _could_be_a_turn(fields: Mapping[str, object]) -> bool:
    return isinstance(fields.get("content"), str) or (bool(fields) and READ_KEYS.issuperset(fields))


class _Lines(io.TextIOBase):
    """A text file that remembers how it began, and whether the last line read was whole."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self.start, self._unfinished = file, "", False

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        line = self._file.readline(size)
        self._unfinished = not line.endswith("\n") and len(line) != size
        if len(self.start) < _PEEKED_BYTES:
            self.start += line[:_PEEKED_BYTES]
        return line

    def read(self, size: int | None = -1) -> str:
        self._unfinished = False
        return self._file.read(-1 if size is None else size)

    def values(self, is_live: Callable[[], bool]) -> Iterator[tuple[int, object]]:
        with self._file:
            for line, value in json_values(self):  # type: ignore[arg-type]
                if not (isinstance(value, InputError) and self._unfinished and is_live()):
                    yield line, value


def format_of(path: Path) -> str | None:
    """The name of a file's format, from as little of it as will tell. None if it is not an outside format."""
    if codex.is_named_as_packed(path):
        return codex.FORMAT.name
    if engram_sync.is_named_as_manifest(path):
        return engram_sync.FORMAT.name
    try:
        with path.open("rb") as stream:
            if stream.peek(16).startswith(SQLITE_MAGIC):
                with tables_of(path) as tables:
                    return next((reader.FORMAT.name for reader in _DATABASES if reader.matches(tables)), None)
            if stream.peek(16).startswith(export_zip.MAGIC):
                return export_zip.format_of(path).name
            values = islice(json_values(as_text(stream)), _PROBED_VALUES)
            return next((reader.FORMAT.name for _, value in values for reader in _JSON if reader.matches(value)), None)
    except (MemscopeError, OSError):
        return None
