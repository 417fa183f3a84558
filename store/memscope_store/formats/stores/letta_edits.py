"""The edits that a Letta agent made to its memory, from its tool calls, and how to undo each."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from memscope_store.formats.records import Utterance, fields_of, instant, json_in, text_of
from memscope_store.formats.stores.likely_message import closest

REPLACE, APPEND, INSERT, REWRITE, ARCHIVE, OTHER = "replace", "append", "insert", "rewrite", "archive", "other"
_TOOLS = {
    "core_memory_replace": REPLACE,
    "memory_replace": REPLACE,
    "core_memory_append": APPEND,
    "memory_insert": INSERT,
    "memory_rethink": REWRITE,
    "rethink_memory": REWRITE,
    "archival_memory_insert": ARCHIVE,
    "memory_apply_patch": OTHER,
    "memory": OTHER,
}
# Of the one tool called "memory".
_COMMANDS = {"str_replace": REPLACE, "insert": INSERT, "create": REWRITE}
_OLD = "old_content", "old_str", "old_string"
_NEW = "new_content", "new_str", "new_string", "new_memory", "insert_text", "file_text", "content"
# Their results only repeat what the agent had already.
_ECHOES = frozenset((*_TOOLS, "send_message", "conversation_search", "archival_memory_search", "memory_finish_edits"))
_RECENT_MESSAGES = 10

Fields = Mapping[str, Any]


class Edit(NamedTuple):
    kind: str
    tool: str
    label: str
    old: str
    new: str
    at: object
    call_id: str
    utterance: Utterance | None

    def made(self, text: str) -> bool:
        """Whether the block can have held this text just after the edit."""
        if self.kind == REWRITE:
            return text.strip() == self.new.strip()
        if self.kind == APPEND:
            return text.endswith(self.new)
        return self.kind != OTHER and bool(self.new) and self.new in text

    def undone(self, text: str) -> str | None:
        """The text before the edit. None unless there is only one that it can have been."""
        if self.kind == APPEND:
            return text.removesuffix(self.new).removesuffix("\n")
        if self.kind == REWRITE or text.count(self.new) != 1:
            return None
        if self.kind == REPLACE:
            return text.replace(self.new, self.old)
        before, line, after = f"\n{text}\n".partition(f"\n{self.new}\n")
        return f"{before}\n{after}"[1:-1] if line else None


def edits_in(messages: list[Fields]) -> Iterator[Edit]:
    """Oldest first, without those that failed."""
    # Exports do not always list messages in order.
    if all(instant(message.get("created_at")) for message in messages):
        messages = sorted(messages, key=lambda message: instant(message["created_at"]) or 0)
    failed = {call for message in messages for call in _failures(message)}
    heard: list[Utterance] = []
    tools: dict[str, str] = {}
    for message in messages:
        if utterance := _heard(message, tools):
            heard.append(utterance)
        for call in objects(message.get("tool_calls")):
            function, call_id = fields_of(call.get("function")), text_of(call.get("id"))
            tool = tools[call_id] = text_of(function.get("name"))
            if tool not in _TOOLS or call_id in failed:
                continue
            given = function.get("arguments")
            arguments = fields_of(json_in(given) if isinstance(given, str) else given)
            kind = _COMMANDS.get(text_of(arguments.get("command")), _TOOLS[tool])
            label = _first(arguments, "label", "target_block_label", "path").removeprefix("/memories/").strip("/")
            old, new = _first(arguments, *_OLD), _first(arguments, *_NEW)
            behind = closest(new, heard[-_RECENT_MESSAGES:])
            yield Edit(kind, tool, label, old, new, message.get("created_at"), call_id, behind)


def objects(value: object) -> list[Fields]:
    return [fields_of(item) for item in value] if isinstance(value, list) else []


def _first(arguments: Fields, *names: str) -> str:
    return next((text_of(arguments[name]) for name in names if arguments.get(name)), "")


def _text(message: Fields) -> str:
    content = message.get("content")
    if isinstance(content, str):
        return text_of(content)
    return "\n".join(text_of(part.get("text")) for part in objects(content) if part.get("type") == "text")


def _failures(message: Fields) -> Iterator[str]:
    if message.get("role") != "tool":
        return
    own = message.get("tool_call_id")
    if own and fields_of(json_in(_text(message))).get("status") == "Failed":
        yield text_of(own)
    for result in objects(message.get("tool_returns")):
        if result.get("status") == "error" and (call := result.get("tool_call_id") or own):
            yield text_of(call)


def _heard(message: Fields, tools: Mapping[str, str]) -> Utterance | None:
    """What the user typed or a tool returned. Logins, heartbeats and alerts also come under the user's role."""
    text = _text(message)
    wrapper = fields_of(json_in(text))
    if message.get("role") == "user":
        if "type" not in wrapper:
            return Utterance(text)
        return Utterance(text_of(wrapper.get("message"))) if wrapper["type"] == "user_message" else None
    tool = tools.get(text_of(message.get("tool_call_id"))) or text_of(message.get("name"))
    if message.get("role") == "tool" and tool not in _ECHOES:
        result = wrapper.get("message")
        return Utterance(text_of(result) if isinstance(result, str) else text, "tool", tool)
    return None
