import subprocess
import sys

import pytest

from memscope_store.base.errors import InputError
from memscope_store.base.locations import location_of


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgresql://ana:plover9@db.example:6432/app", "postgresql://ana@db.example:6432/app"),
        ("postgres://ana:plo#ver9:?@[::1]/app?sslmode=require", "postgresql://ana@[::1]/app?sslmode=require"),
        ("postgresql+psycopg://ana:plover9@one:1,two:2/app", "postgresql://ana@one:1,two:2/app"),
        ("postgresql://db.example?password=plover9@x&user=ana", "postgresql://db.example/?user=ana"),
        ("postgresql://db.example:1?password=plover9@x", "postgresql://db.example:1/"),
        ("postgresql:///app?sslpassword=plover9&table=a.b", "postgresql:///app?table=a.b"),
    ],
)
def test_a_url_is_shown_without_its_password(given, shown):
    server = location_of(given)
    assert str(server) == shown
    assert "ver9" in server.login
    assert "ver9" not in repr(server) + server.name


@pytest.mark.parametrize("password", ["plo@ver9", "plo/ver9", "12/ver9", "plo/x?ver9"])
def test_a_password_that_could_be_taken_for_a_host_is_refused(password):
    with pytest.raises(InputError, match="%40") as refusal:
        location_of(f"postgresql://ana:{password}@db.example/app")
    assert "ver9" not in str(refusal.value)


URL = "postgresql://ana:plover9@/app?host=/no/such/folder"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("facts", "mysql://ana:plover9@/app"), "a mysql:// URL cannot be read"),
        (("facts", URL.replace("plover9", "p@plover9")), "%40"),
        (("facts", "store.db", URL), "extra argument"),
        (("facts", "dbname=app password=plover9"), "does not exist"),
        (("facts", URL, "--vectors", URL), "name that first"),
        ((URL,), "No such command"),
        (("ingest", URL, "turns.jsonl"), "only ever read"),
        (("forget", URL, "--slot", "diet"), "only ever read"),
        (("serve", URL), "only ever read"),
        (("brief", URL, "--record"), "never writes to a server"),
    ],
)
def test_a_misplaced_url_is_refused_without_its_password(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    refusal = cli(*arguments, status=2).err
    assert cause in refusal
    assert "plover9" not in refusal
    assert not list(tmp_path.iterdir())


def test_a_missing_driver_names_the_extra():
    program = "import sys; sys.modules['psycopg'] = None; from memscope.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "facts", URL], capture_output=True, text=True)
    assert done.returncode == 2
    assert ".[postgres]" in done.stderr
