"""A store of each released format opens whole. Never regenerate these files: they stand for the users' own."""

import json
import os
import shutil
import sqlite3
import subprocess
import zlib
from collections import namedtuple
from contextlib import closing
from itertools import groupby

import pytest

from helpers import MEMSCOPE, ROOT, jsonl, sql, turn, values
from memscope_store import Store
from memscope_store.log import format_1
from memscope_store.log.projections import current_version
from memscope_store.log.rows import ObservationRow, digest
from memscope_store.log.schema import FORMAT_VERSION
from memscope_store.log.verify import COMPARED, rows_of
from memscope_store.model.state import RETIRING

FORMATS = ROOT / "fixtures" / "formats"
CAPTURED = {"capture_output": True, "text": True, "check": True}


@pytest.fixture(params=sorted(int(folder.name) for folder in FORMATS.iterdir()))
def released(request, path):
    folder = FORMATS / str(request.param)
    shutil.copy(folder / "store.db", path)
    return folder


def within(given, expected):
    """What was given, less the fields that later releases have added."""
    if isinstance(given, dict) and isinstance(expected, dict):
        return {name: within(value, expected[name]) for name, value in given.items() if name in expected}
    return given


def assert_answers(cli, path, released):
    lines = map(json.loads, (released / "answers.jsonl").read_text("utf-8").splitlines())
    for (command, *options), group in groupby(lines, lambda line: line["ask"]):
        expected, given = [line["row"] for line in group], cli.json(command, path, *options)
        rows = given if isinstance(given, list) else [given]
        assert [within(*pair) for pair in zip(rows, expected, strict=True)] == expected


def test_each_format_has_a_store():
    assert {folder.name for folder in FORMATS.iterdir()} == {str(n + 1) for n in range(FORMAT_VERSION)}


def test_a_writer_raises_the_format_and_leaves_the_log_as_it_was(path, released):
    def read(query):
        with closing(sqlite3.connect(path)) as connection:
            return connection.execute(query).fetchall()

    log = read("SELECT * FROM events")
    assert read("PRAGMA user_version") == [(int(released.name),)]
    Store.open(path).close()
    assert (read("PRAGMA user_version"), read("SELECT * FROM events")) == ([(FORMAT_VERSION,)], log)


def test_it_answers_as_it_did_and_looking_leaves_it_alone(cli, path, released):
    assert_answers(cli, path, released)
    assert cli.json("verify", path)["ok"]
    assert values(cli.json("recall", path, "orders database", "--scope", "shop"))[0] == "MySQL"
    assert path.read_bytes() == (released / "store.db").read_bytes()


def test_its_log_alone_gives_the_same_answers(cli, path, released):
    assert cli.json("verify", path, "--rebuild")["ok"]
    assert_answers(cli, path, released)


def test_it_knows_its_own_turns_and_takes_new_ones(cli, path, released):
    assert cli.json("ingest", path, released / "turns.jsonl")["turns"] == 0
    said = {"text": "The orders database is SQLite now.", "scope": "shop", "at": "2026-03-01"}
    reading = turn(60, "latency", 900, role="sensor", scope="metrics", kind="reading")
    report = cli.ingest(path, said, reading)
    assert (report["superseded"], report["gated"]) == (1, 1)
    assert cli.json("verify", path)["ok"]


def test_format_1s_schema_is_the_one_that_was_released():
    def schema(connection):
        with closing(connection):
            return sorted(connection.execute("SELECT name, sql FROM sqlite_schema WHERE tbl_name NOT LIKE '%migr%'"))

    (fresh := sqlite3.connect(":memory:")).executescript(format_1.SCHEMA)
    assert schema(fresh) == schema(sqlite3.connect(f"{(FORMATS / '1/store.db').as_uri()}?immutable=1", uri=True))


def test_a_field_added_to_a_row_counts_only_where_it_is_set():
    fields = list(ObservationRow._fields)
    old = ObservationRow(1, 1, 1, 0, 9, "region", "", "Norvik", "one", None, 1.0, None, b"salt")
    wider = namedtuple("ObservationRow", [*fields[:3], "language", *fields[3:]])
    assert digest(wider(**old._asdict(), language=None)) == digest(old)
    assert digest(wider(**old._asdict(), language="nb")) != digest(old)


def test_projecting_differently_needs_a_new_version(cli, path, snapshot):
    """If only the checksum differs, raise the revision in log/projections.py. Then update the snapshot."""
    shutil.copy(FORMATS / "1/store.db", path)
    cli("verify", path, "--rebuild")
    with closing(sqlite3.connect(path)) as connection:
        rows = [rows_of(connection, table) for table in COMPARED]
        assert f"{current_version()} gives {zlib.crc32(ascii(list(map(list, rows))).encode()):08x}" == snapshot


def test_a_reader_of_outdated_projections_keeps_up_with_the_log(cli, path, released):
    def outdate():
        sql(path, "UPDATE projected SET version = 'another'; DELETE FROM versions")

    def held():
        return values(fact for fact in reader.facts(scope="default") if fact.slot == "region")

    with Store.open(path, readonly=True) as reader:
        assert held() == []
        for number, value in enumerate(["Norvik", "Sable"]):
            cli.ingest(path, turn(70 + number, "region", value))
            outdate()
            assert held() == [value]
        cli("forget", path, "--slot", "region", "--scope", "default", "--erase", "--yes")
        outdate()
        assert "Sable" not in values(reader.facts(scope="default", retired=True))
        cli.ingest(path, {"text": "The region is Tarn."})
        assert held() == ["Tarn"]


def test_a_dry_run_leaves_an_old_store_alone(cli, path, released):
    assert cli.json("forget", path, "--slot", "orders database", "--dry-run")
    assert path.read_bytes() == (released / "store.db").read_bytes()


def test_captured_facts_outlive_a_change_to_the_lexicon_and_the_index(path, tmp_path):
    """A later release is made by editing a copy of this one."""
    later = shutil.copytree(ROOT / "store/memscope_store", tmp_path / "later/memscope_store")
    for file, old, new in [
        ("capture/english/kinds.py", "\ndoctor: doctor", "\nteeth: dentist orthodontist\ndoctor: doctor"),
        ("base/words.py", 'return f"{scope_word(scope)} ', 'return f"{scope_word(scope)} 0more '),
    ]:
        code = (later / file).read_text("utf-8")
        assert old in code
        (later / file).write_text(code.replace(old, new), "utf-8")

    def run(*arguments, release=later.parent, said=None):
        environment = {**os.environ, "PYTHONPATH": str(release)}
        command = [*MEMSCOPE, *map(str, arguments), "--json"]
        done = subprocess.run(command, input=said and jsonl([{"text": said}]), env=environment, **CAPTURED)
        return json.loads(done.stdout)

    shutil.copy(FORMATS / "1/talk.db", path)
    assert run("verify", path)["ok"]
    assert values(run("recall", path, "dentist")) == ["Dr Wu"]
    assert path.read_bytes() == (FORMATS / "1/talk.db").read_bytes()
    assert run("ingest", path, "-", said="My dentist is Dr Patel.")["superseded"] == 1
    assert run("verify", path)["ok"]
    assert run("ingest", path, "-", said="My dentist is Dr Aalto.", release=ROOT / "store")["superseded"] == 1
    assert values(run("recall", path, "dentist")) == ["Dr Aalto"]


@pytest.mark.parametrize(
    ("said", "retired"),
    [
        ("I moved to Porto.", "Leeds"),
        ("We replaced Jenkins with Buildkite.", "Jenkins"),
        ("The review is on Friday now.", "Thursday"),
        ("I no longer like rowing.", "rowing"),
    ],
)
def test_talk_updates_what_the_first_release_captured(path, said, retired):
    shutil.copy(FORMATS / "1/talk.db", path)
    with Store.open(path) as store:
        assert [event.value for event in store.observe(said) if event.decision in RETIRING] == [retired]


def test_an_old_sqlite_is_refused_by_name(cli, path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "SQLite 3.35 or later" in cli("ingest", path, "-", stdin='{"text": "x"}', status=2).err
