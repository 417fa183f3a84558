"""A Codex rollout. Prompts are taken from the items that the model saw, and not from their copies for display."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.base.text_files import as_text
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, not_typed
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.compressed import open_unpacked
from memscope_store.formats.json_values import json_values
from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import Contents, Format, Values, fields_of, instant, text_of

FORMAT = Format("Codex", (OUR_RULES,))
_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
_MOST_ANCESTORS = 20
# A fork writes all of its copies at once.
_COPYING_MICROSECONDS = 1_000_000


def matches(value: object) -> bool:
    fields = fields_of(value)
    return fields.get("type") in _LINE_TYPES and "payload" in fields


def read(name: str, values: Values) -> Contents:
    rollout = _Rollout(name)
    return contents_of(name, FORMAT, rollout.messages(values), rollout.conversation.skipped)


class _Rollout:
    def __init__(self, name: str, descendants: tuple[str, ...] = ()) -> None:
        self.conversation = Conversation()
        self._name, self._descendants = name, descendants
        self._delegated = False
        self._fork: _Fork | None = None
        # The messages that still count, by the prompt that led to them.
        self._exchanges: list[list[Message]] = []

    def messages(self, values: Values) -> Iterator[Message | tuple[str, InputError]]:
        # Held back for one item, because only a later line tells that a reply was a compaction summary.
        last: Message | None = None
        for number, value in values:
            place, line = f"{self._name}, line {number}", fields_of(value)
            kind, payload = line.get("type"), fields_of(line.get("payload"))
            try:
                if isinstance(value, InputError):
                    raise value
                if kind in ("session_meta", "turn_context"):
                    self._note_session(payload, line.get("timestamp"))
                elif kind == "response_item" and (message := self._message(place, payload, line.get("timestamp"))):
                    yield from filter(None, [last])
                    last = message
                elif kind == "event_msg" and payload.get("type") == "thread_rolled_back":
                    self._roll_back(payload.get("num_turns"))
                elif kind == "compacted" and last and _is_summary(last.parts, text_of(payload.get("message"))):
                    last.parts = not_typed(last.parts, "compaction summary")
            except InputError as error:
                yield place, error
        yield from filter(None, [last])

    def _note_session(self, payload: Mapping[str, Any], when: object) -> None:
        conversation, session = self.conversation, text_of(payload.get("id"))
        parent = text_of(payload.get("forked_from_id"))
        # A fork with a `history_base` points at its parent's lines, and copies none.
        if parent and not conversation.session and not payload.get("history_base"):
            self._fork = _Fork(parent, instant(when), self._messages_of(parent))
        elif self._fork and session == self._fork.parent:
            self._fork.parents_header = payload
        conversation.scope = conversation.scope or text_of(payload.get("cwd"))
        conversation.session = conversation.session or session
        self._delegated = self._delegated or "subagent" in fields_of(payload.get("source"))

    def _message(self, place: str, item: Mapping[str, Any], when: object) -> Message | None:
        conversation = self.conversation
        parts = _parts(item, conversation)
        # One that has no text is a picture.
        if item.get("role") == "user" and (not parts or any(part.role == "user" for part in parts)):
            self._exchanges.append([])
        if not parts:
            return None
        parts = not_typed(parts, "subagent") if self._delegated else parts
        mark = conversation.session, text_of(when)
        message = Message(place, parts, when, mark, conversation.scope, conversation.session)
        message = self._fork.original_of(message) if self._fork else message
        if self._exchanges:
            self._exchanges[-1].append(message)
        return message

    def _roll_back(self, count: object) -> None:
        if not text_of(count).isdecimal():
            raise InputError("a rollback does not say how many turns it undid")
        for _ in range(min(int(text_of(count)[:9]), len(self._exchanges))):
            for message in self._exchanges.pop():
                message.undone = "rolled back"

    def _messages_of(self, session: str) -> list[Message] | None:
        if session in self._descendants or len(self._descendants) > _MOST_ANCESTORS:
            return None
        try:
            if not (path := _rollout_of(session, Path(self._name))):
                return None
            with as_text(open_unpacked(path)) as file:
                found = _Rollout(str(path), (*self._descendants, session)).messages(json_values(file))
                return [message for message in found if isinstance(message, Message)]
        except (InputError, OSError):
            return None


class _Fork:
    """A fork opens with its parent's lines under a new date. Each is given back its own."""

    def __init__(self, parent: str, at: int | None, originals: list[Message] | None) -> None:
        self.parent, self._at = parent, at
        self.parents_header: Mapping[str, Any] | None = None
        self._originals = None if originals is None else iter(originals)

    def original_of(self, message: Message) -> Message:
        if self._originals is None:
            return self._without_parent(message)
        original = next(self._originals, None)
        if original and [part.text for part in original.parts] == [part.text for part in message.parts]:
            return replace(original, place=message.place, undone=None, former_mark=message.mark)
        self._originals = iter(())
        return message

    def _without_parent(self, message: Message) -> Message:
        at = instant(message.at)
        if self.parents_header is None or at is None or self._at is None:
            return message
        if not 0 <= at - self._at <= _COPYING_MICROSECONDS:
            return message
        if instant(began := self.parents_header.get("timestamp")) is None:
            return replace(message, undone="copied from another session, without its date")
        return replace(message, at=began, session=self.parent)


def _rollout_of(session: str, beside: Path) -> Path | None:
    """A rollout's name ends in its id. It lies in sessions/YEAR/MONTH/DAY, or in archived_sessions."""
    if not beside.is_file():
        return None
    root = folder = beside.absolute().parent
    if all(name.isdecimal() for name in folder.parts[-3:]):
        root = folder.parents[2]
    roots = [root]
    if root.name in ("sessions", "archived_sessions"):
        roots = [root.with_name("sessions"), root.with_name("archived_sessions")]
    patterns = "rollout-*", "[0-9]*/[0-9]*/[0-9]*/rollout-*"
    files = (file for root in roots for pattern in patterns for file in root.glob(pattern))
    return next((file for file in files if file.name.removesuffix(".zst").endswith(f"-{session}.jsonl")), None)


def _parts(item: Mapping[str, Any], conversation: Conversation) -> list[Part]:
    if item.get("type") == "agent_message":
        # From one agent to another.
        sent = {"role": "system", "content": item.get("content"), "name": item.get("author") or "another agent"}
        return conversation.parts(sent)
    kinds = fields_of(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    content = item.get("content")
    if item.get("role") != "user" or not (isinstance(kinds, list) and isinstance(content, list)):
        return conversation.parts(item)
    typed = [text_of(kind).startswith("user.") or kind == "unknown" for kind in kinds]
    if len(typed) != len(content):
        typed = [any(typed)] * len(content)
    added, own = ([block for block, is_typed in zip(content, typed, strict=True) if is_typed == t] for t in (0, 1))
    return [
        *not_typed(conversation.parts({**item, "content": added}), "Codex"),
        *conversation.parts({**item, "content": own}),
    ]


def _is_summary(parts: list[Part], summary: str) -> bool:
    return all(part.role == "assistant" and part.text.strip() in summary for part in parts)


TRAITS = Traits(places=lambda: [home_of("CODEX_HOME", ".codex") / "sessions"])
