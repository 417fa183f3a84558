"""LangGraph's SqliteStore: one row for each item, replaced whole on every put."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memscope_store.base.quoting import python_string
from memscope_store.formats.readers import Traits
from memscope_store.formats.records import (
    UNKNOWN_ROLE,
    WRITE,
    Contents,
    Format,
    Place,
    Record,
    Utterance,
    in_time_order,
    instant,
    json_in,
    key_of,
    text_of,
)
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.model.answers import Origin

_LIMIT = "LangGraph keeps only an item's last write: its age, its earlier values and deletions are unknown."
FORMAT = Format("LangGraph", (_LIMIT,), forgets=True)
_ABOUT_THE_ITEM = re.compile(r"kind|type|id|.*_id|.*_at|timestamp|source.*|quote|confidence|importance|score", re.I)
_REASON = "LangGraph last wrote this item then. How long it had held this value is unknown."
_TEXT_FIELDS = ("text", "content", "memory", "fact", "data", "value")
# These may hold a mere value, which any field beside it may explain.
_BARE_FIELDS = ("data", "value")
_BOOKKEEPING = re.compile(r"kind|id|.*_id|.*_at|timestamp|source.*|quote|confidence|importance|score|tags|metadata")
_SUBJECT_FIELDS = ("subject", "predicate", "attribute", "property", "entity", "about", "person", "name", "question")
_SOURCE_FIELDS = ("source", "source_text", "quote")
_GENERATED_KEY = re.compile(r"[0-9a-f-]{16,}|\d+", re.IGNORECASE)


def matches(tables: Tables) -> bool:
    return tables.has("store", "prefix", "key", "value")


def read(path: Path, tables: Tables) -> Contents:
    rows = tables.rows("store", "prefix", "key", "value", "created_at", "updated_at", "expires_at")
    return Contents(str(path), FORMAT, in_time_order(map(record_of, rows)))


def row_of(namespace: Sequence[str], key: object, stored: str, at: str | None = None) -> Row:
    """An item of any LangGraph store, as SqliteStore would have it. `stored` is its `encoded` value."""
    row = {"prefix": ".".join(namespace), "key": str(key), "value": stored, "updated_at": at}
    return row | {"created_at": None, "expires_at": None}


def whole_text(value: object) -> str:
    """All that an item's value tells an agent."""
    record = record_of(row_of((), "", encoded(value)))
    rest = record.words and _unseen(record.words, record.text or "")
    return f"{record.text} ({rest})" if rest else record.text or ""


def _plain(value: object) -> object:
    """A store in memory takes what JSON does not."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


encoded = json.JSONEncoder(default=_plain, skipkeys=True).encode


def record_of(row: Row) -> Record:
    namespace, key, stored = text_of(row["prefix"]), text_of(row["key"]), text_of(row["value"])
    value = json_in(stored)
    whole = stored if value is None else text_of(json.dumps(value, ensure_ascii=False))
    text = _sentence(value) or whole
    at = row["updated_at"] or row["created_at"]
    return Record(
        key_of(namespace, key),
        WRITE,
        text,
        at,
        mark=text_of(at),
        scope=namespace or None,
        name=None if _GENERATED_KEY.fullmatch(key) else key,
        utterance=_utterance(value),
        rule="last-write",
        reason=_REASON,
        expires_at=instant(row["expires_at"]),
        words="" if text is whole else whole,
        place=Place(key, address=(namespace,)),
    )


def _sentence(value: object) -> str | None:
    """The one text that the value wraps. A value of many fields, such as a profile, has none."""
    while isinstance(value, dict):
        name = next((name for name in _TEXT_FIELDS if value.get(name)), None)
        value = value[name] if name and _stands_alone(name, value) else None
    return text_of(value) if isinstance(value, str) else None


def _stands_alone(name: str, fields: dict[str, object]) -> bool:
    """Without the "allergy" beside it, "peanuts" says nothing."""
    others = {other.lower() for other, held in fields.items() if other != name and held not in (None, "")}
    if name in _BARE_FIELDS and isinstance(fields[name], str):
        return all(map(_BOOKKEEPING.fullmatch, others))
    return others.isdisjoint(_SUBJECT_FIELDS)


def _utterance(value: object) -> Utterance | None:
    """The application may have saved the words. One word, such as "chat", is a label and not a source."""
    fields = value if isinstance(value, dict) else {}
    words = next((text for name in _SOURCE_FIELDS if isinstance(text := fields.get(name), str)), "")
    return Utterance(text_of(words), UNKNOWN_ROLE, inferred=True) if " " in words.strip() else None


def _delete(origin: Origin) -> str | None:
    if not (origin.id and origin.address):
        return None
    labels = [python_string(label) for label in origin.address[0].split(".")]
    return f"store.delete(({', '.join(labels)}{',' if len(labels) == 1 else ''}), {python_string(origin.id)})"


def _unseen(words: str, text: str) -> str:
    try:
        return ", ".join(_unseen_fields(json.loads(words), "", text))
    except (ValueError, RecursionError):
        return words


def _unseen_fields(value: object, name: str, text: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, held in value.items():
            if not _ABOUT_THE_ITEM.fullmatch(key):
                yield from _unseen_fields(held, key, text)
    elif value not in (None, "", []) and str(value).strip() != text:
        yield f"{name}: {value}"


TRAITS = Traits(delete=_delete, unseen=_unseen)
