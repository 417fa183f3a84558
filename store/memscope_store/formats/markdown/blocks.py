"""Split one version of a Markdown file into memories."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from memscope_store.base.text_files import encoding_of
from memscope_store.formats.markdown.front_matter import front_matter_of
from memscope_store.formats.markdown.inline import Reference
from memscope_store.formats.markdown.model import Block
from memscope_store.formats.markdown.parse_cache import count_lines, size_of, stretches

# Claude Code skips a larger file too.
LARGEST = 4 * 1024 * 1024
TOO_LARGE = f"it is over {LARGEST >> 20} MiB, and is not read"
# The share of NULs that a text file may have been left with.
_STRAY_NULS = 0.001
_BOM = "\ufeff"
_GENERATED = re.compile(r"claude-mem-context|generated|doctoc|\btoc\b", re.IGNORECASE)
_OPENS = re.compile(r"^<claude-mem-context>|(?<![a-z])(?:begin|start)(?![a-z])", re.IGNORECASE)
_CLOSES = re.compile(r"^</claude-mem-context>|(?<![a-z])(?:end|stop)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Parsed:
    # A block's bytes run from after its marker to the last character that is not a space.
    blocks: tuple[Block, ...] = ()
    # Scalars are strings, as written. Bare `globs` and `paths` are lists.
    front_matter: Mapping[str, object] = field(default_factory=dict)
    # Each reads on from the file's name and a colon.
    problems: tuple[str, ...] = ()
    imports: tuple[Reference, ...] = ()
    links: tuple[Reference, ...] = ()
    # The first and last line of the front matter and of each block comment.
    unshown: tuple[tuple[int, int], ...] = ()
    # Those that a program rewrites, which are not among `blocks`.
    generated: tuple[Block, ...] = ()


@lru_cache(maxsize=256)
def parse(data: bytes) -> Parsed:
    if len(data) > LARGEST:
        return Parsed(problems=(TOO_LARGE,))
    text, encoding, problem = decoded(data)
    if text.count("\0") > len(text) * _STRAY_NULS + 1:
        return Parsed(problems=("it is not text, or is UTF-16 with no BOM, and is not read",))
    bom = _BOM if text.startswith(_BOM) else ""
    front = front_matter_of(text[len(bom) :])
    head = bom + front.text
    page = _Page()
    page.read(text[len(head) :], encoding, count_lines(front.text) + 1, size_of(head, encoding))
    generated = page.generated_lines
    references = [reference for reference in page.references if reference.line not in generated]
    return Parsed(
        blocks=tuple([block for block in page.blocks if block.line not in generated] if generated else page.blocks),
        front_matter=front.fields,
        problems=tuple(filter(None, (problem, front.problem, *page.problems))),
        imports=tuple(reference for reference in page.references if reference.kind == "import"),
        links=tuple(reference for reference in references if reference.kind != "import"),
        unshown=(*([(1, count_lines(front.text))] if front.text else ()), *page.comments),
        generated=tuple(block for block in page.blocks if block.line in generated) if generated else (),
    )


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


class _Outline(NamedTuple):
    levels: tuple[int, ...] = ()
    headings: tuple[str, ...] = ()

    def under(self, level: int, heading: str) -> "_Outline":
        kept = sum(outer < level for outer in self.levels)
        return _Outline((*self.levels[:kept], level), (*self.headings[:kept], heading))


class _Page:
    """Gives the pieces of each stretch their place in the file, and their headings."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.references: list[Reference] = []
        self.comments: list[tuple[int, int]] = []
        self.problems: list[str] = []
        self.generated_lines: set[int] = set()
        self._outline = _Outline()
        self._generated_from: tuple[int, _Outline] | None = None

    def read(self, body: str, encoding: str, line: int, offset: int) -> None:
        for stretch in stretches(body, encoding):
            for kind, text, gist, first, last, start, end, level in stretch.pieces:
                if kind == "heading":
                    self._outline = self._outline.under(level, text)
                elif kind == "comment" or kind == "tag":
                    self._mark(text, line + first, line + last)
                else:
                    headings = self._outline.headings
                    block = Block(text, gist, kind, headings, line + first, line + last, offset + start, offset + end)
                    self.blocks.append(block)
            for target, at, how in stretch.references:
                self.references.append(Reference(target, line + at, how))
            if stretch.too_deep:
                self.problems.append(f"the text from line {line} is nested too deeply, and part of it is not read")
            line, offset = line + stretch.lines, offset + stretch.size

    def _mark(self, text: str, line: int, last_line: int) -> None:
        if text.startswith("<!--"):
            self.comments.append((line, last_line))
            if not text.endswith("-->"):
                self.problems.append(f"the comment at line {line} is never closed, and hides what follows it")
        if not _GENERATED.search(text):
            return
        # A program rewrites what is between two such marks. One without its end hides nothing.
        if not self._generated_from and _OPENS.search(text):
            self._generated_from = line, self._outline
        elif self._generated_from and _CLOSES.search(text):
            (opened, self._outline), self._generated_from = self._generated_from, None
            self.generated_lines.update(range(opened, line))
