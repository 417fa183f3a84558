"""The one exception to a log that only grows: rows that an erasure rewrites, and the traces that they leave."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from hashlib import sha256

from memscope_store.log.rows import EventRow, ObservationRow, Row, SourceRow, columns, digest

_TABLES = {SourceRow: "source", ObservationRow: "observation", EventRow: "event"}


class Rewriter:
    """A rewritten row loses its salt, so its old digest, which the chain still covers, tells nothing of it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.digests: list[tuple[str, int, str]] = []

    def put(self, row: Row) -> None:
        row = row._replace(salt=b"")
        name, key = _TABLES[type(row)], row._fields[0]
        settings = ", ".join(f"{field} = ?" for field in row._fields[1:])
        self._connection.execute(f"UPDATE {name}s SET {settings} WHERE {key} = ?", (*row[1:], row[0]))
        self.digests.append((name, row[0], digest(row).hex()))

    def put_source(self, row: SourceRow, body: bytes) -> None:
        self._connection.execute("UPDATE sources SET body = ? WHERE id = ?", (body, row.id))
        self.put(row._replace(sha256=sha256(body).digest()))


def observations_in(connection: sqlite3.Connection, scope: int) -> Iterator[ObservationRow]:
    sql = f"""
    SELECT {columns(ObservationRow)} FROM observations WHERE id IN (SELECT observation FROM events WHERE scope = ?)
    """
    return map(ObservationRow._make, connection.execute(sql, (scope,)))


def observations_of(connection: sqlite3.Connection, slots: Collection[int]) -> list[ObservationRow]:
    sql = f"""
    SELECT {columns(ObservationRow)} FROM observations
    WHERE id IN (SELECT observation FROM events WHERE slot IN (SELECT value FROM json_each(?)))
    """
    return list(map(ObservationRow._make, connection.execute(sql, (json.dumps(list(slots)),))))


def sources_in(connection: sqlite3.Connection, scope: int) -> Iterator[tuple[SourceRow, bytes]]:
    sql = f"""
    SELECT {columns(SourceRow)}, CAST(body AS BLOB) FROM sources
    WHERE id IN (SELECT source FROM events WHERE scope = ?) AND body IS NOT NULL
    """
    return ((SourceRow._make(row[:-1]), row[-1]) for row in connection.execute(sql, (scope,)))


def events_in(connection: sqlite3.Connection, scope: int) -> Iterator[EventRow]:
    sql = f"SELECT {columns(EventRow)} FROM events WHERE scope = ? ORDER BY known_at, seq"
    return map(EventRow._make, connection.execute(sql, (scope,)))


def has_unscrubbed_erasure(connection: sqlite3.Connection) -> bool:
    last = "(SELECT coalesce(max(seq), 0) FROM events INDEXED BY inputs_by_rule WHERE decision IS NULL AND rule = ?)"
    return bool(connection.execute(f"SELECT {last} > {last}", ("erase", "scrub")).fetchone()[0])


def wipe_free_space(connection: sqlite3.Connection) -> bool:
    """Write the file afresh and empty the WAL. False if a reader still holds the old pages."""
    connection.execute("VACUUM")
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
