"""A record that fails costs the agent nothing, and says what it missed."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from helpers import values
from memscope_store import Store, watch
from memscope_store.watching import flush, recorder

ANA = ("ana",)
PROGRAM = """
import atexit, multiprocessing, os, sys
from langgraph.store.memory import InMemoryStore
from memscope_store import watch
from memscope_store.watching import flush, recorder

def write(name, count=30):
    for n in range(count):
        store.put((name,), str(n), {"text": f"note {n} of {name}"})
        assert store.search((name,))

store = watch(InMemoryStore(), sys.argv[1])
"""


def run(path, code):
    done = subprocess.run([sys.executable, "-c", PROGRAM + code, path], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.fixture
def gaps(cli, path):
    def gaps():
        assert flush()
        return [int(calls) for calls in re.findall(r"has a gap: (\d+) call", cli("facts", path).err)]

    return gaps


@pytest.fixture
def lock(path):
    Store.open(path).close()
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield other


def test_a_lock_delays_calls_until_too_many_wait(gaps, look, path, graph_store, lock, monkeypatch, caplog):
    monkeypatch.setattr(recorder, "MOST_WAITING_BYTES", 25_000)
    store = watch(graph_store, path)
    for n in range(5):
        store.put(ANA, str(n), {"text": f"note {n}", "metadata": "x" * 10_000})
    assert len(graph_store.search(ANA)) == 5 and not flush(0.3)
    lock.execute("ROLLBACK")
    assert sorted(values(look("facts"))) == ["note 0", "note 1", "note 2"]
    assert gaps() == [2] and len(caplog.records) == 1


def test_a_damaged_record_is_left_alone_and_its_successor_shows_the_gap(gaps, path, graph_store, caplog):
    path.write_bytes(damaged := b"not a database" * 100)
    store = watch(graph_store, path)
    store.put(ANA, "a", {"text": "tea"})
    assert store.search(ANA) and not flush() and path.read_bytes() == damaged
    path.unlink()
    store.put(ANA, "b", {"text": "milk"})
    assert gaps() == [2]
    assert [str(path) in each.getMessage() for each in caplog.records] == [True]


@pytest.mark.skipif(os.name == "nt", reason="Windows removes no open file")
def test_a_record_that_is_removed_begins_again(look, path, graph_store):
    store = watch(graph_store, path)
    store.put(ANA, "a", {"text": "tea"})
    assert flush()
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink()
    store.put(ANA, "b", {"text": "milk"})
    assert values(look("facts")) == ["milk"]


async def test_a_value_that_cannot_be_copied_is_a_gap_that_the_inspector_shows(cli, gaps, look, path):
    from langgraph.store.memory import InMemoryStore

    from screen import inspecting

    store, ring = watch(InMemoryStore(), path), {}
    ring["self"] = ring
    store.put(ANA, "ring", ring), store.put(ANA, "odd", {"text": "tea \ud800", "when": {1, 2}})
    assert len(look("facts")) == 1 and gaps() == [1]
    assert "has a gap" in cli("why", path, "tea").err
    async with inspecting(path) as screen:
        assert "gap" in screen.text


def test_a_full_disk_is_a_gap(gaps, look, path):
    code = """
import resource, signal
write("before", 1); flush()
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
_, most = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, most))
write("lost", 3)
assert not flush()
resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
"""
    pytest.importorskip("resource")
    assert run(path, code).count("memscope cannot record") == 1
    assert gaps() == [6] and look("verify")["ok"]


def test_a_gap_outlives_the_process_that_could_not_write_it(gaps, path, graph_store, lock):
    assert "is locked" in run(path, "recorder.PATIENCE_SECONDS = 0.2; write('ana', 2)")
    lock.execute("ROLLBACK")
    watch(graph_store, path).search(ANA)
    assert gaps() == [4] and not list(path.parent.glob("*-gap-*"))


def test_an_exit_waits_its_turn_while_another_writer_is_busy(gaps, look, path):
    code = """
import sqlite3
write("first", 1); flush()
other = sqlite3.connect(sys.argv[1], isolation_level=None, check_same_thread=False)
[own] = other.execute("PRAGMA application_id").fetchone()
other.execute("BEGIN IMMEDIATE")
commit, turns = recorder.Recorder._commit, iter(range(8))

def after_the_other(self, calls):
    if (turn := next(turns, None)) is not None:
        other.execute(f"PRAGMA application_id = {own}")
        other.execute("COMMIT")
        if turn < 7:
            other.execute("BEGIN IMMEDIATE")
    commit(self, calls)

recorder.Recorder._commit, recorder.PATIENCE_SECONDS = after_the_other, 0.5
write("patient", 2)
"""
    run(path, code)
    assert len(look("facts")) == 3 and not gaps()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_nothing_is_lost_or_doubled_across_forks_and_exits(gaps, look, path):
    code = """
write("parent")
children = [multiprocessing.get_context("fork").Process(target=write, args=(f"child{n}",)) for n in range(3)]
for child in children:
    child.start()
    write(f"between{child.pid}", 10)
for child in children:
    child.join()
if not os.fork():
    write("forked")
    sys.exit()
atexit.register(write, "at exit", 2)
"""
    assert "memscope cannot" not in run(path, code)
    assert len(look("log")) == len(look("facts")) == 182 and look("verify")["ok"] and not gaps()
    with closing(sqlite3.connect(path)) as record:
        assert record.execute("SELECT count(*) FROM events WHERE rule = 'recall'").fetchone() == (182,)
