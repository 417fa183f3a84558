"""Open WebUI's webui.db: each user's memories, overwritten in place, and the chat message that led to each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memscope_store.base.quoting import python_string
from memscope_store.formats.readers import Traits, named_by
from memscope_store.formats.records import (
    WRITE,
    Contents,
    Format,
    Place,
    Record,
    Utterance,
    day_of,
    fields_of,
    in_time_order,
    instant,
    json_in,
    text_of,
)
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.model.answers import Origin

_LIMIT = "Open WebUI overwrites in place: earlier texts and deletions are lost. Chats are read only for receipts."
FORMAT = Format("Open WebUI", (_LIMIT,), forgets=True)
_COLUMNS = "id", "user_id", "content", "created_at", "updated_at", "path", "meta"
_WRITERS = {
    "manual": "The user saved this in Open WebUI.",
    "tool": "The model saved this with Open WebUI's memory tool.",
    "background_review": "Open WebUI's background review of a chat saved this.",
}


def matches(tables: Tables) -> bool:
    return tables.has("memory", "id", "user_id", "content", "updated_at") and tables.has("chat", "user_id", "chat")


def read(path: Path, tables: Tables) -> Contents:
    rows = [row | {"meta": fields_of(json_in(text_of(row["meta"])))} for row in tables.rows("memory", *_COLUMNS)]
    messages = _messages(tables, {text_of(row["meta"].get("chat_id")) for row in rows} - {""})
    return Contents(str(path), FORMAT, in_time_order(_record(row, messages) for row in rows))


def _messages(tables: Tables, chats: set[str]) -> dict[str, Row]:
    rows = tables.rows("chat_message", "id", "chat_id", "role", "parent_id", "content") if chats else ()
    return {text_of(row["id"]): row for row in rows if text_of(row["chat_id"]) in chats}


def _record(row: Row, messages: Mapping[str, Row]) -> Record:
    key, text, born = text_of(row["id"]), text_of(row["content"]), row["created_at"]
    at, writer = row["updated_at"] or born, text_of(row["meta"].get("created_by"))
    reason = _WRITERS.get(writer)
    utterance = Utterance(text) if writer == "manual" else _receipt(row["meta"], messages)
    if born and instant(at) != instant(born):
        reason = f"Open WebUI first saved this on {day_of(born)}, and has rewritten it. The earlier text is lost."
        # What was noted may be about that earlier text.
        utterance = utterance._replace(inferred=True) if utterance and writer != "manual" else None
    return Record(
        key,
        WRITE,
        text,
        at,
        mark=text_of(at),
        scope=text_of(row["user_id"]) or None,
        utterance=utterance,
        reason=reason,
        born=born,
        words=text_of(row["path"]),
        place=Place(key),
    )


def _receipt(meta: Mapping[str, Any], messages: Mapping[str, Row]) -> Utterance | None:
    chat = text_of(meta.get("chat_id"))
    if not (message := messages.get(f"{chat}-{text_of(meta.get('message_id'))}")):
        return None
    if text := _words(message):
        return Utterance(text, text_of(message["role"]), session=chat)
    # A reply that only called the tool has no words. What it answered is the nearest thing.
    prompt = messages.get(f"{chat}-{text_of(message['parent_id'])}")
    return Utterance(_words(prompt), text_of(prompt["role"]), session=chat, inferred=True) if prompt else None


def _words(message: Row) -> str:
    stored = text_of(message["content"])
    content = json_in(stored)
    if isinstance(content, list):
        return "\n".join(text_of(fields_of(part).get("text")) for part in content).strip()
    if isinstance(content, str):
        return text_of(content).strip()
    return "" if stored == "null" else stored.strip()


def _delete(origin: Origin) -> str | None:
    if not origin.id:
        return None
    return f"# As its owner, delete it under Settings, Personalization, Memory. Its id is {python_string(origin.id)}."


TRAITS = Traits(places=lambda: named_by("DATA_DIR", "webui.db"), delete=_delete)
