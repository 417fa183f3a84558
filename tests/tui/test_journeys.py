import re

import pytest

from helpers import day, sql, tell, turn
from memscope_store import Store
from memscope_store.base import times
from rotbench.world import build_world
from screen import inspecting


@pytest.fixture
def moved(store, path):
    tell(store, 1, "orders database", "Postgres", "Hi. Orders run on Postgres.", quote="Orders run on Postgres")
    tell(store, 1, "cache", "Wren", minutes=1)
    tell(store, 20, "orders database", "Vexmor", role="tool")
    tell(store, 43, "orders database", "MySQL", "We finished moving orders to MySQL.")
    store.observe("Noted, thank you.", role="assistant", session="day 43", at=day(43, 1))
    return path


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_opening_shows_the_mirror_the_slots_and_a_reason(moved, size):
    async with inspecting(moved, size) as screen:
        assert "2026-02-12" in screen.pane("StatusBar")
        assert "Updated: orders database — now MySQL, was Postgres." in screen.pane("MirrorList")
        assert re.search(r"cache +Wren +may be stale", screen.pane("SlotList"))
        assert "The cache is Wren." in screen.pane("WhyPane")


async def test_auditing_a_supersession_leads_to_the_verbatim_bytes(moved):
    async with inspecting(moved, slot="Orders  Database") as screen:
        assert re.search(r"gated +Vexmor +tool +tool-output", screen.pane("Timeline"))
        why = screen.pane("WhyPane")
        assert "Postgres was replaced by MySQL" in why and "bytes 4-26 ✓ hash" in why
        assert "Hi. Orders run on Postgres." in why and "We finished moving orders to MySQL." in why
        assert "Noted, thank you." in await screen.press("enter")
        assert "57 65 20 66 69 6e" in await screen.press("b")
        assert "Hi. Orders run on Postgres." in await screen.press("b", "tab")
        assert "While you were away" in await screen.press("escape")


async def test_stepping_through_a_world_never_shows_the_future(demo_path):
    first_said = {}
    for truth in build_world().truths:
        for change in truth.history:
            first_said.setdefault(change.value, change.at.date())
    async with inspecting(demo_path, (160, 45), replay=True) as screen:
        assert "2026-01-01  day 1 of 90" in screen.text
        for key, number in [("right", 2), ("L", 9), ("end", 90), ("left", 89), ("home", 1), ("right", 2)]:
            for shown in (await screen.press(key), await screen.press("2")):
                assert f"{day(number):%Y-%m-%d}" in shown
                assert [
                    value for value, said in first_said.items() if said > day(number).date() and value in shown
                ] == []
            await screen.press("1")
        assert "Updated: " in screen.pane("MirrorList") and "↷" in screen.pane("SlotList")


async def test_play_runs_to_the_end_and_shows_the_change(store, path):
    for number, value in enumerate(["Kafka", "Pika", "Tern"], 1):
        tell(store, number, "queue", value)
    tell(store, 1, "cache", "Wren")
    async with inspecting(path, replay=True) as screen:
        await screen.press("plus", "plus", "space")
        assert "Pika was replaced by Tern" in await screen.shows("live")


async def test_jumps_to_a_change_a_date_and_a_point_on_the_scrubber(moved):
    async with inspecting(moved) as screen:
        assert "2026-01-15" in await screen.press("d", *"2026-01-15", "enter")
        assert "Postgres was replaced by MySQL" in await screen.press("e")
        await screen.pilot.click("Scrubber", offset=(0, 0))
        assert "2026-01-01" in await screen.press()


async def test_enter_on_a_mirror_line_goes_to_its_decision_and_esc_comes_back(moved):
    async with inspecting(moved) as screen:
        assert "Timeline: orders database" in await screen.press("shift+tab", "enter")
        assert "Timeline: cache" in await screen.press("escape")


async def test_filter_sort_and_scope(moved, store):
    tell(store, 2, "dentist", "Aalto", scope="home")
    async with inspecting(moved) as screen:
        await screen.press("slash", *"mysq", "enter")
        assert "MySQL" in screen.pane("SlotList") and "Wren" not in screen.text
        assert "Nothing matches" in await screen.press("left")
        await screen.press("escape", "end", "o")
        assert re.search(r"(?s)orders database.*dentist.*cache", screen.pane("SlotList"))
        shown = await screen.press("s", *"home", "enter")
        assert "Aalto" in shown and "MySQL" not in shown


@pytest.mark.parametrize("needle", ["gated role:tool", "rule:tool-output", "vexm"])
async def test_the_log_filters(moved, needle):
    async with inspecting(moved) as screen:
        await screen.press("2")
        await screen.press("slash", *needle, "enter")
        assert "Vexmor" in screen.pane("LogList") and "MySQL" not in screen.pane("LogList")


async def test_a_live_write_appears_and_moves_nothing(moved, store):
    async with inspecting(moved, slot="cache") as screen:
        tell(store, 44, "broker", "Dunlin")
        tell(store, 45, "cache", "Tern")
        await screen.shows("Tern")
        assert "2026-02-14" in screen.text and "Timeline: cache" in screen.text
        assert "The first value for this slot" in screen.pane("WhyPane")


async def test_a_second_visit_starts_where_the_first_ended(moved, store):
    async with inspecting(moved):
        pass
    tell(store, 44, "cache", "Tern")
    async with inspecting(moved) as screen:
        assert "now Tern" in screen.pane("MirrorList") and "now MySQL" not in screen.text


async def test_help_is_searchable_and_the_palette_runs_commands(moved):
    async with inspecting(moved) as screen:
        shown = await screen.press("question_mark", *"week")
        assert "Back a week" in shown and "Pick a scope" not in shown
        await screen.press("escape", "ctrl+p", *"first day")
        await screen.shows("Go to the first day")
        await screen.press("enter")
        await screen.shows("day 1 of 43")


async def test_copy_gives_the_original_and_the_theme_switches(moved):
    async with inspecting(moved) as screen:
        await screen.press("y", "t")
        assert (screen.app.clipboard, screen.app.current_theme.dark) == ("Wren", False)


async def test_a_long_list_pages_to_both_ends(cli, path):
    cli.ingest(path, *(turn(1, f"slot {n:03}", f"v{n}") for n in range(300)))
    async with inspecting(path, (80, 24)) as screen:
        assert "Timeline: slot 299" in await screen.press("G")
        assert "Timeline: slot 293" in await screen.press("pageup", "k")
        assert "Timeline: slot 001" in await screen.press("g", "j")


async def test_stored_text_is_only_text(store, path):
    hostile = "[/x][b\x1b]0;t\x07\u202e"
    tell(store, 1, hostile, hostile, scope=hostile, session=hostile)
    async with inspecting(path) as screen:
        for keys in ([], ["y"], ["enter"], ["escape", "s"], ["escape", "2"]):
            shown = await screen.press(*keys)
            assert "[/x][b␛]0;t␇‹U+202E›" in shown and not set(shown) & set("\x1b\x07\u202e")


async def test_an_edited_source_fails_its_hash_on_screen(moved):
    sql(moved, "UPDATE sources SET body = CAST('The cache is Tern.' AS BLOB) WHERE id = 2")
    async with inspecting(moved) as screen:
        assert "HASH MISMATCH" in screen.pane("WhyPane")


async def test_an_empty_view_says_why(moved, tmp_path):
    Store.open(tmp_path / "empty.db").close()
    async with inspecting(tmp_path / "empty.db") as screen:
        assert "Nothing has been stored yet" in await screen.press("left", "space", "enter", "e")
    async with inspecting(moved, as_of=times.parse_cursor("2025-06-01")) as screen:
        assert "Nothing was known yet" in screen.text
