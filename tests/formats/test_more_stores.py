"""Made-up files of mcp-memory-service, Open WebUI, Letta and engram's sync folder, and other shapes of older ones."""

import gzip
import json

import pytest

from helpers import day, values
from memscope_store.formats.detect import format_of, read
from memscope_store.formats.stores import engram_sync
from outside import edge, engram, engram_row, langgraph_put, lines, stamp, table


@pytest.fixture
def path(tmp_path):
    return tmp_path / "theirs"


def retired(cli, path):
    return [(e["decision"], e["value"], e["basis"]) for e in cli.json("log", path) if e["decision"] != "accepted"]


def findings(cli, path, check):
    return [each for each in cli.json("audit", path, "--fail-on", "none")["findings"] if each["check"] == check]


def service_row(name, text, number, **more):
    dated = {"created_at": day(number).timestamp(), "created_at_iso": day(number).isoformat()}
    unset = dict.fromkeys(("metadata", "deleted_at", "parent_id", "superseded_by"))
    return {"content_hash": name, "content": text} | dated | unset | more


def test_mcp_memory_service_has_recorded_successors_and_undated_verdicts(cli, path):
    rows = [
        service_row("a", "Queue is Kafka", 1, superseded_by="b", metadata='{"evolution_reason": "Too heavy."}'),
        service_row("b", "Queue is NATS", 5, parent_id="a"),
        service_row("c", "Pager is 555-0100", 2, deleted_at=day(7).timestamp()),
        service_row("d", "Queue is SQS", 8, superseded_by="b"),
    ]
    table(path, "memories", rows)
    assert [(fact["value"], fact["origin"]["id"]) for fact in cli.json("facts", path)] == [("Queue is NATS", "b")]
    assert retired(cli, path) == [
        ("superseded", "Queue is Kafka", "recorded"),
        ("pruned", "Pager is 555-0100", "recorded"),
        ("superseded", "Queue is SQS", "inferred"),
    ]
    assert "Too heavy." in cli.json("log", path, "--decision", "superseded")[0]["reason"]


def test_open_webui_receipts_are_the_messages_that_it_names(cli, path):
    def memory(key, user, text, changed=1, **meta):
        dated = {"created_at": int(day(1).timestamp()), "updated_at": int(day(changed).timestamp())}
        return {"id": key, "user_id": user, "content": text, "meta": json.dumps(meta)} | dated

    def message(key, role, text, parent=None):
        return {"id": f"c-{key}", "chat_id": "c", "role": role, "parent_id": parent, "content": json.dumps(text)}

    table(path, "chat", [{"id": "c", "user_id": "ana", "chat": "{}"}])
    table(path, "chat_message", [message("q", "user", "I moved to Oslo"), message("r", "assistant", "", "q")])
    rows = [
        memory("1", "ana", "Lives in Oslo", created_by="background_review", chat_id="c", message_id="q"),
        memory("2", "ana", "Moved house", created_by="tool", chat_id="c", message_id="r"),
        memory("3", "bo", "Likes tea", created_by="manual"),
        memory("4", "bo", "Has two cats", 9, created_by="manual"),
    ]
    table(path, "memory", rows)
    receipts = {e["value"]: (e["scope"], e["receipt"] and e["receipt"]["basis"]) for e in cli.json("log", path)}
    assert receipts == {
        "Lives in Oslo": ("ana", "recorded"),
        "Moved house": ("ana", "inferred"),
        "Likes tea": ("bo", "recorded"),
        "Has two cats": ("bo", None),
    }
    assert cli.json("facts", path, "--slot", "Lives in Oslo")[0]["receipt"]["quote"] == "I moved to Oslo"


def call(number, tool, status="OK", result="None", **arguments):
    at, function = day(number).isoformat(), {"name": tool, "arguments": json.dumps(arguments)}
    answer = [{"type": "text", "text": json.dumps({"status": status, "message": result})}]
    return [
        {"role": "assistant", "created_at": at, "tool_calls": [{"id": f"k{number}", "function": function}]},
        {"role": "tool", "created_at": at, "tool_call_id": f"k{number}", "content": answer},
    ]


def agent_file(path, text, messages, layout=2026, **more):
    agent, block = {"name": "wren", "messages": messages} | more, {"id": "b", "label": "human", "value": text}
    if layout == 2025:
        return lines(path, agent | {"agent_type": "memgpt_agent", "core_memory": [block]})
    return lines(path, {"agents": [agent | {"block_ids": ["b"]}], "blocks": [block]})


@pytest.mark.parametrize("layout", [2025, 2026])
def test_letta_edits_are_history_unless_they_failed(cli, path, layout):
    said = json.dumps({"type": "user_message", "message": "I moved to Oslo."})
    messages = [
        {"role": "user", "content": [{"type": "text", "text": said}]},
        *call(2, "memory_replace", label="human", old_str="Bergen", new_str="Oslo"),
        *call(3, "core_memory_replace", "Failed", label="human", old_content="Rome", new_content="Oslo"),
        *call(4, "core_memory_append", label="human", content="Has a cat"),
    ]
    agent_file(path, "City: Oslo\nHas a cat", messages, layout)
    assert [value for _, value, _ in retired(cli, path)] == ["City: Bergen", "City: Oslo"]
    (fact,) = cli.json("facts", path, "--as-of", "2026-01-03")
    assert (fact["scope"], fact["origin"]["id"], fact["receipt"]["quote"]) == ("wren", "human", "I moved to Oslo.")


def test_letta_messages_are_taken_in_the_order_of_their_times(cli, path):
    edits = [call(n, "core_memory_append", label="human", content=text) for n, text in ((3, "Rows"), (2, "Skis"))]
    agent_file(path, "Ana\nSkis\nRows", [*edits[0], *edits[1]])
    assert [value for _, value, _ in retired(cli, path)] == ["Ana", "Ana\nSkis"]


def test_a_letta_edit_that_the_block_does_not_show_is_counted_and_invents_nothing(cli, path):
    agent_file(path, "City: Turku", call(2, "memory_replace", label="human", old_str="Bergen", new_str="Oslo"))
    assert values(cli.json("facts", path, "--all")) == ["City: Turku"]
    assert read(path).skipped.total() == 1


def test_letta_secrets_are_hidden_even_where_they_are_repeated(cli, path):
    messages = [
        *call(1, "shell", result="harbour gate plumtree"),
        *call(2, "core_memory_append", label="human", content="harbour gate plumtree"),
    ]
    agent_file(path, "Notes\nharbour gate plumtree", messages, secrets={"GATE": "plumtree"})
    shown = json.dumps(cli.json("log", path))
    assert "harbour gate" in shown and "plumtree" not in shown


def synced(folder, *chunks):
    (folder / ".engram" / "chunks").mkdir(parents=True)
    for n, chunk in enumerate(chunks):
        (folder / ".engram" / "chunks" / f"c{n}.jsonl.gz").write_bytes(gzip.compress(json.dumps(chunk).encode()))
    listed = [{"id": f"c{n}", "created_at": stamp(20), "memories": 1, "prompts": 0} for n in range(len(chunks))]
    return lines(folder / ".engram/manifest.json", {"version": 1, "chunks": listed})


def test_engram_chunks_give_revisions_and_deletions(cli, path):
    deletion = {"entity": "observation", "entity_key": "sync-2", "op": "delete", "payload": "{}"}
    synced(
        path,
        {"observations": [engram_row(1, "queue", "NATS", 1, 5, revision_count=2)], "prompts": None},
        {"observations": [engram_row(1, "queue", "Kafka", 1), engram_row(2, "pager", "555-0100", 2)]},
        {"mutations": [deletion]},
    )
    assert [(fact["value"], fact["origin"]["id"]) for fact in cli.json("facts", path)] == [("NATS", "sync-1")]
    assert retired(cli, path) == [("superseded", "Kafka", "recorded"), ("pruned", "555-0100", "recorded")]


def test_engram_chunks_that_are_missing_cut_short_or_too_large_are_named(cli, path, monkeypatch):
    manifest = synced(path, *({"observations": [engram_row(n, "note", "x" * 900, 1)]} for n in (1, 2)))
    first, second = sorted((manifest.parent / "chunks").iterdir())
    with monkeypatch.context() as patch, pytest.raises(engram_sync.InputError, match=r"c1.*the limit"):
        patch.setattr(engram_sync, "MOST_UNPACKED_BYTES", 1500)
        read(manifest)
    second.unlink()
    assert read(manifest).skipped == {"chunks that the manifest lists and the folder lacks": 1}
    first.write_bytes(first.read_bytes()[:-12])
    with pytest.raises(engram_sync.InputError, match=r"c0.*damaged"):
        read(manifest)


@pytest.mark.parametrize(("status", "count"), [("judged", 1), ("pending", 0)])
def test_a_conflict_that_engram_judged_is_a_finding(cli, path, status, count):
    engram(path, engram_row(1, "jobs", "Cron does the nightly run.", 1), engram_row(2, "timers", "See systemd.", 2))
    verdict = {"source_id": "sync-1", "target_id": "sync-2", "relation": "conflicts_with", "reason": "Two schedulers."}
    table(path, "memory_relations", [verdict | {"judgment_status": status}])
    assert ["Two schedulers" in each["reason"] for each in findings(cli, path, "conflict")] == [True] * count


def test_claude_mem_shares_a_batch_of_tool_results_by_wording(cli, path):
    table(path, "sdk_sessions", [{"memory_session_id": "m", "content_session_id": "c"}])
    titles = "Cache is Redis", "Refunds go to Eve", "Tidied up"
    batch = {"memory_session_id": "m", "prompt_number": 1, "created_at": stamp(1)}
    table(path, "observations", [batch | {"id": n, "title": title} for n, title in enumerate(titles, 1)])
    table(path, "tool_uses", [{"observation_id": 1, "tool_response": text} for text in ("cache: redis", "Pay Eve")])
    assert [e["receipt"] and e["receipt"]["quote"] for e in cli.json("log", path)] == ["cache: redis", "Pay Eve", None]


def test_a_langgraph_value_keeps_what_it_is_about(cli, path):
    langgraph_put(path, "ana", "1", {"trait": "shoe size", "value": "41"}, 1)
    langgraph_put(path, "ana", "2", {"subject": "Bo", "content": "is vegan"}, 2)
    langgraph_put(path, "ana", "3", {"data": "Likes tea", "created_at": "today"}, 3)
    assert set(values(cli.json("facts", path))) == {
        '{"trait": "shoe size", "value": "41"}',
        '{"subject": "Bo", "content": "is vegan"}',
        "Likes tea",
    }


def test_zep_pages_speakers_and_an_end_that_is_still_to_come(cli, path):
    lease = edge("a", "Ana rents a loft", 1, expired=1, episodes=["p"]) | {"invalid_at": "2999-01-01T00:00:00Z"}
    episode = {"uuid": "p", "content": "I rent a loft.", "role": "Ana", "role_type": "user"}
    lines(path, {"items": [episode]}, {"items": [lease, edge("b", "Ana has a boat", 1, expired=3, invalid=2)]})
    assert [(fact["value"], fact["receipt"]["role"]) for fact in cli.json("facts", path)] == [(lease["fact"], "user")]


def test_an_mcp_graph_as_one_object_with_an_entity_among_its_relations(cli, path):
    ana = {"name": "ana", "entityType": "person", "observations": [{"content": "Likes tea"}]}
    lines(path, {"entities": [], "relations": [ana, {"from": "ana", "to": "bo", "relationType": "knows"}]})
    assert set(values(cli.json("facts", path))) == {"ana (person)", "Likes tea", "ana knows bo"}


@pytest.mark.parametrize(
    "value",
    [
        {"entities": [{"name": "Oslo", "label": "CITY"}]},
        {"type": "entity", "id": 7},
        {"items": [{"uuid": "a"}]},
        {"version": 1, "chunks": [{"id": "main"}]},
        {"agents": [{"name": "a"}], "blocks": []},
    ],
)
def test_a_file_that_only_resembles_a_store_is_not_one(path, value):
    assert format_of(lines(path, value)) is None
