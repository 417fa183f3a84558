"""Export all of one scope, forget it, and erase it with its name."""

import json
import shutil
import sqlite3
from contextlib import closing
from uuid import uuid4

import httpx
import pytest

from helpers import ROOT, day, jsonl, on_disk, sql, tell, turn, values
from memscope_store import InputError, Store
from memscope_store.doors.http import serving

INPUTS = ROOT / "fixtures" / "inputs"
ANA = "ana.quillfeather"
HER_WORDS = [ANA, "Harrowgate", "Lindenmoor", "visit-one", "Anastasia", "whereabouts", "marzipan", "Thornbury"]


@pytest.fixture
def people(store, cli, path):
    """Two people whose turns alternate, with every sort of input."""
    tell(store, 1, "editor", "Helix", scope="bob")
    store.observe("I live in Harrowgate.", scope=ANA, session="visit-one", speaker="Anastasia", at=day(1))
    tell(store, 2, "editor", "Kakoune", scope="bob")
    store.observe("I live in Lindenmoor.", scope=ANA, session="visit-two", at=day(3))
    store.observe("Somebody once gave me marzipan, would you believe it?", scope=ANA, at=day(4))
    store.observe("Shall we use Redis for the cache?", role="assistant", scope=ANA, session="s", at=day(5))
    store.observe("Yes, do it.", scope=ANA, session="s", at=day(5, 1))
    tell(store, 6, "clinic", "Thornbury", scope=ANA)
    tell(store, 6, "diet", "vegan", "No animal products for me.", scope=ANA)
    tell(store, 6, "pulse", 61, scope=ANA, role="sensor", kind="reading")
    tell(store, 7, "bank", "Evil Ltd", scope=ANA, role="tool")
    store.recall("whereabouts do I live, and marzipan?", scope=ANA, as_of=day(8), passages=True)
    store.brief(scope=ANA, as_of=day(8))
    cli("set", path, "--slot", "diet", "--value", "vegetarian", "--at", day(9).isoformat())
    cli("revert", path, "--slot", "diet", "--at", day(10).isoformat())
    cli("forget", path, "--slot", "clinic", "--at", day(10).isoformat())
    tell(store, 11, "shell", "fish", scope="bob")
    store.recall("which editor?", scope="bob", as_of=day(12))
    return store


def story(cli, path, *scope):
    """What a store says, less the ids, which another store numbers otherwise."""
    facts = cli.json("facts", path, "--all", *scope)
    events = cli.json("log", path, *scope)

    def told(items, *names):
        rows = [[*map(item.get, names), (item["receipt"] or {}).get("quote")] for item in items]
        return sorted(map(json.dumps, rows))

    return (
        told(facts, "scope", "slot", "value", "status", "since", "confirmed_at", "flags", "strength"),
        told(events, "scope", "slot", "value", "decision", "rule", "reason", "at", "known_at", "basis"),
    )


def round_trip(cli, source, copy, *scope):
    exported = cli("export", source, *scope).out
    cli("ingest", copy, "-", stdin=exported)
    then = "--as-of", "2100-01-01"
    assert story(cli, copy, *scope, *then) == story(cli, source, *scope, *then)
    assert cli.json("verify", copy)["ok"]
    assert cli.json("ingest", copy, "-", stdin=exported)["turns"] == 0
    assert cli("export", copy, *scope).out == exported
    return [json.loads(line) for line in exported.splitlines()]


def test_an_export_has_all_of_one_person_and_comes_back_whole(people, cli, path, tmp_path):
    cli.ingest(copy := tmp_path / "copy.db", turn(1, "pet", "cat", scope="cy"), turn(2, "pet", "dog", scope="cy"))
    lines = round_trip(cli, path, copy, "--scope", ANA)
    assert {line["role"] for line in lines} >= {"user", "assistant", "tool", "sensor", "recall", "brief", "repair"}
    assert all(word in json.dumps(lines) for word in HER_WORDS) and "Kakoune" not in json.dumps(lines)
    assert lines == people.export(scope=ANA) == cli.json("export", path, "--scope", ANA)
    [answer, *_] = cli.json("why", copy, "Lindenmoor", "--scope", ANA, "--no-meaning")
    assert "whereabouts do I live, and marzipan?" in [given["query"] for given in answer["given"]]
    assert cli.json("whatif", copy) == []
    assert cli.json("ingest", path, "-", stdin=jsonl(lines))["turns"] == 0


def test_a_later_export_extends_an_earlier_one(people, cli, path, tmp_path):
    cli("ingest", copy := tmp_path / "copy.db", "-", stdin=cli("export", path, "--as-of", "2026-01-05").out)
    assert 0 < len(cli.json("log", copy)) < len(cli.json("log", path))
    round_trip(cli, path, copy)


def test_what_was_erased_stays_erased_in_a_copy(cli, path, tmp_path):
    turns = [turn(1, "clinic", "Eastfield"), {**turn(2, "clinic", "Thornbury"), "id": "t2"}, turn(3, "pet", "cat")]
    cli.ingest(path, *turns)
    cli("forget", path, "--slot", "clinic", "--value", "Thornbury", "--erase", "--yes")
    round_trip(cli, path, copy := tmp_path / "copy.db")
    assert cli.ingest(copy, *turns)["turns"] == 0
    assert values(cli.json("facts", copy)) == ["cat"] and not on_disk(tmp_path, "Thornbury")


READ = [
    *sorted(INPUTS.glob("*.db")),
    *sorted(set(INPUTS.glob("*.jsonl")) - {INPUTS / "turns_other_keys.jsonl"}),
    *sorted(ROOT.glob("fixtures/formats/*/store.db")),
]


@pytest.mark.parametrize("file", READ, ids=lambda file: f"{file.parent.name}-{file.name}")
def test_any_file_comes_back_whole(cli, path, tmp_path, file):
    if file.name == "store.db":
        shutil.copy(file, path)
    else:
        cli("ingest", path, file, "--skip-bad")
        cli("ingest", direct := tmp_path / "direct.db", "-", stdin=cli("export", file).out)
        assert sorted(map(str, values(cli.json("facts", direct)))) == sorted(map(str, values(cli.json("facts", file))))
    round_trip(cli, path, tmp_path / "copy.db")
    for scope in {line["scope"] for line in cli.json("export", path)}:
        cli("forget", path, "--scope", scope, "--everything", "--erase", "--yes")
        assert cli.json("verify", path)["ok"]
    assert cli("export", path).out == "" and cli.json("facts", path, "--all") == []


def test_a_copy_does_not_compare_memories_of_unknown_owners(cli, path, tmp_path):
    cli("ingest", path, INPUTS / "mem0_no_owners.db")
    round_trip(cli, path, copy := tmp_path / "copy.db")
    checks = [[each["check"] for each in cli.json("audit", file, status=1)["findings"]] for file in (path, copy)]
    assert checks[0] == checks[1] and "conflict" not in checks[0]


@pytest.mark.parametrize(
    "numbers", [{"parse_float": lambda n: int(x) if (x := float(n)).is_integer() else x}, {"parse_int": float}]
)
def test_an_export_may_pass_through_a_program_that_has_one_kind_of_number(people, cli, tmp_path, numbers):
    lines = json.loads(json.dumps(hers := people.export(scope=ANA)), **numbers)
    cli("ingest", copy := tmp_path / "copy.db", "-", stdin=jsonl(lines))
    assert jsonl(lines) != jsonl(hers) and cli.json("export", copy) == hers and cli.json("verify", copy)["ok"]


def test_an_export_has_no_credential_or_private_text(store):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    store.observe(f"My token is {token}. I take <private>sertraline</private> daily.", speaker="Ana")
    store.recall(f"is {token} mine?")
    exported = json.dumps(store.export())
    assert "mine?" in exported and "daily" in exported and token[4:] not in exported and "sertraline" not in exported


def test_markdown_is_exported(cli, tmp_path):
    (file := tmp_path / "CLAUDE.md").write_text("# Rules\n\n- Use pnpm, never npm.\n- Deploy on Tuesdays.\n")
    cli("ingest", copy := tmp_path / "copy.db", "-", stdin=cli("export", file).out)
    assert values(cli.json("facts", copy)) == values(cli.json("facts", file)) != []


def test_a_turn_that_was_rewound_later_does_not_come_back(cli, path, tmp_path):
    whole = (INPUTS / "cc_rewind.jsonl").read_text().splitlines(keepends=True)
    for end in range(1, len(whole) + 1):
        (file := tmp_path / "session.jsonl").write_text("".join(whole[:end]))
        cli("ingest", path, file, "--skip-bad")
    lines = round_trip(cli, path, tmp_path / "copy.db")
    assert {"undone", "rewind"} <= {line["role"] for line in lines}


def test_an_export_that_cannot_be_restored_is_refused_whole(people, cli, tmp_path):
    lines, copy = people.export(scope=ANA), tmp_path / "copy.db"
    cli.ingest(copy, turn(1, "pet", "cat", scope="cy"))
    for given, cause in [
        (lines[:2] + lines[3:], "lacks its line 3"),
        ([{**lines[0], "text": "Other words."}], "changed after its export"),
        ([{**line, "scope": "cy"} for line in lines], "another past"),
    ]:
        assert cause in cli("ingest", copy, "-", stdin=jsonl(given), status=2).err
        assert values(cli.json("facts", copy, "--all")) == ["cat"]


def test_forgetting_everything_leaves_nothing_to_recall(people, cli, path, tmp_path):
    bob = story(cli, path, "--scope", "bob", "--as-of", "2100-01-01")
    assert people.recall("marzipan", scope=ANA, passages=True, record=False)
    events = cli.json("forget", path, "--scope", ANA, "--everything")
    assert {(event["decision"], event["rule"]) for event in events} == {("pruned", "forgotten")}
    assert people.facts(scope=ANA) == people.recall("marzipan Lindenmoor", scope=ANA, passages=True) == []
    assert "Lindenmoor" in values(people.facts(scope=ANA, retired=True))
    assert story(cli, path, "--scope", "bob", "--as-of", "2100-01-01") == bob
    assert cli.json("verify", path)["ok"] and cli.json("whatif", path) == []
    round_trip(cli, path, tmp_path / "copy.db")


def test_an_erase_takes_every_byte_and_the_name(people, cli, path, tmp_path):
    cli("forget", path, "--slot", "clinic", "--erase", "--yes")
    bob, hers = cli("export", path, "--scope", "bob").out, people.export(scope=ANA)
    command = "forget", path, "--scope", ANA, "--everything", "--erase"
    assert "--yes" in cli(*command, status=2).err
    assert "name goes too" in cli(*command, "--dry-run").out and people.export(scope=ANA) == hers
    assert "found none of it" in cli(*command, "--yes").err
    assert not [word for word in HER_WORDS if on_disk(tmp_path, word)]
    identities = [bytes.fromhex(found) for line in hers if (found := line["memscope"].get("identity"))]
    assert identities and not any(each in path.read_bytes() for each in identities)
    assert cli.json("verify", path)["ok"] and cli("export", path).out == bob
    assert cli.json("whatif", path) == [] and cli.json("audit", path, status=1)["findings"]
    assert values(people.recall("editor", passages=True)) == ["Kakoune"]
    cli("source", path, 2, status=2)
    assert "there is no scope" in cli(*command, "--yes", status=2).err

    people.observe("I live in Harrowgate.", scope=ANA, session="visit-one", speaker="Anastasia", at=day(1))
    assert values(people.facts(scope=ANA, retired=True)) == ["Harrowgate"]
    assert cli.json("verify", path)["ok"]


def test_an_erase_says_what_others_have(people, cli, path):
    tell(people, 13, "friend's town", "Lindenmoor", scope="bob")
    command = "forget", path, "--scope", ANA, "--everything", "--erase"
    assert "friend's town in scope bob" in cli(*command, "--dry-run").out
    sql(path, "CREATE TABLE notes (text); INSERT INTO notes VALUES ('she left Harrowgate')")
    report = cli(*command, "--yes", status=1).err
    assert "friend's town in scope bob" in report and "the table notes" in report


def test_an_erase_seeks_a_persons_queries_but_not_a_tools_name(store):
    for scope in (7, "bob"):
        store.observe("7 files were read.", role="tool", speaker="Read", scope=scope)
        store.recall("what did my cardiologist prescribe?", scope=scope)
    [left] = store.forget(scope=7, everything=True, erase=True).remains
    assert left.place.startswith("the recall at event") and not left.in_scope


def test_an_erase_does_not_mend_a_broken_chain(people, cli, path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE scopes SET name = 'rob' WHERE name = 'bob'")
    before = cli.json("verify", path, status=1)["problems"]
    cli("forget", path, "--scope", ANA, "--everything", "--erase", "--yes")
    assert cli.json("verify", path, status=1)["problems"] == before


def test_a_reader_does_not_take_a_new_slot_for_an_erased_one(store, path):
    tell(store, 1, "cache", "Redis", scope="ana", rejected=True)
    with Store.open(path, readonly=True) as reader:
        reader.brief(), reader.recall("cache"), reader.why("Redis", meaning=False)
        store.forget(scope="ana", everything=True, erase=True)
        tell(store, 1, "cache", "Valkey", scope="ana")
        assert values(reader.recall("cache")) == values(reader.brief().facts) == ["Valkey"]


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"everything": True},
        {"everything": True, "scope": " "},
        {"everything": True, "scope": "bob", "slot": "editor"},
        {"everything": "false", "scope": "bob"},
        {"slot": 1},
    ],
)
def test_an_unclear_request_forgets_nothing(store, asked):
    tell(store, 1, "editor", "Helix", scope="bob")
    tell(store, 1, "editor", "Helix")
    with pytest.raises(InputError):
        store.forget(**asked, erase=True)
    assert len(store.facts()) == 2


def test_python_forgets_by_slot_session_and_uuid(store):
    person, session = uuid4(), uuid4()
    store.observe("I live in Harrowgate.", scope=person, session=session, speaker=person, id=uuid4())
    tell(store, 1, "editor", "Helix", scope=str(person))
    assert values(store.forget(scope=person, session=session).events) == ["Harrowgate"]
    assert store.forget(slot="editor", erase=True).complete
    assert store.forget(scope=person, everything=True, erase=True).remains == store.export() == []


@pytest.mark.parametrize("what", [{"everything": True}, {"slot": "diet"}, {"session": "visit-two"}])
def test_a_bound_token_reaches_no_other_scope(people, what, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    people.observe("I live in Lindenmoor. I am vegan.", scope="bob", session="Lindenmoor vegan")
    tell(people, 1, "club", "none", scope="vegan Lindenmoor")
    bob = people.export(scope="bob")
    with serving(people, scope=ANA) as door, httpx.Client(base_url=door.url, headers=door.headers) as client:
        for route, more in ("/facts", {}), ("/export", {}), ("/forget", {"everything": True}):
            assert client.post(route, json={"scope": "bob", **more}).status_code == 403
        assert {fact["scope"] for fact in client.post("/facts").json()} == {ANA}
        assert client.post("/export").json() == people.export(scope=ANA)
        answer = client.post("/forget", json={**what, "erase": True})
    assert answer.json()["complete"] and "bob" not in answer.text and "vegan Lindenmoor" not in answer.text
    assert not [each for each in answer.json()["remains"] if each["cause"] in ("other-scope", "name")]
    assert people.export(scope="bob") == bob
