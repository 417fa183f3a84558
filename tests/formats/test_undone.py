"""Who said it, and whether it still counts."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from memscope_store import Store
from memscope_store.base.errors import InputError
from memscope_store.database import Database
from memscope_store.formats import compressed
from memscope_store.formats.chats import messages
from memscope_store.formats.chats.typed_text import split, split_as_first_released
from memscope_store.formats.detect import read
from memscope_store.intake.feed import Feed
from memscope_store.intake.ingest import ingest
from memscope_store.intake.opening import Opened
from memscope_store.model.turns import Turn

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FIRST, MOVED = "The billing queue is RabbitMQ.", "Correction: the billing queue is Kafka."
EDITOR = "# Context from my IDE setup:\nThe billing queue is SQS.\n## My request for Codex:\nExplain this."


def write(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(value) + "\n" for value in values)
    return path


def line(n, parent, content, kind="user", **more):
    place = {"uuid": f"u{n}", "parentUuid": parent and f"u{parent}", "sessionId": "s", "cwd": "/p"}
    return {"type": kind, **place, "timestamp": f"2025-03-01T09:{n:02}:00Z", "message": {"content": content}, **more}


def rollout(session, day, *said, **header):
    def item(second, text):
        kind, payload = "response_item", {"type": "message", "role": "user", "content": text}
        if isinstance(text, int):
            kind, payload = "event_msg", {"type": "thread_rolled_back", "num_turns": text}
        return {"timestamp": f"2025-03-{day:02}T09:00:{second:02}Z", "type": kind, "payload": payload}

    meta = {**item(0, ""), "type": "session_meta", "payload": {"id": session, "cwd": "/p", **header}}
    return [meta, *(item(second, text) for second, text in enumerate(said))]


def said(path):
    return [(turn.role, turn.body.decode()) for _, turn in read(path).turns if isinstance(turn, Turn)]


def current(database):
    with database.connected() as connection:
        return {
            value
            for (value,) in connection.execute("SELECT value FROM versions WHERE ending IS NULL AND to_seq > 1e18")
        }


TALK = [line(1, None, FIRST), line(2, 1, "Noted.", "assistant"), line(3, 2, MOVED), line(4, 3, "Done.", "assistant")]


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("Why is <system-reminder> shown? Use tabs.", "Why is <system-reminder> shown? Use tabs."),
        ("Why <bash-stdout>?\n<bash-stdout>x</bash-stdout>", "Why <bash-stdout>?"),
        ("Use tabs. <system-reminder>x</system-reminder>", "Use tabs."),
        ("Use tabs.\n<system-reminder>cut short", "Use tabs."),
        ("<command-name>/note</command-name>\n<command-args>Use tabs.</command-args>", "Use tabs."),
        ("<skill>\n<command-args>x</command-args></skill>", ""),
        (EDITOR, "Explain this."),
    ],
)
def test_only_typed_text_is_the_users(text, typed):
    assert split([text]).typed == typed


def test_a_rewind_takes_effect_while_the_file_is_followed_and_so_does_going_back(tmp_path):
    path = write(tmp_path / "s.jsonl", TALK)
    with Opened(path) as opened:
        assert current(opened.database) == {"Kafka"}
        write(path, [line(5, 2, "", "system"), line(6, 5, "Run the tests.")])
        assert opened.refresh()
        assert current(opened.database) == {"RabbitMQ"}
        assert ("undone", MOVED) in said(path)
        write(path, [line(7, 4, "Carry on.")])
        assert opened.refresh()
        assert current(opened.database) == {"Kafka"}


def test_parallel_results_and_compaction_undo_nothing(tmp_path):
    result = [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]
    boundary = line(7, None, "", "system", subtype="compact_boundary", logicalParentUuid="u6")
    path = write(tmp_path / "s.jsonl", [*TALK, line(5, 4, result), line(6, 4, result), boundary, line(8, 7, "Go on.")])
    assert [role for role, _ in said(path)] == ["user", "assistant", "user", "assistant", "tool", "tool", "user"]


def test_a_queued_notification_is_not_a_prompt(tmp_path):
    def queued(n, mode):
        return line(
            n, n - 1, "", "attachment", attachment={"type": "queued_command", "commandMode": mode, "prompt": mode}
        )

    path = write(tmp_path / "s.jsonl", [*TALK, queued(5, "prompt"), queued(6, "task-notification")])
    assert said(path)[4:] == [("user", "prompt"), ("system", "task-notification")]


def test_an_undone_turn_is_no_passage_and_clears_no_laundering(tmp_path):
    result = [{"type": "tool_result", "tool_use_id": "t", "content": "The billing queue is Kafka."}]
    path = write(tmp_path / "s.jsonl", [*TALK, line(5, 2, "Read the page."), line(6, 5, result)])
    with closing(Database.open(tmp_path / "m.db")) as database:
        ingest(database, [read(path)])
    with Store.open(tmp_path / "m.db") as store:
        assert [fact.value for fact in store.recall("billing queue Kafka", scope="/p", passages=True)] == ["RabbitMQ"]
        claims = [{"slot": "event bus", "value": "Kafka"}]
        events = store.observe("The event bus is Kafka.", role="assistant", scope="/p", claims=claims)
        assert [event.rule for event in events] == ["laundered"]


def test_a_draft_masks_and_gates_what_only_a_tool_had_said(tmp_path):
    code = '     1→DB_PASSWORD = "Tr0ub4dor-x93"\n     2→# ─ queue→Quillbus ─\n'
    talk = [
        line(1, None, "Read the settings."),
        line(2, 1, [{"type": "tool_result", "tool_use_id": "t", "content": code}]),
        line(3, 2, "I connected with Tr0ub4dor-x93.", "assistant"),
        line(4, 3, "The event bus is Quillbus.", "assistant"),
    ]
    with Opened(write(tmp_path / "s.jsonl", talk)) as opened, opened.database.connected() as connection:
        held = connection.serialize()
        assert b"I connected with *************." in held and b"tr0ub4dor" not in held.lower()
        decided = connection.execute("SELECT decision, rule FROM events WHERE value = 'Quillbus'").fetchall()
        assert decided == [("gated", "laundered")]


def test_rollbacks_count_prompts_that_still_stand(tmp_path):
    path = write(tmp_path / "r.jsonl", rollout("a", 1, "one", "two", "three", "<skill>x</skill>", 1, "four", 2))
    assert [text for role, text in said(path) if role != "undone"] == ["one"]


def test_a_fork_does_not_repeat_its_compressed_parent(tmp_path):
    parent = write(tmp_path / "2025/03/01/rollout-a.jsonl", rollout("a", 1, FIRST))
    parent.with_suffix(".jsonl.zst").write_bytes(zstd.compress(parent.read_bytes()))
    parent.unlink()
    write(tmp_path / "2025/03/02/rollout-b.jsonl", rollout("b", 2, MOVED))
    write(tmp_path / "2025/03/03/rollout-c.jsonl", rollout("c", 3, FIRST, "Go on.", forked_from_id="a"))
    with closing(Database.scratch("test")) as database:
        assert ingest(database, Feed(tmp_path).news()).turns == 3
        assert current(database) == {"Kafka"}


@pytest.mark.parametrize(("kept", "cause"), [(None, "limit"), (-5, "cut short")])
def test_a_compressed_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, kept, cause):
    monkeypatch.setattr(compressed, "MOST_UNPACKED_BYTES", 1000)
    (path := tmp_path / "s.zst").write_bytes(zstd.compress(b"x" * (500 if kept else 2000))[:kept])
    with pytest.raises(InputError, match=cause):
        read(path)


@pytest.mark.parametrize("values", [rollout("a", 1, EDITOR), [{"type": "message", "role": "user", "content": EDITOR}]])
def test_a_message_that_is_now_split_otherwise_is_not_stored_again(tmp_path, monkeypatch, values):
    path = write(tmp_path / "r.jsonl", values)
    with closing(Database.scratch("test")) as database:
        with monkeypatch.context() as earlier:
            earlier.setattr(messages, "split", split_as_first_released)
            earlier.setattr("memscope_store.intake.ingest.name_turns", lambda *_, **__: None)
            assert ingest(database, [read(path)]).turns == 1
        assert ingest(database, [read(path)]).turns == 0


def test_every_message_table_is_read_and_side_branches_are_undone(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "a.db")) as db, db:
        for table, number, text in (("a", 1, "one"), ("a", 2, "two"), ("b", 1, "three")):
            db.execute(f"CREATE TABLE IF NOT EXISTS {table} (id, session_id, message_data)")
            item = json.dumps({"role": "user", "content": text})
            db.execute(f"INSERT INTO {table} VALUES (?, ?, ?)", (number, table, item))
        db.execute("CREATE TABLE message_structure (session_id, message_id, branch_id)")
        db.execute("INSERT INTO message_structure VALUES ('a', 1, 'main'), ('a', 1, 'x'), ('a', 2, 'x')")
    assert said(path) == [("user", "one"), ("undone", "two"), ("user", "three")]


def test_a_responses_request_with_hosted_tools_and_an_unknown_item(tmp_path):
    items = [
        {"role": "user", "content": "Look."},
        {"type": "shell_call_output", "output": [{"stdout": "out", "stderr": "err"}]},
        {"type": "file_search_call", "results": [{"text": "found"}]},
        {"type": "hologram"},
    ]
    (path := tmp_path / "r.json").write_text('{"text": {},\n"input": ' + json.dumps(items, indent=1) + "}")
    assert said(path) == [("user", "Look."), ("tool", "out\nerr"), ("tool", "found")]
    list((contents := read(path)).turns)
    assert contents.skipped == {"items of the unknown type hologram": 1}


def test_two_damaged_lines_are_not_taken_for_a_document(tmp_path):
    (path := tmp_path / "t.jsonl").write_text('{"text": "a",\n{"text":\n{"text": "c"}\n')
    assert said(path) == [("user", "c")]


def test_a_turn_that_was_masked_otherwise_is_not_stored_again(tmp_path):
    with closing(Database.scratch("test")) as database:
        for name, text, added in (("a", "The key is *******.", 1), ("b", "The key is example.", 0), ("c", "No.", 1)):
            assert ingest(database, [read(write(tmp_path / name, [line(1, None, text)]))]).turns == added
