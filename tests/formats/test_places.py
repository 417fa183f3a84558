from pathlib import Path

import pytest

from helpers import turn
from memscope.tui.screens.chooser import Chooser
from memscope_store.formats.places import find_stores
from outside import claude_line, engram, engram_row, lines, mem0_history, mem0_row, table
from screen import Driver


@pytest.fixture(autouse=True)
def nothing_moved(monkeypatch, tmp_path):
    for name in ("MEM0_DIR", "CLAUDE_MEM_DATA_DIR", "MEMORY_FILE_PATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ENGRAM_DATA_DIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def stores(cli, tmp_path):
    (Path.home() / ".mem0").mkdir()
    mem0_history(Path.home() / ".mem0/history.db", mem0_row("m", "ADD", 1, "A"))
    lines(Path.home() / ".claude/projects/-code-shop/s.jsonl", claude_line(1, "user", "Hi"))
    engram(tmp_path / "engram.db", engram_row(1, "t", "A", 1))
    table(tmp_path / "orders.db", "orders", [{"id": 1}])
    cli.ingest(tmp_path / "ours.db", turn(1, "queue", "Kafka"))


def test_each_store_is_found_once(cli, stores):
    assert sorted(found.format for found in find_stores()) == ["Claude Code", "engram", "mem0", "memscope"]
    listed = cli("open")
    assert "history.db" in listed.out and "memscope demo" in listed.err


async def test_the_chooser_gives_the_store_that_was_picked(stores):
    async with Chooser(found := find_stores()).run_test(size=(80, 24)) as pilot:
        assert "~/.mem0/history.db" in Driver(pilot).text
        await pilot.press("j", "enter")
    assert pilot.app.return_value == found[1].path


async def test_with_no_store_the_demo_is_one_key_away():
    async with Chooser(find_stores()).run_test(size=(80, 24)) as pilot:
        assert "No store was found" in Driver(pilot).text
        await pilot.press("enter")
    assert pilot.app.return_value == "demo"
