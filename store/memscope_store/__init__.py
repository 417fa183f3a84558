"""A long-term memory for AI agents that keeps its receipts. The names below are its public surface."""

from typing import TYPE_CHECKING

from memscope_store.base.errors import InputError, MemscopeError, StoreError
from memscope_store.model.answers import Brief, Change, Event, Explanation, Fact, Forgotten, Recalled, Receipt, Remains

if TYPE_CHECKING:
    from memscope_store.async_store import AsyncStore
    from memscope_store.checks import check
    from memscope_store.client.extractor import ModelExtractor
    from memscope_store.model.extraction import (
        Context,
        ContextExtractor,
        ExtractorError,
        Proposal,
        ShownFact,
        ShownTurn,
    )
    from memscope_store.store import Extractor, Store
    from memscope_store.watching import watch

__all__ = [
    "AsyncStore",
    "Brief",
    "Change",
    "Context",
    "ContextExtractor",
    "Event",
    "Explanation",
    "Extractor",
    "ExtractorError",
    "Fact",
    "Forgotten",
    "InputError",
    "MemscopeError",
    "ModelExtractor",
    "Proposal",
    "Recalled",
    "Receipt",
    "Remains",
    "ShownFact",
    "ShownTurn",
    "Store",
    "StoreError",
    "check",
    "watch",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The inspector imports this package too, and starts sooner without all that a Store needs."""
        if name == "AsyncStore":
            from memscope_store.async_store import AsyncStore

            return AsyncStore
        if name == "check":
            from memscope_store.checks import check

            return check
        if name == "watch":
            from memscope_store.watching import watch

            return watch
        if name == "ModelExtractor":
            from memscope_store.client.extractor import ModelExtractor

            return ModelExtractor
        if name in ("Context", "ContextExtractor", "ExtractorError", "Proposal", "ShownFact", "ShownTurn"):
            from memscope_store.model import extraction

            return getattr(extraction, name)
        if name not in ("Extractor", "Store"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from memscope_store import store

        return getattr(store, name)
