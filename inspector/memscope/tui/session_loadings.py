"""Read a project's transcripts beside the screen, so that no frame waits for them."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Thread
from time import monotonic

from memscope.tui.loader import Loader
from memscope_store.model.answers import Event
from memscope_store.views.lens import Lens
from memscope_store.views.paging import Seek
from memscope_store.views.sessions.loadings import Loadings, root_of
from memscope_store.views.sessions.timeline import given_rows

_SECONDS_BETWEEN_READS = 10


class SessionLoadings:
    def __init__(self, loader: Loader, on_news: Callable[[], object]) -> None:
        self._loader, self._on_news, self._next_read = loader, on_news, 0.0
        # Not before the first frame is drawn.
        self.may_start = False
        self._loadings: Loadings | None = None

    def rows(self, lens: Lens, slots: Sequence[int], seek: Seek) -> list[Event]:
        """From the last reading. The tab is read again when a newer one has more."""
        if self.may_start and monotonic() >= self._next_read and (root := root_of(lens)):
            self._next_read = math.inf
            Thread(target=self._read, args=(root,), name="sessions", daemon=True).start()
        return given_rows(lens, self._loadings, slots, seek) if self._loadings else []

    def _read(self, root: Path) -> None:
        try:
            before, self._loadings = self._loadings, Loadings(root)
            if self._loadings.count != (before.count if before else 0):
                self._on_news()
        except Exception as error:
            self._loader.note_fault(error)
        self._next_read = monotonic() + _SECONDS_BETWEEN_READS
