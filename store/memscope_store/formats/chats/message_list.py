"""JSON that is a series of turns: memscope's own, or messages as sent to OpenAI's or Anthropic's API."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from memscope_store.base.errors import InputError, one_of
from memscope_store.formats.chats import unknown_keys
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, is_item
from memscope_store.formats.records import Contents, Format, Turns, Values, fields_of, text_of
from memscope_store.model.turns import Turn
from memscope_store.turns.parsing import content_identity, identity_of, parse_turn

FORMAT = Format("message list", (OUR_RULES, "A message without a time is dated by when it was read."))
_ROLES = ("user", "assistant", "tool", "system", "developer", "function", "human", "ai", "model")
# What the OpenAI Agents SDK gives every reply that came through Chat Completions.
_PLACEHOLDER_ID = "__fake_id__"
_CARRIED = ("scope", "at", "timestamp", "time", "created_at")


def matches(value: object) -> bool:
    fields = fields_of(value)
    return _is_message(fields) or any(_is_message(fields_of(item)) for item in _messages_in(value) or ())


def is_request(value: object) -> bool:
    """A request to the Responses API has a `text` too, which holds settings."""
    return isinstance(fields_of(value).get("text"), dict) and _messages_in(value) is not None


def read(name: str, values: Values, *, is_array: bool = False) -> Contents:
    skipped = Counter[str]()
    found = turns(name, unknown_keys.checked(values, skipped), skipped, is_array=is_array)
    return Contents(name, FORMAT, turns=found, skipped=skipped)


def turns(name: str, values: Values, skipped: Counter[str] | None = None, *, is_array: bool = False) -> Turns:
    """With `skipped`, the file is known to be a list of messages, so an unknown item is no bad turn.

    A line that only has `content` for `text` is a turn, and has no session unless it names one. The file is one
    conversation from the first message that only an API has. No later line has a say, since the file may still grow.
    """
    title = PurePath(name).stem
    loose, takes_items, is_conversation = Conversation(session=title), skipped is not None, False
    loose.skipped = loose.skipped if skipped is None else skipped
    for line, value in values:
        place, fields = f"{name}, line {line}", fields_of(value)
        if ("text" in fields and not is_request(value)) or (messages := _messages_in(value)) is None:
            is_conversation = is_conversation or _is_only_an_apis(fields, in_array=is_array)
            yield from ((place, turn) for turn in _turns_of(value, loose, takes_items, alone=not is_conversation))
            continue
        # One whole conversation, as a request or a line of training data has it.
        own = Conversation(session=f"{title}:{line}" if line > 1 else title)
        own.skipped = loose.skipped
        if system := fields.get("system") or ("messages" not in fields and fields.get("instructions")):
            yield from ((place, turn) for turn in _turns_of({"role": "system", "content": system}, own, takes_items))
        for number, message in enumerate(messages, 1):
            yield from ((f"{place}, message {number}", turn) for turn in _turns_of(message, own, takes_items))


def _messages_in(value: object) -> list[object] | None:
    fields = fields_of(value)
    found = value if isinstance(value, list) else fields.get("messages")
    if isinstance(found, list):
        return found
    if _is_message(fields):
        return None
    # The Responses API: a request has `input`, and its answer `output`.
    given, answered = fields.get("input"), fields.get("output")
    if isinstance(given, str) and _asks_a_model(fields):
        given = [{"role": "user", "content": given}]
    return [item for items in (given, answered) if isinstance(items, list) for item in items] or None


def _asks_a_model(fields: Mapping[str, Any]) -> bool:
    """Requests for embeddings, speech and moderation have a model and an input too, and so have rows of a test set."""
    model = text_of(fields.get("model"))
    has_other_job = any(job in model for job in ("embed", "tts", "moderation"))
    return bool(model) and not has_other_job and not isinstance(fields.get("output"), str)


def _is_message(fields: Mapping[str, Any]) -> bool:
    if "text" in fields or "claims" in fields:
        return False
    spoken = "role" in fields and ("content" in fields or "tool_calls" in fields) and fields["role"] != "sensor"
    return spoken or is_item(fields)


def _is_only_an_apis(fields: Mapping[str, Any], *, in_array: bool) -> bool:
    if not _is_message(fields):
        return False
    return not unknown_keys.has_content_for_text(fields) or (in_array and fields.keys() == {"role", "content"})


def _is_unknown_item(fields: Mapping[str, Any]) -> bool:
    return "type" in fields and not fields.keys() & {"role", "text", "claims"}


def _turns_of(
    value: object, conversation: Conversation, takes_items: bool, *, alone: bool = False
) -> list[Turn | InputError]:
    if isinstance(value, InputError):
        return [value]
    try:
        if isinstance(value, dict) and "text" in value:
            return [parse_turn(value)]
        if _is_message(fields := fields_of(value)) or (takes_items and _is_unknown_item(fields)):
            return list(_message_turns(fields, conversation, alone=alone))
        return [parse_turn(value)]
    except InputError as error:
        return [error]


def _message_turns(fields: Mapping[str, Any], conversation: Conversation, *, alone: bool) -> Iterator[Turn]:
    if "role" in fields and text_of(fields["role"]).strip().lower() not in _ROLES:
        raise one_of("role", fields["role"], _ROLES[:5])
    carried = {name: fields[name] for name in _CARRIED if name in fields}
    named = next((fields[key] for key in ("session", "session_id") if fields.get(key) is not None), None)
    in_file = named or conversation.session
    parts = conversation.parts(fields)
    given_id = fields.get("id")
    has_own_id = len(parts) == 1 and given_id != _PLACEHOLDER_ID

    def turn_of(text: str, role: str, speaker: str | None, turn_id: object = None, session: object = in_file) -> Turn:
        who = {"role": role, "speaker": speaker or fields.get("speaker"), "session": session}
        return parse_turn({"text": text, "id": turn_id, **who, **carried})

    for part in parts:
        own_id = given_id if has_own_id else None
        turn = turn_of(part.text, part.role, part.speaker, own_id, named if alone else in_file)
        # An earlier release may have split the message otherwise, or known it by an id that is not used here.
        name = text_of(fields.get("name")) or None
        former = [turn_of(text, *who) for text in part.formerly for who in (("user", name), ("system", None))]
        if alone and not named and not turn.named:
            former.append(turn_of(part.text, part.role, part.speaker))
        if fields.get("role") == "user" and part.role == "system":
            former.append(turn_of(part.text, "user", name))
        if given_id == _PLACEHOLDER_ID:
            turn = turn._replace(former_id=turn_of(part.text, part.role, part.speaker, given_id).identity)
        elif isinstance(given_id, str) and fields.get("role") == "user" and (part.formerly or part.role == "system"):
            former.append(turn_of(part.text, part.role, part.speaker, given_id))
        yield turn._replace(formerly=tuple(map(_first_identity, former))) if former else turn


def _first_identity(turn: Turn) -> bytes:
    """The identity of the first such turn in a file."""
    return turn.identity or identity_of(content_identity(turn).hex(), 0)
