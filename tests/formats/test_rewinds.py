"""A store follows what a transcript later says of which turns count."""

import json
import os
import random
import sqlite3
import threading
from contextlib import closing

import pytest

from helpers import day, jsonl
from memscope_store import Store
from memscope_store.database import Database
from memscope_store.intake.follow import follow_pipe

OLD, NEW, OTHER = "The orders database is Postgres.", "Correction: the orders database is MySQL.", "Add an index."


def at(n):
    return f"2025-03-01T09:{n:02}:00Z"


def line(n, parent, text, kind="user", session="s"):
    place = {"uuid": f"u{n}", "parentUuid": parent and f"u{parent}", "sessionId": session, "cwd": "/p"}
    return {"type": kind, **place, "timestamp": at(n), "message": {"content": text}}


def talk(second=NEW, session="s"):
    said = [(OLD, "user"), ("Noted.", "assistant"), (second, "user"), ("Noted.", "assistant")]
    return [line(n + 1, n or None, text, kind, session) for n, (text, kind) in enumerate(said)]


REWIND, BACK = line(5, 2, OTHER), line(6, 4, "Carry on.")


def claude_code(rewound):
    return jsonl([*talk(), REWIND] if rewound else talk())


def qwen(rewound):
    lines = [line(1, None, OLD), line(2, 1, NEW), line(3, 1, OTHER)][: 2 + rewound]
    return jsonl([{**each, "message": {"parts": [{"text": each["message"]["content"]}]}} for each in lines])


def codex(rewound):
    items = [("session_meta", {"id": "s", "cwd": "/p"})]
    items += [("response_item", {"type": "message", "role": "user", "content": text}) for text in (OLD, NEW)]
    items += [("event_msg", {"type": "thread_rolled_back", "num_turns": 1})] * rewound
    return jsonl([{"timestamp": at(n), "type": kind, "payload": payload} for n, (kind, payload) in enumerate(items)])


def gemini_messages(*texts):
    return [{"id": str(n), "timestamp": at(n), "type": "user", "content": text} for n, text in enumerate(texts)]


def gemini(rewound):
    return jsonl([{"sessionId": "s", "projectHash": "f"}, *gemini_messages(OLD, NEW), *[{"$rewindTo": "1"}] * rewound])


def gemini_rewritten(rewound):
    messages = gemini_messages(OLD, OTHER if rewound else NEW)
    return json.dumps({"sessionId": "s", "projectHash": "f", "messages": messages})


def openclaw(rewound):
    said = [("a", None, OLD), ("b", "a", NEW), ("c", "a", OTHER)][: 2 + rewound]
    lines = [
        {
            "type": "message",
            "id": name,
            "parentId": up,
            "timestamp": at(n),
            "message": {"role": "user", "content": text},
        }
        for n, (name, up, text) in enumerate(said)
    ]
    return jsonl([{"type": "session", "id": "s", "timestamp": at(0), "cwd": "/p"}, *lines])


def chatgpt(rewound):
    def node(parent, text, n):
        content = {"content_type": "text", "parts": [text]}
        return {"parent": parent, "message": {"author": {"role": "user"}, "content": content, "create_time": at(n)}}

    mapping = {"a": node(None, OLD, 1), "b": node("a", NEW, 2), "c": node("a", OTHER, 3)}
    return json.dumps([{"id": "s", "mapping": mapping, "current_node": "c" if rewound else "b"}])


def claude_ai(rewound):
    said = [("a", "root", OLD), ("b", "a", NEW), ("c", "a", OTHER)][: 2 + rewound]
    messages = [
        {"uuid": name, "parent_message_uuid": up, "sender": "human", "text": text, "created_at": at(n)}
        for n, (name, up, text) in enumerate(said)
    ]
    return json.dumps([{"uuid": "s", "chat_messages": messages}])


def cline(rewound):
    said = [(1, f"<task>{OLD}</task>"), (3, f"<task>{OTHER}</task>") if rewound else (2, f"<task>{NEW}</task>")]
    return json.dumps([{"role": "user", "ts": at(n), "content": text} for n, text in said])


@pytest.fixture
def take(cli, path, tmp_path):
    """Write a file and ingest it. Gives the current values, once the store has been checked."""

    def take(text, name="t.jsonl"):
        (file := tmp_path / name).write_text(text if isinstance(text, str) else jsonl(text))
        cli.json("ingest", path, file)
        again = cli.json("ingest", path, file)
        assert (again["turns"], again["undone"]) == (0, 0)
        assert cli.json("verify", path)["ok"]
        assert cli.json("whatif", path) == []
        return sorted(fact["value"] for fact in cli.json("facts", path))

    return take


@pytest.mark.parametrize(
    "written", [claude_code, qwen, codex, gemini, gemini_rewritten, openclaw, chatgpt, claude_ai, cline]
)
def test_a_turn_that_is_rewound_later_stops_counting(take, cli, path, written):
    assert take(written(False)) == ["MySQL"]
    assert take(written(True)) == ["Postgres"]
    gone, back = cli.json("log", path, "--slot", "orders database")[-2:]
    assert gone["reason"].startswith("MySQL no longer counts: the turn that stated it was ")
    assert (back["rule"], back["value"]) == ("restored", "Postgres")
    assert [fact["value"] for fact in cli.json("recall", path, "MySQL orders", "--passages")] == ["Postgres"]


def test_an_item_that_was_popped_stops_counting_and_a_compacted_one_does_not(cli, path, tmp_path):
    def stored(*rows):
        with closing(sqlite3.connect(tmp_path / "a.db")) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS m (id, session_id, message_data, created_at)")
            db.execute("DELETE FROM m")
            for n, text in rows:
                db.execute(
                    "INSERT INTO m VALUES (?, 's', ?, ?)", (n, json.dumps({"role": "user", "content": text}), at(n))
                )
        cli.json("ingest", path, tmp_path / "a.db")
        return [fact["value"] for fact in cli.json("facts", path)]

    assert stored((1, OLD), (2, NEW)) == ["MySQL"]
    assert stored((1, OLD), (3, OTHER)) == ["Postgres"]
    assert stored((3, OTHER), (4, "Go on.")) == ["Postgres"]


def test_a_turn_counts_again_each_time_that_its_branch_is_taken_up(take):
    lines = talk()
    take(lines)
    for n in (5, 7, 9):
        lines += [line(n, n - 2 if n > 5 else 2, OTHER), line(n + 1, n - 1, "Carry on.")]
        assert (take(lines[:-1]), take(lines)) == (["Postgres"], ["MySQL"])


def test_a_turn_that_came_undone_can_become_live(take):
    assert take([*talk(), REWIND]) == ["Postgres"]
    assert take([*talk(), REWIND, BACK]) == ["MySQL"]


def test_a_rewound_retraction_does_not_hold_off_the_branch_before_it(take):
    take(talk())
    left = line(5, 2, "We no longer use Postgres.")
    assert take([*talk(), left]) == []
    assert take([*talk(), left, BACK]) == ["MySQL"]


def test_a_rewound_sentence_is_no_passage_and_no_proposal(take, cli, path):
    lines = [
        *talk("Somebody left a walrus near the loading dock?"),
        line(5, 4, "Shall we use Redis as the cache?", "assistant"),
    ]
    take(lines)
    assert "walrus" in cli("recall", path, "walrus", "--passages").out
    assert take([*lines, line(6, 2, "Yes, do that.")]) == ["Postgres"]
    assert cli.json("recall", path, "walrus", "--passages") == []


def test_what_another_session_said_too_stays(take, path):
    take(talk())
    with Store.open(path) as store:
        store.observe("The orders database is MySQL.", scope="/p", session="other", at=day(4))
    assert take([*talk(), REWIND]) == ["MySQL"]


def test_what_was_history_only_because_of_the_rewound_turn_becomes_current(take):
    take(talk())
    between = {**line(9, None, "The orders database is SQLite.", session="other"), "timestamp": at(2)}
    assert take([between], "other.jsonl") == ["MySQL"]
    assert take([*talk(), REWIND]) == ["SQLite"]


def test_an_older_copy_of_the_transcript_revives_nothing(take):
    take(talk(), "old.jsonl")
    take([*talk(), REWIND])
    assert take(talk(), "old.jsonl") == ["Postgres"]


def test_a_fork_keeps_what_its_parent_rewinds(take):
    fork = [*talk(session="fork"), line(6, 4, "Carry on.", session="fork")]
    take(talk())
    take([*talk(), REWIND])
    assert take(fork, "fork.jsonl") == ["MySQL"]
    assert take([*talk(), REWIND]) == ["MySQL"]


@pytest.mark.parametrize("what", [("--slot", "orders database", "--erase", "--yes"), ("--session", "s")])
def test_what_was_forgotten_is_not_revived(take, cli, path, what):
    take(talk())
    take([*talk(), REWIND])
    cli.json("forget", path, *what)
    assert take([*talk(), REWIND, BACK]) == []


@pytest.mark.parametrize("seed", range(12))
def test_a_store_that_kept_up_holds_what_a_fresh_reading_does(take, cli, tmp_path, seed):
    chance, lines, answers = random.Random(seed), [], [None]
    sayings = ["The {} is {}.", "Correction: the {} is {}.", "The {} is no longer {}."]
    for n in range(1, 20, 2):
        text = chance.choice(sayings).format(
            chance.choice(["cache", "queue"]), chance.choice(["Redis", "Valkey", "NATS"])
        )
        parent = answers[-1] if chance.random() < 0.5 else chance.choice(answers[1:] or answers)
        lines += [line(n, parent, text), line(n + 1, n, "Noted.", "assistant")]
        answers.append(n + 1)
        assert take(lines) == sorted(fact["value"] for fact in cli.json("facts", tmp_path / "t.jsonl"))


def test_a_followed_pipe_takes_a_rewind_while_it_is_open(path):
    reading, writing = os.pipe()
    reports = []

    def added(report):
        reports.append(report)
        if report.turns and sum(each.turns for each in reports) == 4:
            os.write(writing, jsonl([REWIND]).encode())
        elif report.undone:
            giving_up.cancel()
            os.close(writing)

    os.write(writing, jsonl(talk()).encode())
    (giving_up := threading.Timer(60, os.close, [writing])).start()
    with Database.open(path) as database, open(reading) as pipe:
        follow_pipe(database, pipe, "stdin", added)
    with Store.open(path) as store:
        assert [fact.value for fact in store.recall("orders database", scope="/p")] == ["Postgres"]
