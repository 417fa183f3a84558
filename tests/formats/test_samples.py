"""Files that the real libraries wrote, against what those libraries read back."""

import json

import pytest

from helpers import SHARED, needs_shared, values
from memscope_store.base import times
from outside import details, heard, typed

pytestmark = needs_shared


def sample(name):
    folder = SHARED / "samples" / name
    return folder, json.loads((folder / "expected.json").read_text())


def owned(facts):
    return sorted((fact["scope"], fact["value"]) for fact in facts)


def dated(items, text, time):
    return sorted((item[text], times.parse_instant(item[time])) for item in items)


@pytest.mark.parametrize("version", ["0.1.118", "1.0.11", "2.2.1"])
def test_mem0(cli, version):
    folder, expected = sample(f"mem0-{version}")
    live = expected.get("get_all_show_expired") or expected["get_all"]
    assert owned(cli.json("facts", folder)) == sorted((user, m["memory"]) for user, of in live.items() for m in of)
    rows = [row for rows in expected["history"].values() for row in rows]
    for event, decision in (("UPDATE", "superseded"), ("DELETE", "pruned")):
        retired = [
            row["old_memory"] for row in rows if row["event"] == event and row["old_memory"] != row["new_memory"]
        ]
        assert sorted(values(cli.json("log", folder, "--decision", decision))) == sorted(retired)
    hidden = {m["memory"] for of in live.values() for m in of} - {
        m["memory"] for of in expected["get_all"].values() for m in of
    }
    assert {text for text, noted in details(folder).items() if "expires_at" in noted} == hidden


def test_mem0_on_chroma(cli):
    folder, expected = sample("mem0-chroma")
    live = sorted((user, memory["memory"]) for user, of in expected["get_all"].items() for memory in of)
    assert owned(cli.json("facts", folder / "history.db")) == live
    cli("audit", folder / "history.db", "--fail-on", "drift")


def test_langgraph(cli):
    folder, expected = sample("langgraph-store")
    facts = cli.json("facts", folder)
    assert owned(facts) == sorted(
        (".".join(item["namespace"]), item["value"].get("text") or json.dumps(item["value"]))
        for item in expected["items"]
    )
    assert {(fact["since"], fact["age"]) for fact in facts} == {(None, None)}


def test_claude_mem(cli):
    folder, expected = sample("claude-mem")
    facts, observations = cli.json("facts", folder), expected["observations"]
    assert owned(facts) == sorted((item["project"], item["title"]) for item in observations)
    assert dated(facts, "value", "since") == dated(observations, "title", "created_at")
    assert ["Invoices" in fact["value"] for fact in facts] == [fact["receipt"]["role"] == "tool" for fact in facts]


def test_engram(cli):
    folder, expected = sample("engram")
    assert owned(cli.json("facts", folder)) == sorted((item["project"], item["content"]) for item in expected["live"])
    deleted = [item for item in expected["export"]["observations"] if item.get("deleted_at")]
    retired = [event for event in cli.json("log", folder) if event["decision"] != "accepted"]
    assert deleted and dated(retired, "value", "at") == dated(deleted, "content", "deleted_at")


def test_mcp_memory(cli):
    folder, expected = sample("mcp-server-memory")
    entities, relations = expected["entities"], expected["relations"]
    held = [(e["name"], text) for e in entities for text in [*e["observations"], f"{e['name']} ({e['entityType']})"]]
    held += [(r["from"], f"{r['from']} {r['relationType'].replace('_', ' ')} {r['to']}") for r in relations]
    assert sorted((fact["slot"], fact["value"]) for fact in cli.json("facts", folder)) == sorted(held)


@pytest.mark.parametrize("file", ["graph.json", "edges.jsonl"])
def test_graphiti(cli, file):
    folder, expected = sample("graphiti")
    edges = expected["edges"]
    live = [(edge["group_id"], edge["fact"]) for edge in edges if not edge["expired_at"]]
    assert owned(cli.json("facts", folder / file)) == sorted(live)
    assert dated(cli.json("facts", folder / file, "--all"), "value", "since") == dated(edges, "fact", "created_at")


def test_openai_session():
    folder, expected = sample("openai-agents-session")
    said = [item["content"] for items in expected["sessions"].values() for item in items if item.get("role") == "user"]
    assert sorted(typed(folder)) == sorted(text if isinstance(text, str) else text[0]["text"] for text in said)


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_transcripts(cli, name):
    folder, expected = sample(name)
    (file,) = folder.glob("*.jsonl")
    assert typed(folder) == typed(file) == expected["human_prompts"]
    trusted = " ".join(text for role, _, text in heard(folder) if role in ("user", "assistant"))
    assert not [text for text in expected["must_not_be_attributed_to_the_user"] if text in trusted]
    assert {fact["scope"] for fact in cli.json("facts", folder)} == {"/example/lanternfish"}


def test_mcp_memory_service(cli):
    folder, expected = sample("mcp-memory-service")
    (histories,) = (part for name, part in expected.items() if "history" in name)
    replaced = {row["content_hash"]: row["content"] for rows in histories.values() for row in rows if not row["active"]}
    live = {m["content_hash"]: m["content"] for m in expected["get_all_memories"] if m["content_hash"] not in replaced}
    assert {fact["origin"]["id"]: fact["value"] for fact in cli.json("facts", folder)} == live
    assert sorted(values(cli.json("log", folder, "--decision", "superseded"))) == sorted(replaced.values())
    assert len(cli.json("log", folder, "--decision", "pruned")) == len(expected["deleted"])
