"""What the inspector does before its first frame, and what it leaves until after."""

import asyncio
import sys
from importlib.util import find_spec

from bench.terminal import Terminal

from memscope_store.views import ages
from screen import inspecting

# The real command, which says what it has loaded once it has drawn.
_UP_TO_THE_FIRST_FRAME = """
import os, sys
from textual.app import App
from memscope.cli import main

def drawn(app):
    open(os.environ["LOADED"], "w").write(" ".join(sys.modules))
    os.write(1, b"first frame")
    App.post_display_hook = lambda app: None

App.post_display_hook = drawn
main()
"""
HEAVY = """
numpy sqlite_utils markdown_it pygments yaml watchfiles typer.rich_utils rotbench.driver
memscope_store.store memscope_store.capture memscope_store.formats.records memscope_store.write memscope_store.repair
memscope_store.intake.ingest memscope_store.views.audit memscope_store.views.why
memscope.tui.tabs.lines memscope.tui.tabs.log memscope.tui.tabs.brief memscope.tui.plotted memscope.tui.screens.ask
"""


def test_the_first_frame_of_a_store_loads_nothing_heavy(cli, path, tmp_path):
    cli.ingest(path, {"text": "The queue is Pika.", "at": "2026-01-01T09:00:00Z", "scope": "shop"})
    options = "--as-of", "2026-01-02", "--scope", "shop", "--slot", "queue"
    command = [sys.executable, "-c", _UP_TO_THE_FIRST_FRAME, "open", path, *options]
    with Terminal(command, {"HOME": str(tmp_path), "LOADED": str(tmp_path / "loaded")}) as terminal:
        terminal.wait(terminal.started, lambda text: "first frame" in text)
    loaded = set((tmp_path / "loaded").read_text().split())
    assert {"typer", "memscope.tui.tabs.memory"} <= loaded
    # A module that has moved would never be found among those loaded.
    assert [name for name in HEAVY.split() if not find_spec(name)] == []
    assert [name for name in HEAVY.split() if name in loaded] == []
    assert "pydantic" not in loaded


async def test_a_large_store_is_put_in_order_of_age_unasked(demo_path, monkeypatch):
    monkeypatch.setattr(ages, "FEW_SLOTS", 0)
    async with inspecting(demo_path) as screen, asyncio.timeout(60):
        kept = screen.app.main.loader.opened.database.kept
        while not kept.ages:
            await asyncio.sleep(0.01)
        assert "by oldest" in await screen.press("o", "o")
