"""The zip in which ChatGPT and Claude hand out an export. Its conversations are unpacked as they are read."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import BinaryIO, cast

from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.text_files import as_text
from memscope_store.formats import unknown
from memscope_store.formats.json_values import json_values
from memscope_store.formats.readers import READERS, Kind
from memscope_store.formats.records import Contents, Format, Turns, Values

MOST_UNPACKED_BYTES = 2 * 2**30
_READERS: dict[Format, ModuleType] = {
    reader.module.FORMAT: reader.module for reader in READERS if reader.kind == Kind.EXPORT
}
_CONVERSATIONS = re.compile(r"conversations(?:[-_]\d+)?\.json", re.IGNORECASE)
# Other files of an export that hold talk or memory.
_UNREAD = ("memories.json", "projects.json", "group_chats.json")
# zipfile unpacks the other methods without a bound on each step.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_ENCRYPTED = 0x1
_STEP_BYTES = 2**20


def format_of(path: Path) -> Format:
    with _opened(path) as archive:
        return _format(archive, _members(archive, path), path)


def read(path: Path) -> Contents:
    with _opened(path) as archive:
        members = _members(archive, path)
        # A checksum fails only at a file's end. Unpacking twice costs little, and spares a refusal after minutes.
        for member in members:
            with archive.open(member) as file:
                while file.read(_STEP_BYTES):
                    pass
        format = _format(archive, members, path)
        names = [PurePosixPath(name).name for name in archive.namelist()]
    skipped = Counter(f"files named {name}" for name in names if name in _UNREAD)
    skipped.update("archives inside the archive" for name in names if name.endswith(".zip"))
    return Contents(str(path), format, turns=_turns(path, format, skipped), skipped=skipped)


def _turns(path: Path, format: Format, skipped: Counter[str]) -> Turns:
    with _opened(path) as archive:
        for member in _members(archive, path):
            contents = _READERS[format].read(f"{path}, {_name(member)}", _values(archive, member))
            yield from contents.turns
            skipped.update(contents.skipped)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{path} is a zip archive that is damaged or cut short; download it again") from None


def _members(archive: zipfile.ZipFile, path: Path) -> list[zipfile.ZipInfo]:
    """From the archive's index alone. zipfile never unpacks more than the size that the index states."""
    members = sorted((each for each in archive.infolist() if _CONVERSATIONS.fullmatch(_name(each))), key=_name)
    if not members:
        if inner := next((name for name in archive.namelist() if name.endswith(".zip")), None):
            raise InputError(f"{path} holds further archives, such as {excerpt(inner)}; unpack it and open one of them")
        raise unknown.refusal(path, "a zip archive or an office document, with no conversations.json in it")
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise InputError(f"{path} is an encrypted zip archive; unpack it with its password and open the folder")
    if any(member.compress_type not in _METHODS for member in members):
        raise InputError(f"{path} is packed with a method other than Deflate; unpack it and open the folder")
    if (size := sum(member.file_size for member in members)) > MOST_UNPACKED_BYTES:
        raise InputError(
            f"the conversations in {path} unpack to {size / 2**20:,.0f} MB, and the limit for an archive is "
            f"{MOST_UNPACKED_BYTES // 2**20:,} MB; unpack it and give the folder to `memscope ingest`"
        )
    return members


def _format(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], path: Path) -> Format:
    for member in members:
        for line, value in _values(archive, member):
            if isinstance(value, InputError):
                raise InputError(f"{path}, {_name(member)}, line {line}: {value}")
            if format := next((format for format, reader in _READERS.items() if reader.matches(value)), None):
                return format
            raise unknown.refusal(path, f"a zip archive whose {_name(member)} is {unknown.json_value(value)}")
    raise InputError(f"{path} is an export with no conversations in it")


def _values(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Values:
    with as_text(cast(BinaryIO, archive.open(member))) as file:
        yield from json_values(file)


def _name(member: zipfile.ZipInfo) -> str:
    return member.filename.replace("\\", "/").rpartition("/")[2]
