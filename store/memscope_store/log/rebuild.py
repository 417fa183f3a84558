"""Make the projections again from the log."""

import sqlite3
from collections.abc import Callable

from memscope_store.log.projector import Projector
from memscope_store.log.reading import entries
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.log.schema import create_projections
from memscope_store.policy import Policy
from memscope_store.settings import recorded_policy

Progress = Callable[[int, int], None]
_BATCH = 5000


def rebuild(log: sqlite3.Connection, target: sqlite3.Connection, progress: Progress | None = None) -> None:
    """Replace the projections in `target`, which may be the same file, inside the caller's transaction."""
    create_projections(target)
    projector = Projector(target)
    policy = Policy()
    total = log.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
    for event, said, source, body, *_ in entries(log):
        if event.decision:
            projector.decision(event, said, source, body, policy)
        elif event.scope == ALL_SCOPES and event.rule == "policy":
            policy = recorded_policy(event.evidence)
        else:
            projector.input(event, policy)
        if event.seq % _BATCH == 0:
            projector.flush()
            projector.slots.trim()
            if progress:
                progress(event.seq, total)
    projector.flush()
