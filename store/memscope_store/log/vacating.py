"""Take a whole scope out of the log. Its rows stay as blanks that belong to no scope, so no id is used twice."""

import sqlite3

from memscope_store.log.connection import write_rows
from memscope_store.log.rows import (
    ALL_SCOPES,
    GENESIS,
    RECORDED,
    EventRow,
    ObservationRow,
    SourceRow,
    digest,
    link,
)

# The rule of a blank event, and the role of a blank source.
VACANT = "vacant"
_BATCH = 5000
_LINKS = f"""
SELECT e.seq, e.scope, e.source, e.observation, o.source, e.chain,
       e.digest, coalesce(o.digest, x''), coalesce(s.digest, x''), coalesce(c.name, '')
FROM events e LEFT JOIN observations o ON o.id = e.observation LEFT JOIN sources s ON s.id = e.source
LEFT JOIN scopes c ON c.id = e.scope WHERE e.seq > ? ORDER BY e.seq LIMIT {_BATCH}
"""


def vacate(connection: sqlite3.Connection, scope: int) -> None:
    """The chain covers the scope's name and would confirm a guess of it, so it is linked again from there on."""
    sql = "SELECT coalesce(min(seq) - 1, (SELECT max(seq) FROM events)) FROM events WHERE scope = ?"
    (done,) = connection.execute(sql, (scope,)).fetchone()
    before = connection.execute("SELECT chain FROM events WHERE seq <= ? ORDER BY seq DESC LIMIT 1", (done,)).fetchone()
    old = new = before[0] if before else GENESIS
    blanks: list[tuple[int, int | None]] = []
    while rows := connection.execute(_LINKS, (done,)).fetchall():
        events, chains = [], []
        for seq, owner, source, said, said_in, chain, *parts in rows:
            if owner == scope:
                row = _event(seq, source, said)
                said_digest = digest(_observation(said, said_in)) if said_in else b""
                new = link(new, own := digest(row), said_digest, digest(_source(source)) if source else b"", "")
                events.append((*row, own, new))
                blanks += [(said, said_in)] if said_in else []
            else:
                # A link that was broken stays broken, so that an erase hides no edit from `verify`.
                new = link(new, *parts) if link(old, *parts) == chain else chain
                chains.append((new, seq))
            old, done = chain, seq
        write_rows(connection, "REPLACE INTO events VALUES {values}", events)
        connection.executemany("UPDATE events SET chain = ? WHERE seq = ?", chains)
    observations = [_observation(said, source or 0) for said, source in dict(blanks).items()]
    sources = [_source(each) for (each,) in connection.execute("SELECT id FROM sources WHERE scope = ?", (scope,))]
    write_rows(connection, "REPLACE INTO observations VALUES {values}", [(*row, digest(row)) for row in observations])
    write_rows(connection, "REPLACE INTO sources VALUES {values}", [(*row, digest(row), None) for row in sources])
    connection.execute("DELETE FROM scopes WHERE id = ?", (scope,))


def _source(source: int) -> SourceRow:
    return SourceRow(source, ALL_SCOPES, None, None, 0, None, source, VACANT, None, RECORDED, None, b"")


def _observation(said: int, source: int) -> ObservationRow:
    return ObservationRow(said, source, None, 0, 0, None, "", None, None, None, 0.0, None, b"")


def _event(seq: int, source: int | None, said: int | None) -> EventRow:
    return EventRow(
        seq, ALL_SCOPES, None, 0, 0, None, VACANT, RECORDED, None, source, said, None, None, None, "", None, b""
    )
