"""Read for all panes at once, off the UI thread, and show the results together.

Together, because a pane that lagged behind the header would show something from after the cursor.
"""

import asyncio
import os
import threading
from collections.abc import Callable
from pathlib import Path
from time import sleep
from typing import TypeVar

from memscope.render import crash
from memscope.tui.session import Cursor, Read, Show
from memscope_store.base import times
from memscope_store.base.errors import MemscopeError
from memscope_store.intake.opening import Opened
from memscope_store.views.lens import Lens
from memscope_store.views.markdown_lines import is_markdown
from rotbench.manifest_file import manifest_path

T = TypeVar("T")
_INTERRUPTIONS = 100
_SECONDS_BETWEEN_INTERRUPTIONS = 0.01


class Loader:
    def __init__(self, opened: Opened, *, frozen_clock: bool) -> None:
        self.opened = opened
        self._frozen_clock = frozen_clock
        self._world_ends = _end_of_world(opened.path) if opened.path and self.has_manifest() else None
        with opened.database.viewing(None, None) as lens:
            self.is_markdown = is_markdown(lens)
        self._wanted = asyncio.Event()
        self._idle = asyncio.Event()
        self._stopped = threading.Event()
        # Held over a read and over a refresh, which may swap the database for that of a replaced file.
        self._lock = threading.Lock()
        # The reports of faults on other threads, by the line that stood for each on screen.
        self.faults: dict[str, str] = {}

    def has_manifest(self) -> bool:
        return bool(self.opened.is_native and self.opened.path and os.path.exists(manifest_path(self.opened.path)))

    def note_fault(self, error: Exception) -> str:
        self.faults[line := crash.fault_line(error)] = crash.crash_report(error)
        return line

    def request(self) -> None:
        """A burst of requests becomes one read."""
        self._idle.clear()
        self._wanted.set()

    async def settled(self) -> None:
        await self._idle.wait()

    def now(self, cursor: Cursor) -> int | None:
        """The end of the last day where ages count from there, and None where they count from today."""
        return times.day_end(cursor.last_day) if self._frozen_clock or self._in_world(cursor) else None

    def _in_world(self, cursor: Cursor) -> bool:
        """A log that runs on past its world's end has been used since, or is another store under an old manifest."""
        return self._world_ends is not None and cursor.span is not None and cursor.span[1] <= self._world_ends

    def read(self, cursor: Cursor, view: Callable[[Lens], T]) -> T:
        with self._lock, self.opened.database.viewing(cursor.as_of, cursor.scope, now=self.now(cursor)) as lens:
            self._unless_stopped()
            return view(lens)

    async def ask(self, cursor: Cursor, view: Callable[[Lens], T]) -> T:
        return await asyncio.to_thread(self.read, cursor, view)

    async def run(
        self, frame: Callable[[], tuple[Cursor, Read]], draw: Callable[[Show], None], failed: Callable[[str], None]
    ) -> None:
        while await self._wanted.wait():
            self._wanted.clear()
            try:
                draw(await self.ask(*frame()))
            except MemscopeError as error:
                failed(str(error))
            if not self._wanted.is_set():
                self._idle.set()

    def follow(self, changed: Callable[[str | None], object]) -> None:
        """Call `changed` from another thread when the file has, with the trouble if it can no longer be read."""

        def watch() -> None:
            trouble = None
            for _ in self.opened.wakeups(self._stopped):
                before, trouble, moved = trouble, None, False
                try:
                    with self._lock:
                        moved = not self._stopped.is_set() and self.opened.refresh(self._unless_stopped)
                except (MemscopeError, OSError) as error:
                    trouble = str(error)
                except Exception as error:
                    # A thread that died would leave the screen saying "live".
                    trouble = f"New writes may not show: {self.note_fault(error)}"
                if moved or trouble != before:
                    changed(trouble)

        self._watcher = threading.Thread(target=watch, name="follow", daemon=True)
        self._watcher.start()

    def _unless_stopped(self, *_: object) -> None:
        """Quitting does not wait for a long import, or for reads that were queued."""
        if self._stopped.is_set():
            raise MemscopeError("the inspector was closed")

    def stop(self) -> None:
        self._stopped.set()
        self._cut_short()
        if watcher := getattr(self, "_watcher", None):
            watcher.join(2)

    def _cut_short(self) -> None:
        """A first search indexes the whole file. An interruption that falls between two statements is lost."""
        for _ in range(_INTERRUPTIONS):
            if not self._lock.locked():
                return
            self.opened.database.interrupt()
            sleep(_SECONDS_BETWEEN_INTERRUPTIONS)


def _end_of_world(store: Path) -> int | None:
    from rotbench.driver import end_of
    from rotbench.manifest import read_manifest

    manifest = read_manifest(store)
    return times.parse_instant(end_of(manifest.days)) if manifest else None
