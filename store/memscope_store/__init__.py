"""A long-term memory for AI agents that keeps its receipts. The names below are its public surface."""

from memscope_store.errors import InputError, MemscopeError, StoreError
from memscope_store.model.answers import Change, Event, Explanation, Fact, Receipt
from memscope_store.store import Store

__all__ = ["Change", "Event", "Explanation", "Fact", "InputError", "MemscopeError", "Receipt", "Store", "StoreError"]
