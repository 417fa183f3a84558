"""Put a large store's facts in order of age before any key asks for it."""

import math
from contextlib import suppress
from threading import Thread
from time import monotonic

from memscope.tui.loader import Loader
from memscope_store.base.errors import MemscopeError
from memscope_store.views.ages import Ages, ages_are_due, make_room_for_ages
from memscope_store.views.lens import Kept, Lens

# A bulk ingest outdates the order as fast as it can be read.
_SECONDS_BETWEEN_READS = 30


class Indexer:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._next_read = math.inf

    def start(self) -> None:
        """Once the first frame is drawn. Only a store on disk has a second handle that costs no copy."""
        if self._loader.opened.is_native:
            self._next_read = 0

    def keep_up(self, lens: Lens) -> None:
        if monotonic() >= self._next_read and ages_are_due(lens):
            self._next_read = math.inf
            make_room_for_ages(lens)
            Thread(target=self._read, args=(lens.kept,), name="ages", daemon=True).start()

    def _read(self, kept: Kept) -> None:
        try:
            # Without them the screen is only slower, and it reports a bad file itself.
            with suppress(MemscopeError), self._loader.opened.detached() as database, database.viewing() as lens:
                kept.ages = Ages(lens)
        except Exception as error:
            self._loader.note_fault(error)
        self._next_read = monotonic() + _SECONDS_BETWEEN_READS
