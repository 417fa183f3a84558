"""The metadata in a Chroma database, which is where mem0 keeps its payloads."""

from collections import defaultdict
from collections.abc import Collection

from memscope_store.formats.records import text_of
from memscope_store.formats.sqlite_file import Tables

FILE = "chroma.sqlite3"


def matches(tables: Tables) -> bool:
    return tables.has("embeddings", "segment_id", "embedding_id") and tables.has("embedding_metadata", "string_value")


def collections(tables: Tables, keys: Collection[str]) -> dict[str, dict[str, dict[str, object]]]:
    """By collection and then by id, those keys of each entry's metadata."""
    names = {row["id"]: text_of(row["name"]) for row in tables.rows("collections", "id", "name")}
    segments = {row["id"]: names.get(row["collection"]) for row in tables.rows("segments", "id", "collection")}
    entries = list(tables.rows("embeddings", "id", "segment_id", "embedding_id"))
    metadata: defaultdict[object, dict[str, object]] = defaultdict(dict)
    for row in tables.rows("embedding_metadata", "id", "key", "string_value", "int_value"):
        if row["key"] in keys:
            metadata[row["id"]][row["key"]] = row["int_value"] if row["string_value"] is None else row["string_value"]
    found: dict[str, dict[str, dict[str, object]]] = {name: {} for name in names.values()}
    for entry in entries:
        if name := segments.get(entry["segment_id"]):
            found[name][text_of(entry["embedding_id"])] = metadata[entry["id"]]
    return found
