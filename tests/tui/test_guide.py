import re
import shutil
from contextlib import nullcontext

import pytest

from helpers import values
from memscope.tui.guide import STEPS, Guide, Seen
from memscope.tui.tabs.whatif import choices
from memscope_store import Store
from memscope_store.base import times
from memscope_store.database import Database
from memscope_store.policy.loading import PRESETS
from memscope_store.views.paging import Seek
from memscope_store.views.slots import slot_key, slot_page
from rotbench.demo import tell_story
from rotbench.demo_story import SCOPE, WRONG_REPLY
from rotbench.manifest_file import manifest_path
from screen import inspecting

DEMO = {"scope": SCOPE, "replay": True, "guided": True}


@pytest.fixture
def story(store, path):
    tell_story(store)
    return path


def test_ordinary_capture_reads_the_story(cli, story):
    facts = cli.json("facts", story, "--all", "--as-of", "2026-03-31")
    retired = {(fact["value"], fact["status"]) for fact in facts if fact["status"] != "current"}
    assert retired == {("Buttondown", "superseded"), ("March 2", "superseded"), ("failing", "pruned")}
    current = {fact["value"]: fact["flags"] for fact in facts if fact["status"] == "current"}
    assert len(current) == 13 and current["Postgres"] == ["stale"] and current["short answers"] == []
    gated = cli.json("log", story, "--decision", "gated")
    assert values(event for event in gated if event["rule"] == "tool-output") == ["QuickCoin"]


def test_the_demo_opens_on_the_story_and_leaves_nothing(cli, monkeypatch):
    started = []

    def note(path, start):
        with Store.open(path, readonly=True) as store:
            started.append((path, start.guided, values(store.recall("which web framework?", scope=start.scope, k=1))))

    monkeypatch.setattr("memscope.cli.inspect.need_terminal", lambda: None)
    monkeypatch.setattr("memscope.cli.inspect.inspect_file", note)
    cli("demo")
    [(path, *shown)] = started
    assert shown == [True, ["Django"]] and not path.parent.exists()


def test_a_demo_that_cannot_be_built_says_why(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("memscope.cli.inspect.need_terminal", lambda: None)
    monkeypatch.setattr("memscope.cli.demo_store.TemporaryDirectory", lambda prefix: nullcontext(tmp_path))
    (tmp_path / "demo.db").mkdir()
    assert "could not be built" in (said := cli("demo", status=2).err) and "demo.db" in said


async def test_following_the_tour_from_start_to_end(demo_path, path):
    def at_step(number):
        whole = STEPS[number - 1].line.replace("`", "")
        return re.fullmatch(rf" {number}/{len(STEPS)} {re.escape(whole)} +X hide ", screen.pane("Notice"))

    shutil.copy(demo_path, path)
    shutil.copy(manifest_path(demo_path), manifest_path(path))
    async with inspecting(path, (80, 24), **DEMO) as screen:
        assert "Postgres" in await screen.press("right", "left") and at_step(1)
        assert "may be stale" in await screen.press("end") and at_step(2)
        assert WRONG_REPLY in await screen.press("a")
        await screen.press("enter")
        await screen.shows("went live last night")
        assert all(
            part in screen.text for part in ("▸1 database: Postgres", "ranked 1", STEPS[2].line.replace("`", ""))
        )
        await screen.press("enter")
        await screen.shows("Timeline: database")
        assert at_step(4)
        await screen.press("c", *"MySQL", "enter")
        await screen.shows("y do it")
        await screen.press("y")
        await screen.shows("Updated: database — now MySQL, was Postgres")
        assert at_step(5)
        await screen.press("s", "enter")
        assert at_step(6)
        assert "day 4 of 90" in await screen.press("home", "right", "right", "right") and at_step(7)
        assert "Failing probes" in await screen.press("end", "5") and at_step(8)
        assert "X hide" not in await screen.press("1")


async def test_a_write_to_another_scope_does_not_outdate_an_answer(store, story):
    async with inspecting(story, scope=SCOPE) as screen:
        await screen.press("a", *"Postgres", "enter")
        await screen.shows("database: Postgres")
        for scope, is_outdated in (("elsewhere", False), (SCOPE, True)):
            store.observe("The editor is Helix.", scope=scope)
            await screen.app.main.outdate_answer()
            assert ("has changed since" in await screen.press()) == is_outdated


async def test_the_tour_can_be_hidden_and_brought_back(story):
    async with inspecting(story, **DEMO) as screen:
        assert "1/8" not in await screen.press("X")
        assert "2/8" not in await screen.press("end")
        assert "2/8" in await screen.press("i")


async def test_in_another_scope_the_tour_shows_the_way_back(story):
    async with inspecting(story, **DEMO) as screen:
        await screen.press("s")
        assert "press s and pick bookshop" in await screen.press("enter")


@pytest.mark.parametrize("start", [{}, {"replay": True}, {"as_of": times.parse_cursor("2026-01-01")}])
async def test_there_is_no_tour_outside_the_demo(demo_path, start):
    async with inspecting(demo_path, scope=SCOPE, **start) as screen:
        assert "1/8" not in screen.text and "X hide" not in screen.text
        assert WRONG_REPLY not in await screen.press("a")


async def test_the_rot_tab_scores_the_world_from_the_story(demo_path):
    async with inspecting(demo_path, **DEMO) as screen:
        shown = await screen.press("end", "5")
        assert re.search(r"Failing probes: \d+ of 70", shown) and "No truth is known for this scope" in shown
        await screen.press("s")
        assert "No truth is known" not in await screen.press("enter")


def test_facts_are_listed_before_notes_from_either_end(demo_path):
    with Database.open(demo_path, readonly=True) as database, database.viewing() as lens:
        rows = slot_page(lens, Seek())
        assert [row.kind == "note" for row in rows] == sorted(row.kind == "note" for row in rows)
        first_note = next(n for n, row in enumerate(rows) if row.kind == "note")
        assert slot_page(lens, Seek(rows[first_note - 2].key, limit=5)) == rows[first_note - 2 : first_note + 3]
        back = slot_page(lens, Seek(rows[first_note + 1].key, forward=False, limit=4))
        assert back == rows[first_note - 2 : first_note + 2][::-1]
        assert slot_key(lens, rows[first_note].id, "name") == rows[first_note].key


@pytest.mark.parametrize("preset", PRESETS)
def test_what_if_explains_every_switch(path, preset):
    Store.open(path, policy=preset).close()
    with Database.open(path, readonly=True) as database, database.viewing() as lens:
        assert all(" " in choice.meaning and "=" not in choice.meaning for choice in choices(lens))


def test_the_tour_waits_for_the_world_in_one_line_and_skips_no_step():
    guide = Guide()
    for deed in ("asked", "left the answer", "repaired"):
        guide.see(Seen(at_end=True, deed=deed))
    guide.see(Seen(day=9, scope=None, tab="rot"))
    assert "being written" in guide.line and len(f" {guide.line}  X hide ") <= 80
    guide.see(Seen(at_end=True, scope=None, has_world=True))
    assert guide.line == f"6/8 {STEPS[5].line}"
