"""A Cline task's api_conversation_history.json. Tools' results have the user's role, and typed words are in tags."""

import re
from collections.abc import Iterator
from pathlib import Path

from memscope_store.base.errors import InputError
from memscope_store.base.private import hide_private
from memscope_store.formats.chats.field_mapping import Fields, aside, mapped, objects_in, said
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, kind_of
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import Contents, Format, Values, fields_of, plausible, text_of

FORMAT = Format("Cline", (OUR_RULES, "A message without a time is dated by the start of its task."))
FILE_NAME = "api_conversation_history.json"
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_ENVIRONMENT = "<environment_details>"
_PROJECT = re.compile(r"^# Current (?:Working|Workspace) Directory \((.+)\) Files", re.MULTILINE)
_RESULT = re.compile(r"\[(\w+)(?:[ :].*?)?\] Result:\s*", re.DOTALL)
_TAG = r"<(task|feedback|answer|user_message)>"
# A file that a tool read may hold these tags too, so they count only where Cline itself puts them.
_OPENS_WITH_TAG = re.compile(rf"\s*{_TAG}")
_INTRODUCED_TAG = re.compile(
    r"(?:The user |\[TASK RESUMPTION\]|\[The user has switched|New (?:instructions|message) |You seem to be having)"
    rf"(?:[^<]|<response>)*+{_TAG}"
)
_WHILE_RUNNING = re.compile(
    r"Command is still running.*\nThe user provided the following feedback:\s*<(feedback)>", re.DOTALL
)
_ASKING_TOOLS = ("ask_followup_question", "plan_mode_respond", "plan_mode_response", "attempt_completion")


def matches(value: object) -> bool:
    """By a task's first message."""
    fields = fields_of(value)
    texts = [text_of(block.get("text")) for block in _blocks(fields.get("content"))]
    opens_task = any(text.lstrip().startswith(("<task>", "<user_message>")) for text in texts)
    return fields.get("role") == "user" and opens_task and ("ts" in fields or any(_ENVIRONMENT in t for t in texts))


def read(name: str, values: Values) -> Contents:
    task = _Task(Path(name))
    return contents_of(name, FORMAT, mapped(name, values, task.messages_in), task.conversation.skipped)


class _Task:
    def __init__(self, path: Path) -> None:
        self.conversation = Conversation()
        self._id = path.absolute().parent.name if path.name == FILE_NAME else path.stem
        # A task's folder is named for the millisecond in which it began.
        self._at: object = int(self._id) if re.fullmatch(r"[0-9]{13}", self._id) else None
        self._project: str | None = None
        self._count = 0
        self._tools: dict[str, str] = {}

    def messages_in(self, message: Fields, place: str) -> Iterator[Message]:
        self._count += 1
        if not (message.get("role") or message.get("type")):
            raise InputError('the message has no "role"')
        blocks = _blocks(message.get("content"))
        if message.get("role") == "user":
            parts = list(self._user_parts(blocks))
        else:
            self._tools |= {text_of(block.get("id")): text_of(block.get("name")) for block in blocks}
            parts = self.conversation.parts(message)
        self._at = message["ts"] if plausible(message.get("ts")) else self._at
        mark = plausible(self._at) or self._id, self._count
        yield Message(f"{place}, message {self._count}", parts, self._at, mark, self._project, self._id)

    def _user_parts(self, blocks: list[Fields]) -> Iterator[Part]:
        tool = None
        for block in blocks:
            if block.get("type") == "tool_result":
                text = "\n".join(text_of(each.get("text")) for each in _blocks(block.get("content")))
                tool = self._tools.get(text_of(block.get("tool_use_id"))) or "tool"
            elif isinstance(block.get("text"), str):
                text = block["text"]
            else:
                self.conversation.skipped[f"blocks of the type {kind_of(block)}"] += 1
                continue
            if text.startswith(_ENVIRONMENT) or not (tool or _RESULT.match(text)):
                self._project = self._project or _project_in(text)
            if heading := _RESULT.match(text):
                tool, text = heading[1], text[heading.end() :]
                if not text:
                    # Older versions give the result a block of its own.
                    continue
            yield from self._split(hide_private(text), tool)
            tool = None

    def _split(self, text: str, tool: str | None) -> list[Part]:
        tag = _INTRODUCED_TAG.match(text) or _WHILE_RUNNING.match(text)
        if tool is None or tool in _ASKING_TOOLS:
            tag = _OPENS_WITH_TAG.match(text) or tag
        role, speaker = ("tool", tool) if tool else ("system", FORMAT.name)
        if not tag or f"</{tag[1]}>" not in text[tag.end() :]:
            return aside(role, text, speaker)
        typed, _, after = text[tag.end() :].partition(f"</{tag[1]}>")
        before = text[: tag.start(1) - 1]
        return [*aside(role, (before + after).strip(), speaker), *said(self.conversation, "user", [typed.strip()])]


def _project_in(text: str) -> str | None:
    found = _PROJECT.search(text.partition(_ENVIRONMENT)[2])
    return found[1] if found else None


def _blocks(content: object) -> list[Fields]:
    return [{"text": content}] if isinstance(content, str) else objects_in(content)


def _places() -> Iterator[Path]:
    # Imported here, since only the chooser needs it.
    from platformdirs import user_config_path

    editors = [user_config_path(editor, appauthor=False, roaming=True) for editor in _EDITORS]
    for folder in (*editors, Path.home() / ".vscode-server/data"):
        yield folder / "User/globalStorage/saoudrizwan.claude-dev/tasks"
    yield home_of("CLINE_DIR", ".cline") / "data/tasks"


TRAITS = Traits(places=_places, rewrites=True, is_one_document=True)
