"""The format of the log, and its migrations. docs/format.md describes it."""

import sqlite3

from memscope_store.log import format_1

APPLICATION_ID = int.from_bytes(b"MScp")
FORMAT_VERSION = 3


def migrate(connection: sqlite3.Connection) -> None:
    """Bring the file up to this release's format, inside the caller's transaction."""
    # Imported here because it costs a fifth of a second, and opening a current store does not need it.
    import sqlite_utils

    migrations = sqlite_utils.Migrations("memscope")

    @migrations(name="format_1")
    def first(db: sqlite_utils.Database) -> None:
        db.executescript(format_1.SCHEMA)

    @migrations(name="format_2")
    def second(db: sqlite_utils.Database) -> None:
        """The tables stay. The number keeps out older releases, which would mis-project suspicions."""

    @migrations(name="format_3")
    def third(db: sqlite_utils.Database) -> None:
        """The tables stay. The number keeps out older releases, whose erase would leave the vectors behind."""

    migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
