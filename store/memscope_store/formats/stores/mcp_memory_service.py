"""mcp-memory-service: a row for each text, with soft deletes and, in later releases, a recorded successor."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from memscope_store.base.masking import mask
from memscope_store.formats.readers import Traits, named_by
from memscope_store.formats.records import (
    DELETE,
    REPLACE,
    WRITE,
    Contents,
    Format,
    Place,
    Record,
    fields_of,
    in_time_order,
    instant,
    json_in,
    key_of,
    text_of,
    tool_call,
)
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.model.answers import Origin
from memscope_store.model.phrases import closed, named

_LIMIT = "mcp-memory-service keeps no owners and no source words, and a purged memory leaves no trace."
FORMAT = Format("mcp-memory-service", (_LIMIT,))
_COLUMNS = (
    "content_hash", "content", "tags", "metadata", "created_at", "created_at_iso", "deleted_at", "parent_id",
    "superseded_by",
)  # fmt: skip


def matches(tables: Tables) -> bool:
    return tables.has("memories", "content_hash", "content", "created_at_iso")


def read(path: Path, tables: Tables) -> Contents:
    rows = {_hash(row): row for row in tables.rows("memories", *_COLUMNS)}
    # Releases without soft deletes remove the row.
    forgets = not tables.has("memories", "deleted_at")
    return Contents(str(path), replace(FORMAT, forgets=forgets), in_time_order(_records(rows)))


def _records(rows: Mapping[str, Row]) -> Iterator[Record]:
    """A chain of versions is one memory, under the hash of its first."""
    parents = _parents(rows)
    continued = set(parents.values())
    keys: dict[str, str] = {}
    for own, row in rows.items():
        parent = parents.get(own)
        keys[own] = keys[parent] if parent else own
        memory = Record(keys[own], WRITE, text_of(row["content"]), _created(row), place=Place(own))
        reason = _replacement(rows[parent], row) if parent else None
        yield memory._replace(mark=(own, text_of(memory.at)), reason=reason, words=text_of(row["tags"]))
        if own in continued:
            continue
        if successor := text_of(row["superseded_by"]):
            yield _settled(memory, row, rows.get(successor))._replace(mark=(own, successor))
        elif deleted := row["deleted_at"]:
            yield memory._replace(action=DELETE, at=deleted, mark=(own, text_of(deleted)), born=memory.at)


def _parents(rows: Mapping[str, Row]) -> dict[str, str]:
    """Where two rows name each other, and the parent was written first."""
    parents, earlier = {}, set[str]()
    for own, row in rows.items():
        parent = text_of(row["parent_id"])
        if parent in earlier and text_of(rows[parent]["superseded_by"]) == own:
            parents[own] = parent
        earlier.add(own)
    return parents


def _settled(memory: Record, row: Row, winner: Row | None) -> Record:
    """Settling a conflict records no time, so it gets the earliest that is possible."""
    if winner is None:
        at, reason = memory.at, "mcp-memory-service replaced this with a memory that is no longer in the file."
    else:
        at, reason = max(memory.at, _created(winner), key=lambda when: instant(when) or 0), _replacement(row, winner)
    reason += " It did not record when."
    return memory._replace(action=REPLACE, at=at, rule="judged", reason=reason, inferred=True)


def _replacement(old: Row, new: Row) -> str:
    why = text_of(fields_of(json_in(text_of(old["metadata"]))).get("evolution_reason")).strip()
    was, now = (named(mask(text_of(row["content"]))) for row in (old, new))
    because = f"Its reason: {mask(why)}" if why else "It recorded no reason."
    return f"mcp-memory-service replaced {was} with {closed(now)} {because}"


def _hash(row: Row) -> str:
    return text_of(row["content_hash"]) or key_of(text_of(row["content"]))


def _created(row: Row) -> object:
    return row["created_at"] or row["created_at_iso"]


def _delete(origin: Origin) -> str:
    if not origin.id:
        return "# Find it with memory_search, and give its content_hash to memory_delete."
    return tool_call("memory_delete", content_hash=origin.id)


def _places() -> list[Path]:
    file = "mcp-memory/sqlite_vec.db"
    usual = [Path.home() / folder / file for folder in (".local/share", "Library/Application Support")]
    return [*usual, *named_by("MCP_MEMORY_SQLITE_PATH"), *named_by("LOCALAPPDATA", file)]


TRAITS = Traits(places=_places, delete=_delete)
