"""Files as people have them, where a reader could go wrong without a word."""

import json
import shutil

import pytest

from helpers import ROOT, jsonl, values
from memscope_store.formats.chats.openclaw_prompts import parted
from outside import lines

SAID = "The deadline is March.", "The deadline is May."
TEA = "Drinks green tea daily"


@pytest.mark.parametrize(
    ("keys", "current", "piped"),
    [
        ({}, ["May"], False),
        ({"role": "user"}, ["May"], True),
        ({"role": "user", "at": "2026-12-01T09:0N:00Z", "scope": "shop"}, ["May"], False),
        ({"role": "user", "session": "sN"}, ["May"], False),
        ({"role": "user", "session_id": 0}, ["March", "May"], True),
    ],
)
def test_content_does_what_text_does(cli, tmp_path, keys, current, piped):
    def outcome(key):
        text = "".join(jsonl([keys]).replace("N", str(n)) for n in (0, 1))
        turns = [json.loads(line) | {key: said} for line, said in zip(text.splitlines(), SAID, strict=True)]
        file, store = lines(tmp_path / f"{key}.jsonl", *turns), tmp_path / f"{key}.db"
        cli("ingest", store, "-" if piped else file, stdin=jsonl(turns))
        return sorted((fact["value"], fact["flags"], fact["receipt"]["session"]) for fact in cli.json("facts", store))

    found = outcome("content")
    assert found == outcome("text") and [value for value, *_ in found] == current


def test_an_apis_array_is_one_conversation_and_is_not_stored_again_as_lines(cli, path, tmp_path, monkeypatch):
    messages = [{"role": "user", "content": said} for said in SAID]
    (file := tmp_path / "chat.json").write_text(json.dumps(messages))
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("memscope_store.intake.ingest.name_turns", lambda *_, **__: None)
        cli("ingest", path, file)
    assert sorted(values(cli.json("facts", path))) == ["March", "May"]
    file.write_text(jsonl(messages))
    assert cli.json("ingest", path, file)["duplicates"] == 2


def test_an_unknown_key_beside_content_is_named(cli, path):
    turn = {"role": "user", "content": SAID[0], "ts": "2026-03-01"}
    assert "unknown key 'ts'" in cli("ingest", path, "-", stdin=jsonl([turn])).err


@pytest.mark.parametrize("space", [" ", "\u00a0", "\u202f"])
@pytest.mark.parametrize("stamp", ["[Mon 2026-03-02 09:00 UTC] ", "[Mon 2026-03-02 9:00 AM GMT+1] "])
def test_openclaws_stamp_is_not_the_users(stamp, space):
    assert parted(stamp.replace(" ", space) + SAID[0]).typed == SAID[0]


def test_a_damaged_manifest_is_named_though_only_its_folder_was(cli, tmp_path):
    project = shutil.copytree(ROOT / "fixtures/inputs/engram_sync", tmp_path / "project")
    manifest = project / ".engram/manifest.json"
    manifest.write_text(manifest.read_text().replace('"prompts": 1', '"prompts": 1,'))
    error = cli("facts", project, status=2).err
    assert "manifest.json, line" in error and "not valid JSON" in error


def test_spaces_around_a_zep_owner_do_not_part_an_edge_from_its_successor(cli, path):
    edge = {"source_node_uuid": "a", "target_node_uuid": "b"}
    old = edge | {"uuid": "1", "user_uuid": " ana ", "fact": "In Lisbon", "created_at": "2026-03-01"}
    new = edge | {"uuid": "2", "user_uuid": "ana", "fact": "In Porto", "created_at": "2026-03-09"}
    lines(path, {"items": [old | {"invalid_at": "2026-03-09"}, new | {"valid_at": "2026-03-09"}]})
    assert values(cli.json("log", path, "--decision", "superseded")) == ["In Lisbon"]


def graph(file, text):
    return lines(file, {"type": "entity", "name": "ana", "entityType": "person", "observations": [text]})


def markdown(file, text):
    file.write_text(f"- {text}\n")
    return file


@pytest.mark.parametrize(("write", "name"), [(graph, "memory.jsonl"), (markdown, "CLAUDE.md")])
@pytest.mark.parametrize(
    ("repair", "after"),
    [(("set", "--value", "Drinks only water", "--replaces", TEA), ["Drinks only water"]), (("forget",), [])],
)
def test_a_repair_stands_until_the_file_changes(cli, tmp_path, write, name, repair, after):
    (folder := tmp_path / "theirs").mkdir()
    store, file = tmp_path / "copy.db", write(folder / name, TEA)

    def drinks():
        return [fact for fact in cli.json("facts", store) if "Drinks" in fact["value"]]

    cli("ingest", store, file)
    (fact,) = drinks()
    cli(*repair, store, "--slot", fact["slot"])
    assert cli.json("ingest", store, file)["turns"] == 0
    assert values(drinks()) == after
    cli("ingest", store, write(file, "Drinks black tea daily"))
    assert any("black tea" in value for value in values(drinks()))
