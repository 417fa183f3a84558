"""A store of each released format opens whole. Never regenerate these files: they stand for the users' own."""

import json
import shutil
from itertools import groupby

import pytest

from helpers import ROOT, turn, values
from memscope_store.log.schema import FORMAT_VERSION

FORMATS = ROOT / "fixtures" / "formats"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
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
