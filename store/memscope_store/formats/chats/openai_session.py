"""The OpenAI Agents SDK's SQLiteSession: one row of JSON for each item of a conversation."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.formats.chats.messages import OUR_RULES, Conversation
from memscope_store.formats.readers import Traits
from memscope_store.formats.records import Contents, Format, Turns, fields_of, json_in, text_of
from memscope_store.formats.sqlite_file import Row, Tables

FORMAT = Format("OpenAI Agents session", (OUR_RULES, "It names no users, so all sessions share one scope."))


def matches(tables: Tables) -> bool:
    return bool(_message_tables(tables))


def read(path: Path, tables: Tables) -> Contents:
    columns = "id", "session_id", "message_data", "created_at"
    rows = {table: list(tables.rows(table, *columns)) for table in _message_tables(tables)}
    conversation = Conversation()
    turns = _turns(path, rows, _on_side_branches(tables), conversation)
    return Contents(str(path), FORMAT, turns=turns, skipped=conversation.skipped)


def _message_tables(tables: Tables) -> list[str]:
    """Their names are the application's choice."""
    return [name for name in tables.columns if tables.has(name, "session_id", "message_data")]


def _on_side_branches(tables: Tables) -> set[tuple[str, str]]:
    """The session and id of each message that is only on other branches than the one that a session opens on."""
    main: set[tuple[str, str]] = set()
    side: set[tuple[str, str]] = set()
    for row in tables.rows("message_structure", "session_id", "message_id", "branch_id"):
        branch = main if row["branch_id"] in ("main", None) else side
        branch.add((text_of(row["session_id"]), text_of(row["message_id"])))
    with_main = {session for session, _ in main}
    return {message for message in side - main if message[0] in with_main}


def _turns(path: Path, tables: dict[str, list[Row]], aside: set[tuple[str, str]], conversation: Conversation) -> Turns:
    for position, (table, rows) in enumerate(tables.items()):
        for number, row in enumerate(rows, 1):
            conversation.session, row_id = key = text_of(row["session_id"]), text_of(row["id"] or number)
            place = f"{path}, message {row_id}" + (f" of {table}" if len(tables) > 1 else "")
            # Stores know the first table's messages by a mark that names no table.
            mark = (*key, table) if position else key
            undone = "on a side branch" if key in aside else None
            try:
                turns = conversation.turns(conversation.parts(_item(row)), row["created_at"], mark, undone=undone)
                yield from ((place, turn) for turn in turns)
            except InputError as error:
                yield place, error


def _item(row: Row) -> Mapping[str, Any]:
    if not (item := fields_of(json_in(text_of(row["message_data"])))):
        raise InputError("message_data is not a JSON object")
    if item.get("__enc__"):
        raise InputError("the message is encrypted")
    return item


TRAITS = Traits(rewrites=True)
