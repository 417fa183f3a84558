"""Split one version of a Markdown file into memories."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from memscope_store.base.text_files import encoding_of
from memscope_store.formats.markdown.front_matter import front_matter_of
from memscope_store.formats.markdown.inline import Reference
from memscope_store.formats.markdown.model import Block
from memscope_store.formats.markdown.parse_cache import Stretch, closed_spans, count_lines, size_of, stretches
from memscope_store.formats.markdown.sections import cuts

# Claude Code skips a larger file too.
LARGEST = 4 * 1024 * 1024
TOO_LARGE = f"it is over {LARGEST >> 20} MiB, and is not read"
# The share of NULs that a text file may have been left with.
_STRAY_NULS = 0.001
_BOM = "\ufeff"
_GENERATED = re.compile(r"claude-mem-context|generated|doctoc|\btoc\b", re.IGNORECASE)
_OPENS = re.compile(r"^<claude-mem-context>|(?<![a-z])(?:begin|start)(?![a-z])", re.IGNORECASE)
_CLOSES = re.compile(r"^</claude-mem-context>|(?<![a-z])(?:end|stop)(?![a-z])", re.IGNORECASE)


class _Outline(NamedTuple):
    levels: tuple[int, ...] = ()
    headings: tuple[str, ...] = ()

    def under(self, level: int, heading: str) -> "_Outline":
        kept = bisect_left(self.levels, level)
        return _Outline((*self.levels[:kept], level), (*self.headings[:kept], heading))


class Section:
    """Gives the pieces of each stretch their headings, and their place: lines and bytes count from 0 at its start."""

    def __init__(self, text: str, encoding: str, outline: _Outline) -> None:
        # Equal for two sections that have the same blocks in the same places.
        self.identity = text, encoding, outline
        self.blocks: list[Block] = []
        self.generated: list[Block] = []
        self.references: list[Reference] = []
        self.comments: list[tuple[int, int]] = []
        # Each with the line that goes in its braces.
        self.problems: list[tuple[int, str]] = []
        self.outline, self.lines, self.size, self.ends_open = outline, 0, 0, False
        self._generated_from: tuple[int, _Outline] | None = None
        for stretch in stretches(text, encoding):
            self._take(stretch)
        self.ends_open |= self._generated_from is not None

    def _take(self, stretch: Stretch) -> None:
        line, offset = self.lines, self.size
        for target, at, how in stretch.references:
            self.references.append(Reference(target, line + at, how))
        for kind, text, gist, first, last, start, end, level in stretch.pieces:
            if kind == "heading":
                self.outline = self.outline.under(level, text)
            elif kind == "comment" or kind == "tag":
                self._mark(text, line + first, line + last)
            else:
                headings = self.outline.headings
                block = Block(text, gist, kind, headings, line + first, line + last, offset + start, offset + end)
                self.blocks.append(block)
        if stretch.too_deep:
            self.problems.append((line, "the text from line {} is nested too deeply, and part of it is not read"))
        self.lines, self.size, self.ends_open = line + stretch.lines, offset + stretch.size, stretch.ends_open

    def _mark(self, text: str, line: int, last_line: int) -> None:
        if text.startswith("<!--"):
            self.comments.append((line, last_line))
            if not text.endswith("-->"):
                self.problems.append((line, "the comment at line {} is never closed, and hides what follows it"))
        if not _GENERATED.search(text):
            return
        # A program rewrites what is between two such marks. One without its end hides nothing.
        if not self._generated_from and _OPENS.search(text):
            self._generated_from = line, self.outline
        elif self._generated_from and _CLOSES.search(text):
            (opened, self.outline), self._generated_from = self._generated_from, None
            inside = range(opened, line)
            self.generated += [block for block in self.blocks if block.line in inside]
            self.blocks = [block for block in self.blocks if block.line not in inside]
            self.references = [each for each in self.references if each.kind == "import" or each.line not in inside]


_section = lru_cache(maxsize=8192)(Section)


class Part(NamedTuple):
    """A section at its place in one version."""

    section: Section
    line: int
    offset: int

    def placed(self, block: Block) -> Block:
        text, gist, shape, headings, first, last, start, end = block
        line, offset = self.line, self.offset
        return Block(text, gist, shape, headings, line + first, line + last, offset + start, offset + end)


@dataclass(frozen=True)
class Parsed:
    """Of an earlier version only the parts are asked for, so the rest waits."""

    parts: tuple[Part, ...] = ()
    # Scalars are strings, as written. Bare `globs` and `paths` are lists.
    front_matter: Mapping[str, object] = field(default_factory=dict)
    _front_lines: int = 0
    _problems: tuple[str | None, ...] = ()

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """A block's bytes run from after its marker to the last character that is not a space."""
        return tuple([part.placed(block) for part in self.parts for block in part.section.blocks])

    @property
    def generated(self) -> tuple[Block, ...]:
        """Those that a program rewrites, which are not among `blocks`."""
        return tuple(part.placed(block) for part in self.parts for block in part.section.generated)

    @property
    def problems(self) -> tuple[str, ...]:
        """Each reads on from the file's name and a colon."""
        inside = (words.format(line + at) for section, line, _ in self.parts for at, words in section.problems)
        return (*filter(None, self._problems), *inside)

    @property
    def imports(self) -> tuple[Reference, ...]:
        return tuple(each for each in self._references() if each.kind == "import")

    @property
    def links(self) -> tuple[Reference, ...]:
        return tuple(each for each in self._references() if each.kind != "import")

    @property
    def unshown(self) -> tuple[tuple[int, int], ...]:
        """The first and last line of the front matter and of each block comment."""
        comments = ((line + top, line + end) for section, line, _ in self.parts for top, end in section.comments)
        return (*([(1, self._front_lines)] if self._front_lines else ()), *comments)

    def _references(self) -> Iterator[Reference]:
        for section, line, _ in self.parts:
            yield from (Reference(target, line + at, kind) for target, at, kind in section.references)


@lru_cache(maxsize=1024)
def parse(data: bytes) -> Parsed:
    if len(data) > LARGEST:
        return Parsed(_problems=(TOO_LARGE,))
    text, encoding, problem = decoded(data)
    if b"\0" in data and text.count("\0") > len(text) * _STRAY_NULS + 1:
        return Parsed(_problems=("it is not text, or is UTF-16 with no BOM, and is not read",))
    bom = _BOM if text.startswith(_BOM) else ""
    front = front_matter_of(text[len(bom) :])
    head, front_lines = bom + front.text, count_lines(front.text)
    parts = _parts(text[len(head) :], encoding, front_lines + 1, size_of(head, encoding))
    return Parsed(tuple(parts), front.fields, front_lines, (problem, front.problem))


def _parts(body: str, encoding: str, line: int, offset: int) -> Iterator[Part]:
    outline = _Outline()

    def read(text: str) -> Section:
        return _section(text, encoding, outline)

    for section in closed_spans(body, cuts(body), read):
        yield Part(section, line, offset)
        outline, line, offset = section.outline, line + section.lines, offset + section.size


def decoded(data: bytes) -> tuple[str, str, str | None]:
    """The text with its BOM, the encoding that gives back bytes of the same length, and what is wrong with them."""
    encoding = encoding_of(data[:4])
    if encoding != "utf-8-sig":
        exact = encoding + ("-le" if data.startswith(b"\xff") else "-be")
        return data.decode(exact, "replace"), exact, f"it is {encoding.upper()}, not UTF-8; an agent may misread it"
    try:
        return data.decode(), "utf-8", None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"it is not UTF-8 (first at line {line}); the bytes that are not are shown as \ufffd"
        return data.decode(errors="surrogateescape"), "utf-8", problem
