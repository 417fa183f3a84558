"""After kill -9 the store opens, verifies and holds every acknowledged write, and running again finishes the job."""

import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import day, jsonl, on_disk, turn, values
from histories import history

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
KILLS = 6


def doomed(ticks, *arguments):
    command = [sys.executable, Path(__file__).with_name("doomed.py"), str(ticks), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def kills(folder, original, command):
    """Each store that a kill left behind, with what had been printed. `command` takes the store's path."""

    def attempt(name, ticks):
        (store := folder / name / "store.db").parent.mkdir()
        if original:
            shutil.copy(original, store)
        return store, doomed(ticks, *command(store))

    total = int(attempt("whole", 0)[1].stderr.split()[-1])
    chance = random.Random(total)
    # One in each stretch of the work, and one at its very end.
    points = [1 + int((n + chance.random()) * (total - 5) / (KILLS - 1)) for n in range(KILLS - 1)] + [total - 5]
    for n, ticks in enumerate(points):
        store, result = attempt(str(n), ticks)
        assert result.returncode == -signal.SIGKILL, result.stderr
        yield store, result.stdout


def decisions(cli, store):
    return [(e["at"], e["slot"], e["value"], e["decision"], e["rule"]) for e in cli.json("log", store)]


def test_ingest(cli, tmp_path):
    (file := tmp_path / "turns.jsonl").write_text(jsonl(history(1)))
    partial = 0
    for store, _ in kills(tmp_path, None, lambda store: ("ingest", store, file)):
        assert not store.exists() or cli.json("verify", store)["ok"]
        partial += 0 < cli.json("ingest", store, file)["turns"] < 80
        assert decisions(cli, store) == decisions(cli, tmp_path / "whole" / "store.db")
    assert partial


def test_migration(cli, tmp_path):
    (file := tmp_path / "none.jsonl").touch()
    for store, _ in kills(tmp_path, None, lambda store: ("ingest", store, file)):
        assert not store.exists() or cli.json("verify", store)["ok"]
        cli.ingest(store, turn(1, "cache", "Wren"))
        assert values(cli.json("facts", store)) == ["Wren"]


def test_an_agents_writes(cli, tmp_path):
    for store, acknowledged in kills(tmp_path, None, lambda store: ("agent", store)):
        assert cli.json("verify", store)["ok"]
        assert set(acknowledged.split()) <= set(values(cli.json("facts", store)))


def test_sleep(cli, path):
    cli.ingest(path, turn(1, "cache", "Wren"), *(turn(1, f"job {n}", "running", lane="status") for n in range(40)))
    arguments = "--at", day(60).isoformat()
    for store, _ in kills(path.parent, path, lambda store: ("sleep", store, *arguments)):
        assert cli.json("verify", store)["ok"]
        assert len(cli.json("facts", store)) in (41, 1)
        cli("sleep", store, *arguments)
        assert values(cli.json("facts", store)) == ["Wren"]


def test_erase(cli, path):
    cli.ingest(path, turn(1, "clinic", "Harrowgate"), turn(2, "team", "Finch"))
    arguments = "--slot", "clinic", "--erase", "--yes"
    for store, _ in kills(path.parent, path, lambda store: ("forget", store, *arguments)):
        assert cli.json("verify", store)["ok"]
        if on_disk(store.parent, "arrowg"):
            cli("forget", store, *arguments)
        assert values(cli.json("facts", store)) == ["Finch"]
        assert not on_disk(store.parent, "arrowg")
