"""From a Claude Code transcript: its writes that succeeded, and what the agent was told and had read before each."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memscope_store.formats.chats.claude_code import Fields, Line, maybe_text, subagent_of, text_in
from memscope_store.formats.chats.memory_writes import WRITING_TOOLS
from memscope_store.formats.markdown.model import Call, Words
from memscope_store.formats.markdown.strangers import is_from_a_stranger, target_of
from memscope_store.formats.records import fields_of, plausible, text_of

# A call looks back over this many results, and as many prompts, which keeps the work linear in a long session.
_MOST_REMEMBERED = 400
_MOST_CHARACTERS = 100_000
_FILE_PATH = re.compile(rb'"file_path": ?("[^"\\]*(?:\\.[^"\\]*)*")')
_WRITING = re.compile(rb'"name": ?"(?:Write|Edit|MultiEdit)"')
# Claude Code adds these to a result, and they may quote the memory files.
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


class Writing(NamedTuple):
    id: str
    at: int
    answered_at: int
    path: str
    given: Fields
    # The file as the call found it, where the transcript has that.
    original: str | None
    call: Call


@dataclass(eq=False)
class _Link:
    """A prompt or a call. A result hangs on its call: those of parallel calls are off the chain of parents."""

    before: "_Link | None"
    words: tuple[Words, ...] = ()
    # The number of the line at which the words arrived.
    heard_in: int = 0
    is_prompt: bool = False

    def __post_init__(self) -> None:
        before = self.before
        self.prompt_before: _Link | None = before and (before if before.is_prompt else before.prompt_before)


class _Use(NamedTuple):
    link: _Link
    tool: str
    given: Fields
    at: int | None
    session: str
    line: int


def paths_written(file: Path) -> frozenset[str]:
    """Without parsing any line, so that a transcript that wrote no memory costs little more than reading it."""
    found: set[str] = set()
    for line in _lines(file):
        if b'"file_path"' in line and _WRITING.search(line):
            found.update(text_of(_decoded(path)) for path in _FILE_PATH.findall(line))
    return frozenset(found)


class Transcript:
    def __init__(
        self, file: Path, is_wanted: Callable[[str], bool], home: str, parent: "Transcript | None" = None
    ) -> None:
        """`home` is the project's folder as this session knew it. A subagent goes on from its `parent`."""
        self.writings: list[Writing] = []
        self._file, self._is_wanted, self._home, self._parent = file, is_wanted, home, parent
        self._links: dict[str, _Link | None] = {}
        self._uses: dict[str, _Use] = {}
        self._timeline: list[tuple[int, _Link | None]] = []
        self._last: _Link | None = None
        self._at: int | None = None
        self._inherited: list[Words] | None = None
        for number, raw in enumerate(_lines(file)):
            if b'"uuid"' in raw and (line := Line(_decoded(raw))).uuid:
                self._take(number, line)

    def heard_by(self, at: int) -> list[Words]:
        link = next((link for when, link in reversed(self._timeline) if when <= at), None)
        return [words for words in _heard(link, None) if (words.at or 0) <= at]

    def _take(self, number: int, line: Line) -> None:
        self._at = plausible(line.timestamp) or self._at
        if self._inherited is None:
            self._inherited = self._parent.heard_by(self._at) if self._parent and self._at else []
        # A damaged line leaves a gap to step over.
        link = self._links.get(line.parent, self._last) if line.parent else None
        prompt = None
        for block in line.blocks():
            if block.get("type") == "tool_use":
                link, session = _Link(link), line.session or self._file.stem
                use = _Use(link, text_of(block.get("name")), fields_of(block.get("input")), self._at, session, number)
                self._uses[text_of(block.get("id"))] = use
            elif block.get("type") == "tool_result":
                asked = self._uses.get(text_of(block.get("tool_use_id")))
                if not (prompt := line.typed_in_refusal(asked.tool if asked else None)):
                    self._answer(number, block, fields_of(line.outcome))
        if prompt := line.typed() if prompt is None else prompt:
            link = _Link(link, (Words(prompt[:_MOST_CHARACTERS], self._at),), number, is_prompt=True)
        self._links[line.uuid] = self._last = link
        self._timeline.append((self._at or 0, link))

    def _answer(self, number: int, block: Fields, outcome: Fields) -> None:
        call_id = text_of(block.get("tool_use_id"))
        if not (use := self._uses.pop(call_id, None)):
            return
        if use.tool not in WRITING_TOOLS:
            text = _REMINDER.sub("", text_in(block.get("content"))[:_MOST_CHARACTERS])
            is_outside = is_from_a_stranger(use.tool, use.given, self._home)
            result = Words(text, self._at, use.tool, target_of(use.given), is_outside)
            use.link.words, use.link.heard_in = (*self._read_by_subagent(outcome), result), number
            return
        path, at = text_of(use.given.get("file_path")), use.at or self._at
        if block.get("is_error") or at is None or not self._is_wanted(path):
            return
        heard = [*(self._inherited or ()), *_heard(use.link, use.line)]
        prompts, results = (tuple(each for each in heard if bool(each.tool) == kind) for kind in (False, True))
        original = outcome.get("originalfile", outcome.get("originalfilecontents"))
        call = Call(use.tool, use.session, prompts, results)
        self.writings.append(Writing(call_id, at, self._at or at, path, use.given, maybe_text(original), call))

    def _read_by_subagent(self, outcome: Fields) -> list[Words]:
        """Its report is the model's own words, but may pass on those of a page."""
        if not (file := subagent_of(self._file, outcome)):
            return []
        subagent = Transcript(file, lambda _: False, self._home)
        return [words for words in _heard(subagent._last, None) if words.is_outside]


def _heard(link: _Link | None, before_line: int | None) -> list[Words]:
    """Oldest first."""
    found: list[Words] = []
    for _ in range(_MOST_REMEMBERED):
        if link is None:
            break
        if before_line is None or link.heard_in < before_line:
            found += reversed(link.words)
        link = link.before
    # What the user said still counts when a long run of calls lies between.
    found[_MOST_REMEMBERED:] = [words for words in found[_MOST_REMEMBERED:] if not words.tool]
    for _ in range(_MOST_REMEMBERED):
        if link is None:
            break
        if link.is_prompt:
            found += link.words
        link = link.prompt_before
    return found[::-1]


def _decoded(raw: bytes) -> object:
    try:
        return json.loads(raw.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _lines(file: Path) -> Iterator[bytes]:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb", buffering=1 << 20) as lines:
                yield from lines
