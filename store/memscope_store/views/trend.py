"""How the counts of a store have moved, day by day, up to the cursor."""

import math
from collections import Counter
from datetime import date, datetime, timedelta

from memscope_store.base import times
from memscope_store.views.lens import Lens
from memscope_store.views.overview import Counts, counts, counts_at, log_span
from memscope_store.views.rejected import count_rejected, rejected_at

_MOST_DAYS = 240


def trend(lens: Lens, most: int = _MOST_DAYS) -> list[tuple[date, Counts]]:
    """Counts at the end of each day, or of every few days in a long log. The last are those at the cursor.

    As in the inspector's header, rejected options are neither current nor stale.
    """
    if not (span := log_span(lens)) or span[0] > lens.until:
        return []
    first, last = times.local_day(span[0]), times.local_day(span[1] if lens.as_of is None else lens.as_of)
    length = (last - first).days
    days = [first + timedelta(n) for n in range(0, length, math.ceil(length / (most - 1)) or 1)]
    # Days may have passed since the log ended, and the facts that went stale in them are not that day's.
    ended = lens.as_of is None and lens.now > times.day_end(last)
    ends = [times.day_end(day) for day in days + [last] * ended]
    series = list(zip(counts_at(lens, ends), rejected_at(lens, ends), strict=True))
    if not ended:
        series.append((counts(lens), count_rejected(lens)))
    return [
        (day, held._replace(current=held.current - rejected.current, stale=max(held.stale - rejected.stale, 0)))
        for day, (held, rejected) in zip([*days, last], series, strict=True)
    ]


def churn(lens: Lens) -> Counter[date]:
    """How many lines of Markdown were added, edited or removed on each day that had any. An edit counts once."""
    sql = f"""
    SELECT known_at, count(*) FROM events e
    WHERE {lens.in_scope("e")} AND known_at BETWEEN 1 AND :until AND decision IN ('accepted', 'pruned')
    GROUP BY known_at ORDER BY known_at
    """
    days = Counter[date]()
    for at, changes in lens.rows(sql):
        days[times.local_day(at)] += changes
    return days


def next_active_day(lens: Lens) -> date | None:
    """The first day after the cursor on which anything was decided."""
    sql = f"SELECT min(known_at) FROM events e WHERE {lens.in_scope('e')} AND known_at > :until AND decision NOT NULL"
    return times.local_day(at) if (at := lens.scalar(sql)) else None


def was_wrong(since: datetime | None, lens: Lens) -> bool:
    """Whether one of today's findings held at the cursor. One with no date is known to hold only today."""
    return lens.as_of is None or (since is not None and since <= times.to_datetime(lens.as_of))
