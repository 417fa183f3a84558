"""What the command says of an erase, and of a forget that takes more or less than it seems to."""

import json
import shlex

from helpers import day, on_disk, sql, tell, turn, values
from memscope_store.base.words import stem
from memscope_store.log import rewriting
from memscope_store.log.rebuild import rebuild
from memscope_store.repair import erasing

ERASE = "--slot", "clinic", "--scope", "default", "--erase", "--yes"


def test_the_commands_that_it_offers_remove_what_remains(cli, path):
    cli.ingest(
        path,
        turn(1, "clinic", "Harrowgate"),
        turn(2, "Ana's town", "Harrowgate"),
        {"text": "Is Harrowgate far?", "scope": "other", "session": "s 1"},
    )
    foreseen = cli("forget", path, *ERASE, "--dry-run").out
    result = cli("forget", path, *ERASE, "--json")
    assert values(json.loads(result.out)) == ["(erased)"]
    report = result.err.partition("this remains:")[2]
    assert "Ana's town" in report and "turn 3 in scope other" in report and report in foreseen
    for command in [shlex.split(line) for line in report.splitlines() if line.startswith("    memscope")]:
        last = cli(*command[1:], "--yes").err
    assert "found none of it" in last
    assert not on_disk(path.parent, "arrowg")


def test_a_short_value_that_is_kept_is_reported(cli, path):
    cli.ingest(path, turn(1, "clinic", "42"), {"text": "Take bus 42."}, {"text": "Take bus 420."})
    assert "by chance, so it was kept: turn 2\n" in cli("forget", path, *ERASE).err


def test_a_table_that_it_does_not_know_is_searched_too(cli, path):
    cli.ingest(path, turn(1, "clinic", "Harrowgate"))
    sql(path, "CREATE TABLE jottings (note); INSERT INTO jottings VALUES ('to HARROWGATE')")
    assert "still in: jottings.note" in cli("forget", path, *ERASE, status=1).err


def test_old_pages_that_were_not_cleared_are_found(store, cli, path, monkeypatch):
    tell(store, 1, "clinic", "Harrowgate")
    monkeypatch.setattr(rewriting, "wipe_free_space", lambda _: True)
    assert "the bytes of store.db-wal, outside any row" in cli("forget", path, *ERASE, status=1).err


def test_a_word_that_only_an_index_has_is_found(cli, path, monkeypatch):
    def rebuild_badly(log, target, progress):
        rebuild(log, target, progress)
        target.execute("INSERT INTO fact_words (rowid, words) VALUES (99, ?)", (stem("harrowgate"),))

    cli.ingest(path, turn(1, "clinic", "Harrowgate"))
    monkeypatch.setattr(erasing, "rebuild", rebuild_badly)
    assert "still in: the word index fact_words" in cli("forget", path, *ERASE, status=1).err


def test_a_session_with_only_passages_can_be_forgotten_once(store, cli, path):
    store.observe("Is the harbour shut?", session="s", at=day(1))
    store.observe("ha ha, the harbour", session="s", at=day(1))
    assert store.recall("harbour", passages=True, record=False)
    assert "stops giving passages" in cli("forget", path, "--session", "s").err
    assert store.recall("harbour", passages=True, record=False) == []
    assert "nothing to forget" in cli("forget", path, "--session", "s", status=2).err


def test_forgetting_a_many_valued_slot_says_that_it_takes_every_value(cli, path):
    cli.ingest(path, *(turn(1, "pets", pet, kind="many") for pet in ("Pika", "Wren", "Tern")))
    assert "all" not in cli("forget", path, "--slot", "pets", "--value", "Tern").err
    assert "takes all 2 values" in cli("forget", path, "--slot", "pets").err


def test_parts_of_a_value_are_reported_and_common_words_are_not(cli, path):
    replies = "I will book you at Harrowgate Fertility.", "Is harrowgate far?", "It is in the centre of town."
    said = ({"text": text, "claims": []} for text in replies)
    cli.ingest(path, turn(1, "clinic", "Harrowgate Fertility Centre"), *said)
    report = cli("forget", path, *ERASE).err
    assert "“Harrowgate Fertility” in turn 2, “Harrowgate” in turn 3\n" in report
    assert "found none" not in report


def test_a_turn_too_long_to_seek_whole_is_not_said_to_be_gone(cli, path):
    cli.ingest(path, {"text": "It rained all of that week. " * 400, "session": "s"})
    report = cli("forget", path, "--session", "s", "--erase", "--yes").err
    assert "only their first sentences were sought elsewhere: turn 1" in report
