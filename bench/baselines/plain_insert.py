"""Parse turns and insert them into one indexed table, in one durable transaction."""

import json
import sqlite3
import sys
from contextlib import closing


def insert(database: str, turns: str) -> None:
    with closing(sqlite3.connect(database)) as connection, open(turns) as lines, connection:
        connection.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;
            CREATE TABLE turns (at, scope, session, role, text, slot, value);
            CREATE INDEX turns_by_slot ON turns (slot);
        """)
        rows = (
            (turn["at"], turn["scope"], turn["session"], turn.get("role"), turn["text"], claim["slot"], claim["value"])
            for turn in map(json.loads, lines)
            for claim in turn["claims"]
        )
        connection.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


if __name__ == "__main__":
    insert(*sys.argv[1:])
