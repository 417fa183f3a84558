"""What-if and repairs, by key."""

from helpers import jsonl, on_disk, tell, turn, values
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
        await screen.press("r")
        await screen.shows("never changes")
