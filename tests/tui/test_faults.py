"""Our own faults on other threads, and reads that end while the inspector is closing."""

import pytest

from helpers import tell
from memscope.tui.tabs import audit
from memscope_store.intake.opening import Opened
from screen import inspecting


@pytest.fixture
def small(store, path):
    tell(store, 1, "region", "Norvik")
    return path


def faulty(*_, **__):
    raise ValueError("someone's memory")


async def test_a_fault_in_following_is_located_and_following_goes_on(small, store, monkeypatch):
    async with inspecting(small, (200, 40)) as screen:
        with monkeypatch.context() as patch:
            patch.setattr(Opened, "refresh", faulty)
            assert "ValueError in memscope.tui.loader, line" in await screen.shows("New writes may not show")
        tell(store, 2, "region", "Sable")
        await screen.shows("Sable")
        (report,) = screen.app.main.loader.faults.values()
        assert "in faulty" in report and "ValueError: someone" not in report


async def test_a_fault_in_background_work_is_located(small, monkeypatch):
    monkeypatch.setattr(audit, "audit", faulty)
    async with inspecting(small, (200, 40)) as screen:
        await screen.press("4")
        assert "someone" not in await screen.shows("ValueError in memscope.tui.tabs.audit, line")


async def test_nothing_is_drawn_once_the_inspector_is_closing(small, monkeypatch):
    drawn = []
    async with inspecting(small) as screen:
        main = screen.app.main
        main._draw(lambda: drawn.append("open"))
        close_all = screen.app._close_all

        async def late_read():
            main._draw(lambda: drawn.append("closing"))
            await close_all()

        monkeypatch.setattr(screen.app, "_close_all", late_read)
    assert drawn == ["open"]
