import gzip
import json
import sqlite3
from contextlib import closing
from random import Random

import pytest

from memscope_store import verifying
from memscope_store.base.errors import MemscopeError
from memscope_store.database import Database
from memscope_store.formats.detect import read
from memscope_store.intake.ingest import ingest
from outside import (
    claude_line,
    claude_mem,
    codex_line,
    codex_message,
    edge,
    engram,
    engram_row,
    entity,
    langgraph_put,
    lines,
    mem0_history,
    mem0_row,
    openai_session,
    stamp,
    table,
)

STRANGERS = {
    "a SQLite database with the table orders": lambda path: table(path, "orders", [{"id": 1}]),
    "a LangGraph checkpointer": lambda path: table(path, "checkpoints", [{"thread_id": 1}]),
    "a gzip file": lambda path: path.write_bytes(gzip.compress(b"{}")),
    "binary data": lambda path: path.write_bytes(bytes(range(256))),
    "a table": lambda path: path.write_text("time,value\n2026-01-01,3\n"),
    "Markdown": lambda path: path.write_text("# Notes\n\n- likes tea\n"),
    "JSON with the fields name, version": lambda path: path.write_text('{"name": "x", "version": 1}'),
    "a folder with no transcripts": lambda path: path.mkdir(),
}


@pytest.mark.parametrize("kind", STRANGERS)
def test_an_unknown_file_is_described_and_the_known_ones_are_named(cli, path, kind):
    STRANGERS[kind](path)
    error = cli("facts", path, status=2).err
    assert f"looks like {kind}" in error and "mem0" in error and "Codex" in error and error.count("\n") == 1


def test_a_folder_opens_its_one_store_and_names_several(cli, tmp_path):
    claude_mem(tmp_path / "a.db", "Only one")
    assert "Only one" in cli("facts", tmp_path).out
    lines(tmp_path / "b.jsonl", entity("ana"))
    assert "a.db (claude-mem), b.jsonl (MCP memory)" in cli("facts", tmp_path, status=2).err


def test_a_row_that_makes_no_sense_is_named(cli, path):
    mem0_history(path, mem0_row("a", "ADD", 1, "Kept"), mem0_row("b", "MERGE", 2, "Odd"))
    shown = cli("facts", path)
    assert "Kept" in shown.out and "Odd" not in shown.out and "history row 2: the event 'MERGE'" in shown.err


CALL = {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "Read"}], "tool_calls": [{"id": "c"}]}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": [{"text": "x"}]}]}
SAID = {"session_scope": "user_id=a", "project": "shop", "role": "user", "content": "A b", "created_at": stamp(1)}
EPISODE = {"uuid": "e", "group_id": "ana", "content": "ana: B", "source": "message", "created_at": stamp(9)}
DATABASES = {
    "mem0": lambda path: table(
        mem0_history(path, mem0_row("a", "ADD", 1, "A"), mem0_row("a", "UPDATE", 2, "B"), mem0_row("a", "DELETE", 3)),
        "messages",
        [SAID],
    ),
    "langgraph": lambda path: langgraph_put(path, "ana", "db", {"text": "A", "source": "a b"}, 1),
    "claude-mem": lambda path: claude_mem(path, "A", "B"),
    "engram": lambda path: table(
        engram(path, engram_row(1, "t", "A b", 1, 2), engram_row(2, "t", "B", 1, deleted_at=stamp(3))),
        "user_prompts",
        [SAID],
    ),
    "openai": lambda path: openai_session(path, CALL, RESULT),
}
DOCUMENTS = {
    "mcp": [entity("ana", "A"), {"type": "relation", "from": "a", "to": "b", "relationType": "c"}],
    "graphiti": [edge("a", "A", 1, 1, 9, 7, episodes=["e", "e"]), edge("b", "B", 9, 7, episodes=["e"]), EPISODE],
    "claude": [claude_line(1, "assistant", CALL["content"]), claude_line(2, "user", RESULT["content"])],
    "codex": [
        codex_line(0, "session_meta", cwd="/a", source="cli"),
        codex_message(1, "user", "A", kinds=["user.text"]),
    ],
    "messages": [CALL, RESULT, {"system": "x", "messages": [{"role": "user", "content": "A", "name": "ana"}]}],
}
CELLS = [None, "", " ", 0, -1, 2**62, 1e300, float("inf"), b"\xff\0", "\0", "[", "[[]]", "2999-01-01", "0001-01-01"]
FIELDS = [cell for cell in CELLS if not isinstance(cell, bytes)] + [True, [], {}, [None, []], {"a": {}}, "\ud800"]
ROUNDS = 60


def spoiled(value, random):
    if random.random() < 0.07:
        return random.choice(FIELDS)
    if isinstance(value, dict):
        return {name: spoiled(field, random) for name, field in value.items() if random.random() > 0.04}
    return [spoiled(item, random) for item in value] if isinstance(value, list | tuple) else value


def spoil_database(path, random):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        sql = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        columns = connection.execute(sql).fetchall()
        for name, column in random.sample(columns, min(3, len(columns) // 3)):
            if random.random() < 0.2:
                connection.execute(f"ALTER TABLE {name} RENAME {column} TO was_{column}")
            else:
                change = random.choice(CELLS), random.randint(1, 2)
                connection.execute(f"UPDATE {name} SET {column} = ? WHERE rowid >= ?", change)


def spoil_bytes(path, random):
    data = bytearray(path.read_bytes())
    for place in random.sample([place for place, byte in enumerate(data) if byte], 3):
        data[place] = random.randrange(256)
    path.write_bytes(data[: random.choice([len(data), random.randrange(len(data))])])


@pytest.mark.parametrize("kind", [*DATABASES, *DOCUMENTS])
def test_a_spoiled_file_is_read_soundly_or_refused(path, kind):
    random, was_read = Random(kind), 0
    whole = DATABASES[kind](path).read_bytes() if kind in DATABASES else b""
    for _ in range(ROUNDS):
        if whole:
            path.write_bytes(whole)
            spoil_database(path, random)
        else:
            path.write_text("".join(json.dumps(spoiled(line, random)) + "\n" for line in DOCUMENTS[kind]))
        if random.random() < 0.3:
            spoil_bytes(path, random)
        with Database.scratch() as database:
            try:
                was_read += bool(ingest(database, [read(path)], skip_bad=True).turns)
            except MemscopeError as error:
                assert str(path) in str(error)
                continue
            assert verifying.verify(database, lambda done, total: None) == []
            assert ingest(database, [read(path)], skip_bad=True).turns == 0
    assert was_read > ROUNDS / 5
