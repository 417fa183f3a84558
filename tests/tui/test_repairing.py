"""What-if and repairs, by key."""

import pytest

from helpers import day, jsonl, on_disk, tell, turn, values
from links import note
from rotbench.manifest import Manifest, write_manifest
from screen import inspecting


def moved(store):
    tell(store, 1, "region", "Norvik")
    tell(store, 9, "region", "Sable")


async def test_what_if_shows_both_runs_at_the_cursor_and_keeps_up(store, path):
    moved(store)
    async with inspecting(path) as screen:
        await screen.press("w", *"ware", "enter")
        text = await screen.shows("1 slot would differ")
        assert "Norvik / Sable" in text
        assert "Sable takes over from Norvik" in text
        assert "A further value" in text
        await screen.press("left")
        assert "Sable" not in await screen.shows("No slot would differ")
        await screen.press("end")
        tell(store, 10, "region", "Tarn")
        await screen.shows("Sable / Norvik / Tarn")
        assert "Timeline: region" in await screen.press("enter")


async def test_a_repair_is_previewed_and_writes_only_when_confirmed(store, path):
    moved(store)
    async with inspecting(path) as screen:
        for answer, held in (("escape", "Sable"), ("y", "Norvik")):
            await screen.press("r")
            await screen.shows("Revert: bring back Norvik")
            await screen.press("enter")
            await screen.shows("Sable was taken back by a repair")
            await screen.press(answer)
            await screen.shows("The repair is in the log" if answer == "y" else "Timeline")
            assert values(store.facts()) == [held]
        await screen.shows("Norvik is current again")


async def test_erasing_warns_and_takes_its_own_key(store, path):
    moved(store)
    async with inspecting(path) as screen:
        await screen.press("r")
        await screen.shows("Erase the slot")
        await screen.press(*"erase slot", "enter")
        await screen.shows("cannot be undone")
        assert "cannot be undone" in await screen.press("y")
        await screen.press("X")
        await screen.shows("The repair is in the log")
        assert "Norvik" not in await screen.press()
        assert not on_disk(path.parent, "norvik")


async def test_another_programs_file_cannot_be_repaired(tmp_path):
    (file := tmp_path / "turns.jsonl").write_text(jsonl([turn(1, "cache", "Wren")]))
    async with inspecting(file) as screen:
        await screen.press("c")
        await screen.shows("never changes")


def doubted(store, path):
    tell(store, 1, "database", "Postgres")
    (old,) = store.facts()
    note(path, 9, "MySQL went live last night.", doubts=old)
    return old


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.parametrize(("key", "told", "stays"), [("u", "Retired as outdated", False), ("x", "is dismissed", True)])
async def test_one_key_accepts_or_dismisses_a_suspicion(store, path, size, key, told, stays):
    old = doubted(store, path)
    async with inspecting(path, size) as screen:
        await screen.press("/", *"is:outdated", "enter")
        assert "outdated" in screen.pane("SlotList").splitlines()[1]
        assert "MySQL" not in screen.pane("SlotList")
        assert "? suspected" in screen.pane("Timeline")
        assert "u accept as outdated  x dismiss" in screen.pane("KeyHints")
        await screen.press(key)
        await screen.shows(told)
        assert "x dismiss" not in await screen.press()
    assert [fact.outdated_by for fact in store.facts() if fact.id == old.id] == [None] * stays


async def test_the_menu_offers_both_and_the_keys_leave_other_facts_alone(store, path):
    old = doubted(store, path)
    moved(store)
    async with inspecting(path, slot="region") as screen:
        await screen.press("u")
        await screen.shows("Select a fact that is possibly outdated")
    async with inspecting(path, slot=old.slot) as screen:
        await screen.press("r")
        assert "Dismiss:" in await screen.shows("Accept:")


@pytest.mark.parametrize("keys", [["c"], ["r", *"set the", "enter"]], ids=["key", "menu"])
async def test_the_right_value_can_be_typed(store, path, keys):
    moved(store)
    async with inspecting(path) as screen:
        await screen.press(keys[0])
        await screen.shows("Set the right value")
        await screen.press(*keys[1:])
        await screen.shows("Type it")
        await screen.press(*"Tarn", "enter")
        await screen.shows("Sable was replaced by Tarn")
        assert values(store.facts()) == ["Sable"]
        await screen.press("y")
        await screen.shows("The repair is in the log")
    assert values(store.facts()) == ["Tarn"]


async def test_a_repair_in_a_kept_world_is_dated_where_its_log_ends(store, path):
    moved(store)
    write_manifest(path, Manifest(seed=2, days=20))
    async with inspecting(path) as screen:
        await screen.press("r")
        await screen.shows("Revert: bring back Norvik")
        await screen.press("enter")
        await screen.shows("Sable was taken back by a repair")
        await screen.press("y")
        await screen.shows("The repair is in the log")
        await screen.settle()
        assert f"{day(9).date()}  day 9 of 9" in screen.pane("StatusBar")
