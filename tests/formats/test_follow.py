import json
import os
import signal
import subprocess
import time
from contextlib import closing

import pytest

from helpers import MEMSCOPE, jsonl, sql, turn, values
from memscope_store.database import Database
from memscope_store.intake.feed import Feed
from memscope_store.intake.ingest import Ingest
from memscope_store.intake.opening import Opened
from memscope_store.views.facts import list_facts
from outside import claude_line, engram, engram_row, entity, langgraph_put, lines, mem0_history, mem0_row, stamp
from screen import inspecting


@pytest.fixture
def theirs(tmp_path):
    return tmp_path / "theirs"


def replace_with(path, *entities):
    os.replace(lines(path.with_name("next"), *entities), path)


def shown(opened):
    opened.refresh()
    with opened.database.viewing() as lens:
        return sorted(values(list_facts(lens)))


def test_an_overwritten_item_gets_the_history_its_store_never_kept(cli, path, theirs):
    langgraph_put(theirs, "ana", "db", {"text": "Postgres"}, 1)
    cli("ingest", path, langgraph_put(theirs, "ana", "pager", {"text": "555-0100"}, 1))
    sql(langgraph_put(theirs, "ana", "db", {"text": "MySQL"}, 9), "DELETE FROM store WHERE key = 'pager'")
    cli("ingest", path, theirs)
    assert [change["line"] for change in cli.json("mirror", path, "--since", "2026-01-05")] == [
        "Updated: db — now MySQL, was Postgres.",
        "Pruned: pager — was 555-0100, gone from the file.",
    ]
    assert [(event["at"], event["basis"]) for event in cli.json("log", path, "--rule", "gone")] == [(None, "inferred")]
    before = cli.json("log", path)
    assert cli.json("ingest", path, theirs)["turns"] == 0 and cli.json("log", path) == before
    assert cli.json("verify", path)["ok"]


def test_a_restored_backup_brings_back_what_was_seen_before(cli, path, theirs):
    backup = engram(theirs, engram_row(1, "db", "Postgres", 1), engram_row(2, "ci", "Drone", 2)).read_bytes()
    cli("ingest", path, theirs)
    revised = f"content = 'MySQL', revision_count = 2, updated_at = '{stamp(5)}'"
    sql(theirs, f"UPDATE observations SET {revised} WHERE id = 1; DELETE FROM observations WHERE id = 2")
    cli("ingest", path, theirs)
    assert values(cli.json("facts", path)) == ["MySQL"]
    theirs.write_bytes(backup)
    assert [cli.json("ingest", path, theirs)["turns"] for _ in range(2)] == [2, 0]
    assert values(cli.json("facts", path)) == ["Drone", "Postgres"]


def test_a_soft_delete_is_recorded_once(cli, path, theirs):
    cli("ingest", path, engram(theirs, engram_row(1, "db", "Postgres", 1, 3, revision_count=2)))
    sql(theirs, f"UPDATE observations SET deleted_at = '{stamp(5)}', updated_at = '{stamp(5)}'")
    assert [cli.json("ingest", path, theirs)["turns"] for _ in range(2)] == [1, 0]
    assert [event["rule"] for event in cli.json("log", path)] == ["added", "deleted"]


def test_neither_a_damaged_line_nor_another_file_means_a_deletion(cli, path, theirs):
    cli("ingest", path, lines(theirs, entity("ana", "Likes tea"), entity("bo", "Likes jam")))
    theirs.write_text(theirs.read_text()[:-9])
    cli("ingest", path, theirs, "--skip-bad")
    cli("ingest", path, lines(theirs.with_name("other"), entity("cy")))
    assert not cli.json("log", path, "--decision", "pruned")


def test_a_file_that_stays_empty_has_lost_its_memories(theirs):
    with Opened(lines(theirs, entity("ana"))) as opened:
        theirs.write_text("")
        os.utime(theirs, (time.time() + 60,) * 2)
        assert shown(opened) == ["ana (person)"]
        lines(theirs, entity("bo"))
        assert shown(opened) == ["bo (person)"]
        theirs.write_text("")
        os.utime(theirs, (time.time() - 60,) * 2)
        assert shown(opened) == []


def test_a_growing_turn_file_is_read_on_from_where_it_was(theirs):
    feed, database = Feed(theirs, live=True), Database.scratch()

    def take(text, mode="a"):
        with theirs.open(mode) as file:
            file.write(text)
        with closing(Ingest(skip_bad=True)) as job:
            job.check(feed.news(), database)
            report = job.write(database)
        feed.taken()
        return report.turns, report.duplicates, [problem.split(", ")[1][:6] for problem in report.problems]

    ok = '{"text": "ok"}'
    assert take(f"{ok}\n{ok}\n") == (2, 0, [])
    assert take(ok[:7]) == (0, 0, [])
    assert take(ok[7:]) == (1, 0, [])
    assert take(f"\n{{bad\n{ok}\n") == (1, 1, ["line 4"])
    assert take(f"{ok}\n") == (1, 0, [])
    assert take(f'{{"text": "new"}}\n{ok}\n' * 9, "w") == (13, 5, [])


def test_an_open_folder_gains_new_lines_and_new_files(theirs):
    lines(theirs / "a.jsonl", claude_line(1, "user", "The queue is Kafka."))
    with Opened(theirs) as opened:
        assert not opened.refresh()
        lines(theirs / "a.jsonl", claude_line(2, "user", "The cache is Redis."))
        lines(theirs / "deep/b.jsonl", claude_line(3, "user", "The region is Paris."))
        assert shown(opened) == ["Kafka", "Paris", "Redis"]


def test_an_open_file_that_is_replaced_shows_the_new_one(theirs):
    with Opened(mem0_history(theirs, mem0_row("a", "ADD", 1, "Old"))) as opened:
        os.replace(mem0_history(theirs.with_name("next"), mem0_row("b", "ADD", 2, "New")), theirs)
        assert shown(opened) == ["New"]


async def test_the_inspector_follows_a_file_that_is_saved_by_renaming(theirs):
    async with inspecting(lines(theirs, entity("ana", "Likes tea"))) as screen:
        replace_with(theirs, entity("ana", "Likes jam"))
        assert "Likes tea" in await screen.shows("Likes jam")


def wait_for(recorder, words):
    assert any(words in line for line in recorder.stderr)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_recorder_outlives_its_file_and_ends_cleanly(cli, path, theirs, ending):
    lines(theirs, entity("ana", "Likes tea"))
    command = [*MEMSCOPE, "ingest", path, theirs, "--follow", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as recorder:
        try:
            wait_for(recorder, "Following")
            theirs.unlink()
            wait_for(recorder, "deleted or moved")
            replace_with(theirs, entity("ana", "Likes jam"))
            wait_for(recorder, "1 pruned")
        finally:
            recorder.send_signal(ending)
        out, err = recorder.communicate()
    assert (recorder.returncode, err) == (0, "")
    assert (json.loads(out)["accepted"], json.loads(out)["pruned"]) == (3, 1)
    assert values(cli.json("facts", path)) == ["ana (person)", "Likes jam"]


def test_a_followed_pipe_is_stored_turn_by_turn(cli, path):
    said = jsonl([turn(1, "queue", "Kafka"), {"text": "ok"}, {"text": "ok"}]) + "{bad\n"
    report = cli.json("ingest", path, "-", "--follow", stdin=said)
    assert (report["turns"], report["skipped"]) == (3, 1)
