"""Part what a person typed from what a program put into the same message."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

# Stores made with format 1 know a turn by the text that these left of it, so they never change. Add to the next two.
_FIRST_TAGS = (
    r"system[-_]reminder|(?:local-)?command-[a-z]+|bash-(?:input|stdout|stderr)|task-notification|ide_[a-z_]+"
    r"|[a-z-]+-hook|teammate-message|environment_context|user_instructions|user_shell_command|turn_aborted"
    r"|subagent_notification|tool_result|tool_response|CONVERSATION HISTORY"
)
_FIRST_OPENINGS = (
    r"# AGENTS\.md instructions|\[Request interrupted|Caveat: The messages below were generated"
    r"|This session is being continued from a previous|Another language model started to solve this problem"
    r"|For context, here is the conversation so far|Here is a summary of the conversation"
)
# What programs wrap around the text that they add to a user's turn, and how they open a text that is all theirs.
_TAGS = (
    rf"{_FIRST_TAGS}|skill|goal_context|codex_internal_context|recommended_plugins|hook_prompt|user_action"
    r"|cross-session-message|agent-message|qwen:[a-z-]+"
)
_OPENINGS = rf"{_FIRST_OPENINGS}|Implement the following plan:|Base directory for this skill:|Stop hook feedback:"

_ATTRIBUTES = r"(?: [^<>]{0,300})?"
_TAG = re.compile(rf"<(?P<closes>/?)(?P<name>{_TAGS}){_ATTRIBUTES}>")
_INJECTED = re.compile(rf"\s*(?:{_OPENINGS})")
_FIRST_WRAPPED = re.compile(rf"<({_FIRST_TAGS}){_ATTRIBUTES}>.*?(?:</\1>|\Z)", re.DOTALL)
_FIRST_INJECTED = re.compile(rf"\s*(?:{_FIRST_OPENINGS})")
_REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_EDITOR_CONTEXT = re.compile(r"\s*# (?:Context from my IDE setup|Files mentioned by the user|Selected text)")
_ARGUMENTS = "<command-args>", "</command-args>"
_DEEPEST_INDENT = 40

Span = tuple[int, int]
_Pieces = tuple[list[str], list[str]]


class Split(NamedTuple):
    added: str
    typed: str


def split(texts: Iterable[str]) -> Split:
    return _joined(texts, _pieces)


def split_as_first_released(texts: Iterable[str]) -> Split:
    """Only to recognise turns that are stored already."""
    return _joined(texts, _first_pieces)


def _joined(texts: Iterable[str], pieces_of: Callable[[str], _Pieces]) -> Split:
    pieces = list(map(pieces_of, texts))
    added = [piece for each, _ in pieces for piece in each]
    typed = [piece for _, each in pieces for piece in each if piece]
    return Split("\n".join(added), "\n".join(typed))


def _pieces(text: str) -> _Pieces:
    if _INJECTED.match(text):
        return [text], []
    context = []
    # The last one, since the selected text may hold such a heading too.
    if headings := list(_REQUEST_HEADING.finditer(text)):
        context, text = [text[: headings[-1].end()]], text[headings[-1].end() :].strip()
    elif _EDITOR_CONTEXT.match(text):
        return [text], []
    if not (spans := _wrapped(text)):
        return context, [text]
    wrapped = [text[start:end] for start, end in spans]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    rest = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()
    if rest and _INJECTED.match(rest):
        return [*context, *wrapped, rest], []
    opening, closing = _ARGUMENTS
    arguments = [each[len(opening) :].removesuffix(closing).strip() for each in wrapped if each.startswith(opening)]
    return context + wrapped, [*arguments, rest]


def _wrapped(text: str) -> list[Span]:
    """A tag that opens a line opens a block, closed or not. Within a line it is only named, unless it is closed."""
    spans: list[Span] = []
    named: dict[str, int] = {}
    position = 0
    while tag := _TAG.search(text, position):
        name, start, position = tag["name"], tag.start(), tag.end()
        if tag["closes"]:
            if (opened := named.get(name)) is not None:
                while spans and spans[-1][0] > opened:
                    spans.pop()
                spans.append((opened, position))
                named.clear()
        elif _opens_line(text, start, spans[-1][1] if spans else 0):
            end = text.find(closing := f"</{name}>", position)
            position = len(text) if end < 0 else end + len(closing)
            spans.append((start, position))
            named.pop(name, None)
        elif text[start - 1] != "`":
            named[name] = start
    return spans


def _opens_line(text: str, start: int, last_block_end: int) -> bool:
    before = text[max(last_block_end, start - _DEEPEST_INDENT) : start]
    return not before.rpartition("\n")[2].strip()


def _first_pieces(text: str) -> _Pieces:
    if _FIRST_INJECTED.match(text):
        return [text], []
    wrapped = [match[0] for match in _FIRST_WRAPPED.finditer(text)]
    return wrapped, [_FIRST_WRAPPED.sub("", text).strip() if wrapped else text]
