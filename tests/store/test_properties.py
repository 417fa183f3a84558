"""What must hold for any history."""

import pytest

from helpers import day
from histories import history
from memscope_store import Store
from memscope_store.base import times
from memscope_store.base.times import parse_cursor
from memscope_store.database import Database
from memscope_store.formats.records import Contents
from memscope_store.intake.ingest import ingest
from memscope_store.model.answers import plain
from memscope_store.turns.parsing import parse_turn
from memscope_store.verifying import verify
from memscope_store.views import events, facts, mirror, overview, slots, why
from memscope_store.views.paging import Seek

SEEDS = range(25)


def fed(turns):
    database = Database.scratch()
    for item in turns:
        Store(database).observe(**item)
    return database


def known_by(turns, instant):
    clocks = {}
    for item in turns:
        clocks[item["scope"]] = max(clocks.get(item["scope"], 0), times.parse_instant(item["at"]))
        if clocks[item["scope"]] <= instant:
            yield item


def without_ids(value):
    """Row ids count other scopes' later turns too."""
    if isinstance(value, dict):
        return {
            k: without_ids(v) for k, v in value.items() if k not in ("id", "seq", "slot_id", "fact", "source", "key")
        }
    return [without_ids(item) for item in value] if isinstance(value, list) else value


def everything(lens):
    return without_ids(
        plain(
            [
                facts.list_facts(lens, retired=True),
                events.list_events(lens),
                mirror.changes(lens, lens.now - 20 * times.DAY),
                overview.counts(lens),
                why.why(lens, "the queue is Wren"),
                [slots.slot_page(lens, Seek(), order) for order in slots.ORDERS],
            ]
        )
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_state_as_of_a_time_is_that_of_a_store_fed_only_that_prefix(seed):
    turns = history(seed)
    whole = fed(turns)
    moments = [times.day_end(day(n).date()) for n in (3, 40, 100)] + [times.parse_instant(turns[50]["at"])]
    for instant in moments:
        prefix = fed(known_by(turns, instant))
        for scope in "ab":
            with whole.viewing(instant, scope) as past, prefix.viewing(None, scope, now=instant) as present:
                assert everything(past) == everything(present)


@pytest.mark.parametrize("seed", SEEDS)
def test_rebuilt_projections_equal_the_live_ones(seed):
    assert verify(fed(history(seed))) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_tallies_equal_a_count_of_the_facts(seed):
    database = fed(history(seed))
    for number in range(1, 200, 13):
        with database.viewing(times.day_end(day(number).date())) as lens:
            flags = [fact.flags for fact in facts.list_facts(lens)]
            gated = sum(event.decision == "gated" for event in events.list_events(lens))
            marked = [sum(flag in of_fact for of_fact in flags) for flag in ("stale", "contested")]
            assert overview.counts(lens) == (len(flags), *marked, gated)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_batch_decides_as_single_turns_do(seed):
    turns = history(seed, late=0)
    batched = Database.scratch()
    ingest(batched, [Contents("turns", turns=[("line", parse_turn(item)) for item in reversed(turns)])])
    with batched.viewing(now=times.now()) as left, fed(turns).viewing(now=left.now) as right:
        assert everything(left) == everything(right)


@pytest.mark.parametrize("needle", ["", "o", "e r", "!a"])
@pytest.mark.parametrize("order", ["name", "recent"])
def test_the_shortcuts_for_many_slots_list_the_same_rows(demo_path, monkeypatch, order, needle):
    def listed(lens):
        first = slots.slot_page(lens, Seek(limit=9), order, needle)
        seeks = Seek(first[-1].key, inclusive=False), Seek(first[-1].key, forward=False), Seek(forward=False, limit=5)
        return first, [slots.slot_page(lens, seek, order, needle) for seek in seeks]

    with Database.open(demo_path, readonly=True) as database:
        with database.viewing(parse_cursor("2026-02-20", "")) as lens:
            usual = listed(lens)
        monkeypatch.setattr(slots, "_COMMON", 1)
        with database.viewing(lens.as_of) as lens:
            assert listed(lens) == usual
