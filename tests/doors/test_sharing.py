"""Many writers, one file, and a reader that is already there."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from mcp import Client

from helpers import outcomes, sql, tell, values
from memscope_store import Store, StoreError
from memscope_store.database import Database
from memscope_store.doors.http import serving
from memscope_store.doors.mcp import server
from memscope_store.log import connection
from screen import inspecting

WRITERS, TURNS = 4, 20
WRITER = """
import sys
import memscope_store.write.writer, sqlite_utils
from memscope_store import Store

name, turns = sys.argv[1], int(sys.argv[2])
while path := print("ready", flush=True) or sys.stdin.readline().strip():
    with Store.open(path, durable=False) as store:
        for n in range(turns):
            claims = [{"slot": f"own {name} {n}", "value": "kept"}, {"slot": "shared", "value": f"{name}-{n}"}]
            store.observe("A turn.", claims=claims)
            store.recall("shared")
"""


def write(observe, name):
    for n in range(TURNS):
        claims = [{"slot": f"own {name} {n}", "value": "kept"}, {"slot": "shared", "value": f"{name}-{n}"}]
        assert observe(text="A turn.", claims=claims)


def assert_nothing_lost(cli, path):
    """Each writer saw what the others had written: the slot that they share holds one value, and had them all."""
    facts = cli.json("facts", path, "--all")
    shared = [fact for fact in facts if fact["slot"] == "shared"]
    assert sorted(values(shared)) == sorted(f"{name}-{n}" for name in range(WRITERS) for n in range(TURNS))
    assert [fact["status"] for fact in shared].count("current") == 1
    assert values(facts).count("kept") == WRITERS * TURNS
    assert cli.json("verify", path)["ok"]


def test_four_processes_create_a_file_and_write_at_once(cli, tmp_path):
    paths = [tmp_path / f"{attempt}.db" for attempt in range(3)]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        commands = [[sys.executable, "-c", WRITER, str(name), str(TURNS)] for name in range(WRITERS)]
        processes = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
        for path in [*paths, ""]:
            assert [process.stdout.readline() for process in processes] == ["ready\n"] * WRITERS
            for process in processes:
                print(path, file=process.stdin, flush=True)
    assert [process.returncode for process in processes] == [0] * WRITERS
    for path in paths:
        assert_nothing_lost(cli, path)


def test_threads_and_http_clients_share_one_store(cli, store, path):
    with serving(store) as door, httpx.Client(headers=door.headers, trust_env=False, timeout=60) as client:

        def over_http(**turn):
            return client.post(f"{door.url}/observe", json=turn).raise_for_status().json()

        def between_reads(**turn):
            return store.observe(**turn) and store.recall("shared") and store.brief().facts and store.why("shared")

        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(write, [over_http, over_http, between_reads, store.observe], range(WRITERS)))
    assert_nothing_lost(cli, path)


def test_a_write_that_cannot_be_stored_raises_and_leaves_nothing(cli, path, monkeypatch):
    monkeypatch.setattr(connection, "LOCK_WAIT_SECONDS", 0.01)
    database = Database.open(path, durable=False)
    with Store(database) as store:
        tell(store, 1, "deadline", "March")
        with Database.open(path) as other, other.writing(), pytest.raises(StoreError, match="locked"):
            tell(store, 2, "deadline", "April")

        sql(path, "CREATE TRIGGER broken BEFORE INSERT ON events BEGIN SELECT raise(ABORT, 'refused'); END")
        with pytest.raises(StoreError, match="refused"):
            tell(store, 2, "deadline", "April")
        sql(path, "DROP TRIGGER broken")

        with database.connected() as raw:
            raw.execute("PRAGMA max_page_count = 1")
            with pytest.raises(StoreError, match="disk is full"):
                tell(store, 2, "deadline", "April", "April. " * 50_000)
            raw.execute("PRAGMA max_page_count = 1000000")

        with Store.open(path, readonly=True) as reader, pytest.raises(StoreError, match="read-only"):
            tell(reader, 2, "deadline", "April")
        events = store.observe("May.", claims=[{"slot": "deadline", "value": "May"}])
        assert outcomes(events) == ["accepted/newer-statement", "superseded/newer-statement"]
    with pytest.raises(StoreError, match="closed"):
        tell(store, 2, "deadline", "April")
    assert sorted(values(cli.json("facts", path, "--all"))) == ["March", "May"] and cli.json("verify", path)["ok"]


async def test_a_write_through_each_door_appears_in_an_open_inspector(store, path):
    store.observe("The deadline is May.")
    async with inspecting(path) as screen:
        store.observe("The cache is Tern.")
        await screen.shows("Tern")
        with serving(store) as door:
            httpx.post(
                f"{door.url}/observe", json={"text": "The broker is Dunlin."}, headers=door.headers, trust_env=False
            )
        await screen.shows("Dunlin")
        async with Client(server(store, "default")) as client:
            await client.call_tool("remember", {"text": "It is Sable.", "slot": "region", "value": "Sable"})
        await screen.shows("Sable")
