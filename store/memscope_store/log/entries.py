"""Stream the log in order, each event with the observation and source that it is about."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.log.rows import EventRow, ObservationRow, SourceRow, columns

_E, _O, _S = (len(row._fields) for row in (EventRow, ObservationRow, SourceRow))
_ENTRIES = f"""
SELECT {columns(EventRow, "e")}, {columns(ObservationRow, "o")}, {columns(SourceRow, "s")},
       e.digest, o.digest, s.digest, e.chain, coalesce(c.name, '')
FROM events e LEFT JOIN observations o ON o.id = e.observation LEFT JOIN sources s ON s.id = e.source
LEFT JOIN scopes c ON c.id = e.scope
"""


class Entry(NamedTuple):
    event: EventRow
    said: ObservationRow | None
    source: SourceRow | None
    body: bytes | None
    event_digest: bytes
    said_digest: bytes | None
    source_digest: bytes | None
    chain: bytes
    scope_name: str


def entries(connection: sqlite3.Connection, where: str = "1", arguments: tuple[int, ...] = ()) -> Iterator[Entry]:
    source: SourceRow | None = None
    body: bytes | None = None
    for row in connection.execute(f"{_ENTRIES} WHERE {where} ORDER BY e.seq", arguments):
        said = ObservationRow._make(row[_E : _E + _O]) if row[_E] is not None else None
        if row[_E + _O] is None:
            source = body = None
        elif not source or source.id != row[_E + _O]:
            # Read once for all the events of a turn, which may be large.
            source = SourceRow._make(row[_E + _O : _E + _O + _S])
            body = connection.execute("SELECT CAST(body AS BLOB) FROM sources WHERE id = ?", (source.id,)).fetchone()[0]
        yield Entry(EventRow._make(row[:_E]), said, source, body, *row[_E + _O + _S :])
