"""Parse a file a stretch at a time, so that what two versions share is parsed once.

A heading, a bullet, or anything after a blank line starts a new block when it stands at the left margin, whatever came
before it, unless a fence or a comment is open. So a file can be cut there, and a stretch that ends open is made longer.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple, Protocol, TypeVar

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from memscope_store.formats.markdown import inline
from memscope_store.formats.markdown.model import Shape

_CUT = re.compile(r"\n(?:\r?\n(?=\S)|(?=#{1,6} |[-*] +\w|[-*] +[\[*`]))")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ONLY_TAGS = re.compile(r"(?:</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>\s*+)++")
_LEADING_COMMENTS = re.compile(r"\A(?:\s*<!--.*?-->)++")
_WORD = re.compile(r"[^\W_]")
_EMPTY_TASKS = ("[x]", "[X]")
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_MAY_STAY_OPEN = re.compile(r"```|~~~|<!--")
# Put after a stretch: it is a heading only if nothing is open.
_PROBE = "\n# end\n"
_DEEPEST, _LONGEST_GUESS = 100, 4000
# Hermes parts its entries with this line.
_ENTRY_MARK = re.compile(r"^§[ \t]*$", re.MULTILINE)


class _MayEndOpen(Protocol):
    @property
    def ends_open(self) -> bool: ...


_Span = TypeVar("_Span", bound=_MayEndOpen)


class Piece(NamedTuple):
    """Lines count from 0 and bytes from the start of the stretch."""

    kind: Shape | Literal["heading", "comment", "tag"]
    text: str
    gist: str
    line: int
    last_line: int
    start: int
    end: int
    # Of a heading.
    level: int = 0


class Stretch(NamedTuple):
    pieces: tuple[Piece, ...]
    references: tuple[inline.Reference, ...]
    lines: int
    size: int
    ends_open: bool
    too_deep: bool


def stretches(text: str, encoding: str) -> Iterator[Stretch]:
    cuts = [0]
    for cut in _CUT.finditer(text):
        # Only a guess, which spares parsing a fence's first lines again and again.
        if text.count("```", cuts[-1], cut.end()) % 2 == 0 or cut.end() - cuts[-1] > _LONGEST_GUESS:
            cuts.append(cut.end())
    return closed_spans(text, [*cuts, len(text)], lambda stretch: parsed(stretch, encoding))


def closed_spans(text: str, cuts: Sequence[int], read: Callable[[str], _Span]) -> Iterator[_Span]:
    """Read the text from each cut to the next, or further while that ends open."""
    first, last = 0, len(cuts) - 1
    while first < last:
        # Doubling keeps the time linear when a fence never closes.
        reach = 1
        while (span := read(text[cuts[first] : cuts[min(first + reach, last)]])).ends_open and first + reach < last:
            reach *= 2
        yield span
        first += reach


def size_of(text: str, encoding: str) -> int:
    return len(text.encode(encoding, "surrogateescape"))


def count_lines(text: str) -> int:
    return len(_LINE.findall(text))


@lru_cache(maxsize=32_768)
def parsed(text: str, encoding: str) -> Stretch:
    lines = _LINE.findall(text)
    # Each line keeps its length. A bullet that was pasted with a non-breaking space is a bullet to an agent.
    source = _UNDECODED.sub("\ufffd", text).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    source = _ENTRY_MARK.sub("", source) if "§" in source else source
    probed = bool(_MAY_STAY_OPEN.search(source))
    tokens: list[Token] = []
    parser = _parser()
    parser.block.parse(source.removesuffix("\n") + (_PROBE if probed else "\n"), parser, {}, tokens)
    ends_open = probed and tokens[-1].type != "heading_close"
    reading = _Reading(lines, encoding)
    reading.take(tokens[:-3] if probed and not ends_open else tokens)
    too_deep = any(token.level >= _DEEPEST - 1 for token in tokens)
    return Stretch(
        tuple(reading.pieces), tuple(reading.references), len(lines), reading.starts[-1], ends_open, too_deep
    )


@cache
def _parser() -> MarkdownIt:
    # A line such as `[note]: keep` is shown to the agent, so it is not taken for a link's definition.
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable("reference")
    parser.block.ruler.at("html_block", _comment_or_tags, {"alt": ["paragraph", "blockquote"]})
    return parser


def _comment_or_tags(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """CommonMark leaves all that follows `<rules>` unparsed. To an agent it is Markdown, so only the tag goes."""
    start = state.bMarks[line] + state.tShift[line]
    if state.src.startswith("<!--", start):
        return html_block(state, line, end_line, silent)
    if state.is_code_block(line) or not _ONLY_TAGS.fullmatch(state.src, start, state.eMarks[line]):
        return False
    if not silent:
        token = state.push("tags", "", 0)
        token.map, token.content, state.line = [line, line + 1], state.src[start : state.eMarks[line]], line + 1
    return True


class _Reading:
    """Turns the tokens of one stretch into pieces."""

    def __init__(self, lines: Sequence[str], encoding: str) -> None:
        self._lines = lines
        is_plain = encoding == "utf-8" and all(map(str.isascii, lines))
        self._size: Callable[[str], int] = len if is_plain else lambda text: size_of(text, encoding)
        self.starts = [0, *accumulate(map(self._size, lines))]
        self.pieces: list[Piece] = []
        self.references: list[inline.Reference] = []

    def take(self, tokens: Sequence[Token]) -> None:
        in_body = False
        for index, token in enumerate(tokens):
            line = token.map[0] if token.map else 0
            match token.type:
                case "paragraph_open":
                    in_item = index > 0 and tokens[index - 1].type == "list_item_open"
                    self._prose("item" if in_item else "paragraph", tokens[index + 1].content, line)
                case "heading_open":
                    title = tokens[index + 1].content
                    self.references += inline.references(title, line)
                    self.pieces.append(Piece("heading", inline.gist(title), "", line, line, 0, 0, int(token.tag[1])))
                case "tbody_open" | "tbody_close":
                    in_body = token.nesting > 0
                case "tr_open" if in_body:
                    self._row(tokens, index, line)
                case "fence":
                    self._code(token.content, line + 1)
                case "code_block":
                    self._code(token.content, line)
                case "html_block":
                    self._comment(token.content, line)
                case "tags":
                    self.pieces.append(Piece("tag", token.content.strip(), "", line, line, 0, 0))

    def _prose(self, shape: Shape, content: str, line: int) -> None:
        if not _WORD.search(content) or content in _EMPTY_TASKS:
            return
        self.references += inline.references(content, line)
        # A line of nothing but other Unicode spaces is not blank to CommonMark.
        written = {number: own for number, part in enumerate(content.split("\n"), line) if (own := part.strip())}
        text, first = " ".join(written.values()), min(written)
        self._add(shape, text, inline.gist(text), first, max(written), len(written[first]))

    def _row(self, tokens: Sequence[Token], index: int, line: int) -> None:
        cells = []
        while tokens[index := index + 1].type != "tr_close":
            if tokens[index].type == "inline":
                cells.append(tokens[index].content)
        if _WORD.search(text := " | ".join(cells).strip()):
            self.references += inline.references(text, line)
            width = len(self._lines[line].lstrip("> \t").strip())
            self._add("row", text, " | ".join(map(inline.gist, cells)).strip(), line, line, width)

    def _code(self, content: str, first_line: int) -> None:
        for line, written in zip(range(first_line, len(self._lines)), content.split("\n"), strict=False):
            if _WORD.search(text := written.strip()):
                self._add("code", text, " ".join(text.split()), line, line, len(text))

    def _comment(self, content: str, line: int) -> None:
        comment, closing, after = content.partition("-->")
        last_line = min(line + (comment + closing).rstrip().count("\n"), len(self._lines) - 1)
        self.pieces.append(Piece("comment", (comment + closing).strip(), "", line, last_line, 0, 0))
        self._prose("paragraph", _LEADING_COMMENTS.sub("", after).strip(), last_line)

    def _add(self, shape: Shape, text: str, gist: str, line: int, last_line: int, width: int) -> None:
        """`width` is how many characters at the end of the first line are the block's own, and no marker."""
        first = self._lines[line].rstrip()
        start = self.starts[line] + self._size(first[: max(len(first) - width, 0)])
        end = self.starts[last_line] + self._size(self._lines[last_line].rstrip())
        self.pieces.append(Piece(shape, text, gist, line, last_line, start, end))
