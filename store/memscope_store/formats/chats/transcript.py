"""A transcript's messages as turns. A later line can undo an earlier one, so they are judged once all are read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from memscope_store.base.errors import InputError
from memscope_store.formats.chats.messages import Conversation, Part
from memscope_store.formats.records import Contents, Format, Turns
from memscope_store.model.turns import Turn


@dataclass(slots=True)
class Message:
    place: str
    parts: list[Part]
    at: object
    mark: object
    scope: str | None
    session: str | None
    undone: str | None = None
    # The mark that an earlier release gave it, where that was another.
    former_mark: object = None


# With the place and cause of each line that could not be read.
Messages = Iterable[Message | tuple[str, InputError]]


def contents_of(
    name: str, format: Format, messages: Messages, skipped: Counter[str], settle: Callable[[], None] | None = None
) -> Contents:
    """`settle` runs after the last message, to mark those that were undone."""

    def settled() -> Iterator[Message | tuple[str, InputError]]:
        every = list(messages)
        if settle:
            settle()
        yield from every

    return Contents(name, format, turns=_turns(settled()), skipped=skipped, is_transcript=True)


def _turns(messages: Messages) -> Turns:
    conversation = Conversation()
    for message in messages:
        if not isinstance(message, Message):
            yield message
            continue
        try:
            yield from ((message.place, turn) for turn in _turns_of(message, conversation))
        except InputError as error:
            yield message.place, error


def _turns_of(message: Message, conversation: Conversation) -> Iterable[Turn]:
    conversation.scope, conversation.session = message.scope, message.session
    turns = conversation.turns(message.parts, message.at, message.mark, undone=message.undone)
    if message.former_mark is None:
        return turns
    former = conversation.turns(message.parts, message.at, message.former_mark)
    return [
        turn._replace(formerly=(*turn.formerly, *old.formerly, old.identity or b""))
        for turn, old in zip(turns, former, strict=True)
    ]
