"""What the readers that only map another program's fields onto messages have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.formats.chats.messages import Conversation, Part, live_branch
from memscope_store.formats.chats.rewinds import Node, rewound
from memscope_store.formats.chats.transcript import Message
from memscope_store.formats.records import Values, fields_of, text_of
from memscope_store.model.participants import PARTICIPANT

Fields = Mapping[str, Any]


def mapped(
    name: str, values: Values, messages_in: Callable[[Fields, str], Iterable[Message]]
) -> Iterator[Message | tuple[str, InputError]]:
    """`messages_in` is given each JSON object and its place. One that it refuses does not stop the rest."""
    for line, value in values:
        place = f"{name}, line {line}"
        try:
            if isinstance(value, InputError):
                raise value
            if not isinstance(value, dict):
                raise InputError("a JSON object was expected")
            yield from messages_in(fields_of(value), place)
        except InputError as error:
            yield place, error


def objects_in(value: object) -> list[Fields]:
    return [fields_of(item) for item in value] if isinstance(value, list) else []


def said(conversation: Conversation, role: str, texts: Iterable[str], speaker: str | None = None) -> list[Part]:
    """Through the shared model, which takes out of a user's words what programs commonly add."""
    return conversation.parts({"role": role, "content": list(texts), "name": speaker})


def aside(role: str, text: object, speaker: object) -> list[Part]:
    """A tool's output or a program's own words, if there are any."""
    return [Part(role, text, text_of(speaker) or None)] if isinstance(text, str) and text.strip() else []


class Tree:
    """The lines of a transcript in which each names its parent."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}
        self._passed_over: set[str] = set()
        self._messages: list[tuple[str, Message]] = []

    @property
    def last(self) -> str | None:
        return next(reversed(self._nodes), None)

    def add(self, name: str, parent: str | None, message: Message, *, rewinds: bool = False) -> None:
        """A line that `rewinds` leaves behind all that came after its parent, even if no prompt follows."""
        if rewinds and (parent is None or parent in self._nodes):
            self._passed_over.update(takewhile(lambda other: other != parent, reversed(self._nodes)))
        roles = {part.role for part in message.parts}
        is_prompt = rewinds or not roles.isdisjoint(("user", PARTICIPANT))
        if name:
            node = Node(parent, is_prompt or bool(roles - {"system"}), is_prompt, is_prompt or "assistant" in roles)
            self._nodes.setdefault(name, node)
            self._messages.append((name, message))

    def mark_rewound(self) -> None:
        live = live_branch({name: node.parent for name, node in self._nodes.items()}, self.last or "")
        left = rewound(self._nodes) | (self._passed_over - live)
        for name, message in self._messages:
            message.undone = "rewound" if name in left else None
