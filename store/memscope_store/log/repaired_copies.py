"""What people have done to the copies of outside memories, and where those copies are filed."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from memscope_store.log.rows import unpack
from memscope_store.model.turns import ERASED

# In the evidence of an erasure: the fingerprints of the outside memories that it took.
PRINTS = "prints"
# And the turn and byte span of each value that it took.
PLACES = "places"
_INPUTS = "FROM events INDEXED BY inputs_by_rule WHERE decision IS NULL AND rule = ?"


def erased_prints(connection: sqlite3.Connection) -> dict[str, dict[int, set[str]]]:
    """For each scope that has had an erasure, the digests by their number of words."""
    found: dict[str, dict[int, set[str]]] = {}
    sql = f"SELECT (SELECT name FROM scopes WHERE id = scope), evidence {_INPUTS}"
    for scope, evidence in connection.execute(sql, ("erase",)):
        prints = found.setdefault(scope, defaultdict(set))
        for count, digest in unpack(evidence).get(PRINTS, ()):
            prints[count].add(digest)
    return found


def erased_places(connection: sqlite3.Connection) -> dict[bytes, list[tuple[int, int]]]:
    """By the identity of each turn that an erasure rewrote, where it stated an erased value."""
    spans: dict[int, list[tuple[int, int]]] = {}
    for (packed,) in connection.execute(f"SELECT evidence {_INPUTS}", ("erase",)):
        evidence = unpack(packed)
        spans |= {row: spans.get(row, []) for table, row, _ in evidence["digests"] if table == "source"}
        for source, start, end in evidence.get(PLACES, ()):
            spans.setdefault(source, []).append((start, end))
    sql = "SELECT identity, id FROM sources WHERE identity IS NOT NULL AND id IN (SELECT value FROM json_each(?))"
    return {identity: spans[source] for identity, source in connection.execute(sql, (json.dumps(list(spans)),))}


def erased_copies(connection: sqlite3.Connection) -> dict[str, str]:
    """The scope of each outside memory that was erased whole, by its outside id."""
    sql = """
    SELECT variant, (SELECT name FROM scopes WHERE id = s.scope) FROM slots s WHERE name = ?1 AND instr(variant, ':')
    AND NOT EXISTS (SELECT 1 FROM versions WHERE slot = s.id AND value != ?1)
    """
    return dict(connection.execute(sql, (ERASED,)))


def repaired_copies(connection: sqlite3.Connection) -> list[int]:
    if not connection.execute(f"SELECT 1 {_INPUTS}", ("repair",)).fetchone():
        return []
    sql = """
    SELECT DISTINCT slot FROM events e WHERE slot IS NOT NULL AND (observation IS NULL OR rule = 'stated')
    AND instr((SELECT variant FROM slots WHERE id = e.slot), ':')
    """
    return [slot for (slot,) in connection.execute(sql)]


def values_in(connection: sqlite3.Connection, scope: str) -> Iterator[str]:
    sql = """
    SELECT s.name || ' ' || v.value FROM slots s CROSS JOIN versions v ON v.slot = s.id
    WHERE s.scope = (SELECT id FROM scopes WHERE name = ?)
    """
    return (text for (text,) in connection.execute(sql, (scope,)) if text)
