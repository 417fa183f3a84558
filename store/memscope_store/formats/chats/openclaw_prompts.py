"""Part what a person typed from what OpenClaw's gateway put around it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from memscope_store.formats.records import fields_of, json_in

# Prompts that nobody typed: heartbeats, schedules, greetings, memory flushes and subagents' errands.
_AUTOMATIC = re.compile(
    r"Read HEARTBEAT\.md|\[OpenClaw heartbeat|\[cron:|A new session was started via|Pre-compaction memory flush"
    r"|A scheduled reminder has been triggered|An async command you ran|\[Subagent (?:Context|Task)\]"
    r"|\[System Message\]|\[Inter-session message\]|\[Startup context|A (?:background|subagent) task "
    r"|OpenClaw runtime context|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT"
)
_FENCED = r"```json\n(?P<json>(?s:.*?))(?:\n```|\Z)"
_HEADING = r"(?:\(untrusted[^)\n]{0,60}\):|: ⟦[^⟧\n]{1,40}⟧)"
# Date formatters put no-break spaces into a time.
_SPACE = r"[^\S\n]"
_ADDED = re.compile(
    "|".join(
        (
            r"^(?:Untrusted context \(metadata[^\n]*|Context: ⟦[^\n]*)\n(?!<)(?s:.*)",
            rf"^[^\n]{{1,80}}{_HEADING}\n(?:{_FENCED}|(?:.+\n?)*)",
            r"^(?:Untrusted context \(metadata.*\n|Context:\n)?<(?P<tag>[\w-]*memor[\w-]*)>(?s:.*?)(?:</(?P=tag)>|\Z)",
            r"^\[Chat messages since your last reply(?s:.*?)(?:\[Current message[^\]\n]*\]|\Z)",
            r"^System(?: \(untrusted\))?: \[.*(?:\nSystem(?: \(untrusted\))?: .*)*",
            r"^\[(?:media attached|message_id|Queued messages while)[^\n]*",
            r"^To send an image back, prefer .*",
            r"^---\nQueued #\d+.*",
            # The time, with the channel and sender before it in older versions.
            rf"^{_SPACE}*\[(?P<stamp>[^\]\n]{{0,200}}\d{{4}}-\d\d-\d\d(?:T|,?{_SPACE}+)\d\d?:\d\d[^\]\n]{{0,30}})"
            rf"(?:(?<=[A-Z\d])|(?<=[ap]\.m\.)|(?<=\s[ap]m)){_SPACE}*\]{_SPACE}?",
        )
    ),
    re.MULTILINE,
)
# Before there were blocks of metadata: a group's id in the stamp, its other messages above, or the sender below.
_GROUP_IN_STAMP = re.compile(r"@g\.us\b|\bid:-\d|\s#\w")
_GROUP_IN_TEXT = re.compile(
    r"^\[Chat messages since your last reply|^\[from: (?P<sender>[^\]\n]{1,200})\]$", re.MULTILINE
)
_OWN_BLOCKS = ("Conversation info", "Sender")
_GROUP_FIELDS = ("is_group_chat", "group_subject", "group_channel")


class Prompt(NamedTuple):
    added: str
    typed: str
    sender: str | None
    is_in_group: bool = False


def parted(text: str) -> Prompt:
    blocks = list(_ADDED.finditer(text))
    typed = _ADDED.sub("", text).strip()
    if _AUTOMATIC.match(typed):
        return Prompt(text, "", None)
    # Only these two blocks are about this message. Others name who was quoted or forwarded.
    about = [
        fields_of(json_in(block["json"])) for block in blocks if block["json"] and block[0].startswith(_OWN_BLOCKS)
    ]
    marks = list(_GROUP_IN_TEXT.finditer(text))
    is_in_group = (
        bool(marks)
        or any(fields.get(name) for fields in about for name in _GROUP_FIELDS)
        or any(_GROUP_IN_STAMP.search(block["stamp"] or "") for block in blocks)
    )
    senders = [*map(_sender_in, about), *(mark["sender"] for mark in marks)]
    added = "\n".join(block[0].strip() for block in blocks)
    return Prompt(added, typed, next(filter(None, senders), None), is_in_group)


def _sender_in(fields: Mapping[str, object]) -> str | None:
    fields = fields_of(fields.get("sender")) or fields
    names = map(fields.get, ("sender", "name", "label", "username", "sender_id", "id"))
    return next((name for name in names if name and isinstance(name, str)), None)
