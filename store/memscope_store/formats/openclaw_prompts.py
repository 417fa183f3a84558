"""Part what a person typed from what OpenClaw's gateway put around it."""

import re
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
            rf"^\[[^\]\n]{{0,200}}\d{{4}}-\d\d-\d\d(?:T|{_SPACE})\d\d?:\d\d[^\]\n]{{0,30}}\](?<=[A-Z\d]\]){_SPACE}?",
        )
    ),
    re.MULTILINE,
)


class Prompt(NamedTuple):
    added: str
    typed: str
    sender: str | None


def parted(text: str) -> Prompt:
    blocks = list(_ADDED.finditer(text))
    typed = _ADDED.sub("", text).strip()
    if _AUTOMATIC.match(typed):
        return Prompt(text, "", None)
    senders = (fields_of(json_in(block["json"])).get("sender") for block in blocks if block["json"])
    sender = next((name for name in senders if isinstance(name, str)), None)
    return Prompt("\n".join(block[0].strip() for block in blocks), typed, sender)
