"""Say what a file that cannot be read looks like."""

import re

from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.formats.readers import Kind, names_of
from memscope_store.formats.sqlite_file import Tables

_BINARY = "binary data"
_LISTED = 6
_DATABASES = (
    (("checkpoints", "thread_id"), "a LangGraph checkpointer (SqliteSaver), which holds graph state and no store"),
    (("points", "point"), "a Qdrant collection; open mem0's history.db, and name this with --vectors"),
    (("memory_history", "previous_value"), "the history of mem0's Node package"),
    (("embeddings", "segment_id"), "a Chroma database"),
    (("events", "chain"), "a memscope store, which cannot be an input to another"),
)
_STARTS = (
    (b"\x1f\x8b", "a gzip file; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file; unpack it first"),
    (b"PK\3\4", "a zip archive or an office document"),
    (b"%PDF", "a PDF document"),
    ((b"\x89PNG", b"\xff\xd8\xff", b"GIF8"), "an image"),
    (b"PAR1", "a Parquet file"),
    ((b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5"), "a Python pickle"),
    ((b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83"), "SQLite's write-ahead log; open the database beside it"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")


def refusal(name: object, looks_like: str, cause: str = "") -> InputError:
    others = "; ".join(f"{kind} ({', '.join(names_of(kind))})" for kind in Kind)
    supported = f"memscope reads its own stores and turn files; Markdown memory; {others}"
    as_turns = f" It is not a turn file: {cause}." if cause and looks_like != _BINARY else ""
    return InputError(f"{name} looks like {looks_like}.{as_turns} {supported}")


def database(tables: Tables) -> str:
    known = next((what for mark, what in _DATABASES if tables.has(*mark)), None)
    return known or f"a SQLite database with {_names('table', list(tables.columns))}"


def binary(start: bytes) -> str | None:
    return next((what for magic, what in _STARTS if start.startswith(magic)), None)


def text(start: str) -> str:
    lines = [line for line in start.splitlines() if line.strip()][:5]
    if _CONTROL.search(start):
        return _BINARY
    if start.lstrip().startswith("<"):
        return "HTML or XML"
    if any(len(counts := {line.count(mark) for line in lines}) == 1 and 0 not in counts for mark in ",;\t"):
        return "a table; `memscope ingest STORE FILE --slot KEY` takes times and values as readings"
    is_marked_up = re.search(r"^(#+|[-*]) ", start, re.MULTILINE)
    return "Markdown, which is read from a file whose name ends in .md" if is_marked_up else "plain text"


def json_value(value: object) -> str:
    return f"JSON with {_names('field', list(value))}" if isinstance(value, dict) else "JSON that holds no objects"


def _names(what: str, names: list[str]) -> str:
    shown = ", ".join(mask(name)[:40] for name in names[:_LISTED]) + (", …" if len(names) > _LISTED else "")
    return f"the {what}{'s' if len(names) > 1 else ''} {shown}" if names else f"no {what}s"
