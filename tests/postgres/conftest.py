import json
from itertools import count
from uuid import UUID

import pytest

from bench import postgres_server
from helpers import day

_numbers = count()


class Database:
    def __init__(self, server):
        self.server, self.name = server, f"memory{next(_numbers)}"
        server.execute("postgres", f"CREATE DATABASE {self.name}")
        self.url = server.url(self.name)

    def __call__(self, statement, *values):
        return self.server.execute(self.name, statement, values or None)

    def put(self, prefix, key, text, number=1):
        conflict = "ON CONFLICT (prefix, key) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at"
        row = prefix, key, json.dumps({"text": text}), day(number), day(number)
        self(f"INSERT INTO store VALUES (%s, %s, %s, %s, %s) {conflict}", *row)

    def add(self, number, text, **more):
        payload = {"data": text, "created_at": day(number).isoformat()} | more
        self("INSERT INTO mem0 VALUES (%s, NULL, %s)", key := str(UUID(int=number)), json.dumps(payload))
        return key


@pytest.fixture(scope="session")
def server():
    pytest.importorskip("psycopg")
    if not (programs := postgres_server.programs()):
        pytest.skip(postgres_server.MISSING)
    with postgres_server.running(programs) as running:
        yield running


@pytest.fixture
def empty(server):
    return Database(server)


@pytest.fixture
def langgraph(empty):
    empty(postgres_server.LANGGRAPH_TABLE)
    empty.put("users.ana", "diet", "Is vegetarian", 1)
    empty.put("users.ana", "city", "Lives in Porto", 2)
    empty.put("users.bo", "diet", "Eats fish", 3)
    return empty


@pytest.fixture
def mem0(empty):
    empty(postgres_server.MEM0_TABLE)
    return empty


@pytest.fixture
def eager(monkeypatch):
    """Following asks the server every time, so that no test waits for the next poll."""
    for name in ("_POLL_SECONDS", "_RETRY_SECONDS", "_REST"):
        monkeypatch.setattr(f"memscope_store.intake.server_feed.{name}", 0)
