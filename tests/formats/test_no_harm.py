import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest

from helpers import on_disk, sql, values
from memscope_store.formats import sqlite_file
from memscope_store.intake.opening import Opened
from memscope_store.views.overview import counts
from outside import claude_line, claude_mem, details, entity, langgraph_put, lines, mem0_history, mem0_row, table

# Stricter than mem0, which waits five seconds for a lock: this one does not wait at all.
AGENT = """
import sqlite3, sys, time
connection = sqlite3.connect(sys.argv[1], timeout=0)
for n in range(300):
    with connection:
        sql = "INSERT INTO history (id, memory_id, new_memory, event) VALUES (?, ?, ?, 'ADD')"
        connection.execute(sql, [str(n)] * 3)
    time.sleep(0.002)
"""
KEY = "sk-" + "a1B2" * 8


@pytest.fixture
def history(tmp_path):
    (folder := tmp_path / "theirs").mkdir()
    return mem0_history(folder / "history.db", mem0_row("m", "ADD", 1, "First"))


def snapshot(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def current(opened):
    with opened.database.viewing() as lens:
        return counts(lens).current


@pytest.mark.parametrize("copied", [True, False], ids=["small", "too large to copy"])
@pytest.mark.parametrize("mode", ["DELETE", "PERSIST", "WAL"])
def test_reading_changes_nothing_and_leaves_nothing(cli, history, monkeypatch, mode, copied):
    sql(history, f"PRAGMA journal_mode = {mode}; UPDATE history SET is_deleted = 0")
    if not copied:
        monkeypatch.setattr(sqlite_file, "_MOST_COPIED_BYTES", 0)
    before = snapshot(history.parent)
    assert values(cli.json("facts", history)) == ["First"]
    cli("ingest", history.parent.with_name("ours.db"), history)
    for writing in (["ingest", history, "-"], ["sleep", history], ["verify", history, "--rebuild"]):
        assert "never changes another program's file" in cli(*writing, status=2).err
    assert snapshot(history.parent) == before


def test_an_agent_in_another_process_sees_no_failed_write(history):
    with Opened(history) as opened:
        agent = subprocess.Popen([sys.executable, "-c", AGENT, history], stderr=subprocess.PIPE, text=True)
        totals = set()
        while agent.poll() is None:
            opened.refresh()
            totals.add(current(opened))
        opened.refresh()
        assert (agent.communicate()[1], agent.returncode) == ("", 0)
        assert current(opened) == 301 and len(totals) > 2


def test_an_open_transaction_of_theirs_is_neither_seen_nor_in_the_way(cli, history):
    with closing(sqlite3.connect(history, isolation_level=None)) as agent:
        agent.executescript("BEGIN EXCLUSIVE; UPDATE history SET new_memory = 'Uncommitted'")
        assert values(cli.json("facts", history)) == ["First"]


def test_rows_in_a_wal_are_seen_and_no_transaction_is_kept(history):
    with closing(sqlite3.connect(history, isolation_level=None, timeout=0)) as agent, Opened(history) as opened:
        agent.execute("PRAGMA journal_mode = WAL")
        agent.execute("INSERT INTO history (id, memory_id, new_memory, event) VALUES (2, 2, 'Second', 'ADD')")
        assert opened.refresh() and current(opened) == 2
        assert agent.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)


@pytest.fixture
def copied(history, tmp_path):
    """A database and its WAL with no -shm, as a backup leaves them. The last commit grows the file."""
    (copies := tmp_path / "copied").mkdir()
    with closing(sqlite3.connect(history, isolation_level=None)) as agent:
        agent.executescript("PRAGMA journal_mode = WAL; UPDATE history SET new_memory = 'In the WAL'")
        agent.execute("UPDATE history SET new_memory = 'Last', old_memory = ?", ["x" * 30_000])
        for name in ("history.db", "history.db-wal"):
            shutil.copy(history.with_name(name), copies)
    return copies / "history.db"


def texts_in(path):
    with sqlite_file.tables_of(path) as tables:
        return [row["new_memory"] for row in tables.rows("history", "new_memory")]


def test_a_copied_wal_is_read_with_no_file_made_anywhere(copied, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    before = snapshot(copied.parent)
    assert texts_in(copied) == ["Last"]
    assert snapshot(copied.parent) == before


@pytest.mark.parametrize("seed", range(12))
def test_a_torn_wal_reads_as_sqlite_itself_recovers_it(copied, seed):
    wal, chance = copied.with_name("history.db-wal"), random.Random(seed)
    data = bytearray(wal.read_bytes())
    at = chance.randrange(len(data) >> (seed % 6 * 2))
    if seed % 2:
        data[at] ^= 1
    else:
        del data[at:]
    wal.write_bytes(data)
    ours = texts_in(copied)
    with closing(sqlite3.connect(copied)) as theirs:
        assert ours == [text for (text,) in theirs.execute("SELECT new_memory FROM history")]


def test_a_wal_that_a_kill_left_with_only_its_header_is_no_obstacle(cli, copied, path):
    for database in (copied, path):
        if database == path:
            sql(path, "PRAGMA journal_mode = WAL")
        header = copied.with_name("history.db-wal").read_bytes()[:32]
        database.with_name(f"{database.name}-wal").write_bytes(header)
        database.with_name(f"{database.name}-shm").write_bytes(bytes(32768))
    assert texts_in(copied) == ["First"]
    assert cli.ingest(path, {"text": "The deadline is May."})["accepted"] == 1


def in_a_narrative(path):
    sql(claude_mem(path, "Set up billing"), f"UPDATE observations SET narrative = 'Used {KEY}'")
    return path


def in_a_prompt(path):
    prompt = {"content_session_id": "c", "prompt_number": 1, "prompt_text": f"Use {KEY}"}
    return table(claude_mem(path, "Set up billing"), "user_prompts", [prompt])


LEAKS = {
    "mem0": lambda path: mem0_history(
        path, mem0_row("m", "ADD", 1, f"Key {KEY}", role="user"), mem0_row("m", "UPDATE", KEY, "Gone", f"Key {KEY}")
    ),
    "langgraph": lambda path: langgraph_put(path, f"keys.{KEY}", KEY, {"text": "A key", "it": KEY}, 1),
    "mcp": lambda path: lines(path, entity(KEY, f"Has {KEY}")),
    "transcript": lambda path: lines(path, claude_line(1, "user", f"The key is {KEY}")),
    "narrative": in_a_narrative,
    "prompt": in_a_prompt,
}


@pytest.mark.parametrize("leak", LEAKS)
def test_secrets_reach_neither_the_output_nor_our_store(cli, tmp_path, leak):
    theirs = LEAKS[leak](tmp_path / "theirs")
    (ours := tmp_path / "ours").mkdir()
    shown = [cli(*asked, "--json") for asked in (["facts", theirs, "--all"], ["log", theirs], ["why", theirs, "key"])]
    assert cli.json("ingest", ours / "store.db", theirs)["turns"]
    assert not any(KEY in result.out + result.err for result in shown) and not on_disk(ours, KEY[3:])


def test_the_kind_of_a_secret_is_noted(tmp_path):
    texts = {
        f"Pay with {KEY}": "API key",
        "Deploys as AKIA" + "Q7" * 8: "AWS access key",
        "Wifi password is Tr0ub4dor&3": "password",
        "At postgres://app:s3cr3t@db/shop": "password in a URL",
        "The password is stored in Vault": None,
    }
    noted = details(mem0_history(tmp_path / "h.db", *(mem0_row(n, "ADD", 1, text) for n, text in enumerate(texts))))
    assert [detail.get("secret") for detail in noted.values()] == list(texts.values())
    assert details(in_a_prompt(tmp_path / "c.db"))["Set up billing"]["secret_in"] == "source"
