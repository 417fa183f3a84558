"""Random keys, clicks and resizes."""

import random
import shutil

import pytest

from helpers import tell
from memscope.cli import main
from memscope.tui.app import Inspector
from memscope.tui.keys import LIST_KEYS, OTHER_KEYS, SCREEN_KEYS
from memscope.tui.widgets.slot_list import SlotList
from memscope_store.intake.opening import Opened
from outside import mem0_history, mem0_row
from screen import inspecting

KEYS = [key.keys.split(",")[0] for key in (*SCREEN_KEYS, *LIST_KEYS, *OTHER_KEYS) if key.keys != "q"]
KEYS += ["enter", "escape", "tab", "left_square_bracket", "X", "backspace"] * 3
SIZES = [(80, 24), (160, 45), (120, 34), (40, 12), (12, 5), (2, 2), (250, 20)]


async def run_wild(path, seed, steps):
    chance = random.Random(seed)
    async with inspecting(path, replay=seed % 2) as screen:
        for _ in range(steps):
            width, height = screen.app.size
            if (roll := chance.random()) < 0.06:
                await screen.pilot.resize_terminal(*chance.choice(SIZES))
            elif roll < 0.2:
                await screen.pilot.click(
                    offset=(chance.randrange(width), chance.randrange(height)), times=chance.randint(1, 2)
                )
            else:
                # In a burst, as from a key that is held down: nothing waits for the screen in between.
                for key in chance.choices(KEYS, k=chance.choice([1, 1, 4])):
                    screen.app.simulate_key(key)
                await screen.pilot.pause(0.01)
            if not screen.app.is_running:
                break
        assert not screen.app.return_code


@pytest.mark.parametrize("seed", range(2))
async def test_the_demo(demo_path, path, seed):
    await run_wild(shutil.copy(demo_path, path), seed, 120)


async def test_an_empty_store(store, path):
    await run_wild(path, 2, 80)


async def test_an_outside_store(path):
    mem0_history(path, mem0_row("a", "ADD", 1, "Lives in Leeds"), mem0_row("b", "ADD", 9, "Lives in Porto"))
    await run_wild(path, 4, 80)


async def test_a_crash_report_prints_no_memory_text(store, path, monkeypatch, capsys):
    def broken(self, row, width, palette):
        raise ValueError(row.facts[0].value)

    tell(store, 1, "clinic", "Harrowgate")
    monkeypatch.setattr(SlotList, "_draw_row", broken)
    with Opened(path) as opened, pytest.raises(ValueError, match="Harrowgate"):
        async with (app := Inspector(opened)).run_test() as pilot:
            while app.is_running and not app.return_code:
                await pilot.pause(0.02)
    report = "".join(capsys.readouterr())
    assert "fault of its own (ValueError)" in report
    assert "Harrowgate" not in report


def test_nor_does_a_commands(store, path, monkeypatch, capsys):
    def broken(facts, *_, **__):
        raise KeyError(next(facts).value)

    tell(store, 1, "clinic", "Harrowgate")
    monkeypatch.setattr("memscope.cli.tables.print_facts", broken)
    monkeypatch.setattr("sys.argv", ["memscope", "facts", str(path)])
    with pytest.raises(SystemExit, match="70"):
        main()
    report = capsys.readouterr().err
    assert "fault of its own (KeyError)" in report
    assert "Harrowgate" not in report
