"""mem0's history file: one row for each ADD, UPDATE and DELETE. Owners are only in its vector store."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from memscope_store.base import times
from memscope_store.base.errors import InputError, StoreError, excerpt
from memscope_store.formats import qdrant
from memscope_store.formats.records import DELETE, WRITE, Contents, Format, Record, Utterance, instant, text_of
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.formats.words_behind import Messages

_LIMIT = "mem0 records no reasons and no refused writes, and seldom the words behind a memory."
FORMAT = Format("mem0", (_LIMIT,))
_NO_OWNERS = "Owners are mixed here: name mem0's qdrant folder with --vectors."
_SOME_OWNERS = "A memory that has left the vector store has no known owner, and is in the scope default."
_UNREADABLE = "Owners are mixed here: the qdrant folder beside the file could not be read."
_COLUMNS = "id", "memory_id", "old_memory", "new_memory", "event", "created_at", "updated_at", "role", "actor_id"
_PAYLOAD = "user_id", "agent_id", "run_id", "attributed_to", "expiration_date"
_ACTIONS = {"ADD": WRITE, "UPDATE": WRITE, "DELETE": DELETE}
# The messages of a call are saved just after its memories.
_CALL = 2 * times.SECOND


def matches(tables: Tables) -> bool:
    return tables.has("history", "memory_id", "old_memory", "new_memory", "event")


def read(path: Path, tables: Tables, vectors: Path | None = None) -> Contents:
    # The history first: mem0 writes it last, so every row that is read has its point already.
    rows, messages = list(tables.rows("history", *_COLUMNS)), _messages(tables)
    payloads, no_owners = _payloads(path, vectors)
    records, problems = [], []
    for number, row in enumerate(rows, 1):
        key, event = text_of(row["memory_id"]), text_of(row["event"]).strip().upper()
        if key and event in _ACTIONS:
            records.append(_record(key, event, row, number, payloads.get(key, {}), messages))
        elif event != "NONE":
            cause = f"the event {excerpt(event)} is not known" if key else "memory_id is missing"
            problems.append((f"{path}, history row {number}", InputError(cause)))
    owned = {record.scope is not None for record in records}
    owners = () if False not in owned else (_SOME_OWNERS if True in owned else no_owners,)
    several = len({*messages, *(record.scope for record in records)} - {None}) > 1
    return Contents(str(path), replace(FORMAT, limits=(_LIMIT, *owners), several_owners=several), records, problems)


def _payloads(path: Path, vectors: Path | None) -> tuple[dict[str, qdrant.Payload], str]:
    files = qdrant.storage_files(path, vectors)
    if vectors and not files:
        cause = "holds no Qdrant collection (collection/NAME/storage.sqlite)" if vectors.exists() else "does not exist"
        raise InputError(f"--vectors {vectors} {cause}")
    try:
        return qdrant.payloads(files, _PAYLOAD), _NO_OWNERS
    except (InputError, StoreError):
        if vectors:
            raise
        return {}, _UNREADABLE


def _record(
    key: str, event: str, row: Row, number: int, payload: qdrant.Payload, messages: Mapping[str | None, Messages]
) -> Record:
    owner, utterance = _owner(payload), None
    text = text_of(row["old_memory"] if event == "DELETE" else row["new_memory"])
    # created_at is the memory's birth, repeated on its later rows.
    at, born = (row["created_at"], None) if event == "ADD" else (row["updated_at"], row["created_at"])
    if event == "ADD":
        # mem0 sets a role only on text that it stored verbatim.
        if row["role"]:
            utterance = Utterance(text, text_of(row["role"]), text_of(row["actor_id"]))
        elif owner in messages and (added := instant(at)):
            utterance = messages[owner].behind(text, added, added + _CALL)
        if not utterance and payload.get("attributed_to") == "assistant":
            utterance = Utterance("", "assistant")
    # It is hidden from the day after.
    last_day = instant(payload.get("expiration_date"))
    expires_at = last_day and last_day + times.DAY
    mark = row["id"] or number
    return Record(key, _ACTIONS[event], text, at, mark, owner, None, utterance, born=born, expires_at=expires_at)


def _owner(ids: Mapping[str, str | None]) -> str | None:
    return ids.get("user_id") or ids.get("agent_id") or ids.get("run_id") or None


def _messages(tables: Tables) -> dict[str | None, Messages]:
    """By owner, and all of them under None."""
    dated: defaultdict[str | None, list[tuple[int | None, Utterance]]] = defaultdict(list)
    for row in tables.rows("messages", "session_scope", "role", "content", "name", "created_at"):
        pairs = (pair.partition("=") for pair in text_of(row["session_scope"]).split("&"))
        ids = {name: unquote(value) for name, _, value in pairs}
        utterance = Utterance(text_of(row["content"]), text_of(row["role"]), text_of(row["name"]), ids.get("run_id"))
        for owner in {None, _owner(ids)}:
            dated[owner].append((instant(row["created_at"]), utterance))
    return {owner: Messages(found) for owner, found in dated.items()}
