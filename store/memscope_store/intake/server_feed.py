"""What is new on a server since it was last taken in. It is found by polling, which needs no right but to read."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memscope_store.base.errors import MemscopeError
from memscope_store.base.locations import Location, Server
from memscope_store.base.masking.labels import stored_label
from memscope_store.formats.postgres.reader import Reader
from memscope_store.formats.records import Contents, Format, text_of
from memscope_store.model.turns import DEFAULT_SCOPE
from memscope_store.turns.parsing import MOST_NAME_CHARACTERS

_POLL_SECONDS = 0.5
_RETRY_SECONDS = 2.0
# After a slow question, the server is left alone for this many times as long.
_REST = 10
_LONGEST_REST_SECONDS = 60.0


class ServerFeed:
    """Take what `news` gives, then call `taken`. What was not taken is given again."""

    retells = False
    settled_at = None

    def __init__(self, server: Server, history: Path | None, scope: str | None, *, live: bool = False) -> None:
        """`history` is mem0's history file, where the server is only its vector store."""
        self.location: Location = history or server
        self.live = live
        self.formats: set[Format | None] = set()
        self._reader = Reader(server, history, scope)
        self._scope = scope
        self._lock = threading.Lock()
        self._seen: object = None
        self._due_at = 0.0
        self._untaken: Sequence[Contents] = ()
        self._trouble: MemscopeError | None = None

    def news(self) -> Iterator[Contents]:
        self._poll()
        if self._trouble:
            raise self._trouble.with_traceback(None)
        yield from self._untaken

    def taken(self) -> None:
        self.formats |= {contents.format for contents in self._untaken}
        self._untaken = ()

    def wakeups(self, stop: threading.Event) -> Iterator[None]:
        """Asks the server before each, so that `news` does not keep a screen waiting on the network."""
        while not stop.wait(_POLL_SECONDS / 5):
            self._poll()
            yield

    def release(self) -> None:
        # A connection cannot be closed under the thread that is still using it.
        if self._lock.acquire(blocking=False):
            self._reader.close()
            self._due_at = 0.0
            self._lock.release()

    def _narrowed(self, contents: Contents) -> Contents:
        """The server cannot select a scope whose name is ours, such as that of the memories with no owner."""
        if self._scope is None or contents.path.endswith(part := f" (scope {self._scope})"):
            return contents
        owners = {record.key: label for record in contents.records if (label := _label(record.scope))}
        records = [record for record in contents.records if owners.get(record.key, DEFAULT_SCOPE) == self._scope]
        return replace(contents, path=contents.path + part, records=records)

    def _poll(self) -> None:
        with self._lock:
            if (began := time.monotonic()) < self._due_at:
                return
            try:
                # Before the rows, so that a write between two of their pages shows as a change next time.
                seen = self._reader.fingerprint()
                if seen != self._seen:
                    self._untaken, self._seen = [self._narrowed(each) for each in self._reader.read()], seen
                self._trouble = None
            except MemscopeError as error:
                self._trouble = error
            ended = time.monotonic()
            rest = max(_RETRY_SECONDS if self._trouble else _POLL_SECONDS, _REST * (ended - began))
            self._due_at = ended + min(rest, _LONGEST_REST_SECONDS) if self.live else 0.0
            if not self.live:
                self._reader.close()


def _label(owner: str | None) -> str:
    return stored_label(text_of(owner).strip()[:MOST_NAME_CHARACTERS])
