"""Conflicts, the mark and rejected options in the Memory tab."""

import re
import threading

import pytest

from helpers import day, tell
from memscope.tui import comparing
from memscope_store.views.conflicts import at_cursor
from outside import mem0_history, mem0_row
from screen import inspecting

SIZES = [(80, 24), (160, 45)]


@pytest.fixture
def mem0(tmp_path):
    return mem0_history(
        tmp_path / "history.db",
        mem0_row("a", "ADD", 1, "The shop is hosted in Oslo"),
        mem0_row("b", "ADD", 2, "Is allergic to peanuts"),
        mem0_row("c", "ADD", 4, "The shop is hosted in Lisbon"),
    )


@pytest.fixture
def moved(store, path):
    tell(store, 1, "database", "Postgres")
    tell(store, 1, "cache", "Wren")
    tell(store, 5, "cache", "Wren", retract=True)
    tell(store, 7, "queue", "Pika")
    tell(store, 9, "database", "MySQL")
    return path


@pytest.mark.parametrize("size", SIZES)
async def test_an_outside_conflict_is_counted_marked_and_shown_from_either_side(mem0, size):
    async with inspecting(mem0, size) as screen:
        await screen.shows("≠ 1 conflict")
        await screen.press("slash", *"is:conflict", "enter")
        slots = screen.pane("SlotList")
        assert re.search(r"(?s)Lisbon +≠ later.*Oslo +≠ earlier", slots) and "peanuts" not in slots
        for key in ("g", "j"):
            await screen.press(key)
            assert re.search(r"(?s)Jan 01.*Oslo.*Jan 04.*Lisbon", screen.pane("Timeline"))
            assert re.search(r"(?s)earlier 2026-01-01 .*Oslo.*later +2026-01-04 .*Lisbon", screen.pane("WhyPane"))
        assert screen.app.main.memory.decision().value == "The shop is hosted in Oslo"


async def test_a_narrow_list_keeps_the_words_that_differ(tmp_path):
    rows = [
        mem0_row(city, "ADD", number, f"The Lanternfish staging cluster is hosted in {city}")
        for number, city in enumerate(["Oslo", "Lisbon"], 1)
    ]
    async with inspecting(mem0_history(tmp_path / "history.db", *rows), (80, 24)) as screen:
        await screen.shows("≠ 1 conflict")
        assert re.search(r"(?s)The Lanternfish.*… Lisbon.*… Oslo", screen.pane("SlotList"))


async def test_keys_do_not_wait_for_the_search_and_no_conflict_comes_from_the_future(mem0, monkeypatch):
    allowed, find = threading.Event(), at_cursor.OutsideConflicts.find
    monkeypatch.setattr(at_cursor.OutsideConflicts, "find", lambda *args: allowed.wait(60) and find(*args))
    async with inspecting(mem0) as screen:
        assert "Looking for conflicts" in await screen.press("slash", *"is:conflict", "enter")
        allowed.set()
        await screen.shows("≠ 1 conflict")
        allowed.clear()
        earlier = await screen.press("escape", "left")
        assert "Oslo" in earlier and "≠" not in earlier and "Lisbon" not in earlier
        assert "≠ 1 conflict" in await screen.press("right")
        allowed.set()


async def test_a_conflict_goes_when_the_owner_deletes_one_side(mem0):
    async with inspecting(mem0) as screen:
        await screen.shows("≠ 1 conflict")
        mem0_history(mem0, mem0_row("a", "DELETE", 5, old="The shop is hosted in Oslo"))
        await screen.shows("pruned")
        await screen.press("slash", *"is:conflict", "enter")
        assert "≠" not in await screen.shows("Nothing matches")


async def test_a_native_store_shows_its_contests_without_a_search(store, path, monkeypatch):
    searches = []
    monkeypatch.setattr(at_cursor.OutsideConflicts, "find", lambda *args: searches.append(args) or [])
    tell(store, 1, "cache", "Wren")
    tell(store, 1, "region", "Oslo")
    tell(store, 1, "region", "Lisbon", minutes=1)
    async with inspecting(path, (80, 24)) as screen:
        await screen.press("slash", *"is:conflict", "enter")
        assert "2 contested" in screen.pane("StatusBar") and "Wren" not in screen.pane("SlotList")
        await screen.press("tab", "tab", "z")
        assert "The later “Lisbon” contests the earlier “Oslo”" in screen.text
    assert searches == []


async def test_a_doubt_and_then_a_replacement_join_two_slots(store, path):
    store.observe("I drive a Subaru to work.", session="s1", at=day(1))
    store.observe("I take the tram to work these days.", session="s2", at=day(5))
    async with inspecting(path, (160, 45)) as screen:
        assert "1 outdated?" in screen.pane("StatusBar")
        await screen.press("slash", *"is:conflict", "enter")
        assert "? later" in screen.pane("SlotList") and "Subaru" in screen.pane("SlotList")
        await screen.press("escape", "slash", *"tram", "enter")
        assert "Subaru" in screen.pane("Timeline")
        assert re.search(r"(?s)earlier.*Subaru.*✓ hash.*later.*tram.*✓ hash", screen.pane("WhyPane"))
        await screen.press("escape", "slash", *"subaru", "enter", "u")
        await screen.shows("superseded")
        await screen.press("slash", *"tram", "enter")
        assert re.search(r"superseded .*Subaru", screen.pane("Timeline"))
        assert "outdated?" not in screen.pane("StatusBar")


@pytest.mark.parametrize("size", SIZES)
async def test_the_mark_compares_two_days_until_it_is_cleared(moved, size):
    async with inspecting(moved, size) as screen:
        assert "This day is marked" in await screen.press("home", "m")
        await screen.press("end")
        assert re.search("◆.*●", screen.pane("Scrubber"))
        compared = screen.pane("MirrorList")
        assert "2026-01-01 to ● 2026-01-09" in compared and "1 added, 1 changed, 1 gone" in compared
        assert re.search(r"(?s)changed.*Postgres → MySQL.*added.*Pika.*gone.*Wren", compared)
        await screen.press("shift+tab", "G", "enter")
        assert "Wren no longer holds" in screen.pane("WhyPane")
        cleared = await screen.press("m")
        assert "While you were away" in cleared and "◆" not in cleared


async def test_looking_back_from_the_mark_enter_goes_forward_to_the_decision_and_esc_returns(moved):
    async with inspecting(moved) as screen:
        await screen.press("m", "home")
        assert re.search(r"(?s)back to.*MySQL → Postgres.*gone.*Pika.*added.*Wren", screen.pane("MirrorList"))
        await screen.press("shift+tab", "j", "enter")
        assert "2026-01-07" in screen.pane("StatusBar") and "The queue is Pika." in screen.pane("WhyPane")
        await screen.press("escape")
        assert "2026-01-01" in screen.pane("StatusBar")


async def test_a_long_span_is_compared_in_the_background(moved, monkeypatch):
    allowed, compare = threading.Event(), comparing.compare
    monkeypatch.setattr(comparing, "_FEW_DECISIONS", 1)
    async with inspecting(moved) as screen:
        await screen.press("home", "m")
        monkeypatch.setattr(comparing, "compare", lambda *args: allowed.wait(60) and compare(*args, most=2))
        assert "Comparing…" in await screen.press("end")
        allowed.set()
        await screen.shows("1 added, 1 changed, 1 gone · 2 listed")


async def test_rejected_options_leave_the_list_and_stay_in_reach(store, path):
    tell(store, 1, "queue", "Pika")
    tell(store, 2, "queue", "Kafka", "We rejected Kafka as too heavy.", rejected=True)
    async with inspecting(path, (160, 45)) as screen:
        assert "1 current  1 rejected" in screen.pane("StatusBar")
        assert "Kafka" not in screen.pane("SlotList") and "1 rejected hidden" in screen.pane("SlotList")
        assert re.search(r"rejected +We rejected Kafka", screen.pane("Timeline"))
        assert "too heavy" in screen.pane("WhyPane")
        await screen.press("slash", *"is:rejected", "enter")
        assert "Kafka" in screen.pane("SlotList") and "Pika" not in screen.pane("SlotList")
    async with inspecting(path, slot="queue (rejected)") as screen:
        assert "Timeline: queue (rejected)" in screen.text
