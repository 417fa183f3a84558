"""mem0's history has a row for each ADD, UPDATE and DELETE. Its vector store has the owners, and the last word."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memscope_store.base import times
from memscope_store.base.errors import InputError, StoreError, excerpt
from memscope_store.base.quoting import python_string
from memscope_store.base.watching import last_written
from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import (
    DELETE,
    WRITE,
    Contents,
    Format,
    Record,
    Utterance,
    in_time_order,
    instant,
    text_of,
)
from memscope_store.formats.sqlite_file import Row, Tables, tables_of
from memscope_store.formats.stores import mem0_vectors
from memscope_store.formats.stores.likely_message import Messages
from memscope_store.formats.stores.mem0_payloads import (
    Payload,
    Payloads,
    attribution_of,
    drift,
    expiry_of,
    owner_of,
    record_of,
)
from memscope_store.model.state import DRIFTS

_LIMIT = "mem0 records no reasons and no refused writes, and seldom the words behind a memory."
FORMAT = Format("mem0", (_LIMIT,), resets=True)
_NO_HISTORY = "Earlier and deleted memories are only in mem0's history file, which was not read."
WITHOUT_HISTORY = Format(FORMAT.name, (_LIMIT, _NO_HISTORY), forgets=True)
_NO_OWNERS = "Owners are mixed here: name mem0's vector store with --vectors."
_SOME_OWNERS = "A memory that has left the vector store has no known owner, and is in the scope default."
_UNREADABLE = "Owners are mixed here: the vector store beside the file could not be read. Name it with --vectors."
_SHARED = (
    "Whether {:,} memories that this vector store lacks are lost: they were written among its own,"
    " as if by another program that shares the history."
)
_FEWEST_ELSEWHERE = 2
_COLUMNS = "id", "memory_id", "old_memory", "new_memory", "event", "created_at", "updated_at", "role", "actor_id"
_ACTIONS = {"ADD": WRITE, "UPDATE": WRITE, "DELETE": DELETE}
# The messages of a call are saved just after its memories.
_CALL = 2 * times.SECOND
_ROW_LAG_SECONDS = 0.1


class History(NamedTuple):
    """Read it before the payloads. mem0 writes it last, so every row that is read has its point already."""

    path: Path
    rows: Sequence[Row]
    messages: Mapping[str | None, Messages]

    @property
    def ids(self) -> set[str]:
        return {text_of(row["memory_id"]) for row in self.rows}


def matches(tables: Tables) -> bool:
    return tables.has("history", "memory_id", "old_memory", "new_memory", "event")


def read(path: Path, tables: Tables, vectors: Path | None = None) -> Contents:
    history = _history(path, tables)
    ids = history.ids
    if vectors:
        return _with_vectors(history, mem0_vectors.named(vectors, ids))
    try:
        found = mem0_vectors.beside(path, ids)
    except (InputError, StoreError):
        return _without_vectors(history, _UNREADABLE)
    if found:
        return _with_vectors(history, found)
    if found := mem0_vectors.at_default_places(ids):
        return _with_vectors(history, found, f"The vector store is the one at mem0's default path, {found.place}.")
    return _without_vectors(history, _NO_OWNERS)


def history_at(path: Path) -> History:
    with tables_of(path) as tables:
        if not matches(tables):
            raise InputError(f"{path} is not a mem0 history file")
        return _history(path, tables)


def contents(name: str, payloads: Payloads, history: History | None = None, *, whole: bool = True) -> Contents:
    """From any vector store. Unless `payloads` is the `whole` of it, a memory that it lacks is not taken as lost."""
    if history is None:
        stored = [record for key, payload in payloads.items() if (record := record_of(key, payload)).text]
        skipped = Counter({"mem0 entries with no text": len(payloads) - len(stored)})
        return Contents(name, WITHOUT_HISTORY, in_time_order(stored), skipped=+skipped)
    records, problems = _replayed(history, payloads)
    elsewhere = _kept_elsewhere(records, payloads) if whole else 0
    whole = whole and not elsewhere
    records += list(drift(records, payloads, whole=whole))
    limits = (_LIMIT, *[_SOME_OWNERS] * any(record.scope is None for record in records))
    if elsewhere:
        limits += (_SHARED.format(elsewhere),)
    several = bool(elsewhere) or len({*history.messages, *(record.scope for record in records)} - {None}) > 1
    format = replace(FORMAT, limits=limits, several_owners=several, served=whole)
    return Contents(name, format, records, problems)


def _kept_elsewhere(records: Sequence[Record], payloads: Payloads) -> int:
    """How many live memories the vector store lacks, if they look like another program's.

    Every program on a machine writes to one history unless told otherwise. A wipe takes all that came before it, and a
    failed write takes a few. Neither leaves a third of what was written since missing.
    """
    live = {record.key: record.action == WRITE for record in records}
    since = [key for key in dropwhile(lambda key: key not in payloads, live) if live[key]]
    missing = sum(key not in payloads for key in since)
    if missing < _FEWEST_ELSEWHERE or 3 * missing < len(since):
        return 0
    return sum(is_live and key not in payloads for key, is_live in live.items())


def _with_vectors(history: History, vectors: mem0_vectors.Vectors, *notes: str) -> Contents:
    found = contents(str(history.path), vectors.payloads, history, whole=vectors.whole)
    assert found.format
    format = replace(found.format, limits=found.format.limits + notes)
    records, files = _without_writes_under_way(found.records, history), mem0_vectors.files_in(vectors.place)
    return replace(found, format=format, records=records, skipped=vectors.skipped, companions=files)


def _without_writes_under_way(records: Sequence[Record], history: History) -> Sequence[Record]:
    """A point whose history row is only a moment behind it has not drifted. The next reading has both."""
    has_drift = bool(records) and records[-1].rule in DRIFTS
    if not has_drift or times.now() - last_written(history.path) > _CALL:
        return records
    time.sleep(_ROW_LAG_SECONDS)
    written = {text_of(row["memory_id"]) for row in history_at(history.path).rows[len(history.rows) :]}
    return [record for record in records if not (record.rule in DRIFTS and record.key in written)]


def _without_vectors(history: History, cause: str) -> Contents:
    found = contents(str(history.path), {}, history, whole=False)
    assert found.format
    return replace(found, format=replace(found.format, limits=(_LIMIT, cause))) if found.records else found


def _history(path: Path, tables: Tables) -> History:
    return History(path, list(tables.rows("history", *_COLUMNS)), _messages(tables))


def _replayed(history: History, payloads: Payloads) -> tuple[list[Record], list[tuple[str, InputError]]]:
    records, problems = [], []
    for number, row in enumerate(history.rows, 1):
        key, event = text_of(row["memory_id"]), text_of(row["event"]).strip().upper()
        if key and event in _ACTIONS:
            records.append(_record(key, event, row, number, payloads.get(key, {}), history.messages))
        elif event != "NONE":
            cause = f"the event {excerpt(event)} is not known" if key else "memory_id is missing"
            problems.append((f"{history.path}, history row {number}", InputError(cause)))
    return records, problems


def _record(
    key: str, event: str, row: Row, number: int, payload: Payload, messages: Mapping[str | None, Messages]
) -> Record:
    owner, utterance = owner_of(payload), None
    text = text_of(row["old_memory"] if event == "DELETE" else row["new_memory"])
    # created_at is the memory's birth, repeated on its later rows.
    at, born = (row["created_at"], None) if event == "ADD" else (row["updated_at"], row["created_at"])
    if event == "ADD":
        # mem0 sets a role only on text that it stored verbatim.
        if row["role"]:
            utterance = Utterance(text, text_of(row["role"]), text_of(row["actor_id"]))
        elif owner in messages and (added := instant(at)):
            utterance = messages[owner].behind(text, added, added + _CALL)
        utterance = utterance or attribution_of(payload)
    mark, expires_at = row["id"] or number, expiry_of(payload)
    return Record(key, _ACTIONS[event], text, at, mark, owner, None, utterance, born=born, expires_at=expires_at)


def _messages(tables: Tables) -> dict[str | None, Messages]:
    """By owner, and all of them under None."""
    dated: defaultdict[str | None, list[tuple[int | None, Utterance]]] = defaultdict(list)
    for row in tables.rows("messages", "session_scope", "role", "content", "name", "created_at"):
        pairs = (pair.partition("=") for pair in text_of(row["session_scope"]).split("&"))
        ids = {name: unquote(value) for name, _, value in pairs}
        utterance = Utterance(text_of(row["content"]), text_of(row["role"]), text_of(row["name"]), ids.get("run_id"))
        for owner in {None, owner_of(ids)}:
            dated[owner].append((instant(row["created_at"]), utterance))
    return {owner: Messages(found) for owner, found in dated.items()}


TRAITS = Traits(
    places=lambda: [home_of("MEM0_DIR", ".mem0") / "history.db"],
    takes_vectors=True,
    delete=lambda origin: origin.id and f"m.delete({python_string(origin.id)})",
    update=lambda origin, text: [f"m.update({python_string(origin.id)}, {python_string(text)})"] if origin.id else [],
    keeps_a_copy="# mem0 keeps the text in its history file, even after a delete.",
)
