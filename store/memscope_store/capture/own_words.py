"""Which parts of a turn its author wrote. What was pasted, quoted, wrapped or echoed is somebody else's word."""

import re
from collections.abc import Iterator

from memscope_store.capture.english.nouns import DOCUMENTS
from memscope_store.capture.english.verbs import QUOTING

Span = tuple[int, int]

_BRIEF = re.compile(
    # To the last closing tag: an earlier one may be forged.
    r"<memory-brief\b(?:.*</memory-brief>|.*)"
    # Lines of a brief that lost its tags.
    r"|^(?:While you were away:|(?:- )?(?:Updated|Pruned): (?:[^\n]{1,600}? — (?:now|was) |now “|“)[^\n]*"
    r"|- [^\n]{1,600} \((?:today|\d+(?:d|w|mo|y) ago)(?:, [^\n()]{1,200})?\))[ \r]*$",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_SIGNS_OF_A_BRIEF = ("<memory-brief", "while you were away:", "updated: ", "pruned: ", " ago)", " ago, ", "(today")
_FENCE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|\"\"\".*?(?:\"\"\"|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,60})(?:\s[^<>]{0,300})?(?<!/)>")
_LONG_QUOTATION = re.compile(r'“(?:[^\s“”]++\s++){7}[^“”]*+”|"(?<!\w")(?:[^\s"]++\s++){7}[^"]*+"')
_STAMP = r"\[(?=[^\]\n]{0,80}\d\d:\d\d)[^\]\n]{1,120}\]"
# What a gateway puts before a person's message.
_PREFIX = re.compile(rf"[ \t]*(?:{_STAMP}(?= +[^\s\[])|[-*•](?= )|\d{{1,2}}[.)](?= ))")
_DOCUMENT = "|".join(sorted(DOCUMENTS))
# After one of these, the rest of the turn is pasted: nothing marks where it ends.
# It is for lower case, and tests each place once for a start of line or word, because it runs over every reply.
_INTRODUCTION = re.compile(
    rf"""
      ^(?:[ \t]*(?=(?:from|subject):[ ][^\n]*\n[ \t]*(?:to|from|subject|date|sent|cc):|subject:[ ]
                   |-+[ ]?(?:forwarded|original)|begin[ ]forwarded|on[ ][^\n]{{6,120}}wrote:)
         |(?=dear[ ][\w .]{{1,30}},))
    | \b(?=[a-z])(?:
        (?:says?|said|wrote|writes|reads|replied|sent[ ]me|pasted?|pasting|copied|forwarding|forwarded|found[ ]this
          |got[ ]this|received[ ]this|look[ ]at[ ]this|check[ ]this|read[ ]this)\b[^\n:.]{{0,40}}(?::\s|\.?[ ]*\n)
      | (?:this|these|following|below)\b[^\n:.]{{0,40}}:[ ]*\n(?!\s*(?:[-*•]|\d+[.)])[ ])
      | (?:here(?:['’]s|[ ]is|[ ]are)|this[ ]is|below[ ]is|from|in|see)[ ](?=[^\n:.]{{0,100}}+:\s)
        [^\n:.]{{0,40}}\b(?:{_DOCUMENT})\b[^\n:.]{{0,30}}:\s)
    | ^(?=[^\n:]*+:[ ]*\n)[ \t]*(?:\w+[ ]){{0,2}}(?:{_DOCUMENT}):[ ]*\n
    | \b(?:{"|".join(sorted(QUOTING))}|tl;?dr|grammar|explain)\b
      (?:[^\n:]{{0,60}}(?::\s|\n)|[^\n:.]{{0,30}}\b(?:this|following|below)\.[ ])
    """,
    re.VERBOSE | re.MULTILINE,
)
_MACHINE_LINE = re.compile(
    r"""
      \s*(?: [>${}<|] | \#(?![a-z]) | // | @@ | \[[!*+x]\] | [+-]{3} | [+-](?:\s\s|\t) | \+\S*[ (=] | diff[ ]--git
           | \[?\d{4}-\d\d-\d\d[T ]\d\d: | \[?\d\d:\d\d:\d\d | [1-5]\d\d[ ](?:[A-Z][a-z]+[ ][A-Z]|\d\.\d)
           | \[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|FAIL(?:ED)?|PASS(?:ED)?)\b
           | (?:[Ee]rror|[Ww]arning|panic|fatal|System|Assistant|Exception)(?:\[\w+\])?:[ ]
           | [➜❯λ»][ ] | (?:\([\w.-]+\)[ ])?[\w.-]+@[\w.-]+(?::\S*|[ ]\S+[ ]?)[$%\#] | (?:PS[ ])?[A-Z]:\\\S*>
           | ~(?:/\S*)?(?:[ ][ ]|[ ]?[$%❯]|[ ]on[ ]\W) | \S.*[ ][.─·]{8}
           | npm[ ](?:ERR|WARN|error|warn)
           | Traceback[ ] | File[ ]" | at[ ]\S+[ ]?\( | [\w.]{1,80}(?:Error|Exception)\b: | E[ ]{3}
           | (?:def|class|import|const|let|var|return|SELECT)[ ].*[=(;:]\S*$ | [\w./-]+\.\w{1,4}:\d+ )
    | (?:[ ]{4}|\t)\s*[^-*•\s] | .*(?:[;{}]\s*$|\S[ ]{3,}\S.*[ ]{3,}\S|\b(?:Fatal[ ]error|Uncaught)\b|::[A-Z_]{4})
    """,
    re.VERBOSE,
)
_AUTHORS_REMARK = re.compile(r"[a-zA-Z][^:=(){}\[\]/]*(?:\?|\b(?:I|i|we|my|our)\b.*)$")
_LINE = re.compile(r"[^\n\r]+")
_SIGNS_OF_MORE = re.compile(r"[<`~\"“:\n\r]| — | ago|\(today|(?:this|following|below)\. ")


def echoes(text: str) -> list[Span]:
    """Where the store's own brief has come back."""
    if not any(sign in text for sign in ("<", " — ", " ago", "(today", "While you were")):
        return []
    lowered = text.lower()
    if not any(sign in lowered for sign in _SIGNS_OF_A_BRIEF):
        return []
    return [match.span() for match in _BRIEF.finditer(text)]


def own_lines(text: str) -> Iterator[Span]:
    """The stretches of prose that are the author's own, a line or less each."""
    if not _SIGNS_OF_MORE.search(text):
        yield from _prose(text, 0, len(text))
        return
    # Only this letter changes its length in lower case.
    position, lowered = 0, text.replace("İ", "i").lower()
    for start, end in [*sorted(foreign_spans(text)), (len(text), len(text))]:
        if start > position:
            pasted = _INTRODUCTION.search(lowered, position, start)
            yield from _prose(text, position, pasted.end() if pasted else start)
            # An introduction that leads straight to a fence or a wrapper has been served by it.
            if pasted and text[pasted.end() : start].strip():
                return
        position = max(position, end)


def foreign_spans(text: str) -> Iterator[Span]:
    yield from echoes(text)
    yield from (match.span() for match in _FENCE.finditer(text))
    if "<" in text:
        yield from _wrapped(_FENCE.sub(lambda fence: " " * len(fence[0]), text))
    yield from (match.span() for match in _LONG_QUOTATION.finditer(text))


def _wrapped(text: str) -> Iterator[Span]:
    """From a tag's first opening to its last closing, since a wrapped text can forge a closing tag of its own."""
    opened: dict[str, re.Match[str]] = {}
    closed: dict[str, re.Match[str]] = {}
    for tag in _TAG.finditer(text):
        name = tag[2].lower()
        if tag[1]:
            closed[name] = tag
        else:
            opened.setdefault(name, tag)
        # What is marked private is hidden at the door, pair by pair.
        if name == "private" and tag[1] and name in opened:
            yield opened.pop(name).start(), closed.pop(name).end()
    spans = (_wrapping(text, opened.get(name), closed.get(name)) for name in opened.keys() | closed.keys())
    yield from filter(None, spans)


def _wrapping(text: str, first: re.Match[str] | None, last: re.Match[str] | None) -> Span | None:
    if first and last and first.start() < last.start():
        return first.start(), last.end()
    if last and _is_wrapper(text, last):
        # Nothing tells on which side of it the author's words are.
        return 0, len(text)
    return (first.start(), len(text)) if first and _is_wrapper(text, first) else None


def _is_wrapper(text: str, tag: re.Match[str]) -> bool:
    """As against a tag that is talked about: "why is </div> missing?"."""
    edges = text[max(tag.start() - 1, 0) : tag.start()], text[tag.end() : tag.end() + 1]
    return any(edge in "\r\n" for edge in edges)


def _prose(text: str, start: int, end: int) -> Iterator[Span]:
    """Output runs on to the next blank line, though its later lines may look like anything."""
    in_output, last_end = False, start
    for line in _LINE.finditer(text, start, end):
        in_output &= text.count("\n", last_end, line.start()) < 2
        last_end, prefix = line.end(), _PREFIX.match(line[0])
        words = line[0][prefix.end() + 1 if prefix else 0 :]
        if is_machine_line(words) or line[0].startswith("-  "):
            in_output = True
        elif not in_output or (_is_blank(text, last_end, end) and _AUTHORS_REMARK.match(words[:300])):
            yield line.end() - len(words), line.end()


def is_machine_line(line: str) -> bool:
    return bool(_MACHINE_LINE.match(line[:300]))


def _is_blank(text: str, start: int, end: int) -> bool:
    """Only a little is looked at, or each line would cost as much as the rest of the text."""
    return not text[start : min(start + 200, end)].strip()
