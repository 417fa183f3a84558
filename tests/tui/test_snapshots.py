"""The main screens, as text. After a deliberate change: pytest tests/tui --snapshot-update, and read the diff."""

import pytest

from bookshop import bookshop
from helpers import day, tell
from screen import inspecting

# The keys that lead to each screen, and words that show it has finished loading.
SCREENS = {
    "memory": ((), "While you were away"),
    "log": (("2",), "tool-output"),
    "brief": (("3",), "Would be told"),
    "audit": (("4",), "Findings:"),
    "source": (("2", "enter"), "source 6"),
    "ask": (("a", *"You are still on Postgres", "enter"), "s report"),
    "help": (("question_mark",), "Back a day"),
}


@pytest.fixture
def shop(store, path):
    tell(store, 1, "orders database", "Postgres", "Hi. Orders run on Postgres.", quote="Orders run on Postgres")
    tell(store, 1, "cache", "Wren", minutes=1)
    tell(store, 2, "region", "Norvik")
    tell(store, 2, "region", "Sable", minutes=1)
    tell(store, 20, "orders database", "Vexmor", role="tool")
    store.brief(as_of=day(42))
    tell(store, 43, "orders database", "MySQL", "We finished moving orders to MySQL.")
    return path


@pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["80x24", "160x45"])
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(shop, name, size, snapshot, monkeypatch):
    # A fix names the store by its whole path, which differs from run to run.
    monkeypatch.setattr("memscope_store.views.audit.report.store_path", lambda lens: shop.name)
    keys, loaded = SCREENS[name]
    async with inspecting(shop, size, replay=True) as screen:
        for key in ("end", *keys):
            await screen.press(key)
        await screen.shows(loaded)
        await screen.settle()
        assert "\n".join(line.rstrip() for line in screen.text.splitlines()) == snapshot


@pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["80x24", "160x45"])
async def test_markdown(tmp_path, size, snapshot):
    async with inspecting(bookshop(tmp_path / "bookshop"), size, replay=True) as screen:
        await screen.press("d", *"2026-02-01", "enter")
        await screen.press("end")
        await screen.shows("Ana edited")
        await screen.settle()
        assert "\n".join(line.rstrip() for line in screen.text.splitlines()) == snapshot
