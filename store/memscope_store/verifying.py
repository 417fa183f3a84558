"""Verify a store, or mend its projections."""

from memscope_store.base.progress import Progress, unwatched
from memscope_store.database import Database
from memscope_store.log import projections
from memscope_store.log.connection import transaction
from memscope_store.log.rebuild import rebuild
from memscope_store.log.verify import file_problems, log_problems, projection_problems


def verify(database: Database, progress: Progress = unwatched) -> list[str]:
    """Projections are compared only with a sound log: an edited one would be blamed on them too."""
    with database.connected() as connection, transaction(connection, "DEFERRED"):
        found = file_problems(connection) or log_problems(connection, progress)
        # Another release's projections are never read, and the next writer replaces them.
        if found or not projections.are_current(connection):
            return found
        return projection_problems(connection, progress)


def mend(database: Database, progress: Progress = unwatched) -> None:
    """Rebuild the projections, unless the log that they would come from is not sound."""
    with database.connected() as connection, transaction(connection):
        if not log_problems(connection, progress):
            rebuild(connection, connection, progress)
    database.store_vectors(progress)


def has_outdated_projections(database: Database) -> bool:
    with database.connected() as connection:
        return not projections.are_current(connection)
