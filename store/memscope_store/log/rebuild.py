"""Make the projections again from the log. Each function works inside the caller's transaction."""

import sqlite3

from memscope_store.base.progress import Progress, unwatched
from memscope_store.log import projections
from memscope_store.log.entries import entries
from memscope_store.log.policies import store_policy
from memscope_store.log.projections import IN_FILE, PRIVATE
from memscope_store.log.projector import Projector
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.policy.loading import recorded_policy

_BATCH = 5000


def rebuild(log: sqlite3.Connection, target: sqlite3.Connection, progress: Progress = unwatched) -> None:
    """Replace the projections in `target`, which may be the same file."""
    projections.create(target, IN_FILE)
    _project(log, target, 0, progress)


def project_privately(connection: sqlite3.Connection, progress: Progress = unwatched) -> None:
    """For a reader: while the file's projections are outdated, keep current ones in temporary tables that hide them."""
    has_private = projections.are_current(connection, PRIVATE)
    if projections.are_current(connection):
        if has_private:
            projections.drop(connection, PRIVATE)
        return
    if not has_private or _was_rewritten(connection):
        projections.create(connection, PRIVATE)
    (done,) = connection.execute(f"SELECT seq FROM {PRIVATE}.projected").fetchone()
    if connection.execute("SELECT 1 FROM events WHERE seq > ? LIMIT 1", (done,)).fetchall():
        reached = _project(connection, connection, done, progress)
        connection.execute(f"UPDATE {PRIVATE}.projected SET seq = ?", (reached,))


def _was_rewritten(connection: sqlite3.Connection) -> bool:
    sql = f"SELECT 1 FROM events WHERE seq > (SELECT seq FROM {PRIVATE}.projected) AND +rule = 'erase'"
    return bool(connection.execute(sql).fetchall())


def _project(log: sqlite3.Connection, target: sqlite3.Connection, after: int, progress: Progress) -> int:
    """Returns the log position that the projections have reached."""
    projector, policy = Projector(target), store_policy(log, after)
    total: int = log.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
    for event, said, source, body, *_ in entries(log, "e.seq > ?", (after,)):
        if event.decision:
            projector.decision(event, said, source, body, policy)
        elif event.scope == ALL_SCOPES and event.rule == "policy":
            policy = recorded_policy(event.evidence)
        else:
            projector.input(event, policy)
        if event.seq % _BATCH == 0:
            projector.flush()
            projector.slots.trim()
            progress("Rebuilding from the log", event.seq, total)
    projector.flush()
    return total
