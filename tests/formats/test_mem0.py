import json
import re

import pytest

from helpers import SHARED, needs_shared, values
from outside import mem0_history, mem0_row
from screen import inspecting


@pytest.fixture
def history(tmp_path):
    return mem0_history(
        tmp_path / "any-name.bin",
        mem0_row("m-1", "ADD", "2026-01-01T01:00:00-08:00", "Shop runs on Postgres"),
        mem0_row("m-2", "ADD", 2, "Pager is 555-0100", role="user", actor_id="ana"),
        mem0_row("m-3", "ADD", 3, "Likes plum tart"),
        mem0_row("m-3", "UPDATE", 4, "Likes plum tart", "Likes plum tart"),
        mem0_row("m-1", "UPDATE", 40, "Shop runs on MySQL", "Shop runs on Postgres"),
        mem0_row("m-2", "DELETE", None, None, "Pager is 555-0100"),
    )


def test_an_update_is_dated_by_updated_at(cli, history):
    assert "Shop runs on Postgres" in values(cli.json("facts", history, "--as-of", "2026-02-08"))
    assert values(cli.json("facts", history)) == ["Likes plum tart", "Shop runs on MySQL"]
    assert cli.json("log", history)[0]["at"] == "2026-01-01T09:00:00Z"


def test_an_update_of_metadata_alone_supersedes_nothing(cli, history):
    assert values(cli.json("log", history, "--decision", "superseded")) == ["Shop runs on Postgres"]


def test_an_undated_delete_follows_the_row_before_and_says_so(cli, history):
    (deleted,) = cli.json("log", history, "--decision", "pruned")
    assert (deleted["at"], deleted["known_at"], deleted["basis"]) == (None, "2026-02-09T09:00:00Z", "inferred")


def test_an_impossible_time_does_not_move_the_clock(cli, history):
    mem0_history(history, mem0_row("m-4", "ADD", "2999-01-01T00:00:00Z", "From the future"))
    assert cli.json("log", history)[-1]["known_at"] == "2026-02-09T09:00:00Z"


def test_only_verbatim_memories_have_a_receipt(cli, history):
    receipts = {fact["value"]: fact["receipt"] for fact in cli.json("facts", history, "--all")}
    assert receipts["Likes plum tart"] is None and receipts["Pager is 555-0100"]["speaker"] == "ana"


async def test_the_inspector_shows_text_and_admits_what_is_missing(history):
    async with inspecting(history) as screen:
        shown = await screen.press("G")
        assert "now “Shop runs on MySQL”, was “Shop runs on Postgres”" in shown and "m-1" not in shown
        assert "It recorded no reason" in re.sub(r"[\s│]+", " ", screen.pane("WhyPane"))
        assert "the file kept no source" in shown
        mem0_history(history, mem0_row("m-5", "ADD", 41, "Uses Zed"))
        await screen.shows("Uses Zed")


@needs_shared
@pytest.mark.parametrize("version", ["0.1.118", "1.0.11", "2.2.1"])
def test_the_samples_agree_with_the_library(cli, version):
    folder = SHARED / "samples" / f"mem0-{version}"
    expected = json.loads((folder / "expected.json").read_text())
    live = expected.get("get_all_show_expired") or expected["get_all"]
    assert sorted(values(cli.json("facts", folder / "history.db"))) == sorted(
        m["memory"] for of in live.values() for m in of
    )
