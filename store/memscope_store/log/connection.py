"""Open a store's file, and turn SQLite's errors into ones that name the cause."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from json import JSONDecodeError
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from memscope_store.base.errors import StoreError
from memscope_store.log import wal_image
from memscope_store.log.schema import APPLICATION_ID, FORMAT_VERSION, migrate
from memscope_store.model.turns import fold

SQLITE_MAGIC = b"SQLite format 3\0"
# The two header bytes that tell a WAL database from one with a rollback journal.
JOURNAL_KIND = slice(18, 20)
LOCK_WAIT_SECONDS = 30.0
# For MATERIALIZED, and an upsert with no conflict target.
_OLDEST_SQLITE = (3, 35)
_ROWS_PER_INSERT = 40
_READER_CACHE_KB, _WRITER_CACHE_KB = 24_000, 64_000

_IDENTITY = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
# Even a reader makes a -shm file, which a full disk or a read-only folder refuses.
_NO_ROOM_FOR_AN_INDEX = ("SQLITE_IOERR_SHM", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_READONLY_DIRECTORY")
_CAUSES = {
    "SQLITE_BUSY": "is locked by another program that did not let go; try again when it has finished",
    "SQLITE_FULL": "cannot grow: the disk is full. Free some space and run this again; what was stored is safe",
    "SQLITE_READONLY": "cannot be written: the file or its folder is read-only",
    "SQLITE_CANTOPEN": "cannot be opened: check that you may read and write the file and its folder",
    "SQLITE_CORRUPT": "is damaged or cut short; restore it from a copy, with its -wal file",
    "SQLITE_NOTADB": "is not a SQLite database, or its header is damaged",
    "SQLITE_IOERR": "could not be read or written: the disk is full or failing. What was stored before is safe",
}


@contextmanager
def explained(path: object) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        family = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        # Python's message for bytes that are not UTF-8 quotes them, and they are someone's memory.
        family = "SQLITE_CORRUPT" if str(error).startswith("Could not decode") else family
        raise StoreError(f"{path} {_CAUSES.get(family, f'could not be used: {error}')}") from error
    except (UnicodeDecodeError, JSONDecodeError) as error:
        raise StoreError(f"{path} {_CAUSES['SQLITE_CORRUPT']}") from error
    except OSError as error:
        raise StoreError(f"{error.filename or path}: {error.strerror or error}") from error


def connect(target: str, *, uri: bool = False) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise StoreError(f"memscope needs SQLite {needed} or later, and this Python has {sqlite3.sqlite_version}")
    # Callers serialise access with a lock, and begin their own transactions.
    connection = sqlite3.connect(
        target, uri=uri, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=256
    )
    # SQLite's own lower() knows ASCII only.
    connection.create_function("fold", 1, lambda value: fold(str(value)), deterministic=True)
    return connection


def bind_faster() -> None:
    """Python looks in vain for a way to convert each None, bytes and bool, which is a third of the cost of an insert.

    These change no value. They hold for the whole process, so only a program of our own may call this.
    """
    sqlite3.register_adapter(type(None), {None: None}.get)
    sqlite3.register_adapter(bytes, bytearray)
    sqlite3.register_adapter(bool, int)


def uri_of(path: PurePath) -> str:
    """For an absolute path. `as_uri` makes the server of a Windows share the URI's host, and SQLite refuses any."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"


def connect_without_writing(path: Path) -> sqlite3.Connection:
    """For a database in WAL mode. Sees what is still in the WAL, and makes or changes no file."""
    path = path.resolve()
    if is_attached(path):
        # Where a crash left the -shm file, SQLite then rebuilds the index in its own memory.
        return connect(f"{uri_of(path)}?mode=ro&readonly_shm=1", uri=True)
    if has_pending_wal(path):
        return connect_to_image(wal_image.checkpointed(path.read_bytes(), Path(f"{path}-wal").read_bytes()))
    return connect(f"{uri_of(path)}?immutable=1", uri=True)


def connect_to_image(image: bytearray) -> sqlite3.Connection:
    connection = connect(":memory:")
    if image:
        # A database in memory cannot be in WAL mode.
        image[JOURNAL_KIND] = b"\1\1"
        connection.deserialize(image)
    return connection


def is_attached(path: Path) -> bool:
    """Whether the database is in use, or was when its program crashed."""
    # A kill at the first write leaves a WAL of only its header, on which a reader with a read-only index never settles.
    return os.path.exists(f"{path.resolve()}-shm") and _wal_bytes(path) not in (None, wal_image.HEADER.size)


def has_pending_wal(path: Path) -> bool:
    return (_wal_bytes(path) or 0) > wal_image.HEADER.size


def _wal_bytes(path: Path) -> int | None:
    try:
        return os.path.getsize(f"{path.resolve()}-wal")
    except OSError:
        return None


def is_store(path: Path) -> bool:
    """Whether the file is ours, or is still empty. SQLite reads it: our own close() would drop the process's locks."""
    if not path.is_file():
        return False
    with explained(path), closing(connect(f"{uri_of(path.resolve())}?immutable=1", uri=True)) as connection:
        try:
            owner = connection.execute("PRAGMA application_id").fetchone()[0]
            if owner or connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
                return bool(owner == APPLICATION_ID)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname == "SQLITE_NOTADB":
                return False
            # A checkpoint was under way, or the file is damaged; a proper read tells which.
    # A new database has its first pages in the WAL.
    with explained(path), closing(connect_without_writing(path)) as connection:
        owner, _, tables = connection.execute(_IDENTITY).fetchone()
        return owner == APPLICATION_ID or not tables


def open_scratch() -> sqlite3.Connection:
    """An empty store that leaves no file."""
    connection = connect(":memory:")
    _upgrade(connection)
    return connection


def open_reader(path: Path) -> sqlite3.Connection:
    with explained(path):
        try:
            return _as_reader(connect(f"{uri_of(path.resolve())}?mode=ro", uri=True), path)
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(_NO_ROOM_FOR_AN_INDEX):
                raise
        return _as_reader(connect_without_writing(path), path)


def _as_reader(connection: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    with _closed_on_error(connection):
        if _format_of(connection, path) == 0:
            connection.close()
            return open_scratch()
        connection.execute(f"PRAGMA cache_size = -{_READER_CACHE_KB}")
    return connection


def open_writer(path: Path, *, durable: bool = True) -> sqlite3.Connection:
    with explained(path):
        if not path.exists():
            # Memory is private; SQLite gives its side files the same mode.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = connect(str(path.resolve()))
        with _closed_on_error(connection):
            version = _format_of(connection, path)
            _enable_wal(connection)
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute(f"PRAGMA cache_size = -{_WRITER_CACHE_KB}")
            if version < FORMAT_VERSION:
                _upgrade(connection)
        return connection


@contextmanager
def transaction(connection: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    connection.execute(f"BEGIN {mode}")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


@contextmanager
def unsynced(connection: sqlite3.Connection) -> Iterator[None]:
    level = connection.execute("PRAGMA synchronous").fetchone()[0]
    connection.execute("PRAGMA synchronous = NORMAL")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA synchronous = {level:d}")


def insert_rows(connection: sqlite3.Connection, table: str, rows: Sequence[Sequence[Any]]) -> None:
    """A failure must roll the transaction back."""
    write_rows(connection, f"INSERT OR FAIL INTO {table} VALUES {{values}}", rows)


def write_rows(connection: sqlite3.Connection, statement: str, rows: Sequence[Sequence[Any]]) -> None:
    """Many rows at a time in place of the statement's {values}, which is a quarter quicker than one."""
    whole = len(rows) - len(rows) % _ROWS_PER_INSERT
    for size, part in ((_ROWS_PER_INSERT, rows[:whole]), (1, rows[whole:])):
        if part:
            values = ", ".join([f"({', '.join('?' * len(part[0]))})"] * size)
            groups = (list(chain.from_iterable(part[n : n + size])) for n in range(0, len(part), size))
            connection.executemany(statement.format(values=values), groups)


@contextmanager
def _closed_on_error(connection: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except BaseException:
        connection.close()
        raise


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    """Zero for a file with nothing in it yet."""
    owner, version, tables = connection.execute(_IDENTITY).fetchone()
    if owner != APPLICATION_ID and tables:
        raise StoreError(f"{path} is another program's database, not a memscope store; it was left unchanged")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} was written by a newer release of memscope (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade memscope to open it"
        )
    return int(version) if tables else 0


def _enable_wal(connection: sqlite3.Connection) -> None:
    # SQLite's busy handler does not cover this switch, and two processes may create one store at once.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _upgrade(connection: sqlite3.Connection) -> None:
    with transaction(connection):
        migrate(connection)
