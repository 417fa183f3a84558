"""Days whose midnight is skipped or repeated, and days that never were."""

import time
from datetime import date

import pytest

from helpers import values
from memscope_store.base import times
from screen import inspecting


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    return move_to


@pytest.mark.parametrize(
    ("name", "day", "next_day_starts"),
    [
        ("America/Santiago", "2026-09-05", "2026-09-06T04:00Z"),
        ("America/Santiago", "2026-04-04", "2026-04-05T04:00Z"),
        ("America/Havana", "2026-03-07", "2026-03-08T05:00Z"),
        ("America/Havana", "2026-10-31", "2026-11-01T04:00Z"),
        ("Asia/Beirut", "2026-03-28", "2026-03-28T22:00Z"),
        ("Asia/Beirut", "2026-10-24", "2026-10-24T22:00Z"),
        ("Atlantic/Azores", "2026-03-28", "2026-03-29T01:00Z"),
        ("Atlantic/Azores", "2026-10-24", "2026-10-25T00:00Z"),
        ("Pacific/Apia", "2011-12-29", "2011-12-30T10:00Z"),
        ("Pacific/Apia", "2011-12-30", "2011-12-30T10:00Z"),
    ],
)
def test_a_day_ends_where_the_next_starts(zone, name, day, next_day_starts):
    zone(name)
    assert times.parse_cursor(day) == times.parse_instant(next_day_starts) - 1
    assert times.local_day(times.parse_cursor(day) + 1) > date.fromisoformat(day)


def test_as_of_and_since_keep_the_last_hour(zone, store):
    zone("America/Santiago")
    store.observe("The deadline is March.", at="2026-09-01")
    store.observe("The deadline is May.", at="2026-09-05T23:30-04:00")
    assert values(store.facts(as_of="2026-09-05")) == values(store.facts(as_of="2026-09-06T00:10")) == ["May"]
    assert store.mirror(since="2026-09-05") == []


async def test_the_cursor_steps_over_a_day_that_never_was(zone, store, path):
    zone("Pacific/Apia")
    store.observe("The deadline is March.", at="2011-12-29T12:00-10:00")
    store.observe("The deadline is May.", at="2012-01-02T12:00+14:00")
    async with inspecting(path) as screen:
        for keys, day in ((("home", "right"), date(2011, 12, 31)), (("left",), date(2011, 12, 29))):
            await screen.press(*keys)
            assert screen.app.main.cursor.day == day
