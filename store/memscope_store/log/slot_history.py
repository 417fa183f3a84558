"""What a repair needs to know of a slot's past. All of it reads, so a preview can use it too."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection

from memscope_store.log.rows import ObservationRow, columns
from memscope_store.log.slots import HELD_COLUMNS
from memscope_store.model.state import Held
from memscope_store.rules.repairs import Past


def observation_row(connection: sqlite3.Connection, observation: int) -> ObservationRow | None:
    row = connection.execute(
        f"SELECT {columns(ObservationRow)} FROM observations WHERE id = ?", (observation,)
    ).fetchone()
    return ObservationRow._make(row) if row else None


def slot_history(connection: sqlite3.Connection, slot: int) -> list[Past]:
    sql = """
    SELECT seq, decision, rule, fact, observation, value, (SELECT role FROM sources WHERE id = source),
           json_extract(evidence, '$.newer')
    FROM events WHERE slot = ? ORDER BY seq
    """
    return list(map(Past._make, connection.execute(sql, (slot,))))


def slot_variant(connection: sqlite3.Connection, slot: int) -> str:
    return str(connection.execute("SELECT variant FROM slots WHERE id = ?", (slot,)).fetchone()[0])


def last_standing(connection: sqlite3.Connection, slot: int, fact: int, without: Collection[int] = ()) -> Held | None:
    """A fact's last version that owes nothing to the observations in `without`."""
    sql = f"SELECT {HELD_COLUMNS} FROM versions WHERE slot = ? AND fact = ? ORDER BY from_seq DESC"
    versions = map(Held._make, connection.execute(sql, (slot, fact)).fetchall())
    found = next((held for held in versions if held.observation not in without), None)
    return found._replace(disputed_by=None) if found and found.disputed_by in without else found


def session_observations(connection: sqlite3.Connection, scope: int, session: str) -> dict[int | None, set[int]]:
    """By slot, and under None those about no slot."""
    sql = """
    WITH turns AS MATERIALIZED (SELECT id, known_at FROM sources WHERE scope = ?1 AND session = ?2)
    SELECT slot, observation FROM events WHERE scope = ?1 AND +source IN (SELECT id FROM turns)
    AND known_at BETWEEN (SELECT min(known_at) FROM turns) AND (SELECT max(known_at) FROM turns)
    """
    found: defaultdict[int | None, set[int]] = defaultdict(set)
    for slot, observation in connection.execute(sql, (scope, session)):
        found[slot].add(observation)
    return found


def source_scope(connection: sqlite3.Connection, source: int) -> int:
    return int(connection.execute("SELECT scope FROM sources WHERE id = ?", (source,)).fetchone()[0])


def users_turns_in(connection: sqlite3.Connection, scope: int, session: str) -> int:
    sql = "SELECT count(*) FROM sources WHERE scope = ? AND session = ? AND role = 'user'"
    return int(connection.execute(sql, (scope, session)).fetchone()[0])


def session_scopes(connection: sqlite3.Connection, session: str) -> list[str]:
    sql = (
        "SELECT name FROM scopes c WHERE EXISTS (SELECT 1 FROM sources WHERE scope = c.id AND session = ?) ORDER BY id"
    )
    return [name for (name,) in connection.execute(sql, (session,))]
