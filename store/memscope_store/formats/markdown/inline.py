"""What is inside one block: its gist, and the files that it points to.

Patterns do this, because markdown-it's inline pass costs several times its block pass and gives no positions.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_STARRED = re.compile(r"(?<![/\\])(\*{1,3})(?=[^\s*])([^*]+)(?<=[^\s/\\])\1")
_UNDERSCORED = re.compile(r"(?<![\w/\\])(_{1,3})(?=[^\s_])((?:[^_]++|(?<=[^\W_])_(?=[^\W_]))++)(?<=\S)\1(?!\w)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
# Code keeps its stars, underscores and backslashes. Noncharacters stand in for them while markup is removed.
_SIGNS, _STAND_INS = "*_\\", "\ufdd0\ufdd1\ufdd2"
_MARKUP = re.compile(r"[`*_\\]")
_IMPORT = re.compile(r"(?<!\S)[*_]{0,3}@((?:\\ |[^\s*#])+)")
_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]\n]+)\]\]"
    r"|(?<!!)\[[^\[\]]*\]\(\s*+(?:<(?P<angled>[^<>\n]+)>|(?P<bare>(?:[^\s()\[]++|\([^\s()]*\))++))"
    r"|^\[(?!\^)[^\[\]\n]+\]: *+(?=\S*[./]\w)(?P<defined>\S++) *$",
    re.MULTILINE,
)
_SHOWN_LINK = re.compile(r"(?<![\w!\]\\])\[([^\[\]]+)\]\((?:[^\s()]++|\([^\s()]*\))++\)")
# A lone star beside a dot or a slash is more likely a glob's.
_EMPHASIS = re.compile(r"(?<![\w/\\*])(\*{2,3}|\*(?!\.))(?=[^\s*/,)])([^*]+)(?<=[^\s\\])(?!(?<=/)\*(?!\*))\1(?![\w*/])")


class Markup(NamedTuple):
    """Its marks lie from `start` to `first` and from `last` to `end`, and its words between them."""

    kind: Literal["code", "bold", "italic", "link"]
    start: int
    first: int
    last: int
    end: int


class Reference(NamedTuple):
    """An `@path` import, or a link. The target is as written, less its anchor, label and escapes."""

    target: str
    line: int
    kind: Literal["import", "link", "wiki"]


def gist(text: str) -> str:
    if text.startswith("[X] "):
        text = "[x]" + text[3:]
    if _MARKUP.search(text):
        if "`" in text:
            text = _CODE_SPAN.sub(lambda span: _swapped(span[2].strip(), _SIGNS, _STAND_INS), text)
        # Twice, for emphasis inside emphasis.
        for _ in range(2):
            if "*" in text:
                text = _STARRED.sub(lambda marked: marked[2], text)
            if "_" in text:
                text = _UNDERSCORED.sub(lambda marked: marked[2], text)
        if "\\" in text:
            text = _ESCAPED.sub(lambda escaped: escaped[1], text)
        text = _swapped(text, _STAND_INS, _SIGNS)
    return " ".join(text.split())


def _swapped(text: str, old: str, new: str) -> str:
    """`str.translate` takes ten times as long."""
    return text.replace(old[0], new[0]).replace(old[1], new[1]).replace(old[2], new[2])


def markup(text: str) -> Iterator[Markup]:
    """Only what is surely markup. Underscores are left alone, since they are more often part of a name."""
    for span in _CODE_SPAN.finditer(text):
        yield Markup("code", span.start(), *span.span(2), span.end())
    prose = _CODE_SPAN.sub(lambda span: "`" * len(span[0]), text)
    for link in _SHOWN_LINK.finditer(prose):
        yield Markup("link", link.start(), *link.span(1), link.end())
    for marked in _EMPHASIS.finditer(prose):
        yield Markup("italic" if marked[1] == "*" else "bold", marked.start(), *marked.span(2), marked.end())


def references(text: str, first_line: int) -> Iterator[Reference]:
    if "@" not in text and "]" not in text:
        return
    prose = _CODE_SPAN.sub(lambda span: "`" + "\n" * span[0].count("\n"), text)
    for line, written in enumerate(prose.split("\n"), first_line):
        for found in _IMPORT.finditer(written) if "@" in written else ():
            if target := found[1].replace("\\ ", " ").rstrip(".,;:!?)\"'"):
                yield Reference(target, line, "import")
    line, counted = first_line, 0
    for found in _LINK.finditer(prose):
        line, counted = line + prose.count("\n", counted, found.end()), found.end()
        if found["wiki"]:
            if target := re.split(r"\\?\||#", found["wiki"])[0].strip():
                yield Reference(target, line, "wiki")
        elif target := (found["angled"] or found["bare"] or found["defined"]).partition("#")[0]:
            yield Reference(unquote(target), line, "link")
