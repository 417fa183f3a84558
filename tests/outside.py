"""Small files in other programs' formats."""

import json
import sqlite3
from contextlib import closing

from helpers import day, jsonl, sql
from memscope_store.intake.opening import Opened

MEM0_COLUMNS = "id, memory_id, old_memory, new_memory, event, created_at, updated_at, is_deleted, actor_id, role"
LANGGRAPH_COLUMNS = "prefix, key, value, created_at, updated_at, expires_at, UNIQUE (prefix, key) ON CONFLICT REPLACE"


def table(path, name, rows, columns=None):
    """Add rows, given as dicts, to a table that is made if need be."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns or ', '.join(rows[0])})")
        for row in rows:
            connection.execute(
                f"INSERT INTO {name} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
            )
    return path


def mem0_row(memory, event, number, new=None, old=None, **more):
    when = day(number).isoformat() if isinstance(number, int) else number
    times = {"created_at": when} if event == "ADD" else {"created_at": day(1).isoformat(), "updated_at": when}
    row = {
        "id": f"{memory}-{event}-{number}",
        "memory_id": memory,
        "old_memory": old,
        "new_memory": new,
        "event": event,
    }
    return row | times | more


def mem0_history(path, *rows):
    return table(path, "history", rows, MEM0_COLUMNS)


def stamp(number, minutes=0):
    """A time as SQLite writes it."""
    return day(number, minutes).strftime("%Y-%m-%d %H:%M:%S")


def langgraph_put(path, prefix, key, value, number, **more):
    sql(path, f"CREATE TABLE IF NOT EXISTS store ({LANGGRAPH_COLUMNS})")
    row = {"prefix": prefix, "key": key, "value": json.dumps(value).encode()}
    return table(path, "store", [row | {"created_at": stamp(number), "updated_at": stamp(number)} | more])


def engram_row(number, title, content, created, written=None, **more):
    last = stamp(written or created)
    times = {"created_at": stamp(created), "updated_at": last, "last_seen_at": last, "deleted_at": None}
    named = {"id": number, "sync_id": f"sync-{number}", "title": title, "content": content, "project": "shop"}
    return named | {"revision_count": 1} | times | more


def engram(path, *rows):
    table(path, "sessions", [{"id": "s1", "project": "shop"}])
    return table(path, "observations", rows)


def claude_mem(path, *titles):
    table(path, "sdk_sessions", [{"memory_session_id": "m", "content_session_id": "c"}])
    shared = {"memory_session_id": "m", "project": "shop", "type": "decision", "narrative": None, "facts": "[]"}
    rows = [
        shared | {"id": n, "title": title, "prompt_number": n, "created_at": day(n).isoformat()}
        for n, title in enumerate(titles, 1)
    ]
    return table(path, "observations", rows)


def openai_session(path, *items, name="agent_messages"):
    rows = [
        {"id": n, "session_id": "s1", "message_data": json.dumps(item), "created_at": stamp(1, n)}
        for n, item in enumerate(items, 1)
    ]
    return table(path, name, rows)


def lines(path, *values):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(jsonl(values))
    return path


def entity(name, *observations):
    return {"type": "entity", "name": name, "entityType": "person", "observations": observations}


def edge(name, fact, created, valid=None, expired=None, invalid=None, **more):
    times = {"created_at": created, "valid_at": valid, "expired_at": expired, "invalid_at": invalid}
    ends = {"source_node_uuid": "shop", "target_node_uuid": f"node {name}", "name": "USES"}
    dated = {field: number and day(number).isoformat() for field, number in times.items()}
    return {"uuid": name, "group_id": "ana", "fact": fact} | ends | dated | more


def claude_line(number, kind, content, cwd="/code/shop", **more):
    about = {"uuid": f"u{number}", "sessionId": "s1", "cwd": cwd, "timestamp": day(1, number).isoformat()}
    return {"type": kind, "message": {"role": kind, "content": content}} | about | more


def codex_line(number, kind, /, **payload):
    return {"timestamp": day(1, number).isoformat(), "type": kind, "payload": payload}


def codex_message(number, role, *texts, kinds=None):
    content = [{"type": "input_text", "text": text} for text in texts]
    told = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": kinds}} if kinds else {}
    return codex_line(number, "response_item", type="message", role=role, content=content, **told)


def heard(path):
    """Each turn's role, speaker and text, in the order stored."""
    with Opened(path) as opened, opened.database.connected() as connection:
        rows = connection.execute("SELECT role, speaker, body FROM sources ORDER BY id")
        return [(role, speaker, body.decode()) for role, speaker, body in rows]


def typed(path):
    return [text for role, _, text in heard(path) if role == "user"]


def details(path):
    """What the importer noted about each memory, by its text."""
    with Opened(path) as opened, opened.database.connected() as connection:
        rows = connection.execute("SELECT value, detail FROM observations ORDER BY id")
        return {value: json.loads(detail or "{}") for value, detail in rows}
