"""mem0's history file: one row for each ADD, UPDATE and DELETE."""

from collections.abc import Iterator

from memscope_store.formats.records import DELETE, WRITE, Format, Origin, Record
from memscope_store.formats.sqlite_file import Row, Tables, text_of

FORMAT = Format("mem0", ("mem0 records no reasons and no refused writes, and seldom the words behind a memory.",))


def matches(tables: Tables) -> bool:
    return tables.has("history", "memory_id", "old_memory", "new_memory", "event")


def records(tables: Tables) -> Iterator[Record]:
    for position, row in enumerate(tables.rows("history")):
        yield _record(row, position)


def _record(row: Row, position: int) -> Record:
    event = text_of(row["event"]).upper()
    # created_at is the memory's birth, repeated on its later rows.
    at = row.get("created_at") if event == "ADD" else row.get("updated_at")
    text = text_of(row["old_memory"] if event == "DELETE" else row["new_memory"])
    # mem0 sets a role only on text that it stored verbatim.
    origin = Origin(text, text_of(row["role"]), row.get("actor_id")) if event == "ADD" and row.get("role") else None
    action = DELETE if event == "DELETE" else WRITE
    return Record(text_of(row["memory_id"]), action, text, at, row.get("id", position), origin=origin)
