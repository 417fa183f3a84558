"""A Codex rollout. Prompts are taken from the items that the model saw, and not from their copies for display."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from memscope_store.base.errors import InputError
from memscope_store.formats.messages import OUR_RULES, Conversation, Part, not_typed
from memscope_store.formats.records import Contents, Format, Turns, Values, fields_of, text_of

FORMAT = Format("Codex", (OUR_RULES,))
_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")


class _Item(NamedTuple):
    place: str
    parts: list[Part]
    at: object
    mark: object


def matches(value: object) -> bool:
    fields = fields_of(value)
    return fields.get("type") in _LINE_TYPES and "payload" in fields


def read(name: str, values: Values) -> Contents:
    return Contents(name, FORMAT, turns=_turns(name, values))


def _turns(name: str, values: Values) -> Turns:
    conversation, delegated = Conversation(), False
    # Held back for one item, because only a later line tells that a reply was a compaction summary.
    last: _Item | None = None

    def released() -> Iterator[tuple[str, Any]]:
        if last:
            yield from ((last.place, turn) for turn in conversation.turns(*last[1:]))

    for number, value in values:
        place, line = f"{name}, line {number}", fields_of(value)
        kind, payload = line.get("type"), fields_of(line.get("payload"))
        try:
            if isinstance(value, InputError):
                raise value
            if kind in ("session_meta", "turn_context"):
                conversation.scope = conversation.scope or text_of(payload.get("cwd"))
                conversation.session = conversation.session or text_of(payload.get("id"))
                delegated = delegated or "subagent" in fields_of(payload.get("source"))
            elif kind == "response_item" and (parts := _parts(payload, conversation)):
                yield from released()
                parts = not_typed(parts, "subagent") if delegated else parts
                last = _Item(
                    place, parts, line.get("timestamp"), (conversation.session, text_of(line.get("timestamp")))
                )
            elif kind == "compacted" and last and _is_summary(last.parts, text_of(payload.get("message"))):
                last = last._replace(parts=not_typed(last.parts, "compaction summary"))
        except InputError as error:
            yield place, error
    yield from released()


def _parts(item: Mapping[str, Any], conversation: Conversation) -> list[Part]:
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
