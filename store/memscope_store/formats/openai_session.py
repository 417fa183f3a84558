"""The OpenAI Agents SDK's SQLiteSession: one row of JSON for each item of a conversation."""

from collections.abc import Iterator
from pathlib import Path

from memscope_store.base.errors import InputError
from memscope_store.formats.messages import OUR_RULES, Conversation
from memscope_store.formats.records import Contents, Format, fields_of, json_in, text_of
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.model.turns import Turn

FORMAT = Format("OpenAI Agents session", (OUR_RULES, "It names no users, so all sessions share one scope."))


def matches(tables: Tables) -> bool:
    return _table(tables) is not None


def read(path: Path, tables: Tables) -> Contents:
    rows = list(tables.rows(_table(tables) or "", "id", "session_id", "message_data", "created_at"))
    return Contents(str(path), FORMAT, turns=_turns(path, rows))


def _table(tables: Tables) -> str | None:
    """Its name is the application's choice."""
    return next((name for name in tables.columns if tables.has(name, "session_id", "message_data")), None)


def _turns(path: Path, rows: list[Row]) -> Iterator[tuple[str, Turn | InputError]]:
    conversation = Conversation()
    for number, row in enumerate(rows, 1):
        row_id = text_of(row["id"] or number)
        place, conversation.session = f"{path}, message {row_id}", text_of(row["session_id"])
        try:
            if not (item := fields_of(json_in(text_of(row["message_data"])))):
                raise InputError("message_data is not a JSON object")
            if item.get("__enc__"):
                raise InputError("the message is encrypted")
            turns = conversation.turns(conversation.parts(item), row["created_at"], (conversation.session, row_id))
            yield from ((place, turn) for turn in turns)
        except InputError as error:
            yield place, error
