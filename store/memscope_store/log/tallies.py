"""Counts by quarter hour, which is the finest step that any time zone's midnight needs."""

import sqlite3
from collections import defaultdict

from memscope_store.log.rows import ALL_SCOPES
from memscope_store.model.state import Held
from memscope_store.times import HOUR

QUARTER = HOUR // 4
CURRENT, STALE, CONTESTED, GATED, DECISIONS, CHANGES = range(6)

_ADD = """
INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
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
        totals: dict[int, list[int]] = {}
        for (_, quarter), row in self._pending.items():
            total = totals.get(quarter)
            totals[quarter] = [a + b for a, b in zip(total, row, strict=True)] if total else row
        rows += [(ALL_SCOPES, quarter, *row) for quarter, row in totals.items() if any(row)]
        connection.executemany(_ADD, rows)
        self._pending.clear()
