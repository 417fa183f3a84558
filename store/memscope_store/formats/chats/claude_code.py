"""A Claude Code transcript. Most of its lines with the role `user` were not typed by anyone."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.base.text_files import open_text
from memscope_store.formats.chats.memory_writes import MemoryWrites
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, kind_of, not_typed
from memscope_store.formats.chats.rewinds import Node, rewound
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.json_values import json_values
from memscope_store.formats.records import Contents, Format, Values, fields_of, text_of

FORMAT = Format("Claude Code", (OUR_RULES,))
_LINES_BEFORE_A_MESSAGE = 50


def matches(value: object) -> bool:
    fields = fields_of(value)
    bookkeeping = "leafuuid" in fields or fields.get("type") == "file-history-snapshot"
    return "type" in fields and "text" not in fields and ("sessionid" in fields or bookkeeping)


def read(name: str, values: Values) -> Contents:
    session = _Session(name)
    return contents_of(name, FORMAT, session.messages(values), session.conversation.skipped, session.mark_rewound)


class _Session:
    def __init__(self, name: str) -> None:
        self.conversation = Conversation(_parent_project(Path(name)))
        self._name, self._writes = name, MemoryWrites()
        self._nodes: dict[str, Node] = {}
        self._undoable: list[Message] = []

    def messages(self, values: Values) -> Iterator[Message | tuple[str, InputError]]:
        for number, value in values:
            place = f"{self._name}, line {number}"
            try:
                if isinstance(value, InputError):
                    raise value
                yield from self._messages_in(fields_of(value), place, number)
            except InputError as error:
                yield place, error

    def mark_rewound(self) -> None:
        left = rewound(self._nodes)
        for message in self._undoable:
            message.undone = "rewound" if message.mark in left else None

    def _messages_in(self, line: Mapping[str, Any], place: str, number: int) -> Iterator[Message]:
        conversation, uuid = self.conversation, text_of(line.get("uuid"))
        # Where it began: the agent moves about in the project.
        conversation.scope = conversation.scope or text_of(line.get("cwd"))
        said = line if line.get("type") in ("user", "assistant") else _queued_prompt(line)
        parts = parts_of(said, conversation) if said else []
        if uuid and "parentuuid" in line and not line.get("issidechain"):
            self._nodes.setdefault(uuid, _node(line, parts))
        if not said:
            if uuid and "role" in fields_of(line.get("message")):
                conversation.skipped[f"messages of the unknown type {kind_of(line)}"] += 1
            return
        session = text_of(line.get("sessionid"))
        # A fork repeats lines under their old uuid.
        mark = uuid or (session, number)
        writes = list(self._writes.parts(line))
        message = Message(place, parts + writes, line.get("timestamp"), mark, conversation.scope, session)
        # A rewind of the conversation need not take back what was written to a file.
        if not writes:
            self._undoable.append(message)
        yield message


def _queued_prompt(line: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """What arrived while the agent worked, in the shape of a user's line."""
    queued = fields_of(line.get("attachment"))
    if line.get("type") != "attachment" or queued.get("type") != "queued_command":
        return None
    is_prompt = queued.get("commandmode") in (None, "prompt") and not queued.get("ismeta")
    message = {"content": queued.get("prompt")}
    return {**line, "type": "user", "message": message, "origin": queued.get("origin"), "ismeta": not is_prompt}


def _node(line: Mapping[str, Any], parts: list[Part]) -> Node:
    kind, roles = line.get("type"), {part.role for part in parts}
    parent = text_of(line.get("parentuuid") or line.get("logicalparentuuid")) or None
    is_message = kind in ("user", "assistant") or line.get("subtype") == "compact_boundary"
    is_result = "tool" in roles or line.get("tooluseresult") is not None
    is_prompt = kind == "user" and bool(parts) and not (is_result or line.get("iscompactsummary"))
    return Node(parent, is_message, is_prompt, is_talk=kind == "assistant" or "user" in roles)


def parts_of(line: Mapping[str, Any], conversation: Conversation) -> list[Part]:
    parts = conversation.parts({"role": line["type"], **fields_of(line.get("message"))})
    if line.get("iscompactsummary"):
        return not_typed(parts, "compaction summary")
    if line.get("issidechain"):
        # The parent model writes a subagent's prompt, and gets its answer as a tool's result.
        if line["type"] == "user":
            return not_typed(parts, "prompt for a subagent")
        return [part._replace(role="tool", speaker=part.speaker or "subagent") for part in parts]
    if line["type"] == "user" and fields_of(line.get("origin")).get("kind", "human") != "human":
        return not_typed(parts, "another agent")
    if line.get("plancontent"):
        return not_typed(parts, "approved plan")
    if line.get("ismeta") or line.get("isapierrormessage") or line.get("tooluseresult") is not None:
        return not_typed(parts, "Claude Code")
    return parts


def _parent_project(path: Path) -> str | None:
    """A subagent belongs to its parent's project, wherever it was started."""
    if path.parent.name != "subagents":
        return None
    with suppress(InputError), open_text(Path(f"{path.parent.parent}.jsonl")) as file:
        lines = (fields_of(value) for _, value in islice(json_values(file), _LINES_BEFORE_A_MESSAGE))
        return next((text_of(line["cwd"]) for line in lines if line.get("cwd")), None)
    return None
