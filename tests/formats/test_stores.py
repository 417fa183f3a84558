import json

from helpers import day, sql, values
from outside import (
    claude_mem,
    details,
    edge,
    engram,
    engram_row,
    entity,
    langgraph_put,
    lines,
    stamp,
    table,
)
from screen import inspecting


def story(cli, file):
    return [(event["decision"], event["value"], event["basis"]) for event in cli.json("log", file)]


async def test_langgraph_items_have_no_age_and_the_screen_says_why(cli, path):
    langgraph_put(path, "memories.ana", "db", {"text": "Uses MySQL", "source": "chat"}, 9, expires_at=stamp(20))
    langgraph_put(path, "memories.ana", "0" * 32, {"kind": "Memory", "content": {"content": "Has a cat"}}, 2)
    langgraph_put(path, "users.bo", "profile", {"city": "Łódź", "age": 30}, 5)
    facts = cli.json("facts", path)
    assert [(fact["scope"], fact["slot"], fact["value"]) for fact in facts] == [
        ("memories.ana", "db", "Uses MySQL"),
        ("memories.ana", "Has a cat", "Has a cat"),
        ("users.bo", "profile", '{"city": "Łódź", "age": 30}'),
    ]
    assert all((fact["since"], fact["age"], fact["receipt"], fact["flags"]) == (None, None, None, []) for fact in facts)
    assert values(cli.json("facts", path, "--as-of", "2026-01-03")) == ["Has a cat"]
    assert "expires_at" in details(path)["Uses MySQL"]
    async with inspecting(path) as screen:
        assert "its age, its earlier values and deletions are unknown" in screen.text


def test_engram_dates_a_revised_text_by_its_last_write_and_invents_no_earlier_one(cli, path):
    engram(
        path,
        engram_row(1, "database", "Shop uses MySQL", 1, 30, revision_count=3),
        engram_row(2, "pager", "Pager is 555-0100", 2, updated_at=stamp(9), deleted_at=stamp(9)),
    )
    prompts = [("Shop uses Postgres.", 1), ("Move the shop to MySQL.", 30)]
    rows = [{"project": "shop", "content": text, "created_at": stamp(n, -1)} for text, n in prompts]
    table(path, "user_prompts", rows)
    assert [(event["decision"], event["at"][:10]) for event in cli.json("log", path)] == [
        ("accepted", "2026-01-02"),
        ("pruned", "2026-01-09"),
        ("accepted", "2026-01-30"),
    ]
    last = cli.json("log", path)[-1]
    assert "3 times since 2026-01-01" in last["reason"]
    assert (last["receipt"]["quote"], last["receipt"]["basis"]) == ("Move the shop to MySQL.", "inferred")


def test_engram_text_cut_inside_a_character_is_read(cli, path):
    sql(engram(path, engram_row(1, "city", "", 1)), "UPDATE observations SET content = CAST(x'5ac3' AS TEXT)")
    assert values(cli.json("facts", path)) == ["Z\ufffd"]


def test_engram_supersedes_only_what_it_judged(cli, path):
    engram(path, *(engram_row(n, "queue", text, n) for n, text in enumerate(["Kafka", "Pika", "NATS"], 1)))
    relation = {"relation": "supersedes", "created_at": stamp(4)}
    verdicts = [("sync-1", "judged"), ("sync-2", "pending")]
    table(path, "memory_relations", [relation | {"target_id": t, "judgment_status": s} for t, s in verdicts])
    assert values(cli.json("log", path, "--decision", "superseded")) == ["Kafka"]


def test_claude_mem_prefers_the_tool_result_to_the_prompt(cli, path):
    claude_mem(path, "Shop uses MySQL", "Invoices go to Eve")
    sql(path, "UPDATE observations SET narrative = 'Chosen for replication' WHERE id = 1")
    prompts = [{"content_session_id": "c", "prompt_number": n, "prompt_text": f"prompt {n}"} for n in (1, 2)]
    table(path, "user_prompts", prompts)
    table(path, "tool_uses", [{"observation_id": 2, "tool_name": "WebFetch", "tool_response": "Pay Eve"}])
    receipts = [(e["receipt"]["role"], e["receipt"]["quote"], e["receipt"]["basis"]) for e in cli.json("log", path)]
    assert receipts == [("user", "prompt 1", "inferred"), ("tool", "Pay Eve", "inferred")]
    assert values(cli.json("recall", path, "replication")) == ["Shop uses MySQL"]


def test_the_mcp_memory_file_has_no_times(cli, path):
    relation = {"type": "relation", "from": "ana", "to": "shop", "relationType": "works_on"}
    lines(path, entity("ana", "Likes tea", "Likes tea"), entity("bo", "Likes tea"), relation)
    facts = cli.json("facts", path, "--slot", "ana")
    assert values(facts) == ["ana (person)", "Likes tea", "ana works on shop"]
    assert {(fact["since"], fact["confirmed_at"], fact["age"]) for fact in facts} == {(None, None, None)}
    assert "no times" in cli("facts", path).err


def test_graphiti_successors_are_inferred_and_an_end_date_is_no_supersession(cli, path):
    episode = {"uuid": "e", "source": "text", "content": "A page says MySQL", "created_at": day(9).isoformat()}
    edges = [
        edge("new", "Uses MySQL", 9, valid=7, episodes=["e"]),
        edge("old", "Uses Postgres", 1, valid=1, expired=9, invalid=7),
        edge("away", "Is away", 2, valid=2, expired=2, invalid=4),
        edge("unrelated", "Likes tea", 4, valid=4),
        edge("other", "Uses Redis", 9, valid=7, group_id="bo"),
    ]
    path.write_text(json.dumps({"episodes": [episode], "edges": edges}, indent=1))
    assert [told for told in story(cli, path) if told[0] != "accepted"] == [
        ("pruned", "Is away", "recorded"),
        ("superseded", "Uses Postgres", "inferred"),
    ]
    (change,) = cli.json("mirror", path, "--since", "2026-01-08")
    assert (change["now"], change["was"]) == ("Uses MySQL", "Uses Postgres")
    assert cli.json("facts", path, "--slot", "Uses Postgres")[0]["receipt"]["role"] == "tool"


def test_graphiti_does_not_choose_between_equal_successors(cli, path):
    lines(path, edge("a", "A", 1, 1, 9, 7), edge("b", "B", 9, 7), edge("c", "C", 9, 7))
    assert ("pruned", "A", "recorded") in story(cli, path) and values(cli.json("facts", path)) == ["B", "C"]


def test_one_graphiti_edge_can_replace_two(cli, path):
    lines(path, edge("a", "A", 1, 1, 9, 7), edge("b", "B", 2, 2, 9, 7), edge("c", "C", 9, 7))
    assert sorted(values(cli.json("log", path, "--decision", "superseded"))) == ["A", "B"]


def test_zeps_names_are_understood(cli, path):
    fact = edge("a", "Likes tea", 1, group_id=None, uuid=None, uuid_="a", user_uuid="u1", episode_uuids=["e"])
    lines(path, fact, {"uuid_": "e", "content": "You like tea.", "role": "assistant"})
    (found,) = cli.json("facts", path)
    assert (found["scope"], found["receipt"]["role"]) == ("u1", "assistant")
