"""Counts by quarter hour, which is the finest step that any time zone's midnight needs."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable

from memscope_store.base.times import HOUR
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.model.state import Held

QUARTER = HOUR // 4
# Each run of this many quarters has a row of its own too, so that a sum over years reads few rows.
BLOCK = 128
CURRENT, STALE, CONTESTED, GATED, DECISIONS, CHANGES = range(6)

# A scope, how many quarters a row spans, and the first of them.
_Key = tuple[int, int, int]
_ADD = """
INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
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
        rows = {(scope, 1, quarter): row for (scope, quarter), row in self._pending.items()}
        rows |= _merged(rows, lambda scope, span, quarter: (scope, BLOCK, quarter - quarter % BLOCK))
        rows |= _merged(rows, lambda scope, span, quarter: (ALL_SCOPES, span, quarter))
        connection.executemany(_ADD, [(*key, *row) for key, row in rows.items() if any(row)])
        self._pending.clear()


def _merged(rows: dict[_Key, list[int]], wider: Callable[[int, int, int], _Key]) -> dict[_Key, list[int]]:
    groups: defaultdict[_Key, list[list[int]]] = defaultdict(list)
    for key, row in rows.items():
        groups[wider(*key)].append(row)
    return {key: list(map(sum, zip(*group, strict=True))) if group[1:] else group[0] for key, group in groups.items()}
