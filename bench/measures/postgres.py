"""One user's memories among a million rows in Postgres, against a table that holds only those."""

import json
from collections.abc import Iterator
from importlib.util import find_spec
from statistics import median

from bench import postgres_server
from bench.figures import Figure
from bench.postgres_server import Postgres
from bench.running import MeasureError
from bench.workshop import Workshop

_EACH = 20
_USER = "user0"
_TEXT = "'Keeps the notes of project ' || n || ' in folder ' || md5(n::text)"
# Users take turns, so that one user's rows are spread over the whole table.
_OWNER = "'user' || mod(n, {users})"
_LANGGRAPH = f"INSERT INTO store SELECT {_OWNER}, 'note-' || n, jsonb_build_object('text', {_TEXT})"
_MEM0 = f"""
INSERT INTO mem0 SELECT md5(n::text)::uuid, NULL,
jsonb_build_object('user_id', {_OWNER}, 'data', {_TEXT}, 'created_at', '2026-01-01T09:00:00+00:00')
"""
_STORES = {"LangGraph": (postgres_server.LANGGRAPH_TABLE, _LANGGRAPH), "mem0": (postgres_server.MEM0_TABLE, _MEM0)}


def measure(workshop: Workshop) -> Iterator[Figure]:
    if not (programs := postgres_server.programs()) or not find_spec("psycopg"):
        yield Figure("Postgres", None, note="psycopg is not installed" if programs else postgres_server.MISSING)
        return
    from memscope_store.formats.postgres.selection import MEM0_OWNER

    users = workshop.sized(1_000_000) // _EACH
    with postgres_server.running(programs) as server:

        def figure(store: str, remark: str = "", most_ratio: float | None = 1.5) -> Figure:
            pairs = [[_facts(workshop, server, name) for name in ("crowd", "alone")] for _ in range(workshop.repeats)]
            among, alone = map(median, zip(*pairs, strict=True))
            name = f"{store} on Postgres{remark}: one user in {users * _EACH:,} rows"
            return Figure(name, among, alone, "only that user's rows", most_ratio=most_ratio)

        _fill(server, "LangGraph", users)
        yield figure("LangGraph")
        _fill(server, "mem0", users)
        yield figure("mem0", ", no index", None)
        server.execute("crowd", f"CREATE INDEX ON mem0 (({MEM0_OWNER})); ANALYZE")
        yield figure("mem0", ", indexed")


def _fill(server: Postgres, store: str, users: int) -> None:
    table, insert = _STORES[store]
    for name, step in (("crowd", 1), ("alone", users)):
        server.execute("postgres", f"DROP DATABASE IF EXISTS {name}")
        server.execute("postgres", f"CREATE DATABASE {name}")
        numbers = f"generate_series({step}, {users * _EACH}, {step}) n"
        server.execute(name, f"{table} {insert.format(users=users)} FROM {numbers}")
        server.execute(name, "VACUUM ANALYZE")


def _facts(workshop: Workshop, server: Postgres, database: str) -> float:
    done = workshop.memscope("facts", server.url(database), "--scope", _USER, "--json")
    if not done.output.startswith("[\n") or json.loads(done.output.splitlines()[1].rstrip(","))["scope"] != _USER:
        raise MeasureError(f"no fact of {_USER} was read from {database}")
    return done.seconds
