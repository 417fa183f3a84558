"""Find the tables that hold memory, by their columns."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memscope_store.base.errors import InputError, excerpt
from memscope_store.formats.postgres.session import Session, sql

LANGGRAPH, MEM0 = "LangGraph", "mem0"
_USUAL_NAMES = {LANGGRAPH: "store", MEM0: "mem0"}
_SOUGHT = {LANGGRAPH: "LangGraph store", MEM0: "mem0 collection"}
_LANGGRAPH_COLUMNS = {"prefix": "text", "key": "text", "value": "jsonb"}
_MOST_NAMED = 10
_TABLES = sql.SQL("""
SELECT n.nspname AS schema, c.relname AS name, pg_table_is_visible(c.oid) AS visible,
       row_security_active(c.oid) AS filtered, json_object_agg(a.attname, t.typname) AS columns
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence != 't'
GROUP BY c.oid, n.nspname, c.relname HAVING bool_or(a.attname IN ('prefix', 'payload')) ORDER BY 1, 2
""")


class Table(NamedTuple):
    program: str
    schema: str
    name: str
    columns: frozenset[str]
    # Whether the search path leads to it, as it does for the program that logs in the same way.
    visible: bool
    # Whether row-level security may hide rows from this login.
    filtered: bool

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


def chosen_tables(session: Session, programs: Sequence[str]) -> tuple[list[Table], Counter[str]]:
    """One table of each program, and what that leaves out. Two of one program would be two memories mixed."""
    server, found = session.server, [table for table in _memory_tables(session) if table.program in programs]
    if not found:
        raise InputError(f"{server} holds no {' and no '.join(_SOUGHT[program] for program in programs)}")
    named = [table for table in found if server.table in (None, table.name, str(table))]
    if not named:
        raise InputError(f"{server} has no memory in a table {excerpt(server.table)}; it has {_listed(found)}")
    chosen = []
    for program in programs:
        rivals = [table for table in named if table.program == program]
        if len(likely := _likeliest(rivals)) > 1:
            raise InputError(f"{server} has memory in {_listed(rivals)}; choose one with table=NAME after a ? in it")
        chosen += likely
    others = [] if server.table else [table for table in found if table not in chosen]
    phrase = f"other memory tables ({_listed(others)}; choose one with ?table=NAME)"
    return chosen, Counter({phrase: len(others)} if others else {})


def _likeliest(rivals: list[Table]) -> list[Table]:
    visible = [table for table in rivals if table.visible] or rivals
    return [table for table in visible if table.name == _USUAL_NAMES[table.program]] or visible


def _memory_tables(session: Session) -> list[Table]:
    tables = [
        Table(program, row["schema"], row["name"], frozenset(row["columns"]), row["visible"], row["filtered"])
        for row in session.rows(_TABLES)
        if (program := _program_of(row["columns"]))
    ]
    # mem0 keeps its own bookkeeping in tables of the same shape.
    indexes = {f"{table}_entities" for table in tables}
    return [table for table in tables if table.name != "mem0migrations" and str(table) not in indexes]


def _program_of(columns: dict[str, str]) -> str | None:
    if columns.items() >= _LANGGRAPH_COLUMNS.items() and columns.keys() >= {"created_at", "updated_at"}:
        return LANGGRAPH
    return MEM0 if columns.keys() >= {"id", "vector"} and columns.get("payload") == "jsonb" else None


def _listed(tables: Sequence[Table]) -> str:
    more = f" and {len(tables) - _MOST_NAMED:,} more" * (len(tables) > _MOST_NAMED)
    return ", ".join(map(str, tables[:_MOST_NAMED])) + more
