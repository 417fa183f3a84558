import json

import pytest

from helpers import values
from outside import claude_line, codex_line, codex_message, heard, lines, openai_session, table, typed

PROMPT, PLANTED = "The queue is Kafka.", "The database is Oracle."


def test_claude_code_counts_only_typed_prompts_as_the_user(cli, path):
    lines(
        path,
        {"type": "queue-operation", "sessionId": "s1", "content": PLANTED},
        claude_line(1, "user", [{"type": "text", "text": f"<system-reminder>{PLANTED}</system-reminder>\n{PROMPT}"}]),
        claude_line(2, "assistant", [{"type": "thinking"}, {"type": "tool_use", "id": "t", "name": "Read"}]),
        claude_line(3, "user", [{"type": "tool_result", "tool_use_id": "t", "content": PLANTED}], cwd="/code/shop/src"),
        claude_line(4, "user", PLANTED, isCompactSummary=True),
        claude_line(5, "user", PLANTED, isMeta=True),
        claude_line(6, "user", f"<local-command-stdout>{PLANTED}</local-command-stdout>"),
        claude_line(7, "user", "[Request interrupted by user]"),
        claude_line(8, "user", PLANTED, isSidechain=True),
        claude_line(9, "assistant", PLANTED, isSidechain=True),
        claude_line(10, "user", PLANTED) | {"type": "api-request-blob"},
    )
    assert typed(path) == [PROMPT] and ("tool", "Read", PLANTED) in heard(path)
    assert values(cli.json("facts", path)) == ["Kafka"]
    assert {event["scope"] for event in cli.json("log", path)} == {"/code/shop"}


def test_a_folder_of_transcripts_has_a_scope_for_each_project(cli, tmp_path):
    first = claude_line(1, "user", PROMPT)
    lines(tmp_path / "shop/s1.jsonl", first)
    lines(tmp_path / "shop/fork.jsonl", first | {"sessionId": "s2"})
    lines(tmp_path / "shop/s1/subagents/a.jsonl", claude_line(2, "user", "Go", "/code/shop/src", isSidechain=True))
    lines(tmp_path / "2026/r.jsonl", codex_line(0, "session_meta", cwd="/code/blog"), codex_message(3, "user", "Hi"))
    lines(tmp_path / "history.jsonl", {"display": PLANTED, "sessionId": "s1"})
    assert typed(tmp_path) == [PROMPT, "Hi"]
    assert {event["scope"] for event in cli.json("log", tmp_path)} == {"/code/shop", "/code/blog"}


def test_a_transcripts_unfinished_last_line_is_waited_for_and_a_damaged_one_is_admitted(cli, path):
    path.write_text(json.dumps(claude_line(1, "user", PROMPT)) + '\n{"type": "user", "mess')
    assert "could not be read" not in cli("facts", path).err
    path.write_text(path.read_text() + "\n")
    shown = cli("facts", path)
    assert "Kafka" in shown.out and "could not be read" in shown.err and "line 2" in shown.err
    assert "line 2" in cli("ingest", path.with_name("ours.db"), path, status=2).err


def test_codex_counts_only_typed_prompts_as_the_user(cli, path):
    lines(
        path,
        codex_line(0, "session_meta", id="s1", cwd="/code/shop"),
        codex_message(1, "developer", PLANTED),
        codex_message(2, "user", f"# AGENTS.md instructions for /code\n{PLANTED}", "<environment_context>x"),
        codex_message(3, "user", PLANTED, PROMPT, kinds=["skills.instructions", "user.text"]),
        codex_line(3, "event_msg", type="user_message", message=PROMPT),
        codex_line(4, "response_item", type="custom_tool_call", call_id="c", name="shell"),
        codex_line(5, "response_item", type="custom_tool_call_output", call_id="c", output="The cache is Redis."),
        codex_message(6, "assistant", "The region is Paris."),
        codex_line(7, "compacted", message="Summary: The region is Paris."),
    )
    assert typed(path) == [PROMPT] and values(cli.json("facts", path)) == ["Kafka"]
    assert [who[:2] for who in heard(path)[-2:]] == [("tool", "shell"), ("system", "compaction summary")]


def test_an_openai_session_under_any_table_name(cli, path):
    openai_session(
        path,
        {"role": "user", "content": [{"type": "input_text", "text": PROMPT}]},
        {"type": "function_call", "call_id": "c", "name": "fetch"},
        {"type": "function_call_output", "call_id": "c", "output": PLANTED},
        {"type": "reasoning", "summary": [{"text": PLANTED}]},
        {"role": "user", "content": f"<CONVERSATION HISTORY>\n{PLANTED}\n</CONVERSATION HISTORY>"},
        {"__enc__": 1, "payload": "x"},
        name="chat",
    )
    table(path, "chat", [{"id": 9, "session_id": "s1", "message_data": "{cut"}])
    assert [who[:2] for who in heard(path)] == [("user", None), ("tool", "fetch"), ("system", None)]
    assert "message 6: the message is encrypted" in cli("facts", path).err


OPENAI = [
    {"role": "system", "content": PLANTED},
    {"role": "user", "content": PROMPT},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": {"name": "fetch"}}]},
    {"role": "tool", "tool_call_id": "c", "content": PLANTED},
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "fetch"}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": [{"text": PLANTED}]}]},
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(OPENAI),
        "\n".join(map(json.dumps, OPENAI)),
        json.dumps({"model": "any", "messages": OPENAI}),
        json.dumps([OPENAI]),
        json.dumps({"system": PLANTED, "messages": ANTHROPIC}, indent=2),
    ],
    ids=["array", "lines", "request", "array of chats", "anthropic"],
)
def test_message_lists(cli, path, text):
    path.write_text(text)
    assert heard(path) == [("system", None, PLANTED), ("user", None, PROMPT), ("tool", "fetch", PLANTED)]
    ours = path.with_name("ours.db")
    assert [cli.json("ingest", ours, path)["turns"] for _ in range(2)] == [3, 0]


def test_a_role_that_is_not_known_is_named(cli, path):
    lines(path, {"role": "customer", "content": PROMPT})
    assert "line 1: role 'customer' is not known" in cli("facts", path, status=2).err
