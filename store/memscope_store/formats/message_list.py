"""JSON that is a series of turns: memscope's own, or messages as sent to OpenAI's or Anthropic's API."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from memscope_store.base.errors import InputError, one_of
from memscope_store.formats.messages import OUR_RULES, Conversation
from memscope_store.formats.records import Contents, Format, Turns, Values, fields_of, text_of
from memscope_store.formats.turns import parse_turn
from memscope_store.model.turns import Turn

FORMAT = Format("message list", (OUR_RULES, "A message without a time is dated by when it was read."))
_ROLES = ("user", "assistant", "tool", "system", "developer", "function", "human", "ai", "model")
_ITEMS = ("_call", "_call_output", "reasoning")
_CARRIED = ("scope", "at", "timestamp", "time", "created_at")


def matches(value: object) -> bool:
    fields = fields_of(value)
    return _is_message(fields) or any(_is_message(fields_of(item)) for item in _messages_in(value) or ())


def read(name: str, values: Values) -> Contents:
    return Contents(name, FORMAT, turns=turns(name, values))


def turns(name: str, values: Values) -> Turns:
    title = PurePath(name).stem
    loose = Conversation(session=title)
    for line, value in values:
        place = f"{name}, line {line}"
        if (isinstance(value, dict) and "text" in value) or (messages := _messages_in(value)) is None:
            yield from ((place, turn) for turn in _turns_of(value, loose))
            continue
        # One whole conversation, as a request or a line of training data has it.
        own = Conversation(session=f"{title}:{line}" if line > 1 else title)
        if system := fields_of(value).get("system"):
            yield from ((place, turn) for turn in _turns_of({"role": "system", "content": system}, own))
        for number, message in enumerate(messages, 1):
            yield from ((f"{place}, message {number}", turn) for turn in _turns_of(message, own))


def _messages_in(value: object) -> list[object] | None:
    found = value if isinstance(value, list) else fields_of(value).get("messages")
    return found if isinstance(found, list) else None


def _is_message(fields: Mapping[str, Any]) -> bool:
    if "text" in fields or "claims" in fields:
        return False
    spoken = "role" in fields and ("content" in fields or "tool_calls" in fields) and fields["role"] != "sensor"
    return spoken or text_of(fields.get("type")).endswith(_ITEMS)


def _turns_of(value: object, conversation: Conversation) -> list[Turn | InputError]:
    if isinstance(value, InputError):
        return [value]
    try:
        if (isinstance(value, dict) and "text" in value) or not _is_message(fields := fields_of(value)):
            return [parse_turn(value)]
        return list(_message_turns(fields, conversation))
    except InputError as error:
        return [error]


def _message_turns(fields: Mapping[str, Any], conversation: Conversation) -> Iterator[Turn]:
    if "role" in fields and text_of(fields["role"]).strip().lower() not in _ROLES:
        raise one_of("role", fields["role"], _ROLES[:5])
    carried = {name: fields[name] for name in _CARRIED if name in fields}
    session = fields.get("session") or fields.get("session_id") or conversation.session
    parts = conversation.parts(fields)
    for part in parts:
        own_id = fields.get("id") if len(parts) == 1 else None
        speaker = part.speaker or fields.get("speaker")
        yield parse_turn(
            {"text": part.text, "role": part.role, "speaker": speaker, "session": session, "id": own_id, **carried}
        )
