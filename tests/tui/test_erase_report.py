from helpers import tell
from screen import inspecting


async def test_what_an_erase_leaves_is_shown_before_it_and_after(store, path):
    tell(store, 1, "home town", "Harrowgate")
    tell(store, 2, "clinic", "Harrowgate")
    async with inspecting(path) as screen:
        await screen.press("r")
        await screen.shows("Erase the slot")
        await screen.press(*"erase slot", "enter")
        await screen.shows("This will remain")
        await screen.press("X")
        assert "same words as their own" in await screen.shows("Erased, but this remains")
        assert "this remains" not in await screen.press("escape")
