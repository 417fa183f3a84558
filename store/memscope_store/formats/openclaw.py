"""A session of OpenClaw, or of pi, on which it is built."""

from collections.abc import Iterator

from memscope_store.base.private import hide_private
from memscope_store.formats.mapped import Fields, Tree, aside, mapped, said
from memscope_store.formats.messages import OUR_RULES, Conversation, Part, kind_of, not_typed
from memscope_store.formats.openclaw_prompts import parted
from memscope_store.formats.records import Contents, Format, Values, fields_of, plausible, text_of
from memscope_store.formats.transcript import Message, contents_of

FORMAT = Format("OpenClaw", (OUR_RULES,))
_SETTINGS = ("session", "session_info", "model_change", "thinking_level_change", "custom", "label")
_SUMMARIES = ("compaction", "branch_summary", "compactionSummary", "branchSummary")


def matches(value: object) -> bool:
    """By its first line; or, if that is lost, by a message."""
    fields = fields_of(value)
    if fields.get("type") == "session":
        return all(name in fields for name in ("id", "timestamp", "cwd"))
    return fields.get("type") == "message" and "parentid" in fields and "role" in fields_of(fields.get("message"))


def read(name: str, values: Values) -> Contents:
    conversation, tree = Conversation(), Tree()

    def messages_in(line: Fields, place: str) -> Iterator[Message]:
        if line.get("type") == "session":
            conversation.scope, conversation.session = text_of(line.get("cwd")), text_of(line.get("id"))
            return
        own_id = text_of(line.get("id"))
        at = line.get("timestamp") or fields_of(line.get("message")).get("timestamp")
        # Ids are short, and a fork repeats them with their times.
        mark = own_id or conversation.session, plausible(at)
        message = Message(place, _parts(line, conversation), at, mark, conversation.scope, conversation.session)
        parent = text_of(line.get("parentid")) if "parentid" in line else tree.last
        tree.add(own_id, parent or None, message, rewinds=line.get("type") == "branch_summary")
        yield message

    return contents_of(name, FORMAT, mapped(name, values, messages_in), conversation.skipped, tree.mark_rewound)


def _parts(line: Fields, conversation: Conversation) -> list[Part]:
    message = fields_of(line.get("message")) if line.get("type") == "message" else line
    kind, content = message.get("role") or line.get("type"), message.get("content")
    if kind == "user":
        return _prompt(message, conversation)
    if kind == "assistant":
        return conversation.parts({"role": kind, "content": content})
    if kind == "toolResult":
        return conversation.parts({"role": "tool", "content": content, "name": message.get("toolname")})
    if kind == "bashExecution":
        return aside("tool", message.get("output"), "bash")
    if kind in _SUMMARIES:
        return aside("system", message.get("summary"), "summary")
    if "content" in message:
        return conversation.parts({"role": "system", "content": content, "name": message.get("customtype")})
    if kind not in _SETTINGS:
        conversation.skipped[f"items of the unknown type {kind_of({'type': kind})}"] += 1
    return []


def _prompt(message: Fields, conversation: Conversation) -> list[Part]:
    whole = conversation.parts({"role": "system", "content": message.get("content")})
    if fields_of(message.get("provenance")).get("kind", "external_user") != "external_user":
        return not_typed(whole, "another agent")
    prompt = parted(hide_private("\n".join(part.text for part in whole)))
    return [*aside("system", prompt.added, FORMAT.name), *said(conversation, "user", [prompt.typed], prompt.sender)]
