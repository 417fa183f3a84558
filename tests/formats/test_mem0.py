import os
import pickle
import re
import sys
from uuid import UUID

import pytest

from helpers import day, values
from memscope_store.base import times
from outside import details, mem0_history, mem0_row, table
from rotbench.outside_stores import build_mem0, write_qdrant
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
        assert "now “Shop runs on MySQL”, was “Shop runs on Postgres”" in shown and "mem0:m-1" not in shown
        assert "It recorded no reason" in re.sub(r"[\s│]+", " ", screen.pane("WhyPane"))
        assert "the file kept no source" in shown
        mem0_history(history, mem0_row("m-5", "ADD", 41, "Uses Zed"))
        await screen.shows("Uses Zed")


def test_owners_come_from_the_vector_store_beside_the_file(cli, history):
    payloads = {"m-1": {"user_id": "ana", "agent_id": "bot"}, "m-3": {"agent_id": "bot", "run_id": "r1"}}
    write_qdrant(history.with_name("qdrant"), payloads)
    scopes = {fact["value"]: fact["scope"] for fact in cli.json("facts", history, "--all")}
    assert scopes == {
        "Shop runs on Postgres": "ana",
        "Shop runs on MySQL": "ana",
        "Likes plum tart": "bot",
        "Pager is 555-0100": "default",
    }
    noted = details(history)
    assert noted["Pager is 555-0100"]["owner"] == "unknown" and "owner" not in noted["Likes plum tart"]


@pytest.mark.parametrize("command", ["facts", "log", "why tart", "recall tart", "brief"])
def test_every_reading_command_takes_vectors(cli, history, command):
    vectors = write_qdrant(history.with_name("elsewhere"), {"m-3": {"run_id": UUID(int=7)}})
    name, *query = command.split()
    asked = name, history, *query, "--scope", UUID(int=7)
    assert "plum" in cli(*asked, "--vectors", vectors).out and "plum" not in cli(*asked).out


def test_missing_owners_are_admitted_and_a_wrong_folder_is_refused(cli, history):
    assert "Owners are mixed" in cli("facts", history).err
    assert "holds no Qdrant collection" in cli("facts", history, "--vectors", history.parent, status=2).err
    (write_qdrant(history.with_name("qdrant"), {}) / "collection/mem0/storage.sqlite").write_text("ruined " * 99)
    assert "could not be read" in cli("facts", history).err


def test_nothing_in_a_pickle_runs(cli, history, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    folder = write_qdrant(tmp_path / "qdrant", {"m-1": {"user_id": "ana", "note": Trap(), "when": day(1)}})
    points = [pickle.dumps(Trap(), protocol) for protocol in (0, 2, 5)] + [b"cthis\nd\n.", b"\x80\x04cut", None]
    table(folder / "collection/mem0/storage.sqlite", "points", [{"point": point} for point in points])
    assert values(cli.json("facts", history, "--scope", "ana")) == ["Shop runs on MySQL"]
    assert not (tmp_path / "sprung").exists() and "this" not in sys.modules


def test_a_receipt_is_inferred_only_from_the_owners_message_with_words_in_common(cli, tmp_path):
    texts = {"m-1": "Lives in Porto", "m-2": "Owns a kayak", "m-3": "Lives in Oslo"}
    history = mem0_history(tmp_path / "h.db", *(mem0_row(key, "ADD", 1, text) for key, text in texts.items()))
    write_qdrant(tmp_path / "qdrant", {key: {"user_id": "bo" if key == "m-3" else "a&b"} for key in texts})
    message = {"session_scope": "user_id=a%26b", "role": "user", "content": "I live in Porto."}
    table(history, "messages", [message | {"created_at": day(1, 0.01).isoformat()}])
    receipts = {fact["value"]: fact["receipt"] for fact in cli.json("facts", history)}
    assert (receipts["Lives in Porto"]["quote"], receipts["Lives in Porto"]["basis"]) == (
        "I live in Porto.",
        "inferred",
    )
    assert receipts["Owns a kayak"] is None and receipts["Lives in Oslo"] is None


def test_expiry_and_impossible_times_are_noted(history):
    write_qdrant(history.with_name("qdrant"), {"m-3": {"expiration_date": "2026-01-09"}, "m-4": {}, "m-5": {}})
    mem0_history(
        history,
        mem0_row("m-4", "ADD", "2999-01-01", "Later"),
        mem0_row("m-5", "ADD", "soon", "Vague"),
        mem0_row("m-5", "UPDATE", -5, "Unborn"),
    )
    noted = details(history)
    assert noted["Likes plum tart"]["expires_at"] == times.parse_instant("2026-01-10")
    assert noted["Later"]["bad_time"] == "dated 2999-01-01, which is in the future"
    assert "not a plausible time" in noted["Vague"]["bad_time"]
    assert "before the memory was created" in noted["Unborn"]["bad_time"]


def test_what_lasts_is_not_called_stale(cli, tmp_path):
    lanes = {
        "Prefers tea.": "standing",
        "User is a nurse": "standing",
        "Visited Lima in May": "standing",
        "Need a new laptop": "episodic",
        "Shop runs on MySQL": "episodic",
        "Is out of office": "status",
    }
    facts = cli.json("facts", mem0_history(tmp_path / "h.db", *(mem0_row(text, "ADD", 1, text) for text in lanes)))
    assert {fact["value"]: fact["lane"] for fact in facts} == lanes
    assert all(("stale" in fact["flags"]) == (fact["lane"] != "standing") for fact in facts)


def test_the_benchmarks_file_has_the_memories_it_promises(cli, tmp_path):
    facts = cli.json("facts", build_mem0(tmp_path / "history.db", 450, seed=1), "--all")
    current = [fact for fact in facts if fact["status"] == "current"]
    assert len(current) == 450 and all(fact["scope"] != "default" for fact in current)
    assert {fact["status"] for fact in facts} == {"current", "superseded", "pruned"}
