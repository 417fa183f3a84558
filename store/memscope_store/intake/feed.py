"""What is new in a file or folder since it was last taken in."""

import io
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import IO

from memscope_store.base.errors import MemscopeError, StoreError
from memscope_store.base.text_files import as_text, open_text, read_text
from memscope_store.base.watching import Fingerprint, fingerprint, last_written, wakeups
from memscope_store.formats.detect import read, read_turns
from memscope_store.formats.folders import Folder
from memscope_store.formats.records import Contents, Format, Record, Turns
from memscope_store.intake.staging import identified
from memscope_store.log.connection import has_pending_wal
from memscope_store.turns.repeated_secrets import RepeatedSecrets

TableReader = Callable[[IO[str], str], Contents]

# A second write within one tick of the file system's clock leaves the same fingerprint.
_TICK_SECONDS = 0.05
# A commit reaches the WAL some time before readers can see it, and an empty file may be about to be refilled.
_SETTLING_SECONDS = 2.0
_EMPTY_FOR_SECONDS = 0.5
_RETRY_SECONDS = 2.0


@dataclass(frozen=True)
class _Place:
    """How much of a turn file has been taken in."""

    offset: int = 0
    checksum: int = 0
    lines: int = 0
    equal_before: Counter[bytes] = field(default_factory=Counter)
    secrets: RepeatedSecrets = field(default_factory=RepeatedSecrets)


@dataclass
class _Pass:
    seen: Fingerprint
    # When to read it again though it seems unchanged.
    again_at: float = float("inf")
    format: Format | None = None
    records: tuple[Record, ...] = ()
    place: _Place = field(default_factory=_Place)
    trouble: MemscopeError | None = None
    companions: tuple[Path, ...] = ()
    began: float = 0.0

    def is_due(self) -> bool:
        """A companion must rest first: mem0 writes its vector store, and only then its history."""
        written = max(map(last_written, self.companions), default=0) / 1e6
        now = time.time()
        return now >= self.again_at or (
            not self.trouble and self.began - _TICK_SECONDS < written < now - _SETTLING_SECONDS
        )


class Feed:
    """Take what `news` gives, then call `taken`. What was not taken is given again."""

    retells = False
    settled_at = None

    def __init__(
        self, path: Path, vectors: Path | None = None, *, live: bool = False, table: TableReader | None = None
    ) -> None:
        """`live` expects a last line to be half written. `table` reads the file, in place of the choice by content."""
        self.path, self.live, self._vectors, self._table = path, live, vectors, table
        self._folder = Folder(path)
        self._taken: dict[Path, _Pass] = {}
        self._given: dict[Path, _Pass] = {}
        self._rest_until = 0.0
        self._notes: list[str] = []

    @property
    def location(self) -> Path:
        return self.path

    @property
    def formats(self) -> set[Format | None]:
        return {each.format for each in self._taken.values()}

    def news(self) -> Iterator[Contents]:
        """One file at a time, so that a large folder has only one of them open."""
        self._given = {}
        if not self.path.exists():
            raise StoreError(f"{self.path} {'was deleted or moved' if self._taken else 'does not exist'}")
        files = self._files()
        if not (self._table or self._taken) and self.path.is_dir():
            self._notes = self._folder.notes(files)
        for file in files:
            last, seen = self._taken.get(file), fingerprint(file)
            if not last or (file.is_file() and (last.seen != seen or last.is_due())):
                yield self._read(file, last or _Pass(seen), seen)
            elif last.trouble:
                raise last.trouble.with_traceback(None)

    def taken(self) -> None:
        self._taken |= self._given

    def wakeups(self, stop: threading.Event) -> Iterator[None]:
        return wakeups(self.path, stop)

    def release(self) -> None:
        """No file stays open between two passes."""

    def _files(self) -> list[Path]:
        if self._table or not self.path.is_dir():
            return [self.path]
        if (began := time.monotonic()) < self._rest_until:
            return []
        files = self._folder.files()
        # Looking through thousands of files ten times a second would keep a core busy.
        self._rest_until = began + 20 * (time.monotonic() - began) if self._taken and len(files) > 100 else 0
        return files

    def _read(self, file: Path, last: _Pass, seen: Fingerprint) -> Contents:
        now = time.time()
        age = now - last_written(file) / 1e6
        unsure_for = _SETTLING_SECONDS if not seen or has_pending_wal(file) else _TICK_SECONDS
        this_pass = _Pass(seen, now + max(3 * age, 0.1) if -1 < age < unsure_for else float("inf"))
        try:
            contents = self._read_table(file) if self._table else read(file, self._vectors, live=self.live)
        except MemscopeError as error:
            if file in self._taken:
                self._taken[file] = replace(last, seen=seen, again_at=now + _RETRY_SECONDS, trouble=error)
            raise
        if contents.format and self._notes:
            noted = replace(contents.format, limits=(*contents.format.limits, *self._notes))
            contents = replace(contents, format=noted)
        self._given[file] = this_pass
        this_pass.companions, this_pass.began = contents.companions, now
        this_pass.format, this_pass.records = contents.format, tuple(contents.records)
        if not seen and last.format:
            this_pass.format = last.format
            return replace(contents, format=last.format) if age > _EMPTY_FOR_SECONDS else contents
        if not (contents.format or self._table) and self.live and file.is_file():
            return replace(contents, turns=_appended(file, last.place, this_pass) or contents.turns)
        same = takewhile(lambda pair: pair[0] == pair[1], zip(last.records, this_pass.records, strict=False))
        return replace(contents, settled=sum(1 for _ in same))

    def _read_table(self, file: Path) -> Contents:
        assert self._table
        if not self.live:
            return self._table(open_text(file), str(file))
        # Half of a number is a number too, so a row counts only once its line has ended.
        text = read_text(file)
        ended = text[: text.rfind("\n") + 1]
        has_rows = any(line.lstrip('" ')[:1].isdigit() for line in ended.splitlines()) or ended.count("\n") > 1
        return self._table(io.StringIO(ended), str(file)) if has_rows else Contents(str(file))


def _appended(file: Path, place: _Place, this_pass: _Pass) -> Turns | None:
    """The turns after those already taken. None unless the file is JSON lines in UTF-8."""
    data = file.read_bytes()
    if not data.startswith((b'{"', b'\xef\xbb\xbf{"')) or b"}" not in data[: data.find(b"\n")]:
        return None
    if zlib.crc32(memoryview(data)[: place.offset]) != place.checksum:
        place = _Place()
    rest, equal_before, secrets = data[place.offset :], place.equal_before.copy(), RepeatedSecrets(place.secrets)
    this_pass.place = place
    if data.endswith(b"\n"):
        this_pass.place = _Place(
            len(data), zlib.crc32(rest, place.checksum), place.lines + rest.count(b"\n"), equal_before, secrets
        )
    stream = as_text(io.BytesIO(rest))
    return identified(read_turns(stream, str(file), after_line=place.lines), equal_before, secrets)
