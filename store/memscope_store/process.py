"""Settings of the whole Python process that speed up bulk work."""

import gc
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_PER_COLLECTION = 100_000


def tune_process() -> None:
    """For our own command only: a library has no business changing these."""
    # Imports and bulk work make many objects and few cycles, and the default would search them every 700.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    # Without an adapter, sqlite3 looks for one in three ways on every such value that it binds.
    sqlite3.register_adapter(bytes, bytearray)
    sqlite3.register_adapter(bool, int)
    sqlite3.register_adapter(type(None), dict[None, None]().get)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that builds many small objects and few cycles, where searching for some only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
