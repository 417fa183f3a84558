"""A Qwen Code session: Claude Code's envelope around messages in the Gemini API's shape."""

from collections.abc import Iterator

from memscope_store.formats.chats.field_mapping import Fields, Tree, aside, mapped, said
from memscope_store.formats.chats.gemini_parts import blocks_of, prompt_parts, responses_in, result_of, texts_in
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, kind_of
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import Contents, Format, Values, fields_of, text_of

FORMAT = Format("Qwen Code", (OUR_RULES,))
_TYPES = ("user", "assistant", "tool_result", "system")
# Other lines of the type `user` are notifications, scheduled prompts and other agents' messages.
_TYPED_SUBTYPES = (None, "mid_turn_user_message", "realtime_message")


def matches(value: object) -> bool:
    fields = fields_of(value)
    is_qwens = "parts" in fields_of(fields.get("message")) or "systempayload" in fields or "provenance" in fields
    return is_qwens and "uuid" in fields and "sessionid" in fields and fields.get("type") in _TYPES


def read(name: str, values: Values) -> Contents:
    conversation, tree = Conversation(), Tree()

    def messages_in(line: Fields, place: str) -> Iterator[Message]:
        conversation.scope = conversation.scope or text_of(line.get("cwd"))
        uuid, session, at = text_of(line.get("uuid")), text_of(line.get("sessionid")), line.get("timestamp")
        # A fork repeats lines under their old uuid.
        message = Message(place, _parts(line, conversation), at, uuid or place, conversation.scope, session)
        if not line.get("issidechain"):
            parent = text_of(line.get("parentuuid")) if "parentuuid" in line else tree.last
            tree.add(uuid, parent or None, message, rewinds=line.get("subtype") == "rewind")
        yield message

    return contents_of(name, FORMAT, mapped(name, values, messages_in), conversation.skipped, tree.mark_rewound)


def _parts(line: Fields, conversation: Conversation) -> list[Part]:
    kind, message = line.get("type"), fields_of(line.get("message"))
    if kind not in _TYPES:
        conversation.skipped[f"items of the unknown type {kind_of(line)}"] += 1
        return []
    if kind != "system" and "parts" not in message:
        conversation.skipped["messages with no parts"] += 1
    blocks = blocks_of(message.get("parts"))
    results = [part for response in responses_in(blocks) for part in result_of(response)]
    texts = texts_in(blocks, conversation)
    if kind == "assistant":
        is_subagent = line.get("issidechain")
        return aside("tool", "\n".join(texts), "subagent") if is_subagent else said(conversation, "assistant", texts)
    if results or not _is_typed(line):
        return results + aside("system", "\n".join(texts), line.get("subtype") or FORMAT.name)
    shown = fields_of(line.get("systempayload")).get("displaytext")
    return prompt_parts(texts, shown if isinstance(shown, str) else None, conversation)


def _is_typed(line: Fields) -> bool:
    is_prompt = line["type"] == "user" and line.get("subtype") in _TYPED_SUBTYPES
    return is_prompt and line.get("provenance") in (None, "real_user") and not line.get("issidechain")


TRAITS = Traits(places=lambda: home_of("QWEN_HOME", ".qwen").glob("projects/*/chats"))
