"""The views behind the Memory tab: conflicts, the comparison of two days, and rejected options."""

import pytest

from helpers import day, tell
from memscope_store.base import times
from memscope_store.intake.opening import Opened
from memscope_store.views import slots
from memscope_store.views.audit.conflicts import conflicting_pairs
from memscope_store.views.compare import compare
from memscope_store.views.conflicts import at_cursor
from memscope_store.views.conflicts.at_cursor import OutsideConflicts
from memscope_store.views.conflicts.recorded import ConflictMap
from memscope_store.views.events import event_by_seq
from memscope_store.views.facts import list_facts
from memscope_store.views.paging import Seek
from memscope_store.views.rejected import count_rejected
from outside import mem0_history, mem0_row


def end_of(number):
    return times.day_end(day(number).date())


@pytest.fixture
def mem0(tmp_path):
    rows = [
        mem0_row("a", "ADD", 1, "The shop is hosted in Oslo"),
        mem0_row("b", "ADD", 2, "Stand-up is at 09:30"),
        mem0_row("c", "ADD", 4, "The shop is hosted in Lisbon"),
        mem0_row("d", "ADD", 5, "Stand-up is at 10:00"),
        mem0_row("e", "ADD", 6, "The shop is hosted in Dublin"),
        mem0_row("c", "DELETE", 8, old="The shop is hosted in Lisbon"),
        mem0_row("b", "DELETE", 9, old="Stand-up is at 09:30"),
    ]
    with Opened(mem0_history(tmp_path / "history.db", *rows)) as opened:
        yield opened.database


@pytest.mark.parametrize("days", [range(1, 11), range(10, 0, -1)])
def test_reused_answers_are_the_audits_on_every_day(mem0, days):
    finder, counts = OutsideConflicts(), {}
    for number in days:
        with mem0.viewing(end_of(number)) as lens:
            found = [each.conflict for each in finder.find(lens)]
            pairs = {(older.id, newer.id) for older, newer, _ in conflicting_pairs(lens)}
        assert {(each.earlier.fact, each.later.fact) for each in found} == pairs
        counts[number] = ConflictMap(found).count
    assert [counts[number] for number in range(1, 11)] == [0, 0, 0, 1, 2, 2, 2, 2, 1, 1]


def test_stepping_back_over_days_that_only_added_weighs_nothing_again(mem0, monkeypatch):
    weighed, relations, finder = [], at_cursor.relations, OutsideConflicts()
    monkeypatch.setattr(at_cursor, "relations", lambda survey: weighed.append(1) or relations(survey))
    for number in (7, 6, 5, 4, 3, 2, 1, 7):
        with mem0.viewing(end_of(number)) as lens:
            finder.find(lens)
    assert len(weighed) == 1


@pytest.fixture
def lived(store, path):
    tell(store, 1, "database", "Postgres")
    tell(store, 1, "cache", "Wren")
    tell(store, 1, "region", "Oslo")
    tell(store, 1, "languages", "Go", kind="many")
    tell(store, 3, "region", "Lisbon")
    tell(store, 4, "database", "MySQL")
    tell(store, 5, "region", "Oslo")
    tell(store, 6, "cache", "Wren", retract=True)
    tell(store, 7, "languages", "Rust", kind="many")
    tell(store, 7, "queue", "Kafka", role="tool")
    tell(store, 8, "dentist", "Aalto", scope="home")
    with Opened(path) as opened:
        yield opened.database


def test_a_comparison_is_net_and_reads_both_ways(lived):
    with lived.viewing(end_of(8), "default") as lens:
        forward = compare(lens, end_of(2)).rows
        decisions = [event_by_seq(lens, row.seq) for row in forward]
    with lived.viewing(end_of(2), "default") as lens:
        backward = compare(lens, end_of(8)).rows
    assert [row.line for row in forward] == [
        "Added: languages — Rust",
        "Gone: cache — Wren",
        "Changed: database — Postgres → MySQL",
    ]
    assert [(event.decision, event.value) for event in decisions] == [
        ("accepted", "Rust"),
        ("pruned", "Wren"),
        ("accepted", "MySQL"),
    ]
    assert [row.kind for row in backward] == ["gone", "added", "changed"]
    assert [(row.now, row.was, row.seq) for row in backward] == [(row.was, row.now, row.seq) for row in forward]


def test_a_bounded_comparison_still_counts_everything(lived):
    with lived.viewing() as lens:
        found = compare(lens, end_of(2), most=1)
    assert [row.slot for row in found.rows] == ["dentist"]
    assert found.counts == {"added": 2, "changed": 1, "gone": 1}


def test_a_comparison_names_the_slots_whose_facts_differ_in_a_whole_world(demo_path):
    def held(lens):
        return {(fact.slot_id, fact.value if isinstance(fact.value, str) else fact.id) for fact in list_facts(lens)}

    with Opened(demo_path) as opened:
        with opened.database.viewing(end_of(20)) as lens:
            before = held(lens)
        with opened.database.viewing(end_of(70)) as lens:
            after, found = held(lens), compare(lens, end_of(20))
    assert {row.slot_id for row in found.rows} == {slot for slot, _ in before ^ after} != set()


@pytest.mark.parametrize("many_slots", [False, True])
def test_rejected_options_are_listed_only_when_asked_for(store, path, monkeypatch, many_slots):
    if many_slots:
        monkeypatch.setattr(slots, "_COMMON", 1)
    tell(store, 1, "queue", "Pika")
    tell(store, 2, "queue", "Kafka", "We rejected Kafka.", rejected=True)
    with Opened(path) as opened, opened.database.viewing() as lens:

        def names(needle="", **more):
            return [row.name for row in slots.slot_page(lens, Seek(), "recent", needle, **more)]

        assert names() == names("is:current") == names("!is:rejected") == ["queue"]
        assert names("is:rejected") == names("kafka") == ["queue (rejected)"]
        assert names(selected=slots.slots_named(lens, "queue (rejected)")[0]) == ["queue (rejected)", "queue"]


def test_rejected_options_are_counted_as_of_the_cursor_and_as_they_arrive(store, path):
    tell(store, 1, "queue", "Pika")
    tell(store, 2, "queue", "Kafka", rejected=True)
    with Opened(path) as opened:

        def count(*cursor):
            with opened.database.viewing(*cursor) as lens:
                return count_rejected(lens).current

        assert (count(end_of(1)), count()) == (0, 1)
        tell(store, 3, "dentist", "Aalto", rejected=True, scope="home")
        assert (count(), count(None, "home")) == (2, 1)
