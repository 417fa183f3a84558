"""Which recorded policy was in force."""

import sqlite3

from memscope_store.base.times import FOREVER
from memscope_store.log.rows import ALL_SCOPES, unpack
from memscope_store.policy.loading import recorded_policy
from memscope_store.policy.values import Policy

_POLICIES = "FROM events WHERE decision IS NULL AND rule = 'policy' AND scope = ?"


def policy_at(connection: sqlite3.Connection, scope: int, known_at: int = FOREVER) -> Policy:
    """A scope starts under the store's policy of that moment, and logs each later change at its own clock."""
    seq = FOREVER
    if scope != ALL_SCOPES:
        sql = f"SELECT evidence {_POLICIES} AND known_at <= ? ORDER BY known_at DESC, seq DESC LIMIT 1"
        if change := connection.execute(sql, (scope, known_at)).fetchone():
            seq = unpack(change[0])["seq"]
        elif first := connection.execute(
            "SELECT seq FROM events WHERE scope = ? ORDER BY known_at, seq LIMIT 1", (scope,)
        ).fetchone():
            seq = first[0]
    return store_policy(connection, seq)


def store_policy(connection: sqlite3.Connection, seq: int) -> Policy:
    """The store's own policy at a log position."""
    sql = f"SELECT evidence {_POLICIES} AND seq <= ? ORDER BY known_at DESC, seq DESC LIMIT 1"
    row = connection.execute(sql, (ALL_SCOPES, seq)).fetchone()
    return recorded_policy(row[0]) if row else Policy()
