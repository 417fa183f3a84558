"""mem0's vector store: finding it, Chroma, drift from the history, a reset, and get_all."""

import json
import os
import struct

import pytest

from helpers import day, sql, values
from memscope_store.formats.detect import format_of
from memscope_store.formats.stores import mem0
from memscope_store.formats.stores.mem0_vectors import PLACES_VARIABLE
from memscope_store.intake import feed
from outside import mem0_history, mem0_row, table
from rotbench.outside_stores import write_qdrant

HOMES = {"m-1": "Lives in Porto", "m-2": "Lives in Oslo"}
OWNED = {"m-1": {"data": HOMES["m-1"], "user_id": "ana"}, "m-2": {"data": HOMES["m-2"], "user_id": "bo"}}


@pytest.fixture
def history(tmp_path):
    return mem0_history(tmp_path / "history.db", *(mem0_row(k, "ADD", n, HOMES[k]) for n, k in enumerate(HOMES, 1)))


def findings(cli, check, *arguments):
    return [one for one in cli.json("audit", *arguments, "--fail-on", "none")["findings"] if one["check"] == check]


def owners(cli, *arguments):
    return {fact["value"]: fact["scope"] for fact in cli.json("facts", *arguments)}


def write_chroma(folder, **collections):
    folder.mkdir()
    file, number = folder / "chroma.sqlite3", 0
    for name, payloads in collections.items():
        table(file, "collections", [{"id": f"c-{name}", "name": name}])
        table(file, "segments", [{"id": f"s-{name}", "collection": f"c-{name}"}])
        for key, payload in payloads.items():
            table(file, "embeddings", [{"id": (number := number + 1), "segment_id": f"s-{name}", "embedding_id": key}])
            cells = [{"id": number, "key": k, "string_value": v} for k, v in payload.items()]
            table(file, "embedding_metadata", cells)
    return folder


def test_a_default_path_is_trusted_only_if_its_ids_are_this_historys(cli, history, tmp_path, monkeypatch):
    strangers = {f"x-{n}": {"data": "Is a stranger", "user_id": "eve"} for n in range(2)}
    shared = write_qdrant(tmp_path / "shared", strangers | {"m-1": OWNED["m-1"]})
    (damaged := tmp_path / "damaged").write_text("ruined " * 99)
    monkeypatch.setenv(PLACES_VARIABLE, os.pathsep.join(map(str, (damaged, shared, write_qdrant(tmp_path / "e", {})))))
    assert owners(cli, history) == dict.fromkeys(HOMES.values(), "default")
    monkeypatch.setenv(PLACES_VARIABLE, f"{shared}{os.pathsep}{write_qdrant(tmp_path / 'ours', OWNED)}")
    assert owners(cli, history) == {"Lives in Porto": "ana", "Lives in Oslo": "bo"}
    assert "default path" in cli("facts", history).err


def test_another_historys_store_is_refused_when_named_and_ignored_when_beside(cli, history):
    theirs = write_qdrant(history.with_name("qdrant"), {"x": {"data": "Is a stranger"}})
    assert "no memory in common" in cli("facts", history, "--vectors", theirs, status=2).err
    assert sorted(owners(cli, history)) == sorted(HOMES.values())


@pytest.mark.parametrize("dimensions", [1, 2, 1000, 1001, 1536, 8000])
def test_a_vector_of_any_length_is_passed_over(cli, history, dimensions):
    # Bytes inside this number look like the opcodes around it.
    (number,) = struct.unpack(">d", b"Ge(G]\x94(G")
    write_qdrant(history.parent / "qdrant", OWNED, [number] * dimensions)
    assert owners(cli, history) == {"Lives in Porto": "ana", "Lives in Oslo": "bo"}


def test_a_conflict_admits_that_its_owners_are_unknown(cli, history):
    (conflict,) = findings(cli, "conflict", history)
    assert "owners are not known" in conflict["reason"] and "--vectors" in conflict["reason"]
    write_qdrant(history.with_name("qdrant"), {key: payload | {"user_id": "ana"} for key, payload in OWNED.items()})
    (conflict,) = findings(cli, "conflict", history)
    assert "--vectors" not in conflict["reason"]


def test_each_kind_of_drift_is_found_and_the_vector_store_wins(cli, history):
    mem0_history(
        history,
        mem0_row("m-3", "ADD", 3, "Owns a kayak"),
        mem0_row("m-3", "DELETE", 4, None, "Owns a kayak"),
        mem0_row("m-4", "ADD", 5, "Likes plum tart"),
    )
    served = {"m-1": "Lives in Lima", "m-3": "Owns a kayak", "m-4": "Likes plum tart ", "m-5": "Plays the oboe"}
    write_qdrant(history.with_name("qdrant"), {key: {"data": text, "user_id": "ana"} for key, text in served.items()})
    assert sorted(owners(cli, history)) == sorted(text.strip() for text in served.values())
    assert {one["facts"][0]["value"]: one["fix"].splitlines()[-1] for one in findings(cli, "drift", history)} == {
        "Lives in Lima": '# m.update("m-1", "Lives in Porto")',
        "Lives in Oslo": '# m.add("Lives in Oslo", user_id=owner, infer=False)',
        "Owns a kayak": 'm.delete("m-3")',
        "Plays the oboe": '# m.delete("m-5")',
    }
    assert not findings(cli, "drift", history, "--as-of", day(3).isoformat())


def test_a_fix_never_writes_a_masked_credential_back(cli, history):
    mem0_history(history, mem0_row("m-3", "ADD", 3, "The password is hunter2Xq9!z"))
    write_qdrant(history.with_name("qdrant"), OWNED)
    (lost,) = findings(cli, "drift", history)
    assert "hunter2" not in json.dumps(lost) and "m.add" not in lost["fix"]


def test_drift_cannot_be_checked_without_all_of_the_vector_store(cli, history):
    assert "could not run" in cli("audit", history, "--fail-on", "drift", status=2).err
    folder = write_qdrant(history.with_name("qdrant"), {"m-1": OWNED["m-1"]})
    cli("audit", history, "--fail-on", "drift", status=1)
    table(folder / "collection/mem0/storage.sqlite", "points", [{"point": b"cut"}])
    assert "could not run" in cli("audit", history, "--fail-on", "drift", status=2).err
    assert "Lives in Oslo" in owners(cli, history) and "cannot be read" in cli("facts", history).err


def test_a_write_that_is_under_way_is_not_drift(cli, history, monkeypatch):
    write_qdrant(history.with_name("qdrant"), OWNED | {"m-3": {"data": "Owns a kayak"}})
    monkeypatch.setattr(mem0, "last_written", lambda _: mem0.times.now())
    monkeypatch.setattr(mem0.time, "sleep", lambda _: mem0_history(history, mem0_row("m-3", "ADD", 3, "Owns a kayak")))
    assert not findings(cli, "drift", history)


def test_the_recorder_keeps_drift_until_the_vector_store_is_put_right(cli, history, path):
    folder = write_qdrant(history.with_name("elsewhere"), {"m-1": {"data": "Lives in Lima", "user_id": "ana"}})
    cli("ingest", path, history, "--vectors", folder)
    logged = cli.json("log", path)
    cli("ingest", path, history, "--vectors", folder)
    cli("ingest", path, history)
    assert cli.json("log", path) == logged and len(findings(cli, "drift", path)) == 2
    cli("ingest", path, history, "--vectors", write_qdrant(folder, OWNED))
    assert sorted(owners(cli, path)) == sorted(HOMES.values()) and not findings(cli, "drift", path)


def test_a_memory_that_was_only_in_the_vector_store_is_not_taken_for_a_reset(cli, history, path):
    folder = write_qdrant(history.with_name("elsewhere"), OWNED | {"m-3": {"data": "Owns a kayak"}})
    cli("ingest", path, history, "--vectors", folder)
    cli("ingest", path, history)
    assert "Owns a kayak" in owners(cli, path)
    cli("ingest", path, history, "--vectors", write_qdrant(history.with_name("later"), OWNED))
    assert [event["rule"] for event in cli.json("log", path, "--decision", "pruned")] == ["gone"]


def test_the_recorder_notices_a_reset_and_a_restored_backup(cli, history, path):
    other, backup = mem0_history(path.with_name("other.db"), mem0_row("o", "ADD", 1, "Uses Zed")), history.read_bytes()
    cli("ingest", path, history, other)
    sql(history, "DELETE FROM history")
    cli("ingest", path, history)
    assert values(cli.json("facts", path)) == ["Uses Zed"]
    assert {(e["rule"], e["basis"]) for e in cli.json("log", path, "--decision", "pruned")} == {("reset", "inferred")}
    history.write_bytes(backup)
    cli("ingest", path, history)
    assert sorted(owners(cli, path)) == sorted([*HOMES.values(), "Uses Zed"])
    cli("verify", path)


def test_chroma_gives_owners_from_this_historys_collection_alone(cli, history):
    stranger = {"x": {"data": "Is a stranger"}}
    folder = write_chroma(history.with_name("db"), mem0=OWNED, mem0_entities={"m-1": {"data": "Porto"}}, more=stranger)
    for place in (folder, folder / "chroma.sqlite3"):
        assert owners(cli, history, "--vectors", place) == {"Lives in Porto": "ana", "Lives in Oslo": "bo"}
    assert "another history" in cli("facts", history, "--vectors", folder).err


def test_part_of_a_vector_store_shows_no_loss(history):
    read = mem0.history_at(history)
    assert [record.rule for record in mem0.contents("x", {"m-1": OWNED["m-1"]}, read).records][2:] == ["drift-lost"]
    assert len(mem0.contents("x", {"m-1": OWNED["m-1"]}, read, whole=False).records) == 2


@pytest.mark.parametrize("wrap", [lambda items: {"results": items}, list])
def test_get_all_is_read_as_a_page_or_a_list(cli, tmp_path, wrap):
    items = [
        {"id": "a", "memory": "Lives in Porto", "user_id": "ana", "created_at": "2026-03-02T01:00:00-08:00"},
        {"id": "b", "memory": "Lives in Oslo", "userId": "bo", "createdAt": day(1).isoformat()},
        {"id": "c", "memory": None, "hash": "h"},
    ]
    (file := tmp_path / "all.json").write_text(json.dumps(wrap(items), indent=1))
    assert {(fact["origin"]["id"], fact["scope"], fact["since"]) for fact in cli.json("facts", file)} == {
        ("a", "ana", "2026-03-02T09:00:00Z"),
        ("b", "bo", "2026-01-01T09:00:00Z"),
    }
    assert "no memory" in cli("facts", file).err


def test_an_id_and_a_memory_alone_are_not_mem0s(tmp_path):
    (file := tmp_path / "machines.json").write_text(json.dumps({"results": [{"id": "web-1", "memory": "16 GB"}]}))
    assert format_of(file) is None


def test_a_change_to_the_vector_store_alone_is_news(history, tmp_path, monkeypatch):
    monkeypatch.setattr(feed, "_SETTLING_SECONDS", 0)
    file = write_chroma(tmp_path / "chroma", mem0=OWNED) / "chroma.sqlite3"
    for each in (history, file):
        os.utime(each, (1, 1))
    following = feed.Feed(history)
    assert list(following.news())
    following.taken()
    assert not list(following.news())
    sql(file, "UPDATE embedding_metadata SET string_value = 'Lives in Lima' WHERE string_value = 'Lives in Porto'")
    [contents] = following.news()
    assert contents.records[-1].text == "Lives in Lima"
