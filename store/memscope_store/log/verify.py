"""Check the chain, the receipts and the projections, and name what is wrong."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from hashlib import sha256
from itertools import islice, zip_longest

from memscope_store.base.errors import MemscopeError
from memscope_store.base.progress import Progress, unwatched
from memscope_store.log.connection import connect, transaction
from memscope_store.log.entries import Entry, entries
from memscope_store.log.projections import WORD_INDEXES
from memscope_store.log.rebuild import rebuild
from memscope_store.log.rows import GENESIS, Row, digest, link, unpack

_MOST_PROBLEMS = 50
_MEND = "`memscope verify --rebuild` mends it"
COMPARED = {
    "slots": "SELECT * FROM slots ORDER BY id",
    "versions": "SELECT * FROM versions ORDER BY slot, fact, from_seq",
    "uses": "SELECT * FROM uses ORDER BY slot, fact, known_at, seq",
    # Whether a change that cancels out leaves a row depends on where batches ended.
    "tallies": "SELECT * FROM tallies WHERE current OR stale OR contested OR gated OR decisions OR changes "
    "ORDER BY scope, span, quarter",
    **{table: f"SELECT term, doc FROM temp.{table}_terms" for table in WORD_INDEXES},
}


def log_problems(connection: sqlite3.Connection, progress: Progress = unwatched) -> list[str]:
    return list(islice(_log_problems(connection, progress), _MOST_PROBLEMS))


def file_problems(connection: sqlite3.Connection) -> list[str]:
    rows = connection.execute("PRAGMA integrity_check(5)").fetchall()
    return [f"the SQLite file is damaged: {row[0]}" for row in rows if row[0] != "ok"]


def projection_problems(connection: sqlite3.Connection, progress: Progress = unwatched) -> list[str]:
    with closing(connect("")) as scratch, transaction(scratch):
        scratch.execute("PRAGMA cache_size = -65536")
        rebuild(connection, scratch, progress)
        return [problem for table in COMPARED if (problem := _difference(table, connection, scratch))]


def _log_problems(connection: sqlite3.Connection, progress: Progress) -> Iterator[str]:
    total = connection.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
    rewritten = _erasures(connection)
    chain, seq = GENESIS, 0
    last = {"source": 0, "observation": 0}
    counts = dict.fromkeys(last, 0)
    for entry in entries(connection):
        event = entry.event
        if event.seq != seq + 1:
            yield f"event {seq + 1} is missing" + (
                f", and so are those up to {event.seq - 1}" if event.seq > seq + 2 else ""
            )
        elif not _is_linked(chain, entry):
            yield f"the chain breaks at event {event.seq}: it, its observation, its source or its scope was replaced"
        chain, seq = entry.chain, event.seq
        if not _is_intact(event, rewritten.get(("event", seq), entry.event_digest)):
            yield f"event {seq} was edited"
        for name, wanted, row, own in (
            ("source", event.source, entry.source, entry.source_digest),
            ("observation", event.observation, entry.said, entry.said_digest),
        ):
            if wanted is not None and row is None:
                yield f"{name} {wanted} of event {seq} is missing"
            elif row and row.id > last[name]:
                last[name] = row.id
                counts[name] += 1
                if not _is_intact(row, rewritten.get((name, row.id), own)):
                    yield f"{name} {row.id} was edited"
                elif problem := (_source_problem(entry) if name == "source" else _span_problem(entry)):
                    yield problem
        if seq % 5000 == 0:
            progress("Verifying", seq, total)
    for name, count in counts.items():
        if extra := connection.execute(f"SELECT count(*) FROM {name}s").fetchone()[0] - count:
            yield f"{extra} {name} row(s) belong to no event: rows were added, or the end of the log was cut off"


def _erasures(connection: sqlite3.Connection) -> dict[tuple[str, int], bytes]:
    """The digests that erasures gave to the rows they blanked. The erasures' own rows are checked like any other."""
    rewritten = {}
    sql = "SELECT evidence FROM events WHERE decision IS NULL AND rule = 'erase' ORDER BY seq"
    for (evidence,) in connection.execute(sql):
        try:
            for name, row_id, new_digest in unpack(evidence)["digests"]:
                rewritten[name, row_id] = bytes.fromhex(new_digest)
        except (ValueError, KeyError, TypeError):
            continue
    return rewritten


def _is_linked(chain: bytes, entry: Entry) -> bool:
    if (entry.event.source and not entry.source) or (entry.event.observation and not entry.said):
        return True  # The missing row is reported by name.
    try:
        parts = entry.event_digest, entry.said_digest or b"", entry.source_digest or b""
        return link(chain, *parts, entry.scope_name) == entry.chain
    except (TypeError, AttributeError):
        return False


def _is_intact(row: Row, expected: bytes | None) -> bool:
    try:
        return digest(row) == expected
    except (TypeError, AttributeError):
        return False


def _source_problem(entry: Entry) -> str | None:
    assert entry.source
    if (None if entry.body is None else sha256(entry.body).digest()) != entry.source.sha256:
        return f"source {entry.source.id} was edited: its bytes do not match their SHA-256"
    return None


def _span_problem(entry: Entry) -> str | None:
    assert entry.said
    if entry.body is not None and not 0 <= entry.said.start <= entry.said.end <= len(entry.body):
        return f"the receipt of observation {entry.said.id} lies outside source {entry.said.source}"
    return None


def rows_of(connection: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    """A projection's rows, in a form that does not depend on how they were batched."""
    if table in WORD_INDEXES:
        connection.execute(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{table}_terms USING fts5vocab (main, {table}, instance)"
        )
    return connection.execute(COMPARED[table])


def _difference(table: str, live: sqlite3.Connection, rebuilt: sqlite3.Connection) -> str | None:
    try:
        with closing(rows_of(live, table)) as ours, closing(rows_of(rebuilt, table)) as theirs:
            pairs = zip_longest(ours, theirs)
            if ours.description != theirs.description:
                return f"projection {table} has other columns than it should; {_MEND}"
            row = next((found or wanted for found, wanted in pairs if found != wanted), None)
    except (sqlite3.DatabaseError, MemscopeError) as error:
        return f"projection {table} cannot be read ({error}); {_MEND}"
    if row is None:
        return None
    place = "" if table in WORD_INDEXES or table == "tallies" else f", first at slot {row[0]}"
    return f"projection {table} differs from the log{place}; {_MEND}"
