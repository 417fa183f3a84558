"""Put a large store's facts in order of age before any key asks for it."""

from time import monotonic

from memscope.tui.background import Background
from memscope.tui.loader import Loader
from memscope.tui.session import Cursor
from memscope_store.base.progress import Progress
from memscope_store.views.ages import Ages, ages_are_due
from memscope_store.views.lens import Lens

# A bulk ingest outdates the order as fast as it can be read.
_SECONDS_BETWEEN_READS = 30


class Indexer:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._reading = Background(loader, self._read, lambda: None, unhurried=True, reusable=True)
        self._next_read: float | None = None

    def start(self) -> None:
        """Once the first frame is drawn. Only a store on disk has a second handle that costs no copy."""
        if self._loader.opened.is_native:
            self._next_read = 0

    def stop(self) -> None:
        self._reading.stop()

    def keep_up(self, lens: Lens) -> None:
        """Call in every frame, so that the work gives way to it."""
        if self._next_read is not None and monotonic() >= self._next_read and ages_are_due(lens):
            lens.kept.ages = None
            self._reading.answer(Cursor(), lens)

    def _read(self, lens: Lens, progress: Progress) -> None:
        kept = self._loader.opened.database.kept
        # A write during one read asks for another, which is seldom needed.
        if not (kept.ages and kept.ages.describes(lens)):
            kept.ages = Ages(lens, progress)
            self._next_read = monotonic() + _SECONDS_BETWEEN_READS
