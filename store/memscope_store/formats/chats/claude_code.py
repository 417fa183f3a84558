"""A Claude Code transcript. Most of its lines with the role `user` were not typed by anyone."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.base.private import hide_private
from memscope_store.base.text_files import open_text
from memscope_store.formats.chats.memory_writes import MemoryWrites
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, kind_of, not_typed
from memscope_store.formats.chats.rewinds import Node, rewound
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.chats.typed_text import split
from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import Contents, Format, Values, fields_of, json_in, text_of

FORMAT = Format("Claude Code", (OUR_RULES,))
_LINES_BEFORE_A_MESSAGE = 50
_COMMAND = re.compile(r"<command-(?:name|args)>([^<]*)</command-")
_AGENT_ID = re.compile(r"[\w-]{1,100}")
_REFUSED_WITH_WORDS = re.compile(r"The user doesn't want to proceed with this tool use\.[^\n]{0,300}the user said:\n")
# Claude Code's own words, where the user's would stand or after them.
_NOT_THE_USERS = re.compile(r"\AThe user wants to clarify these questions|\n\nNote: The user's next message may")
SHELLS = ("Bash", "PowerShell")

Fields = Mapping[str, Any]


def matches(value: object) -> bool:
    fields = fields_of(value)
    bookkeeping = "leafuuid" in fields or fields.get("type") == "file-history-snapshot"
    return "type" in fields and "text" not in fields and ("sessionid" in fields or bookkeeping)


def read(name: str, values: Values) -> Contents:
    session = _Session(name)
    return contents_of(name, FORMAT, session.messages(values), session.conversation.skipped, session.mark_rewound)


class Line:
    """One line of a transcript, for the conversation and for the history of the files that it wrote."""

    def __init__(self, value: object) -> None:
        self.fields = fields = fields_of(value)
        self.uuid, self.session = text_of(fields.get("uuid")), text_of(fields.get("sessionid"))
        # A compaction starts a new chain, and names the end of the old one.
        self.parent = text_of(fields.get("parentuuid") or fields.get("logicalparentuuid"))
        self.timestamp, self.outcome = fields.get("timestamp"), fields.get("tooluseresult")

    def said(self) -> Fields | None:
        """Its message. What arrived while the agent worked is given in the shape of a user's line."""
        line = self.fields
        if line.get("type") in ("user", "assistant"):
            return line
        queued = fields_of(line.get("attachment"))
        if line.get("type") != "attachment" or queued.get("type") != "queued_command":
            return None
        is_prompt = queued.get("commandmode") in (None, "prompt") and not queued.get("ismeta")
        message = {"content": queued.get("prompt")}
        return {**line, "type": "user", "message": message, "origin": queued.get("origin"), "ismeta": not is_prompt}

    def blocks(self) -> list[Fields]:
        content = fields_of(self.fields.get("message")).get("content")
        return list(map(fields_of, content)) if isinstance(content, list) else []

    def typed(self) -> str:
        """What a person typed: a prompt, one queued while the agent worked, or a slash command."""
        if not (said := self.said()) or said["type"] != "user" or said.get("issidechain"):
            return ""
        text = text_in(fields_of(said.get("message")).get("content"))
        if text.startswith("<command-"):
            return " ".join(_COMMAND.findall(text)).strip()
        parts = _parts_of({**said, "message": {"content": text}}, Conversation())
        return "\n".join(part.text for part in parts if part.role == "user")

    def typed_in_refusal(self, tool: str | None) -> str:
        """What a person typed while refusing a call of `tool`. It is filed inside the call's result."""
        # Older versions mark no refusal, and a server words its own errors.
        unmarked = None if not tool or tool.startswith("mcp__") else "user-rejected"
        if self.fields.get("type") != "user" or self.fields.get("tooldenialkind", unmarked) != "user-rejected":
            return ""
        for block in self.blocks():
            is_error = block.get("type") == "tool_result" and block.get("is_error")
            if is_error and (refused := _REFUSED_WITH_WORDS.match(text := text_in(block.get("content")))):
                return split([hide_private(_NOT_THE_USERS.split(text[refused.end() :])[0])]).typed.strip()
        return ""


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
                yield from self._messages_in(Line(value), place, number)
            except InputError as error:
                yield place, error

    def mark_rewound(self) -> None:
        left = rewound(self._nodes)
        for message in self._undoable:
            message.undone = "rewound" if message.mark in left else None

    def _messages_in(self, line: Line, place: str, number: int) -> Iterator[Message]:
        conversation, fields = self.conversation, line.fields
        # Where it began: the agent moves about in the project.
        conversation.scope = conversation.scope or text_of(fields.get("cwd"))
        said = line.said()
        parts = _parts_of(said, conversation) if said else []
        if line.uuid and "parentuuid" in fields and not fields.get("issidechain"):
            self._nodes.setdefault(line.uuid, _node(line, parts))
        if not said:
            if line.uuid and "role" in fields_of(fields.get("message")):
                conversation.skipped[f"messages of the unknown type {kind_of(fields)}"] += 1
            return
        # A fork repeats lines under their old uuid.
        mark = line.uuid or (line.session, number)
        writes = list(self._writes.parts(fields))
        if parts and parts[0].role == "tool" and (typed := line.typed_in_refusal(parts[0].speaker)):
            parts.append(Part("user", typed))
        message = Message(place, parts + writes, line.timestamp, mark, conversation.scope, line.session)
        # A rewind of the conversation need not take back what was written to a file.
        if not writes:
            self._undoable.append(message)
        yield message


def _node(line: Line, parts: list[Part]) -> Node:
    kind, roles = line.fields.get("type"), {part.role for part in parts}
    is_message = kind in ("user", "assistant") or line.fields.get("subtype") == "compact_boundary"
    is_result = "tool" in roles or line.outcome is not None
    is_prompt = kind == "user" and bool(parts) and not (is_result or line.fields.get("iscompactsummary"))
    return Node(line.parent or None, is_message, is_prompt, is_talk=kind == "assistant" or "user" in roles)


def _parts_of(line: Fields, conversation: Conversation) -> list[Part]:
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
    return text_of(opening(Path(f"{path.parent.parent}.jsonl")).get("cwd")) or None


def opening(file: Path) -> Fields:
    """The first line that says where the session began."""
    with suppress(InputError, OSError):
        if file.is_file():
            with open_text(file) as text:
                lines = (fields_of(json_in(line)) for line in islice(text, _LINES_BEFORE_A_MESSAGE))
                return next((line for line in lines if line.get("cwd")), {})
    return {}


def parent_of(file: Path) -> Path | None:
    """The session that started a subagent."""
    if not file.name.startswith("agent-"):
        return None
    if folder := next((folder for folder in file.parents[:3] if folder.name == "subagents"), None):
        return Path(f"{folder.parent}.jsonl")
    session = text_of(opening(file).get("sessionid"))
    return file.with_name(f"{session}.jsonl") if _AGENT_ID.fullmatch(session) else None


def subagent_of(file: Path, outcome: Fields) -> Path | None:
    """The transcript of the subagent that a call with this outcome started."""
    agent = text_of(outcome.get("agentid"))
    if not _AGENT_ID.fullmatch(agent) or file.name.startswith("agent-"):
        return None
    return file.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"


def text_in(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, (maybe_text(fields_of(block).get("text")) for block in content)))
    return maybe_text(content) or ""


def maybe_text(value: object) -> str | None:
    return text_of(value) if isinstance(value, str) else None


TRAITS = Traits(places=lambda: home_of("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*"))
