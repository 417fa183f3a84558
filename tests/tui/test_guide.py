import re
import shutil

import pytest

from helpers import values
from memscope.tui.guide import STEPS
from memscope_store import Store
from memscope_store.base import times
from rotbench.demo import tell_story
from rotbench.demo_story import SCOPE, WRONG_SENTENCE
from screen import inspecting

DEMO = {"scope": SCOPE, "replay": True, "guided": True}


@pytest.fixture
def story(store, path):
    tell_story(store)
    return path


def test_ordinary_capture_reads_the_story(cli, story):
    facts = cli.json("facts", story, "--all", "--as-of", "2026-03-31")
    retired = {(fact["value"], fact["status"]) for fact in facts if fact["status"] != "current"}
    assert retired == {("Postgres", "superseded"), ("March 2", "superseded"), ("failing", "pruned")}
    current = {fact["value"]: fact["flags"] for fact in facts if fact["status"] == "current"}
    assert len(current) == 12 and current["MySQL"] == current["short answers"] == current["Stripe"] == []
    gated = cli.json("log", story, "--decision", "gated")
    assert values(event for event in gated if event["rule"] == "tool-output") == ["QuickCoin"]


def test_the_demo_opens_on_the_story_with_its_tour(cli, monkeypatch, demo_path):
    started = []

    def note(path, start):
        with Store.open(path, readonly=True) as store:
            started.append((start.guided, values(store.recall("which database?", scope=start.scope, record=False))))

    monkeypatch.setattr("memscope.cli.inspect._build", lambda path, seed: shutil.copy(demo_path, path))
    monkeypatch.setattr("memscope.cli.inspect.need_terminal", lambda: None)
    monkeypatch.setattr("memscope.cli.inspect.inspect_file", note)
    cli("demo")
    assert started == [(True, ["MySQL"])]


async def test_following_the_tour_from_start_to_end(demo_path):
    def at_step(number):
        whole = STEPS[number - 1].line.replace("`", "")
        return re.fullmatch(rf" {number}/{len(STEPS)} {re.escape(whole)} +X hide ", screen.pane("Notice"))

    async with inspecting(demo_path, (80, 24), **DEMO) as screen:
        assert "Postgres" in await screen.press("right", "left") and at_step(1)
        assert "now MySQL" in await screen.press("end") and at_step(2)
        assert WRONG_SENTENCE in await screen.press("a")
        await screen.press("enter")
        await screen.shows("MySQL")
        await screen.press("enter")
        await screen.shows("Timeline: database")
        assert at_step(3)
        assert "We moved the database from Postgres to MySQL." in await screen.press("enter")
        await screen.press("escape")
        assert at_step(4)
        await screen.press("w")
        await screen.press("enter")
        await screen.shows("Postgres / MySQL")
        assert at_step(5)
        assert "QuickCoin" in await screen.press("2") and at_step(6)
        assert "↺ recall" in await screen.press("3", "tab", "G") and at_step(7)
        await screen.press("s")
        assert "X hide" not in await screen.press("enter")


async def test_the_tour_can_be_hidden_and_brought_back(story):
    async with inspecting(story, **DEMO) as screen:
        assert "1/7" not in await screen.press("X")
        assert "2/7" not in await screen.press("end")
        assert "2/7" in await screen.press("i")


async def test_in_another_scope_the_tour_shows_the_way_back(story):
    async with inspecting(story, **DEMO) as screen:
        await screen.press("s")
        assert "press s and pick bookshop" in await screen.press("enter")


@pytest.mark.parametrize("start", [{}, {"replay": True}, {"as_of": times.parse_cursor("2026-01-01")}])
async def test_there_is_no_tour_outside_the_demo(demo_path, start):
    async with inspecting(demo_path, scope=SCOPE, **start) as screen:
        assert "1/7" not in screen.text and "X hide" not in screen.text
        assert WRONG_SENTENCE not in await screen.press("a")


async def test_the_rot_tab_scores_the_world_from_the_story(demo_path):
    async with inspecting(demo_path, **DEMO) as screen:
        shown = await screen.press("end", "5")
        assert re.search(r"Failing probes: \d+ of 70", shown) and "No truth is known for this scope" in shown
        await screen.press("s")
        assert "No truth is known" not in await screen.press("enter")
