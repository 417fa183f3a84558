"""Rejected options, which are filed in a slot of their own beside the one that they are about."""

from bisect import bisect_right
from sqlite3 import Cursor
from typing import NamedTuple

from memscope_store.model.turns import fold
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.lens import HOLDS, Lens


class RejectedCounts(NamedTuple):
    current: int = 0
    stale: int = 0


def is_rejected(alias: str) -> str:
    """Worded as the index `rejections` is, or SQLite could not use that."""
    return f"({alias}.key GLOB '*{REJECTED}')"


def rejected_beside(lens: Lens, slot: int, name: str) -> int | None:
    sql = """
    SELECT id FROM slots WHERE scope = (SELECT scope FROM slots WHERE id = :slot) AND key = :key
    AND known_from <= :until
    """
    found: int | None = lens.scalar(sql, slot=slot, key=fold(name + REJECTED))
    return found


def count_rejected(lens: Lens) -> RejectedCounts:
    return RejectedCounts(*map(int, _versions(lens, "count(*), total(v.stale_at <= :now)", HOLDS).fetchone()))


def rejected_at(lens: Lens, instants: list[int]) -> list[RejectedCounts]:
    """As `count_rejected`, at each of these times."""
    spans = _versions(lens, "v.known_from, v.known_to, max(v.known_from, v.stale_at)", "v.known_from <= :until")
    held, stale = [], []
    for start, end, stale_from in spans:
        held.append((start, end))
        if stale_from is not None and stale_from < end:
            stale.append((stale_from, end))
    return list(map(RejectedCounts, _covering(held, instants), _covering(stale, instants)))


def _covering(spans: list[tuple[int, int]], instants: list[int]) -> list[int]:
    starts, ends = sorted(start for start, _ in spans), sorted(end for _, end in spans)
    return [bisect_right(starts, instant) - bisect_right(ends, instant) for instant in instants]


def _versions(lens: Lens, columns: str, when: str) -> Cursor:
    sql = f"""
    SELECT {columns} FROM slots s INDEXED BY rejections CROSS JOIN versions v ON v.slot = s.id
    WHERE {is_rejected("s")} AND {lens.in_scope("s")} AND {when}
    """
    return lens.rows(sql)
