"""Rejected options, which are filed in a slot of their own beside the one that they are about."""

import json
from typing import NamedTuple

from memscope_store.model.turns import fold
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.lens import HOLDS, Lens


class RejectedCounts(NamedTuple):
    current: int = 0
    stale: int = 0


def is_rejected(alias: str) -> str:
    return f"substr({alias}.key, -{len(REJECTED)}) = '{REJECTED}'"


def rejected_beside(lens: Lens, slot: int, name: str) -> int | None:
    sql = """
    SELECT id FROM slots WHERE scope = (SELECT scope FROM slots WHERE id = :slot) AND key = :key
    AND known_from <= :until
    """
    found: int | None = lens.scalar(sql, slot=slot, key=fold(name + REJECTED))
    return found


class RejectedTally:
    """Counts them again and again, and looks at each slot's key only once."""

    def __init__(self) -> None:
        self._connection: object = None
        self._slots: list[int] = []
        self._last_seen = 0

    def count(self, lens: Lens) -> RejectedCounts:
        last = lens.scalar("SELECT coalesce(max(id), 0) FROM slots")
        # A replaced file comes on a new connection.
        if lens.connection is not self._connection or last < self._last_seen:
            self._connection, self._slots, self._last_seen = lens.connection, [], 0
        sql = f"SELECT id FROM slots s WHERE id > :seen AND {is_rejected('s')}"
        self._slots += [slot for (slot,) in lens.rows(sql, seen=self._last_seen)]
        self._last_seen = last
        sql = f"""
        SELECT count(*), total(v.stale_at <= :now) FROM json_each(:slots) listed
        CROSS JOIN slots s ON s.id = listed.value CROSS JOIN versions v ON v.slot = s.id
        WHERE {is_rejected("s")} AND {lens.in_scope("s")} AND {HOLDS}
        """
        return RejectedCounts(*map(int, lens.rows(sql, slots=json.dumps(self._slots)).fetchone()))
