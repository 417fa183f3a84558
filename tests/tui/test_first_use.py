"""What a newcomer meets first: the help, a picker, lines that moved or went, and quitting in mid-search."""

import re
import threading

import pytest

from bookshop import bookshop, git
from helpers import tell
from memscope.tui.screens import ask
from memscope.tui.widgets.reply import ReplyBox
from memscope_store.base.errors import StoreError
from screen import inspecting

SEEDING = "Seed a local database with `scripts/seed.sh`."


@pytest.fixture
def project(tmp_path):
    return bookshop(tmp_path / "bookshop")


def flowing(text):
    return " ".join(text.split())


@pytest.mark.parametrize("command", [(), ("why",)])
def test_the_help_gives_a_flag_no_value(cli, command):
    shown = cli(*command, "--help").out
    assert "--help" in shown
    assert "<bool>" not in shown


def test_a_missing_file_of_checks_says_how_to_start_one(cli, project):
    assert "[[expect]]" in cli("check", project, project / "checks.toml", status=2).err


def test_a_removed_line_is_neither_contradicted_nor_shown_as_what_holds_now(cli, project):
    shown = cli("why", project, SEEDING).out
    assert f"1 {SEEDING} removed" in flowing(shown)
    assert re.search(r"Removed on \S+ by Ben", flowing(shown))
    assert "says otherwise" not in shown and "No receipt" not in shown


def test_an_edited_line_leads_to_its_wording_today(cli, project):
    assert "now We deploy on Fly.io. 2026-01-09 · CLAUDE.md:6" in flowing(
        cli("why", project, "We deploy on Heroku.").out
    )


def test_a_line_that_stands_is_not_also_called_gone(cli, project):
    git(project, "rm", "web/CLAUDE.md")
    git(project, "commit", "-m", "Drop the storefront", number=44)
    with (project / "CLAUDE.md").open("a") as file:
        file.write("- On each page of the shop, every cover image needs alt text.\n")
    git(project, "commit", "-am", "Keep the alt text", number=50)
    shown = cli("why", project, "Thanks for asking. Every cover image needs alt text.").out
    assert "In memory" in shown and "Not from memory" not in shown


def test_a_moved_line_is_placed_once_and_keeps_the_commit_that_wrote_it(cli, project):
    git(project, "mv", "web/CLAUDE.md", "web/AGENTS.md")
    git(project, "commit", "-m", "Rename", number=44)
    shown = flowing(cli("why", project, "Every cover image needs alt text.").out)
    assert (shown.count("web/AGENTS.md:4"), shown.count("Added on 2026-01-01 by Ana")) == (1, 1)


async def test_a_choice_typed_in_full_is_the_one_picked(store, path):
    for scope in ("bookshop", "shop"):
        tell(store, 1, "region", "Norvik", scope=scope)
    async with inspecting(path) as screen:
        await screen.press("s")
        await screen.press(*"shop", "enter")
        assert screen.app.main.cursor.scope == "shop"


async def test_quitting_cuts_a_search_short(project, monkeypatch):
    started, ended = threading.Event(), []

    def endless(lens, *_):
        started.set()
        # The limit only stops a test that would hang.
        lens.scalar("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1e8) SELECT max(i) FROM n")

    monkeypatch.setattr(ask, "answer", endless)
    async with inspecting(project) as screen:
        loader, read = screen.app.main.loader, screen.app.main.loader.read

        def watched(*given):
            try:
                return read(*given)
            except StoreError as error:
                ended.append(str(error))
                raise

        monkeypatch.setattr(loader, "read", watched)
        await screen.press("a")
        # The pilot would wait for the busy thread to rest.
        screen.app.screen.post_message(ReplyBox.Submitted("anything"))
        await screen.shows("The first search indexes every word")
        assert started.wait(30)
    assert "interrupted" in " ".join(ended)
