"""Choose a reader by a file's content."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from memscope_store.base.errors import InputError, MemscopeError
from memscope_store.base.text_files import as_text
from memscope_store.base.watching import last_written
from memscope_store.formats import compressed, unknown
from memscope_store.formats.chats import message_list, unknown_keys
from memscope_store.formats.json_values import json_values
from memscope_store.formats.readers import READERS, Kind, Reader
from memscope_store.formats.records import Contents, Turns, fields_of
from memscope_store.formats.sqlite_file import Tables, tables_of
from memscope_store.log.connection import SQLITE_MAGIC, explained
from memscope_store.turns.parsing import READ_KEYS

_ZIP_MAGIC = b"PK\3\4"
# A transcript's first lines need not be messages, and a file's first lines may be damaged.
_PROBED_VALUES = 20
_PEEKED_BYTES = 2000
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_MARKDOWN_ENDINGS = (".md", ".mdc", ".markdown", ".cursorrules", ".clinerules", ".windsurfrules", ".roorules")


def is_named_as_markdown(path: Path) -> bool:
    """Any text is valid Markdown, so only a name can tell. Content that is plainly something else overrules it."""
    if not (path.name.lower().endswith(_MARKDOWN_ENDINGS) and path.is_file()):
        return False
    with explained(path), path.open("rb") as stream:
        start = stream.read(_PEEKED_BYTES)
    return not (start.startswith(SQLITE_MAGIC) or unknown.binary(start) or _JSON_START.match(start))


class _Choice(NamedTuple):
    # None for a turn file, or where it cannot be told yet.
    format: str | None
    read: Callable[[], Contents]
    # Whether the contents go on reading the file, and close it when they end.
    is_lazy: bool = True


def read(path: Path, vectors: Path | None = None, *, live: bool = False) -> Contents:
    """In a `live` file, a last line that does not end and cannot be read is taken to be still on its way."""
    with explained(path), ExitStack() as held:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        choice = _choose(path, held, vectors, live=live)
        contents = choice.read()
        if choice.is_lazy:
            held.pop_all()
    return replace(contents, modified_at=last_written(path))


def format_of(path: Path) -> str | None:
    """The name of a file's format, from as little of it as will tell. None if it is not an outside format."""
    if reader := _by_name(path):
        return reader.name
    with suppress(MemscopeError, OSError), ExitStack() as held:
        return _choose(path, held).format
    return None


def read_stream(file: IO[str], name: str, *, live: bool = False) -> Contents:
    return _choose_json(file, name, live=live).read()


def _by_name(path: Path) -> Reader | None:
    return next((reader for reader in READERS if reader.named and path.match(reader.named)), None)


def _choose(path: Path, held: ExitStack, vectors: Path | None = None, *, live: bool = False) -> _Choice:
    stream = held.enter_context(path.open("rb"))
    start, named = stream.peek(_PEEKED_BYTES), _by_name(path)
    if start.startswith(SQLITE_MAGIC):
        stream.close()
        return _choose_sqlite(path, held.enter_context(tables_of(path)), vectors)
    if compressed.is_compressed(start):
        stream.close()
        return _Choice(None, lambda: _read_compressed(path, named))
    if start.startswith(_ZIP_MAGIC):
        from memscope_store.formats.chats import export_zip

        stream.close()
        return _Choice(export_zip.format_of(path).name, lambda: export_zip.read(path))
    if what := unknown.binary(start):
        raise unknown.refusal(path, what)
    if named:
        values = _Lines(as_text(stream)).values(lambda: False)
        return _Choice(named.name, partial(named.module.read, str(path), values))
    return _choose_json(as_text(stream), str(path), live=live)


def _read_compressed(path: Path, named: Reader | None) -> Contents:
    try:
        stream = compressed.open_unpacked(path)
    except InputError as error:
        if not named:
            raise
        # As a bad line, so that the other sessions of its folder are still read.
        return Contents(str(path), named.module.FORMAT, turns=[(str(path), error)])
    if unknown.binary(stream.peek(_PEEKED_BYTES)):
        raise unknown.refusal(path, "a Zstandard file that holds no text")
    return read_stream(as_text(stream), str(path))


def _matching(sample: object, *, is_sqlite: bool) -> Reader | None:
    """Readers are imported one by one, and none after the first that matches."""
    return next((each for each in READERS if each.is_sqlite == is_sqlite and each.module.matches(sample)), None)


def _choose_sqlite(path: Path, tables: Tables, vectors: Path | None) -> _Choice:
    if reader := _matching(tables, is_sqlite=True):
        more = [vectors] if reader.traits.takes_vectors else []
        return _Choice(reader.name, partial(reader.module.read, path, tables, *more), is_lazy=False)
    if tables.columns:
        raise unknown.refusal(path, unknown.database(tables))
    return _Choice(None, lambda: Contents(str(path)), is_lazy=False)


def _choose_json(file: IO[str], name: str, *, live: bool) -> _Choice:
    lines = _Lines(file)
    values = lines.values(lambda: live)
    probed: list[tuple[int, object]] = []
    for line, value in islice(values, _PROBED_VALUES):
        probed.append((line, value))
        if "text" in fields_of(value) and not message_list.is_request(value):
            break
        if reader := _matching(value, is_sqlite=False):
            # A transcript is read while its program runs.
            live = live or (reader.kind == Kind.TRANSCRIPT and not reader.traits.is_one_document)
            more = {"is_array": lines.start.lstrip().startswith("[")} if reader.module is message_list else {}
            return _Choice(reader.name, partial(reader.module.read, name, chain(probed, values), **more))
    else:
        if what := _stranger([value for _, value in probed], lines.start):
            file.close()
            cause = f"line {probed[0][0]} " + ('has no "text"' if fields_of(probed[0][1]) else "is not a JSON object")
            raise unknown.refusal(name, what, cause)
    skipped = Counter[str]()
    turns = message_list.turns(name, unknown_keys.checked(chain(probed, values), skipped))
    return _Choice(None, lambda: Contents(name, turns=turns, skipped=skipped))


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
