import json

import pytest

from helpers import jsonl, turn, values

GOOD = json.dumps(turn(1, "queue", "Kafka"))
BAD_LINES = [
    ("{not json", "not valid JSON"),
    ("7", "must be a JSON object"),
    ('{"role": "user"}', '"text" is missing'),
    ('{"text": 5}', "text must be a string"),
    ('{"text": "x", "role": "wizard"}', "user, assistant, tool"),
    ('{"text": "x", "at": "01/02/2026"}', "is not a time"),
    ('{"text": "x", "at": "2999-01-01T00:00:00Z"}', "more than a day ahead"),
    ('{"text": "x", "at": 0}', "not a plausible time"),
    ('{"text": "\\ud800"}', "not valid Unicode"),
    ('{"text": "x", "Text": "y"}', "given twice"),
    ('{"text": "x", "claims": [{"slot": "a", "value": "b", "quote": "y"}]}', "does not occur"),
    ('{"text": "x", "claims": [{"slot": "a"}]}', 'needs a "value"'),
    ('{"text": "x", "claims": [{"slot": "a", "value": NaN}]}', "not a finite number"),
    ('{"text": "x", "claims": [{"slot": "a", "value": "b", "retracted": true}]}', "retract"),
    ('{"text": "x", "claims": [{"slot": "a", "value": "b", "confidence": 2}]}', "from 0 to 1"),
    ('{"text": "x", "deep": ' + "[" * 100_000, "nested too deeply"),
    (json.dumps({"text": "x", "claims": [{"slot": "a", "value": "b"}] * 1001}), "the limit is 1,000"),
]


@pytest.mark.parametrize(("line", "cause"), BAD_LINES, ids=[cause for _, cause in BAD_LINES])
def test_a_bad_line_is_named_and_nothing_is_written(cli, path, line, cause):
    (file := path.with_name("turns.jsonl")).write_text(f"{GOOD}\n\n{line}\n")
    error = cli("ingest", path, file, status=2).err
    assert "turns.jsonl, line 3" in error and cause in error and error.count("\n") == 1
    assert not path.exists()
    report = cli.json("ingest", path, file, "--skip-bad")
    assert (report["turns"], report["skipped"]) == (1, 1)


def test_turns_are_ordered_by_time_and_count_once(cli, path, tmp_path):
    turns = [turn(9, "queue", "Pika"), turn(1, "queue", "Kafka"), {"text": "ok"}, {"text": "ok"}]
    (file := tmp_path / "t.jsonl").write_text(jsonl(turns))
    first, second = cli.json("ingest", path, file), cli.json("ingest", path, file)
    assert (first["turns"], first["superseded"], second["turns"], second["duplicates"]) == (4, 1, 0, 4)
    assert values(cli.json("facts", path, "--as-of", "2026-01-02")) == ["Kafka"]


def test_a_reused_id_is_found_before_anything_is_written(cli, path):
    cli.ingest(path, {"id": 1, "text": "one"})
    before = cli.json("log", path)
    turns = jsonl([turn(1, "queue", "Kafka"), {"id": 1, "text": "two"}, {"id": 2, "text": "a"}, {"id": 2, "text": "b"}])
    assert "line 2: this id was already used" in cli("ingest", path, "-", stdin=turns, status=2).err
    assert cli.json("log", path) == before
    assert cli.json("ingest", path, "-", "--skip-bad", stdin=turns)["skipped"] == 2


CLEAN = [turn(1, "city", "Zürich"), turn(2, "city", "Łódź")]
SAVED_AS = {
    "bom": lambda: jsonl(CLEAN).encode("utf-8-sig"),
    "utf-16": lambda: jsonl(CLEAN).encode("utf-16"),
    "crlf and blank lines": lambda: ("\r\n" + jsonl(CLEAN).replace("\n", "\r\n \r\n")).encode(),
    "array": lambda: json.dumps(CLEAN, indent=2, ensure_ascii=False).encode(),
    "indented objects": lambda: "\n".join(json.dumps(item, indent=2) for item in CLEAN).encode(),
    "letter case": lambda: jsonl({k.title(): "USER" if k == "role" else v for k, v in t.items()} for t in CLEAN),
    "content": lambda: jsonl(CLEAN).replace('"text"', '"content"'),
    "no zone": lambda: jsonl(CLEAN).replace("+00:00", "").replace("T09", " 09"),
    "epoch seconds": lambda: jsonl(t | {"at": 1767258000 + 86400 * n} for n, t in enumerate(CLEAN)),
    "epoch milliseconds": lambda: jsonl(t | {"at": 1767258000000 + 86400000 * n} for n, t in enumerate(CLEAN)),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them_are_the_same_turns(cli, path, form):
    cli.ingest(path, *CLEAN)
    report = cli.json("ingest", path, "-", stdin=SAVED_AS[form]())
    assert (report["turns"], report["duplicates"]) == (0, 2)


def test_bytes_that_are_not_utf8_are_refused_not_mangled(cli, path):
    assert (
        "save the file as UTF-8" in cli("ingest", path, "-", stdin='{"text": "Zürich"}'.encode("cp1252"), status=2).err
    )


@pytest.mark.parametrize(
    ("option", "hint"),
    [
        (["--set", "lanes.status.half_life=3"], "lanes.status.half_life_days"),
        (["--set", "supersession.enabled=maybe"], "true, false"),
        (["--set", "snapshot.silence_hours=-1"], "a number from 0"),
        (["--set", "nothing"], "KEY=VALUE"),
        (["--policy", "hoarder"], "metabolism"),
    ],
)
def test_a_wrong_setting_names_the_valid_ones(cli, path, option, hint):
    assert hint in cli("ingest", path, "-", *option, status=2).err
    assert not path.exists()


TABLE = "time,latency\n2026-01-01T09:00:00Z,120\n2026-01-01T10:00:00Z,121\n"


def test_a_table_becomes_the_readings_of_a_slot(cli, path):
    (file := path.with_name("latency.csv")).write_text(TABLE)
    assert "--slot KEY" in cli("ingest", path, file, status=2).err
    assert "--scope goes with --slot" in cli("ingest", path, file, "--scope", "shop", status=2).err
    assert cli.json("ingest", path, file, "--slot", "latency", "--scope", "shop")["turns"] == 2
    assert cli.json("ingest", path, "-", "--slot", "latency", "--scope", "shop", stdin=TABLE)["duplicates"] == 2
    (fact,) = cli.json("facts", path)
    assert (fact["scope"], fact["slot"], fact["receipt"]["role"]) == ("shop", "latency", "sensor")
