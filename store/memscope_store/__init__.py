"""A long-term memory for AI agents that keeps its receipts. The names below are its public surface."""

from memscope_store.errors import InputError, MemscopeError, StoreError
from memscope_store.model.answers import Brief, Change, Event, Explanation, Fact, Recalled, Receipt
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
