"""Words with neither an id nor a time: when they are said again, and when they are only read again."""

import os
import sqlite3
import threading
from contextlib import closing

import pytest

from helpers import jsonl
from memscope_store.database import Database
from memscope_store.intake import ingest
from memscope_store.intake.feed import Feed
from memscope_store.intake.opening import Opened


def said(*months):
    return jsonl([{"text": f"The deadline is {month}."} for month in months])


@pytest.fixture
def held(cli, path):
    return lambda: [fact["value"] for fact in cli.json("facts", path)]


@pytest.fixture
def added(cli, path, tmp_path):
    def added(*months, name="t.jsonl"):
        (file := tmp_path / name).write_text(said(*months))
        turns = cli.json("ingest", path, file)["turns"]
        assert cli.json("ingest", path, file)["turns"] == 0
        return turns

    return added


@pytest.mark.parametrize("options", [(), ("--follow",)])
def test_each_turn_from_stdin_is_new(cli, path, held, options):
    for month in ("May", "June", "May"):
        assert cli.json("ingest", path, "-", *options, stdin=said(month))["turns"] == 1
    assert held() == ["May"]


@pytest.mark.parametrize("options", [(), ("--follow",)])
def test_each_turn_from_a_named_pipe_is_new(cli, path, held, tmp_path, options):
    os.mkfifo(fifo := tmp_path / "fifo")
    for month in ("May", "June", "May"):
        threading.Thread(target=fifo.write_text, args=(said(month),), daemon=True).start()
        assert cli.json("ingest", path, fifo, *options)["turns"] == 1
    assert held() == ["May"]


@pytest.mark.parametrize("names", ["abc", "aaa"])
def test_another_file_or_an_overwritten_one_may_repeat_words(added, held, names):
    assert [added(month, name=name) for month, name in zip(("May", "June", "May"), names, strict=True)] == [1, 1, 1]
    assert held() == ["May"]


def test_a_file_that_is_overwritten_with_its_own_first_turn(added, held):
    assert (added("May", "June"), added("May"), held()) == (2, 1, ["May"])
    assert (added("June", "May"), held()) == (2, ["May"])


def test_a_file_that_grows_is_edited_or_is_copied_adds_only_what_is_new(added):
    assert added("May") == 1
    assert added("May", "June", "July", "May") == 3
    assert added("April", "June", "July", "May", "May") == 1
    assert added("April", "June", "July", "May", "May", "August", name="moved") == 1
    assert added("April", "June", "July", "May", "May", "August", "March", name="moved") == 1


def test_an_erased_turn_stays_so_when_its_file_is_rewritten_around_it(added, cli, path, held):
    added("May", "June", "July")
    cli("forget", path, "--slot", "deadline", "--erase", "--yes")
    assert (added("July"), added("May"), held()) == (0, 0, [])


def test_a_file_that_an_earlier_release_stored_is_not_stored_again(added, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(ingest, "name_turns", lambda *_, **__: None)
        assert added("May", "June") == 2
    assert (added("May", "June"), added("May", "June", "July"), added("May", name="other")) == (0, 1, 1)


def test_what_was_followed_is_not_stored_again(cli, path, tmp_path, held):
    feed = Feed(file := tmp_path / "t.jsonl", live=True)
    with Database.open(path) as database:
        for months in (["May"], ["May", "June"], ["May", "June", "July", "May"]):
            file.write_text(said(*months))
            ingest.ingest(database, feed.news())
            feed.taken()
    assert (cli.json("ingest", path, file)["duplicates"], held()) == (4, ["May"])


@pytest.mark.parametrize("has_header", [False, True])
def test_a_store_that_is_being_created_shows_once_it_is(cli, path, has_header):
    path.touch()
    with closing(sqlite3.connect(path)) as creator:
        if has_header:
            creator.execute("PRAGMA journal_mode = WAL")
            creator.execute("SELECT * FROM sqlite_schema").fetchall()
        with Opened(path) as opened:
            assert not opened.refresh()
            cli.json("ingest", path, "-", stdin=said("May"))
            assert opened.refresh()
            with opened.database.connected() as connection:
                assert connection.execute("SELECT value FROM versions").fetchall() == [("May",)]
