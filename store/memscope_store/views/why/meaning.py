"""Meaning for `why`: on wherever it can be had, and never a reason to fail."""

import logging
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from memscope_store.base import embedding
from memscope_store.base.errors import MemscopeError
from memscope_store.base.progress import Progress, unwatched
from memscope_store.views.lens import Lens

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from memscope_store.views.why.ranking import Embed

SWITCH = "MEMSCOPE_MEANING"
BY_WORDS = "This goes by words alone"
_LOG = logging.getLogger("memscope")
_MOST_KEPT = 20_000


class Meaning:
    """Makes the model ready once. If it cannot be had, that is said once, and not tried again."""

    def __init__(self, say: Callable[[str], object] = _LOG.warning) -> None:
        self._say = say
        self._is_ready: bool | None = False if os.environ.get(SWITCH) == "0" else None

    def prepare(self, progress: Progress = unwatched) -> None:
        """Call it outside any transaction, since it may download."""
        if self._is_ready is None:
            self._is_ready = False
            try:
                embedding.prepare_search(self._say, progress)
                self._is_ready = True
            except MemscopeError as error:
                self._say(f"{BY_WORDS}: {error}")

    def embed(self, lens: Lens) -> "Embed | None":
        """The vectors stay in memory, until the store is closed or something in it is erased."""
        if not self._is_ready:
            return None
        kept = lens.kept.line_vectors

        def embed(texts: Sequence[str]) -> "NDArray[Any]":
            import numpy as np

            if len(kept) > _MOST_KEPT:
                kept.clear()
            new = [text for text in dict.fromkeys(texts) if hash(text) not in kept]
            kept.update(zip(map(hash, new), embedding.line_vectors(new), strict=True))
            return np.array([kept[hash(text)] for text in texts])

        return embed
