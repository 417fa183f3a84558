"""A queue, and a thread that empties it into the record, so that the agent's call never waits for it or fails by it."""

import atexit
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memscope_store.base import times
from memscope_store.base.errors import StoreError
from memscope_store.checks import IS_CHECKING
from memscope_store.database import Database
from memscope_store.turns.repeated_secrets import RepeatedSecrets
from memscope_store.watching import gaps
from memscope_store.watching.call_log import log_calls
from memscope_store.watching.calls import Call, Effects, Later, Source
from memscope_store.watching.gaps import Gap

MOST_WAITING_BYTES, _BATCH = 200_000_000, 100
# How long a lock may last, with nothing committed, before it is warned of, or given up on at exit.
PATIENCE_SECONDS = 5.0
_PAUSE_SECONDS, _IDLE_SECONDS, _LOCK_WAIT_MS = 0.02, 2.0, 100
# While calls are being dropped, the record is told so this often.
_GAP_SECONDS = 10.0
_LOGGER = logging.getLogger("memscope")
_recorders: dict[str, "Recorder"] = {}


class Recorder:
    """Its thread is no daemon, so Python waits for it at exit, also in a multiprocessing child. It ends when idle."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._has_warned = False
        self._told = RepeatedSecrets()
        self._database: Database | None = None
        self._inode: int | None = None
        self._version = 0
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._waiting: deque[Call] = deque()
        self._waiting_bytes = 0
        self._gap: Gap | None = None
        self._gap_due = 0.0
        self._is_running = False
        # The first is held for moments only, and again by a signal handler. The second while the record is in use.
        self._state, self._file = threading.RLock(), threading.Lock()
        self._forking_thread: int | None = None

    def note(self, source: Source, began: int, copy: Callable[[], Later]) -> None:
        """`copy` runs now, and takes what it needs of the call's arguments and results."""
        if IS_CHECKING.get():
            return
        ended = times.now()
        try:
            if self._waiting_bytes < MOST_WAITING_BYTES:
                call = Call(source, began, ended, copy())
                with self._state:
                    self._waiting.append(call)
                    self._waiting_bytes += call.later.size
            else:
                self._drop(Gap(1, ended, ended), f"{len(self._waiting):,} calls are waiting to be written")
        except Exception as error:
            self._drop(Gap(1, ended, ended), _cause(error))
        self.wake()

    def wake(self) -> None:
        with self._state:
            if self._is_running:
                return
            self._is_running = True
        if _is_exiting() and threading.current_thread() is threading.main_thread():
            # In an exit handler, where Python would not wait for a new thread.
            self._run()
            return
        try:
            threading.Thread(target=self._run, name="memscope watch", daemon=False).start()
        except RuntimeError:
            # The next call tries again, and so does the exit.
            self._is_running = False

    def wait(self, deadline: float) -> bool:
        if self._gap:
            self.wake()
        while (self._waiting or (self._gap and self._is_running)) and time.monotonic() < deadline:
            time.sleep(_PAUSE_SECONDS / 4)
        return not (self._waiting or self._gap)

    def _run(self) -> None:
        worked_at, is_first = time.monotonic(), True
        while True:
            if len(self._waiting) < _BATCH and not (_is_exiting() and is_first):
                time.sleep(_PAUSE_SECONDS)
            if self._waiting or is_first:
                is_first = False
                is_overdue = time.monotonic() - worked_at > PATIENCE_SECONDS
                if self._write(self._batch(), is_overdue=is_overdue) or self._others_have_written():
                    worked_at = time.monotonic()
            elif _is_exiting() or self._gap or time.monotonic() - worked_at > _IDLE_SECONDS:
                if self._gap:
                    self._write([], is_overdue=False)
                with self._file:
                    self._close()
                with self._state:
                    if not self._waiting:
                        self._is_running = False
                        break
        if _is_exiting():
            self._leave_gap()

    def _others_have_written(self) -> bool:
        """Then the record is busy and not stuck, and this process's turn will come."""
        before = self._version
        with self._file, suppress(StoreError):
            if self._database:
                with self._database.connected() as connection:
                    self._version = connection.execute("PRAGMA data_version").fetchone()[0]
        return self._version != before

    def _batch(self) -> list[Call]:
        """They stay in the queue until they are written. An append would disturb an iterator."""
        return [self._waiting[n] for n in range(min(len(self._waiting), _BATCH))]

    def _write(self, calls: list[Call], *, is_overdue: bool) -> bool:
        """False if the record is locked, and the calls are still waiting."""
        try:
            with self._file:
                self._commit([(call, call.later.effects()) for call in calls])
        except Exception as error:
            if getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                if not is_overdue:
                    return False
                self._warn(f"{self.path} is locked by another program")
                if not _is_exiting():
                    return False
                calls = list(self._waiting.copy())
            elif len(calls) > 1 and not isinstance(error, StoreError):
                # One call that cannot be logged must not take the others with it.
                return all(self._write([call], is_overdue=False) for call in calls)
            with self._file:
                self._close()
            self._warn(_cause(error))
            if calls:
                self._drop(Gap(len(calls), calls[0].ended, calls[-1].ended), _cause(error))
        with self._state:
            for _ in calls:
                self._waiting_bytes -= self._waiting.popleft().later.size
        return True

    def _commit(self, calls: list[tuple[Call, Effects]]) -> None:
        # What is written to a record that was removed or replaced reaches nobody.
        if self._inode != _inode_of(self.path):
            self._close()
        left = [] if self._database else list(gaps.left_beside(self.path))
        if not self._database:
            self._database = Database.open(Path(self.path), durable=False)
            self._inode = _inode_of(self.path)
            with self._database.connected() as connection:
                connection.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MS}")
        gap = self._gap if not calls or time.monotonic() > self._gap_due else None
        try:
            with self._database.writing() as writer:
                log_calls(writer, calls, self._told)
                for name, each in [*left, *([("", gap)] if gap else [])]:
                    gaps.log_gap(writer.log, each, name)
        except StoreError:
            if left:
                self._close()
            raise
        for name, _ in left:
            gaps.clear(self.path, name)
        with self._state:
            if gap and (since := self._gap):
                self._gap_due = time.monotonic() + _GAP_SECONDS
                self._gap = None if since is gap else Gap(since.calls - gap.calls, gap.last, since.last)

    def _close(self) -> None:
        database, self._database = self._database, None
        if database:
            with suppress(Exception):
                database.close()

    def _drop(self, gap: Gap, cause: str) -> None:
        with self._state:
            self._gap = gap.joined(self._gap)
        self._warn(cause)

    def _warn(self, cause: str) -> None:
        with self._state:
            has_warned, self._has_warned = self._has_warned, True
        if not has_warned:
            after = "The agent goes on. Calls that cannot be recorded are counted, and shown as a gap."
            with suppress(Exception):
                _LOGGER.warning("memscope cannot record: %s. %s", cause, after)

    def _leave_gap(self) -> None:
        with self._state:
            gap, self._gap = self._gap, None
        if gap:
            gaps.leave(self.path, gap)

    def at_exit(self) -> None:
        if self._waiting or self._gap:
            self.wake()

    def before_fork(self) -> None:
        """SQLite's locks go wrong in a child that inherits an open database."""
        self._file.acquire()
        self._forking_thread = threading.get_ident()
        self._close()

    def after_fork_in_parent(self) -> None:
        if self._forking_thread == threading.get_ident():
            self._forking_thread = None
            self._file.release()


def recorder_of(path: str) -> Recorder:
    """One for each record, so that this process logs its calls in their order."""
    if (recorder := _recorders.setdefault(path, new := Recorder(path))) is new:
        atexit.register(recorder.at_exit)
        if hasattr(os, "register_at_fork"):
            # What is waiting is the parent's to write.
            os.register_at_fork(
                before=recorder.before_fork,
                after_in_parent=recorder.after_fork_in_parent,
                after_in_child=recorder._start_afresh,
            )
    # It opens the record, so that a wrong path is told of at once.
    recorder.wake()
    return recorder


def flush(timeout: float = 30.0) -> bool:
    """Wait until every call so far is in its record, or counted there as dropped. False if one is neither."""
    deadline = time.monotonic() + timeout
    done = [recorder.wait(deadline) for recorder in list(_recorders.values())]
    return all(done)


def _inode_of(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _is_exiting() -> bool:
    return not threading.main_thread().is_alive()


def _cause(error: Exception) -> str:
    """Any other error's message may quote a memory."""
    return str(error) if isinstance(error, StoreError) else f"a call could not be read ({type(error).__name__})"
