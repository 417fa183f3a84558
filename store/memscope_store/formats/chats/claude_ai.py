"""The conversations of a data export from claude.ai."""

from collections.abc import Iterator
from functools import partial

from memscope_store.base.errors import InputError
from memscope_store.formats.chats.field_mapping import Fields, aside, mapped, objects_in
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, live_branch
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.records import Contents, Format, Values, fields_of, plausible, role_of, text_of

FORMAT = Format("Claude export", (OUR_RULES,))
_NO_MESSAGE = ("token_budget", "flag")


def matches(value: object) -> bool:
    fields = fields_of(value)
    messages = fields.get("chat_messages")
    if not isinstance(messages, list):
        return False
    return any(each.get("sender") in ("human", "assistant") for each in objects_in(messages)) or (
        not messages and "uuid" in fields
    )


def read(name: str, values: Values) -> Contents:
    conversation = Conversation()
    return contents_of(name, FORMAT, mapped(name, values, partial(_messages_in, conversation)), conversation.skipped)


def _messages_in(conversation: Conversation, chat: Fields, place: str) -> Iterator[Message]:
    if not isinstance(chat.get("chat_messages"), list):
        raise InputError('the conversation has no "chat_messages"')
    messages, session = objects_in(chat["chat_messages"]), text_of(chat.get("uuid") or chat.get("name"))
    left, at = _side_branches(chat, messages), chat.get("created_at")
    for number, message in enumerate(messages, 1):
        if "sender" not in message:
            conversation.skipped["messages with no sender"] += 1
            continue
        uuid = text_of(message.get("uuid"))
        at = message["created_at"] if plausible(message.get("created_at")) else at
        parts, undone = _parts(message, conversation), "on a side branch" if uuid in left else None
        yield Message(f"{place}, message {uuid or number}", parts, at, (session, uuid or number), None, session, undone)


def _side_branches(chat: Fields, messages: list[Fields]) -> set[str]:
    """Older exports name no parents. Most name no current message either, and then it is the latest."""
    parents = {text_of(each.get("uuid")): text_of(each.get("parent_message_uuid")) for each in messages}
    if not (all(parents.values()) and any(parent in parents for parent in parents.values())):
        return set()
    if (tip := text_of(chat.get("current_leaf_message_uuid"))) not in parents:
        answered = set(parents.values())
        leaves = [each for each in reversed(messages) if text_of(each.get("uuid")) not in answered] or messages
        tip = text_of(max(leaves, key=lambda each: plausible(each.get("created_at")) or 0).get("uuid"))
    live = live_branch(parents, tip)
    # What lies before a gap in the chain is not known to have been left.
    roots = live - parents.keys()
    return {name for name in parents.keys() - live if live_branch(parents, name) & roots}


def _parts(message: Fields, conversation: Conversation) -> list[Part]:
    # The flat `text` runs tools' output and the answer together, so it serves only where there are no blocks.
    blocks = objects_in(message.get("content")) or [{"text": message.get("text")}]
    content = [_as_text(block) for block in blocks if block.get("type") not in _NO_MESSAGE]
    parts = conversation.parts({"role": role_of(message["sender"]), "content": content})
    for file in objects_in(message.get("attachments")):
        parts += aside("tool", file.get("extracted_content"), "attachment")
    if files := len(objects_in(message.get("files"))):
        conversation.skipped["uploaded files"] += files
    return parts


def _as_text(block: Fields) -> Fields:
    if block.get("type") == "voice_note":
        return {"text": block.get("text")}
    # Results of some years carry the tool's name and no id.
    key = "id" if block.get("type") == "tool_use" else "tool_use_id"
    return {**block, key: block.get(key) or block.get("name")}
