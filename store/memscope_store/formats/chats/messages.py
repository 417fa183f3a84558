"""Chat messages in the shapes of OpenAI and Anthropic. Only what a person typed is given the role of the user."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.base.private import hide_private
from memscope_store.formats.chats.typed_text import split, split_as_first_released
from memscope_store.formats.records import fields_of, plausible, role_of, text_of
from memscope_store.model.turns import UNDONE, Claim, Turn
from memscope_store.turns.parsing import MOST_NAME_CHARACTERS, MOST_TURN_BYTES, identity_of, parse_turn

OUR_RULES = "This file holds messages, not memories: the facts are memscope's reading of them, not the agent's."

_TEXT_BLOCKS = (None, "text", "input_text", "output_text")
# Items and blocks that by design hold nothing that anyone said.
_NO_MESSAGE = re.compile(
    r"(?:_call|_use|_result|thinking|reasoning)$|^(?:compaction|context_compaction|mcp_approval_|tool_search_)"
    r"|^(?:mcp_list_tools|item_reference|ghost_snapshot|tool_reference|toolCall)$"
)
# Where the tools that a provider runs itself leave their output, in the item of the call.
_HOSTED_OUTPUT = {"mcp_call": "output", "file_search_call": "results", "code_interpreter_call": "outputs"}
_OTHER_ITEMS = ("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "item_reference")
_OUTPUT_TEXT = ("stdout", "stderr", "logs")
_LONGEST_KIND = 40
_MOST_CHARACTERS = MOST_TURN_BYTES // 4


class Part(NamedTuple):
    role: str
    text: str
    speaker: str | None = None
    # The texts that an earlier release made of these words, where it split the message otherwise.
    formerly: tuple[str, ...] = ()


class Conversation:
    """Splits messages by who really wrote each part. It remembers tool calls, because results carry only an id."""

    def __init__(self, scope: str | None = None, session: str | None = None) -> None:
        self.scope, self.session = scope, session
        self.skipped: Counter[str] = Counter()
        self._tools: dict[str, str] = {}
        self._at: int | None = None

    def parts(self, message: Mapping[str, Any]) -> list[Part]:
        return [part for part in self._parts(message) if part.text.strip()]

    def turns(self, parts: list[Part], when: object, mark: object, *, undone: str | None = None) -> Iterator[Turn]:
        """`mark` tells the message from all others. One without a usable time takes that of the message before.

        `undone` says why the message no longer counts, such as "rewound". That leaves its identity as it is.
        """
        self._at = plausible(when) or self._at
        for n, part in enumerate(parts):
            names = {"scope": self.scope, "session": self.session, "speaker": part.speaker}
            fields = {name: text_of(value)[:MOST_NAME_CHARACTERS] for name, value in names.items()}
            turn = parse_turn({"text": _bounded(part.text), **fields})
            bodies = [parse_turn({"text": _bounded(text)}).body for text in part.formerly]
            formerly = tuple(identity_of(mark, place, body) for body in bodies for place in range(len(parts) + 1))
            turn = turn._replace(
                role=part.role, at=self._at, identity=identity_of(mark, n, turn.body), formerly=formerly
            )
            yield as_undone(turn, undone) if undone else turn

    def _parts(self, message: Mapping[str, Any]) -> Iterator[Part]:
        kind = text_of(message.get("type"))
        calls = message.get("tool_calls")
        for call in map(fields_of, calls if isinstance(calls, list) else [message] * kind.endswith("_call")):
            self._note_call(call.get("call_id") or call.get("id"), fields_of(call.get("function")) or call)
        if kind.endswith("_call_output"):
            yield self._result(message.get("call_id"), message.get("output"))
        elif kind in _HOSTED_OUTPUT:
            output = message.get(_HOSTED_OUTPUT[kind]) or message.get("error")
            yield self._result(None, output, text_of(message.get("name")) or kind.removesuffix("_call"))
        elif (role := role_of(message.get("role"))) == "tool":
            yield self._result(message.get("tool_call_id"), message.get("content"), text_of(message.get("name")))
        elif message.get("role"):
            yield from self._content(message.get("content"), role, text_of(message.get("name")) or None)
        elif not _NO_MESSAGE.search(kind):
            self.skipped[f"items of the unknown type {kind_of(message)}"] += 1

    def _content(self, content: object, role: str, speaker: str | None) -> Iterator[Part]:
        if not isinstance(content, str | list | dict | None):
            raise InputError("content must be a string or a list of blocks")
        blocks = [{"text": block} if isinstance(block, str) else fields_of(block) for block in _listed(content)]
        results = False
        for block in blocks:
            kind = text_of(block.get("type"))
            if kind.endswith("tool_use"):
                self._note_call(block.get("id"), block)
            elif kind.endswith("tool_result"):
                results = True
                yield self._result(block.get("tool_use_id"), block.get("content"))
            elif block.get("type") not in _TEXT_BLOCKS and not _NO_MESSAGE.search(kind):
                self.skipped[f"blocks of the type {kind_of(block)}"] += 1
            elif kind and block["type"] in _TEXT_BLOCKS and not isinstance(block.get("text"), str):
                self.skipped["text blocks with no text"] += 1
        if content is None and role == "user":
            self.skipped["user messages with no content"] += 1
        texts = [text for block in blocks if block.get("type") in _TEXT_BLOCKS and (text := _string(block.get("text")))]
        if role != "user":
            yield Part(role, "\n".join(texts), speaker)
            return
        # Before the split, which could part private words from their tags.
        texts = list(map(hide_private, texts))
        if results:
            # Text beside a tool's result was put there by the program that ran the tool.
            yield Part("system", "\n".join(texts))
            return
        now = split(texts)
        formerly = tuple(text for text in split_as_first_released(texts) if text.strip() and text not in now)
        yield Part("system", now.added, None, formerly)
        yield Part("user", now.typed, speaker, formerly)

    def _note_call(self, call_id: object, call: Mapping[str, Any]) -> None:
        self._tools[text_of(call_id)] = text_of(call.get("name"))

    def _result(self, call_id: object, output: object, name: str = "") -> Part:
        pieces = (_string(block) or _text_in(fields_of(block)) for block in _listed(output))
        text = "\n".join(filter(None, pieces))
        if isinstance(output, dict) and not _string(fields_of(output).get("text")):
            text = json.dumps(output, ensure_ascii=False)
        return Part("tool", text, name or self._tools.get(text_of(call_id)))


def not_typed(parts: list[Part], speaker: str) -> list[Part]:
    """The parts of a message that is known to come from a program, whatever role it carries."""
    return [part if part.role == "tool" else part._replace(role="system", speaker=speaker) for part in parts]


def live_branch(parents: Mapping[str, str | None], tip: str) -> set[str]:
    """The tip and its ancestors."""
    live: set[str] = set()
    node: str | None = tip
    while node is not None and node not in live:
        live.add(node)
        node = parents.get(node)
    return live


def as_undone(turn: Turn, why: str) -> Turn:
    """Under a role of its own, so that nothing which looks for the user's or a tool's words finds these."""
    refused = Claim(None, None, 0, len(turn.body), gate=UNDONE, detail={UNDONE: why})
    return turn._replace(role=UNDONE, speaker=turn.role, claims=(refused,))


def kind_of(fields: Mapping[str, Any]) -> str:
    """An item's type, fit to be named in a notice."""
    return mask(text_of(fields.get("type")))[:_LONGEST_KIND] or "(none)"


def is_item(fields: Mapping[str, Any]) -> bool:
    """Whether it is one of the Responses API's items that have no role."""
    kind = text_of(fields.get("type"))
    return kind.endswith(("_call", "_call_output", "reasoning")) or kind in _OTHER_ITEMS


def _text_in(block: Mapping[str, Any]) -> str:
    return _string(block.get("text")) or "\n".join(filter(None, (_string(block.get(name)) for name in _OUTPUT_TEXT)))


def _bounded(text: str) -> str:
    return text_of(text[:_MOST_CHARACTERS])


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _string(value: object) -> str:
    return value if isinstance(value, str) else ""
