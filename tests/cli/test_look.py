import json
import subprocess
import sys
import time

import pytest
import typer
from rich.cells import cell_len

from helpers import turn, values
from memscope.cli.commands import build

HOSTILE = "[/x][bold]\x1b]0;pwned\x07\x9b31m\u202e:smile:"


@pytest.fixture
def moved(cli, path):
    cli.ingest(path, turn(1, "database", "Postgres"), turn(43, "database", "MySQL", "We moved to MySQL."))
    return path


def test_json_has_the_promised_fields(cli, moved):
    fact, event = cli.json("facts", moved, "--as-of", "2026-01-22")[0], cli.json("log", moved)[-1]
    assert (fact["status"], fact["since"], fact["age"], fact["flags"]) == (
        "current",
        "2026-01-01T09:00:00Z",
        "3w ago",
        [],
    )
    assert {"source", "session", "role", "at", "start", "end", "quote"} <= fact["receipt"].keys()
    assert (event["value"], event["decision"], event["basis"]) == ("Postgres", "superseded", "recorded")
    assert [(c["kind"], c["now"], c["was"]) for c in cli.json("mirror", moved)] == [("updated", "MySQL", "Postgres")]
    assert [f["status"] for f in cli.json("facts", moved, "--all")] == ["current", "superseded"]


def test_the_readable_why_shows_both_receipts(cli, moved):
    shown = cli("why", moved, "you are still on Postgres").out
    assert "Superseded on 2026-02-12" in shown
    assert "The database is Postgres." in shown and "We moved to MySQL." in shown


def test_a_date_ends_at_local_midnight(cli, moved, monkeypatch):
    monkeypatch.setenv("TZ", "HST10")
    time.tzset()
    assert values(cli.json("facts", moved, "--as-of", "2026-02-11")) == ["MySQL"]


@pytest.mark.parametrize("command", [["facts"], ["log"], ["why", "pwned"], ["mirror"]])
def test_stored_text_does_nothing_to_the_terminal(cli, path, command):
    cli.ingest(path, turn(1, HOSTILE, HOSTILE, scope=HOSTILE), turn(30, HOSTILE, f"{HOSTILE}2", scope=HOSTILE))
    readable, as_json = (cli(command[0], path, *command[1:], *form).out for form in ([], ["--json"]))
    assert "[/x][bold]␛]0;pwned␇‹U+009B›31m‹U+202E›:smile:" in readable
    assert not set(readable + as_json) & set("\x1b\x07\x9b\u202e")
    assert json.loads(as_json)[0]["slot"] == HOSTILE


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["facts", "--as-of", "yesterday-ish"], "not a date or time"),
        (["log", "--decision", "eaten"], "superseded"),
        (["source", "99999999999999999999999"], "no source"),
        (["facts", "--colour"], "No such option"),
    ],
)
def test_bad_usage_is_a_line_or_two(cli, moved, arguments, cause):
    error = cli(arguments[0], moved, *arguments[1:], status=2).err
    assert cause in error and error.count("\n") <= 2


def test_an_empty_answer_says_why(cli, moved):
    assert "Nothing was known yet" in cli("facts", moved, "--as-of", "2025-01-01").err
    assert "The store has: default" in cli("facts", moved, "--scope", "shop").err
    assert "No match was found" in cli("why", moved, "zeppelin").err


def test_the_world_command_writes_turns_that_ingest_takes(cli, path):
    cli("world", "--out", path.parent, "--days", 5, "--claims")
    cli("ingest", path, path.with_name("turns.jsonl"))
    held = {(fact["scope"], fact["slot"], fact["value"]) for fact in cli.json("facts", path)}
    truths = json.loads(path.with_name("truth.json").read_text())
    assert held >= {(t["scope"], t["slot"], t["history"][-1]["value"]) for t in truths} != set()


def test_a_reading_command_loads_nothing_heavy(moved):
    script = f"import sys; from memscope.cli import run; run(['facts', {str(moved)!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"textual", "numpy", "sqlite_utils"} & set(loaded)


def test_every_command_is_found_by_its_name_and_its_help_has_an_example(cli):
    names = list(typer.main.get_command(build()).commands)
    assert len(names) > 20
    for name in names:
        assert len(typer.main.get_command(build(name)).commands) < len(names)
        assert f"memscope {name}" in cli(name, "--help").out.partition("Example")[2]


def test_a_value_with_its_own_full_stop_gets_no_second_one(cli, store, path):
    store.observe("I bank with Triodos.", session="a", at="2026-03-01")
    store.observe("Acme", session="a", at="2026-03-01", claims=[{"slot": "employer", "value": "Acme Inc."}])
    store.observe("Monzo is now my bank.", session="b", at="2026-03-09")
    told = [event["reason"] for event in cli.json("log", path)]
    told += [change["line"] for change in cli.json("mirror", path, "--since", "2026-03-05")]
    assert told[0].endswith("said “I bank with Triodos.”") and told[1].endswith("said Acme Inc.")
    assert told[-1].endswith("was “I bank with Triodos.”")


@pytest.mark.parametrize(
    "asked",
    [{}, {"slot": "editor"}, {"session": "s", "value": "v"}, {"everything": True}, {"everything": True, "slot": "s"}],
)
def test_only_the_command_names_an_option(cli, store, path, asked):
    for scope in ("ana", "bob"):
        store.observe("The editor is Helix.", scope=scope)
    for refused in (lambda: store.forget(**asked), lambda: store.recall("editor")):
        with pytest.raises(ValueError, match=r"^(?!.*--)"):
            refused()
    assert cli("forget", path, "--slot", "editor", status=2).err.endswith("ana, bob\nThe option is --scope.\n")


@pytest.mark.parametrize("command", [["why", "Postgres"], ["facts", "--all"], ["log"], ["audit"]])
def test_piped_lines_end_in_no_spaces(cli, moved, command):
    printed = cli(command[0], moved, *command[1:], "--as-of", "2026-02-20").out
    assert printed and " \n" not in printed


def test_a_piped_table_keeps_each_row_on_one_line(cli, path):
    long = " ".join(["very"] * 45)
    cli.ingest(path, turn(1, "a", "提灯魚"), turn(1, "b", "lantern"), turn(1, "c", long))
    _, _, wide, narrow, whole = cli("facts", path).out.splitlines()
    assert long in whole and cell_len(wide) == cell_len(narrow) < len(whole)
