"""A disk or a file in trouble gives a clear message, and loses nothing."""

import ctypes
import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from helpers import MEMSCOPE, ROOT, jsonl, tell, turn, values
from memscope.cli import main
from memscope_store import Store, StoreError
from memscope_store.log import connection
from screen import inspecting

resource = pytest.importorskip("resource")
DROP_CAPABILITY, OVERRIDES_OF_PERMISSIONS = 24, (1, 2)


@pytest.fixture
def filled(cli, path):
    cli.ingest(path, *(turn(1, f"slot {n}", f"value {n}") for n in range(300)))
    return path


def confined(limit, *arguments, stdin=""):
    command = [*MEMSCOPE, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, preexec_fn=limit, check=False)


def obeying_permissions():
    for capability in OVERRIDES_OF_PERMISSIONS if os.geteuid() == 0 else ():
        assert ctypes.CDLL(None).prctl(DROP_CAPABILITY, capability, 0, 0, 0) == 0


def test_a_full_disk_stops_an_ingest_that_then_resumes(cli, filled):
    more = jsonl(turn(2, f"more {n}", "x" * 2000) for n in range(300))
    room = filled.stat().st_size + 100_000
    result = confined(
        lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)), "ingest", filled, "-", stdin=more
    )
    assert (result.returncode, "disk is full" in result.stderr, "Traceback" in result.stderr) == (2, True, False)
    assert cli.json("verify", filled)["ok"]
    cli("ingest", filled, "-", stdin=more)
    assert len(cli.json("facts", filled)) == 600


@pytest.mark.parametrize("command", [("facts",), ("why", "slot 7"), ("audit", "--fail-on", "none"), ("verify",)])
def test_a_full_disk_does_not_stop_reading(cli, filled, command):
    arguments = (command[0], filled, *command[1:], "--json")
    result = confined(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)), *arguments)
    assert result.returncode == 0, result.stderr
    assert len(json.loads(result.stdout)) == len(cli.json(*arguments[:-1]))


def test_a_store_that_cannot_grow_raises_and_writes_again_once_it_can(store):
    tell(store, 1, "cache", "Wren")
    with store._database.connected() as handle:
        handle.execute("PRAGMA max_page_count = 1")
        with pytest.raises(StoreError, match="the disk is full"):
            tell(store, 2, "cache", "x" * 50_000)
        handle.execute("PRAGMA max_page_count = 100000")
    assert tell(store, 3, "cache", "Tern")[-1] == "superseded/newer-statement"
    assert values(store.facts(retired=True)) == ["Tern", "Wren"]


def test_a_read_only_folder_can_be_read_and_names_itself_on_a_write(filled):
    before, line = filled.read_bytes(), jsonl([turn(2, "cache", "Wren")])
    filled.parent.chmod(0o555)
    try:
        assert "value 299" in confined(obeying_permissions, "facts", filled).stdout
        for target in (filled, filled.with_name("new.db")):
            refused = confined(obeying_permissions, "ingest", target, "-", stdin=line)
            assert refused.returncode == 2
            assert "read-only" in refused.stderr or "Permission denied" in refused.stderr
    finally:
        filled.parent.chmod(0o755)
    assert filled.read_bytes() == before


def test_a_locked_store_can_be_read_and_says_so_on_a_write(cli, filled, monkeypatch):
    monkeypatch.setattr(connection, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(filled, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert len(cli.json("facts", filled)) == 300
        assert "locked by another program" in cli("sleep", filled, status=2).err


@pytest.mark.parametrize("share", [0.0002, 0.02, 0.5, 0.97])
def test_a_store_that_was_cut_short_says_so_and_is_left_as_it_is(cli, filled, share):
    filled.write_bytes(cut := filled.read_bytes()[: int(filled.stat().st_size * share)])
    for command in (["facts"], ["verify"], ["ingest", "-"]):
        error = cli(command[0], filled, *command[1:], stdin=jsonl([turn(2, "cache", "Wren")]), status=2).err
        assert "damaged" in error
    assert filled.read_bytes() == cut


@pytest.mark.parametrize("seed", range(20))
def test_damaged_bytes_never_give_a_traceback_or_pass_for_other_facts(cli, path, monkeypatch, seed):
    # A new store has random salts, so the same seed would not damage the same bytes.
    shutil.copy(ROOT / "fixtures" / "formats" / "1" / "store.db", path)
    truth = cli.json("facts", path, "--all", "--as-of", "2026-06-01")
    chance, data = random.Random(seed), bytearray(path.read_bytes())
    used = [position for position, byte in enumerate(data) if byte]
    for position in chance.sample(used, chance.choice([1, 3, 60])):
        data[position] ^= 1 << chance.randrange(8)
    path.write_bytes(data)

    def status(name, *rest):
        monkeypatch.setattr("sys.argv", ["memscope", name, str(path), *rest])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    commands = ["facts"], ["log"], ["why", "deadline"], ["brief", "--scope", "shop"], ["mirror"], ["audit"], ["whatif"]
    verified, others = status("verify"), {status(*command) for command in commands}
    # Damage that SQLite cannot see may end in the fault report, which sends the user to verify.
    assert verified in (1, 2) or (verified == 0 and others <= {0, 1})
    if verified == 0:
        assert cli.json("facts", path, "--all", "--as-of", "2026-06-01") == truth


async def test_the_inspector_outlives_its_file_being_deleted_and_replaced(cli, path):
    cli.ingest(path, turn(1, "cache", "Wren"))
    with Store.open(other := path.with_name("other.db")) as store:
        tell(store, 40, "queue", "Pika")
    async with inspecting(path) as screen:
        path.unlink()
        assert "Wren" in await screen.shows("was deleted or moved")
        other.rename(path)
        text = await screen.shows("Pika")
        assert "Wren" not in text
        assert "deleted" not in text
    assert values(cli.json("facts", path)) == ["Pika"]


async def test_the_inspector_outlives_its_file_being_replaced_by_rubbish(cli, path):
    cli.ingest(path, turn(1, "cache", "Wren"))
    sound = path.read_bytes()
    async with inspecting(path) as screen:
        for content, shown in ((b"\0\1 not a store" * 50, "looks like binary data"), (sound, "Wren")):
            (new := path.with_name("new")).write_bytes(content)
            new.rename(path)
            await screen.shows(shown)
            await screen.press("left", "2", "1", "s", "escape", "e", "enter", "escape")
