"""The one exception to a log that only grows: rows that an erasure rewrites, and the traces that they leave."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from memscope_store.log.rows import SHARED, EventRow, ObservationRow, Row, SourceRow, columns, digest, unpack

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

    def put_body(self, source: int, body: bytes) -> None:
        """Its row must be put too, with the new SHA-256."""
        self._connection.execute("UPDATE sources SET body = ? WHERE id = ?", (body, source))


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


def estimates_of(connection: sqlite3.Connection, slots: Collection[int]) -> Iterator[tuple[int, int, float]]:
    """The slot, latest observation and value of each estimate that these slots have had."""
    sql = """
    SELECT slot, observation, value FROM versions
    WHERE slot IN (SELECT value FROM json_each(?)) AND typeof(value) = 'real'
    """
    return connection.execute(sql, (json.dumps(list(slots)),))


def sources_in(connection: sqlite3.Connection, scope: int) -> Iterator[tuple[SourceRow, bytes]]:
    return _sources(connection, "SELECT source FROM events WHERE scope = ?", scope)


def sources_among(connection: sqlite3.Connection, sources: Collection[int]) -> Iterator[tuple[SourceRow, bytes]]:
    return _sources(connection, "SELECT value FROM json_each(?)", json.dumps(list(sources)))


def _sources(connection: sqlite3.Connection, ids: str, argument: object) -> Iterator[tuple[SourceRow, bytes]]:
    """A turn whose words were never stored has no bytes."""
    sql = f"SELECT {columns(SourceRow)}, CAST(body AS BLOB) FROM sources WHERE id IN ({ids}) ORDER BY id"
    return ((SourceRow._make(row[:-1]), row[-1] or b"") for row in connection.execute(sql, (argument,)))


def turns_by(connection: sqlite3.Connection, scope: int, column: str) -> dict[str, list[int]]:
    """A scope's turns, by their session or their speaker."""
    found = defaultdict(list)
    sql = f"SELECT {column}, id FROM sources WHERE scope = ? AND {column} IS NOT NULL ORDER BY id"
    for name, source in connection.execute(sql, (scope,)):
        found[name].append(source)
    return found


def session_span(connection: sqlite3.Connection, scope: int, session: str | None) -> tuple[int, int]:
    """The log positions of the last decision before a session, and of its own last."""
    sql = """
    SELECT (SELECT coalesce(max(seq), 0) FROM events WHERE scope = ?1 AND decision IS NOT NULL AND seq < first), last
    FROM (SELECT min(seq) AS first, max(seq) AS last FROM events
          WHERE scope = ?1 AND source IN (SELECT id FROM sources WHERE scope = ?1 AND session = ?2))
    """
    return (0, 0) if session is None else connection.execute(sql, (scope, session)).fetchone()


def events_in(connection: sqlite3.Connection, scope: int, after: int) -> Iterator[EventRow]:
    sql = f"SELECT {columns(EventRow)} FROM events WHERE scope = ? AND seq > ? ORDER BY known_at, seq"
    return map(EventRow._make, connection.execute(sql, (scope, after)))


def recalls_sharing(connection: sqlite3.Connection, scope: int, recalls: Iterable[EventRow]) -> list[EventRow]:
    """What other scopes hold of the same searches."""
    if not (moments := [row.at for row in recalls if row.rule == "recall" and SHARED in unpack(row.evidence)]):
        return []
    sql = f"""
    SELECT {columns(EventRow)} FROM events WHERE decision IS NULL AND rule = 'recall' AND scope != ?
    AND at IN (SELECT value FROM json_each(?)) AND json_extract(evidence, '$.{SHARED}')
    """
    return list(map(EventRow._make, connection.execute(sql, (scope, json.dumps(moments)))))


def has_unscrubbed_erasure(connection: sqlite3.Connection) -> bool:
    last = "(SELECT coalesce(max(seq), 0) FROM events INDEXED BY inputs_by_rule WHERE decision IS NULL AND rule = ?)"
    return bool(connection.execute(f"SELECT {last} > {last}", ("erase", "scrub")).fetchone()[0])


def wipe_free_space(connection: sqlite3.Connection) -> bool:
    """Write the file afresh and empty the WAL. False if a reader still holds the old pages."""
    connection.execute("VACUUM")
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
