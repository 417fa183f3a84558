"""Share pure work out among the machine's cores. Only a command may: a library cannot start its caller's program."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import get_context
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_MOST_WORKERS = 8
_PARTS_PER_WORKER = 8
_YOUNG_OBJECTS, _NEVER = 2000, 2**30


@contextmanager
def collecting_early() -> Iterator[None]:
    """For work that keeps millions of small objects: the collector sees each once, while it is still in the cache."""
    before = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS, _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def spread(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """The results come in the order of the jobs."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if (workers := min(cores, len(jobs), _MOST_WORKERS)) < 2:
        yield from map(work, jobs)
        return
    # Or else a worker would import from the working folder, which may be the very project that is being audited.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        pool = get_context("spawn").Pool(workers, _prepare, gc.get_threshold())
    except OSError:
        # Some sandboxes have no semaphores, or allow no more processes.
        yield from map(work, jobs)
        return
    with pool:
        yield from pool.imap(work, jobs, 1 + len(jobs) // (workers * _PARTS_PER_WORKER))


def _prepare(*thresholds: int) -> None:
    # Ctrl+C reaches every process, and the command ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
