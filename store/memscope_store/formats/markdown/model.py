"""What the parts of the Markdown reader hand each other. A file is named by its POSIX path under the project's root."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

NAME = "Markdown"
Shape = Literal["item", "paragraph", "row", "code"]


class Block(NamedTuple):
    """One memory: a bullet, a paragraph, a table row or a line of a code block."""

    # As written, without its list marker, and with wrapped lines joined.
    text: str
    # Equal for two blocks that differ only in wrapping, markers, padding or emphasis.
    gist: str
    shape: Shape
    headings: tuple[str, ...]
    # Counted from 1, both included.
    line: int
    last_line: int
    # Byte offsets in the file as it is saved.
    start: int
    end: int


class Words(NamedTuple):
    """A prompt or a tool's result in a transcript."""

    text: str
    at: int | None
    # The tool that returned it, and what it was called on. None for a prompt.
    tool: str | None = None
    target: str | None = None
    # A stranger could have written it, as with a web page and unlike the project's own code.
    is_outside: bool = False


@dataclass(frozen=True)
class Call:
    """The tool call that wrote a version, and what the agent had read by then."""

    tool: str
    session: str
    # In the order of the conversation, so the last prompt is the one before the call.
    prompts: tuple[Words, ...] = ()
    results: tuple[Words, ...] = ()


@dataclass(frozen=True)
class Step:
    """One change to the memory files: a commit, a tool call, or what is on disk and in neither."""

    at: int
    # Only the files that changed, each whole. None for one that is gone.
    files: Mapping[str, bytes | None]
    commit: str | None = None
    author: str | None = None
    message: str = ""
    call: Call | None = None
    # The step shows only that the files were like this by then, as the first commit of a shallow clone does.
    found: bool = False


class Placed(NamedTuple):
    file: str
    block: Block


class Change(NamedTuple):
    """What one step did to one memory. `before` is None for a new one, and `after` for one that was removed."""

    # Follows the memory through moves and edits, and is the same each time that the same history is read.
    key: str
    before: Placed | None
    after: Placed | None
    # On a removal that loses nothing, as when a move is made in two steps: this key was a copy of that live one.
    copy_of: str | None = None
