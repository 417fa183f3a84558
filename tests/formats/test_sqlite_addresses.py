"""Opening a SQLite file on a Windows share, or as a crash left it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from helpers import values
from memscope_store.log.connection import uri_of
from outside import mem0_history, mem0_row


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"C:\Users\Zoë\a #1.db", "file:///C:/Users/Zo%C3%AB/a%20%231.db"),
        (r"\\nas\team\history.db", "file:////nas/team/history.db"),
        (r"\\wsl.localhost\Ubuntu\home\history.db", "file:////wsl.localhost/Ubuntu/home/history.db"),
        (r"\\wsl$\Ubuntu\history.db", "file:////wsl%24/Ubuntu/history.db"),
    ],
)
def test_a_windows_path_has_no_authority(path, uri):
    assert uri_of(PureWindowsPath(path)) == uri


def test_sqlite_opens_the_address_of_a_share(tmp_path):
    file = mem0_history(tmp_path / "what? 100%.db", mem0_row("m", "ADD", 1, "Uses Zed"))
    # POSIX takes two leading slashes as one, so this share is the same file.
    share = PureWindowsPath(f"/{file}")
    with closing(sqlite3.connect(f"{uri_of(share)}?mode=ro", uri=True)) as connection:
        assert connection.execute("SELECT new_memory FROM history").fetchall() == [("Uses Zed",)]


@pytest.mark.parametrize("left", [("", "-wal", "-shm"), ("", "-wal")])
@pytest.mark.parametrize("schema_is_in_the_wal", [True, False])
def test_what_a_crash_left_is_read_and_not_changed(cli, tmp_path, left, schema_is_in_the_wal):
    live, crashed = tmp_path / "live.db", tmp_path / "crashed"
    crashed.mkdir()
    if not schema_is_in_the_wal:
        mem0_history(live)
    with closing(sqlite3.connect(live)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        writer.execute("SELECT * FROM sqlite_schema").fetchall()
        mem0_history(live, mem0_row("m", "ADD", 1, "Uses Zed"))
        for ending in left:
            shutil.copyfile(f"{live}{ending}", crashed / f"h.db{ending}")
    before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in crashed.iterdir()}
    assert values(cli.json("facts", crashed / "h.db")) == ["Uses Zed"]
    assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in crashed.iterdir()} == before
