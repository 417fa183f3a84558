"""Record what a running agent writes to mem0 or a LangGraph store, and what it is served."""

import os
from typing import Any, TypeVar, cast

from memscope_store.base.errors import InputError
from memscope_store.watching.recorder import flush, recorder_of

__all__ = ["flush", "watch"]

Memory = TypeVar("Memory")


def watch(memory: Memory, record: str | os.PathLike[str]) -> Memory:
    """The same memory, with its calls recorded in the store at `record`. Calls on the original are not."""
    path = os.path.realpath(os.path.expanduser(record))
    if earlier := getattr(memory, "_memscope_recorder", None):
        if earlier.path != path:
            raise InputError(f"this memory is recorded already, in {earlier.path}")
        return memory
    # By name, so that neither library is imported for the sake of the other.
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(memory).__mro__}
    watched: Any
    if ("langgraph", "BaseStore") in kinds:
        from memscope_store.watching.langgraph_store import WatchedStore

        watched = WatchedStore(cast(Any, memory), recorder_of(path))
    elif kinds & {("mem0", "Memory"), ("mem0", "AsyncMemory")}:
        from memscope_store.watching.mem0_memory import watched_twin

        watched = watched_twin(memory, recorder_of(path))
    else:
        kind = type(memory).__name__
        raise InputError(f"watch takes mem0's Memory or AsyncMemory, or a LangGraph BaseStore, and not {kind}")
    return cast(Memory, watched)
