"""Counts by quarter hour, which is the finest step that any time zone's midnight needs."""

import sqlite3
from collections import defaultdict

from memscope_store.base.times import HOUR
from memscope_store.log.connection import write_rows
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.model.state import Held

QUARTER = HOUR // 4
# Each run of this many quarters has a row of its own too, so that a sum over years reads few rows.
BLOCK = 128
CURRENT, STALE, CONTESTED, GATED, DECISIONS, CHANGES = range(6)
# A turn such as "Done." is logged as gated under this rule, but nothing was refused, so it is not counted.
NOTHING_SAID = "not-durable"

# Each change goes to four rows: of its quarter and of its block, in its own scope and in all scopes together.
_ADD = f"""
INSERT INTO tallies
SELECT coalesce(wider.scope, column1), span, column2 - column2 % span,
       column3, column4, column5, column6, column7, column8
FROM ({{changes}}) CROSS JOIN (
    SELECT NULL AS scope, 1 AS span UNION ALL VALUES (NULL, {BLOCK}), ({ALL_SCOPES}, 1), ({ALL_SCOPES}, {BLOCK})
) wider WHERE true ON CONFLICT DO UPDATE SET
    current = current + excluded.current, stale = stale + excluded.stale, contested = contested + excluded.contested,
    gated = gated + excluded.gated, decisions = decisions + excluded.decisions, changes = changes + excluded.changes
"""


class Tallies:
    """Each row holds the change within its quarter hour, so a count as of any time is one sum."""

    def __init__(self) -> None:
        self._pending: defaultdict[tuple[int, int], list[int]] = defaultdict(lambda: [0] * 6)

    def at(self, scope: int, instant: int) -> list[int]:
        return self._pending[scope, instant // QUARTER]

    def count(self, scope: int, held: Held, instant: int, sign: int) -> None:
        """Add a fact from `instant` on, or take it away. It turns stale by itself, in a later row."""
        row = self._pending[scope, instant // QUARTER]
        row[CURRENT] += sign
        if held.rivalled or held.disputed_by:
            row[CONTESTED] += sign
        if held.stale_at is not None:
            self._pending[scope, max(held.stale_at, instant) // QUARTER][STALE] += sign

    def flush(self, connection: sqlite3.Connection) -> None:
        rows = [(*key, *row) for key, row in self._pending.items() if any(row)]
        write_rows(connection, _ADD.format(changes="VALUES {values}"), rows)
        self._pending.clear()


def count_new_facts(connection: sqlite3.Connection, table: str) -> None:
    """For each row of the table, one decision and the uncontested fact that it began."""
    changes = f"""
    SELECT scope AS column1, known_at / {QUARTER} AS column2,
           1 AS column3, 0 AS column4, 0 AS column5, 0 AS column6, 1 AS column7, 0 AS column8 FROM {table}
    UNION ALL SELECT scope, max(stale_at, known_at) / {QUARTER}, 0, 1, 0, 0, 0, 0 FROM {table} WHERE stale_at
    """
    connection.execute(_ADD.format(changes=changes))
