"""Sessions of Cline, Qwen Code, Gemini CLI and OpenClaw."""

import json

import pytest

from helpers import day, jsonl, values
from memscope_store.formats.chats.openclaw_prompts import parted
from memscope_store.formats.detect import format_of, read
from memscope_store.formats.places import find_stores

ENVIRONMENT = "<environment_details>\n# Current Working Directory (/src/bakery) Files\n</environment_details>"
GEMINI = {"sessionId": "s", "projectHash": "f00d"}
OPENCLAW = {"type": "session", "id": "s", "timestamp": str(day(1)), "cwd": "/src/bakery"}


def written(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(lines) if path.suffix == ".json" else jsonl(lines))
    return path


def by(role, path):
    return [turn.body.decode() for _, turn in read(path).turns if turn.role == role]


def cline(*texts):
    return {"role": "user", "content": [{"type": "text", "text": text} for text in (*texts, ENVIRONMENT)]}


def qwen(uuid, parent, text=None, **more):
    message = {"message": {"role": "user", "parts": [{"text": text}]}} if text else {}
    return {"uuid": uuid, "parentUuid": parent, "sessionId": "s", "type": "user", "cwd": "/src", **message, **more}


def gemini(name, content, kind="user", **more):
    return {"id": name, "timestamp": str(day(1)), "type": kind, "content": content, **more}


def openclaw(name, parent, role, text, **more):
    return {"type": "message", "id": name, "parentId": parent, "message": {"role": role, "content": text, **more}}


def test_cline_takes_tags_as_typed_only_where_it_puts_them(tmp_path):
    task = [
        cline("<task>\nOne.\n</task>\n<file_content path='a'>A file.</file_content>", "# TODO LIST"),
        cline("[read_file for 'a'] Result:\n<answer>A file's tag.</answer>"),
        cline("[read_file for 'b'] Result:", "<feedback>Another file's tag.</feedback>"),
        cline("[ask_followup_question for 'Which [one]?\nSay.'] Result:\n<answer>\nTwo.\n</answer>"),
        cline("[write_to_file for 'c'] Result:\nThe user denied this operation:\n<feedback>\nThree.\n</feedback>"),
        cline("[TASK RESUMPTION] Go on.", "New message (use <response>):\n<user_message>Four.</user_message>"),
    ]
    file = written(tmp_path / "1767258000000" / "api_conversation_history.json", task)
    assert by("user", file) == ["One.", "Two.", "Three.", "Four."]
    assert {(turn.scope, turn.at) for _, turn in read(file).turns} == {("/src/bakery", day(1).timestamp() * 10**6)}


def test_a_message_list_that_uses_a_task_tag_is_not_clines(tmp_path):
    assert format_of(written(tmp_path / "m.json", [{"role": "user", "content": "<task>Go.</task>"}])) == "message list"


def test_qwen_credits_what_was_shown_and_undoes_a_rewind(tmp_path):
    lines = [
        qwen("a", None, type="system", subtype="slash_command", systemPayload={}),
        qwen("b", "a", "A command's long prompt.", systemPayload={"displayText": "/review the oven"}),
        qwen("c", "b", "A timer's prompt.", subtype="cron"),
        qwen("d", "c", "Done.", type="assistant"),
        qwen("e", "d", "Taken back."),
        qwen("f", "d", type="system", subtype="rewind"),
    ]
    file = written(tmp_path / "s.jsonl", lines)
    assert format_of(file) == "Qwen Code"
    assert (by("user", file), by("undone", file)) == (["/review the oven"], ["Taken back."])


def test_a_qwen_rewind_can_take_back_only_an_answer(tmp_path):
    lines = [qwen("a", None, "Go."), qwen("b", "a", "Gone.", type="assistant")]
    file = written(tmp_path / "s.jsonl", [*lines, qwen("c", "a", type="system", subtype="rewind")])
    assert (by("user", file), by("undone", file)) == (["Go."], ["Gone."])


def test_gemini_replays_rewrites_and_rewinds(tmp_path):
    result = [{"functionResponse": {"id": "k", "name": "shell", "response": {"output": "Output."}}}]
    lines = [
        GEMINI,
        {"$set": {"messages": [gemini("a", "<session_context>Linux.</session_context>")]}},
        gemini("b", [{"text": "See @a."}, {"text": "\n--- Content from referenced files ---"}, {"text": "A file."}]),
        gemini("c", "Look", "gemini"),
        gemini("c", "Looking.", "gemini", toolCalls=[{"result": result}]),
        gemini("d", result),
        gemini("e", "Taken back."),
        {"$rewindTo": "e"},
        gemini("f", "Kept."),
        gemini("g", "?", "hologram"),
    ]
    contents = read(written(tmp_path / "s.jsonl", lines))
    assert [(turn.role, turn.body.decode()) for _, turn in contents.turns][1:] == [
        ("tool", "A file."),
        ("user", "See @a."),
        ("assistant", "Looking."),
        ("tool", "Output."),
        ("undone", "Taken back."),
        ("user", "Kept."),
    ]
    assert contents.skipped == {"items of the unknown type hologram": 1}


def test_a_resumed_gemini_session_replaces_its_old_file(cli, tmp_path):
    old = [gemini("a", "The oven is Rofco."), gemini("b", "The flour is spelt.")]
    written(tmp_path / "bakery/chats/session-1.json", {**GEMINI, "messages": old})
    written(tmp_path / "bakery/chats/session-1.jsonl", [GEMINI, *old, {"$rewindTo": "b"}])
    (tmp_path / "bakery/.project_root").write_text("/src/bakery\n")
    assert [(fact["scope"], fact["value"]) for fact in cli.json("facts", tmp_path)] == [("/src/bakery", "Rofco")]


def test_openclaw_undoes_a_left_branch_and_knows_other_agents(tmp_path):
    lines = [
        OPENCLAW,
        openclaw("a", None, "user", "From elsewhere.", provenance={"kind": "inter_session"}),
        openclaw("b", "a", "assistant", "Yes."),
        openclaw("c", "b", "user", "Left."),
        openclaw("d", "b", "user", "Kept."),
    ]
    file = written(tmp_path / "s.jsonl", lines)
    assert (by("user", file), by("undone", file)) == (["Kept."], ["Left."])


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ('Conversation info (untrusted metadata):\n```json\n{"sender": "Ana"}\n```\n\nHello.', "Hello."),
        ("Sender: ⟦openclaw:ctx⟧\n```json\n{}\n```\n\n[Thu 2026-01-01 09:00 GMT+1] Hello.", "Hello."),
        ("System: [2026-01-01 09:00:00 UTC] Exec completed\n\n[Telegram Ana id:1 2026-01-01T09:00Z] Hello.", "Hello."),
        ("<relevant-memories>\nThe oven is old.\n</relevant-memories>\nHello.", "Hello."),
        ("[Thu 2026-01-01 09:00 UTC] Read HEARTBEAT.md if it exists.", ""),
        ("[cron:1 daily] The report is due.", ""),
        ("[urgent] My machine:\nSystem: Debian", "[urgent] My machine:\nSystem: Debian"),
    ],
)
def test_openclaws_gateway_is_not_the_user(text, typed):
    assert parted(text).typed == typed


def test_each_agents_folder_is_found_and_opens(cli, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CLINE_DIR", "QWEN_HOME", "GEMINI_CLI_HOME", "OPENCLAW_STATE_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    text = "The oven is Rofco."
    written(tmp_path / ".cline/data/tasks/1/api_conversation_history.json", [cline(f"<task>{text}</task>")])
    written(tmp_path / ".qwen/projects/p/chats/s.jsonl", [qwen("a", None, text)])
    written(tmp_path / ".gemini/tmp/p/chats/session-1.json", {**GEMINI, "messages": [gemini("a", text)]})
    written(tmp_path / ".openclaw/agents/main/sessions/s.jsonl.reset.1", [OPENCLAW, openclaw("a", None, "user", text)])
    found = {each.format: values(cli.json("facts", each.path)) for each in find_stores()}
    assert found == {name: ["Rofco"] for name in ("Cline", "Qwen Code", "Gemini CLI", "OpenClaw")}
