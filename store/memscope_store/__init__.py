"""A long-term memory for AI agents that keeps its receipts. The names below are its public surface."""

from typing import TYPE_CHECKING

from memscope_store.base.errors import InputError, MemscopeError, StoreError
from memscope_store.model.answers import Brief, Change, Event, Explanation, Fact, Recalled, Receipt

if TYPE_CHECKING:
    from memscope_store.store import Extractor, Store

__all__ = [
    "Brief",
    "Change",
    "Event",
    "Explanation",
    "Extractor",
    "Fact",
    "InputError",
    "MemscopeError",
    "Recalled",
    "Receipt",
    "Store",
    "StoreError",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The inspector imports this package too, and starts sooner without all that a Store needs."""
        if name not in ("Extractor", "Store"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from memscope_store import store

        return getattr(store, name)
