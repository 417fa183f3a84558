"""A Claude Code transcript. Most of its lines with the role `user` were not typed by anyone."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.base.text_files import open_text
from memscope_store.formats.json_values import json_values
from memscope_store.formats.memory_writes import MemoryWrites
from memscope_store.formats.messages import OUR_RULES, Conversation, Part, not_typed
from memscope_store.formats.records import Contents, Format, Turns, Values, fields_of, text_of

FORMAT = Format("Claude Code", (OUR_RULES,))
_LINES_BEFORE_A_MESSAGE = 50


def matches(value: object) -> bool:
    fields = fields_of(value)
    bookkeeping = "leafuuid" in fields or fields.get("type") == "file-history-snapshot"
    return "type" in fields and "text" not in fields and ("sessionid" in fields or bookkeeping)


def read(name: str, values: Values) -> Contents:
    return Contents(name, FORMAT, turns=_turns(name, values))


def _turns(name: str, values: Values) -> Turns:
    conversation, writes = Conversation(_parent_project(Path(name))), MemoryWrites()
    for number, value in values:
        place, line = f"{name}, line {number}", fields_of(value)
        try:
            if isinstance(value, InputError):
                raise value
            # Where it began: the agent moves about in the project.
            conversation.scope = conversation.scope or text_of(line.get("cwd"))
            if line.get("type") in ("user", "assistant"):
                conversation.session = text_of(line.get("sessionid"))
                # A fork repeats lines under their old uuid.
                mark = text_of(line.get("uuid")) or (conversation.session, number)
                parts = [*parts_of(line, conversation), *writes.parts(line)]
                yield from ((place, turn) for turn in conversation.turns(parts, line.get("timestamp"), mark))
        except InputError as error:
            yield place, error


def parts_of(line: Mapping[str, Any], conversation: Conversation) -> list[Part]:
    parts = conversation.parts({"role": line["type"], **fields_of(line.get("message"))})
    if line.get("iscompactsummary"):
        return not_typed(parts, "compaction summary")
    if line.get("issidechain"):
        # The parent model writes a subagent's prompt, and gets its answer as a tool's result.
        if line["type"] == "user":
            return not_typed(parts, "prompt for a subagent")
        return [Part("tool", part.text, part.speaker or "subagent") for part in parts]
    if line["type"] == "user" and fields_of(line.get("origin")).get("kind", "human") != "human":
        return not_typed(parts, "another agent")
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
