"""The conversations of a ChatGPT data export. Each is a tree, whose branches are edited prompts and retried answers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from memscope_store.base.errors import InputError
from memscope_store.formats.chats.field_mapping import Fields, aside, mapped, objects_in, said
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, kind_of, live_branch
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.readers import Traits
from memscope_store.formats.records import (
    Contents,
    Format,
    Values,
    fields_of,
    plausible,
    role_of,
    text_of,
)

FORMAT = Format("ChatGPT export", (OUR_RULES,))
_TYPED = ("text", "multimodal_text")
_THINKING = ("thoughts", "reasoning_recap")
_TEXT_FIELDS = ("text", "result")
# What ChatGPT puts before every conversation. Its date is the conversation's, not that of the words.
_CONTEXT = {
    "user_editable_context": ("custom instructions", ("user_profile", "user_instructions")),
    "model_editable_context": ("saved memories", ("model_set_context",)),
}
_MEMORY_TOOL = "bio"


def matches(value: object) -> bool:
    fields = fields_of(value)
    mapping = fields.get("mapping")
    if not isinstance(mapping, dict):
        return False
    return "current_node" in fields or any("author" in _message_of(fields_of(node)) for node in mapping.values())


def read(name: str, values: Values) -> Contents:
    conversation = Conversation()
    return contents_of(name, FORMAT, mapped(name, values, partial(_messages_in, conversation)), conversation.skipped)


def _messages_in(conversation: Conversation, chat: Fields, place: str) -> Iterator[Message]:
    if not isinstance(chat.get("mapping"), dict):
        raise InputError('the conversation has no "mapping"')
    nodes = {name: fields_of(node) for name, node in chat["mapping"].items()}
    parents = {name: text_of(node.get("parent")) or None for name, node in nodes.items()}
    order = _parents_first(parents)
    dates: dict[str | None, object] = {}
    for name in order:
        own = _message_of(nodes[name]).get("create_time")
        dates[name] = own if own and plausible(own) else dates.get(parents[name], chat.get("create_time"))
    if (tip := text_of(chat.get("current_node"))) not in nodes:
        tip = max(reversed(order), key=lambda name: plausible(dates[name]) or 0, default="")
    live = live_branch(parents, tip)
    session = text_of(chat.get("conversation_id") or chat.get("id") or chat.get("title"))
    for name in order:
        if parts := _parts(_message_of(nodes[name]), conversation):
            undone = None if name in live else "on a side branch"
            # A conversation that was branched off repeats its parent's messages, with their ids and times.
            mark = name, plausible(dates[name])
            yield Message(f"{place}, message {name}", parts, dates[name], mark, None, session, undone)


def _parents_first(parents: Mapping[str, str | None]) -> list[str]:
    """By `parent` alone, since newer exports leave `children` out."""
    children: defaultdict[str | None, list[str]] = defaultdict(list)
    for name, parent in parents.items():
        children[parent if parent in parents else None].append(name)
    order = children.pop(None, [])
    for name in order:
        order += children.pop(name, [])
    if children:
        raise InputError("the conversation's messages are each other's parents")
    return order


def _message_of(node: Fields) -> Fields:
    return fields_of(node.get("message"))


def _parts(message: Fields, conversation: Conversation) -> list[Part]:
    author, content = fields_of(message.get("author")), fields_of(message.get("content"))
    role, kind = role_of(author.get("role")), text_of(content.get("content_type"))
    recipient = message.get("recipient") or "all"
    is_tool_call = role == "assistant" and recipient not in ("all", _MEMORY_TOOL)
    if not message or kind in _THINKING or is_tool_call:
        return []
    if kind in _CONTEXT:
        speaker, names = _CONTEXT[kind]
        return aside("system", "\n".join(text_of(content.get(name)) for name in names).strip(), speaker)
    texts = list(_texts(content, conversation))
    if role == "assistant":
        return said(conversation, role, texts, "saving a memory" if recipient == _MEMORY_TOOL else None)
    metadata = fields_of(message.get("metadata"))
    if files := len(objects_in(metadata.get("attachments"))):
        conversation.skipped["uploaded files"] += files
    if role == "user" and not metadata.get("is_visually_hidden_from_conversation"):
        if kind in _TYPED:
            return said(conversation, role, texts)
        if texts:
            conversation.skipped[f"prompts of the unknown type {kind_of({'type': kind})}"] += 1
        return []
    return aside("tool" if role == "tool" else "system", "\n".join(texts), author.get("name"))


def _texts(content: Fields, conversation: Conversation) -> Iterator[str]:
    parts = content.get("parts")
    for part in parts if isinstance(parts, list) else [content]:
        fields = {"text": part} if isinstance(part, str) else fields_of(part)
        if texts := [fields[name] for name in _TEXT_FIELDS if isinstance(fields.get(name), str)]:
            yield from texts
        elif part is not None:
            conversation.skipped[f"blocks of the type {kind_of({'type': fields.get('content_type')})}"] += 1


TRAITS = Traits(places=lambda: [Path("conversations.json")])
