"""Small files in other programs' formats."""

import sqlite3
from contextlib import closing

from helpers import day

MEM0_COLUMNS = "id, memory_id, old_memory, new_memory, event, created_at, updated_at, is_deleted, actor_id, role"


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
