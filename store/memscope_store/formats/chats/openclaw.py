"""A session of OpenClaw, or of pi, on which it is built."""

from collections.abc import Iterator
from pathlib import Path

from memscope_store.base.private import hide_private
from memscope_store.formats.chats.field_mapping import Fields, Tree, aside, mapped, said
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, kind_of, not_typed
from memscope_store.formats.chats.openclaw_prompts import Prompt, parted
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import Contents, Format, Values, fields_of, plausible, text_of
from memscope_store.model.participants import PARTICIPANT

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
    conversation, tree, people = Conversation(), Tree(), _People()

    def messages_in(line: Fields, place: str) -> Iterator[Message]:
        if line.get("type") == "session":
            conversation.scope, conversation.session = text_of(line.get("cwd")), text_of(line.get("id"))
            return
        own_id = text_of(line.get("id"))
        at = line.get("timestamp") or fields_of(line.get("message")).get("timestamp")
        # Ids are short, and a fork repeats them with their times.
        mark = own_id or conversation.session, plausible(at)
        message = Message(place, _parts(line, conversation, people), at, mark, conversation.scope, conversation.session)
        parent = text_of(line.get("parentid")) if "parentid" in line else tree.last
        tree.add(own_id, parent or None, message, rewinds=line.get("type") == "branch_summary")
        yield message

    return contents_of(name, FORMAT, mapped(name, values, messages_in), conversation.skipped, tree.mark_rewound)


class _People:
    """Tells the owner from the others. A group has a session to itself, so one sign of a group holds from there on."""

    def __init__(self) -> None:
        self._is_group = False

    def author(self, message: Fields, prompt: Prompt) -> tuple[str, str | None]:
        """The role and the speaker. Only the gateway's own field marks the owner: anyone can type a name."""
        noted = fields_of(message.get("__openclaw"))
        self._is_group |= prompt.is_in_group
        sender = text_of(noted.get("sendername") or noted.get("senderusername") or noted.get("senderid"))
        is_owner = noted.get("senderisowner", not (self._is_group or sender))
        return "user" if is_owner is True else PARTICIPANT, sender or prompt.sender


def _parts(line: Fields, conversation: Conversation, people: _People) -> list[Part]:
    message = fields_of(line.get("message")) if line.get("type") == "message" else line
    kind, content = message.get("role") or line.get("type"), message.get("content")
    if kind == "user":
        return _prompt(message, conversation, people)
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


def _prompt(message: Fields, conversation: Conversation, people: _People) -> list[Part]:
    whole = conversation.parts({"role": "system", "content": message.get("content")})
    if fields_of(message.get("provenance")).get("kind", "external_user") != "external_user":
        return not_typed(whole, "another agent")
    prompt = parted(hide_private("\n".join(part.text for part in whole)))
    role, speaker = people.author(message, prompt)
    parts = [*aside("system", prompt.added, FORMAT.name), *said(conversation, "user", [prompt.typed], speaker)]
    return [part._replace(role=role) if part.role == "user" else part for part in parts]


def _places() -> Iterator[Path]:
    yield from home_of("OPENCLAW_STATE_DIR", ".openclaw").glob("agents/*/sessions")
    yield from Path.home().glob(".pi/agent/sessions/*")


TRAITS = Traits(places=_places)
