import sqlite3
import stat

import pytest

from helpers import day, sql, tell, turn, values
from memscope_store import InputError, Store, StoreError


@pytest.fixture
def filled(cli, path):
    cli.ingest(path, turn(1, "queue", "Kafka"), turn(9, "queue", "Pika"), turn(10, "cache", "Wren"))
    return path


def test_a_new_store_is_private_and_in_wal_mode(filled):
    assert stat.S_IMODE(filled.stat().st_mode) == 0o600
    assert sqlite3.connect(filled).execute("SELECT * FROM pragma_journal_mode, pragma_user_version").fetchone() == (
        "wal",
        3,
    )


def test_a_newer_format_is_refused(cli, filled):
    sql(filled, "PRAGMA user_version = 99")
    for command in (["facts", filled], ["ingest", filled, "-"]):
        assert "newer release" in cli(*command, status=2).err


def test_another_programs_database_is_never_written(cli, path):
    sql(path, "CREATE TABLE theirs (x)")
    before = path.read_bytes()
    assert "not a memscope store" in cli("ingest", path, "-", status=2).err
    assert path.read_bytes() == before


def test_looking_neither_creates_nor_changes_a_store(cli, filled):
    before = filled.read_bytes()
    for command in ("facts", "log", "mirror", "verify"):
        cli(command, filled)
    assert filled.read_bytes() == before
    assert "does not exist" in cli("facts", filled.with_name("no#such.db"), status=2).err
    assert not list(filled.parent.glob("no*"))


def test_a_read_only_store_refuses_a_write(filled):
    with Store.open(filled, readonly=True) as store, pytest.raises(StoreError, match="read-only"):
        store.observe("The queue is Tern.")


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ("UPDATE sources SET body = CAST('The queue is Tern.' AS BLOB) WHERE id = 2", "source 2"),
        ("UPDATE sources SET body = 'now text' WHERE id = 2", "source 2"),
        ("UPDATE sources SET role = 'tool' WHERE id = 1", "source 1"),
        ("UPDATE observations SET value = 'Tern' WHERE id = 2", "observation 2"),
        ("UPDATE events SET reason = 'Because.' WHERE seq = 3", "event 3"),
        ("UPDATE events SET salt = 'x' WHERE seq = 3", "event 3"),
        ("DELETE FROM events WHERE seq = 3", "event 3"),
        ("DELETE FROM events WHERE seq = 5", "cut off"),
        ("DELETE FROM sources WHERE id = 1", "source 1"),
        ("UPDATE scopes SET name = 'other'", "chain"),
    ],
)
def test_verify_names_an_edit_of_the_log_and_rebuild_does_not_hide_it(cli, filled, edit, named):
    sql(filled, edit)
    assert named in cli.json("verify", filled, "--rebuild", status=1)["problems"][0]


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ("UPDATE versions SET value = 'Tern'", "versions"),
        ("DELETE FROM slots WHERE id = 1", "slots"),
        ("UPDATE tallies SET current = 7", "tallies"),
        ("INSERT INTO fact_words (fact_words) VALUES ('delete-all')", "fact_words"),
        ("DROP TABLE uses", "uses"),
        ("ALTER TABLE versions RENAME stale_at TO old_at", "versions"),
    ],
)
def test_verify_names_an_edited_projection_and_rebuild_mends_it(cli, filled, edit, named):
    sql(filled, edit)
    assert named in cli.json("verify", filled, status=1)["problems"][0]
    assert cli.json("verify", filled, "--rebuild")["ok"]
    assert values(cli.json("facts", filled)) == ["Wren", "Pika"]


def test_a_policy_applies_from_when_it_was_set(cli, filled):
    cli("ingest", filled, "-", "--set", "lanes.episodic.stale_days=2")
    assert [f["flags"] for f in cli.json("facts", filled, "--as-of", "2026-01-05")] == [[]]
    assert [f["flags"] for f in cli.json("facts", filled, "--as-of", "2026-01-14")] == [["stale"], ["stale"]]
    assert cli.json("verify", filled)["ok"]


def test_an_undated_turn_without_an_id_is_always_new(store):
    assert store.observe("hello") and store.observe("hello")


def test_an_id_makes_a_turn_count_once_and_cannot_be_reused(store):
    assert store.observe("hello", id="t1", at=day(1))
    assert store.observe("hello", id="t1") == []
    with pytest.raises(InputError, match="already used"):
        store.observe("goodbye", id="t1")
    assert store.observe("goodbye", id="t1", scope="other")


def test_two_handles_see_each_others_writes(store, path):
    with Store.open(path) as other:
        tell(store, 1, "queue", "Kafka")
        tell(other, 2, "queue", "Pika")
        tell(store, 3, "queue", "Tern")
        assert values(other.facts()) == ["Tern"]
