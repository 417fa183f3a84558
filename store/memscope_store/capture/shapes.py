"""A log or a document that was pasted with nothing to mark it, told from typed words by its shape."""

import re
from bisect import bisect_right

from memscope_store.capture.own_words import Span, foreign_spans, is_machine_line
from memscope_store.capture.sentences import own_sentences

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t\r]*\n))*+")
_VOICE = re.compile(r"\b(?:I|i|[Ww]e|[Mm]y|[Oo]ur|me|us|[Pp]lease|[Aa]lways|[Nn]ever|[Dd]on['’]?t|[Dd]o not)\b")
_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]) ")
# Headings, bold lead-ins, links, tables, citations of a line, and prose that was wrapped by a program.
_TYPESET = re.compile(r"(?m)^ *#{1,6} |^\W{0,6}\*\*|\]\(|^ *\||\w\.[a-z]{1,4}:\d|\w\n[ \xa0]{2,}[a-z]")
_OUTPUT = re.compile(r"(?:(?<!\S)[\w.-]++=\S++ ){2}|[│┃├└╭╰⎿⏺✓✔✗❌]|\[\d\d?:\d\d(?: [AP]M)?\]")
_LABEL = re.compile(r"(?i)(?:^|(?<=\s))(?:(user|human)|assistant|ai|bot|system|tool):(?:\s+|$)")
_BARE_ROLE = re.compile(r"(?i)\W*(?:(?:role|author|sender)\W+)?(?:user|human|assistant|system|tool)\W*")
# In characters: the longest remark beside a paste, and the longest turn that is typed for all its layout or its voice.
_REMARK, _TYPESET_TURN, _IMPERSONAL_TURN = 300, 400, 1000
_LINES_OF_A_LISTING, _WORDS_OF_A_SCRAP = 6, 2
_STOPS = tuple(".?!。？！।؟")


def typed_sentences(text: str) -> list[Span]:
    """Those of the author's own sentences that lie in no paste."""
    sentences = [span for span in _under_users_label(text) if not _BARE_ROLE.fullmatch(text, *span)]
    if len(text) < _REMARK and "\n" not in text and not _is_a_listing(text):
        return sentences
    unmarked = _unmarked(text)
    listings = [found.span() for found in _PARAGRAPH.finditer(unmarked) if _is_a_listing(found[0])]
    # Output has blank lines of its own, so all between two listings is taken for more of it.
    first, last = (listings[0][0], listings[-1][1]) if listings else (0, 0)
    # So is a scrap after the last, such as "Node.js v22.1.0".
    if listings and len(text[last:].split()) <= _WORDS_OF_A_SCRAP:
        last = len(text)
    prose = [span for span in sentences if not first <= span[0] < last]
    if _is_a_document(unmarked, prose):
        prose = []
    return sorted({*prose, *_remarks(text, sentences)})


def _unmarked(text: str) -> str:
    """A fence or a wrapper says where its paste ends, so it is blanked. The text keeps its length."""
    parts, position = [], 0
    for start, end in sorted(foreign_spans(text)):
        if end > position:
            parts += [text[position:start], "\n" * (end - max(start, position))]
            position = end
    return "".join(parts) + text[position:]


def _is_a_listing(paragraph: str) -> bool:
    lines = [line for line in paragraph.splitlines() if not _ITEM.match(line)]
    unspoken = [line for line in lines if not _VOICE.search(line) and not line.rstrip().endswith(_STOPS)]
    is_output = any(map(is_machine_line, lines)) and len(lines) > 2
    is_bare = len(unspoken) >= _LINES_OF_A_LISTING and 2 * len(unspoken) > len(lines)
    is_a_remark = len(lines) < 2 and _VOICE.search(paragraph)
    return is_output or is_bare or bool(_OUTPUT.search(paragraph) and not is_a_remark)


def _is_a_document(text: str, prose: list[Span]) -> bool:
    """People who write at length speak of themselves, or give orders, and do not typeset."""
    size = sum(end - start for start, end in prose)
    if size < _REMARK or len(text) < _TYPESET_TURN:
        return False
    voiced = sum(bool(_VOICE.search(text, *span)) for span in prose) / len(prose)
    if _TYPESET.search(text):
        return voiced < 0.5
    # A voice is heard only in English.
    return size > _IMPERSONAL_TURN and voiced < 0.25 and " the " in text


def _remarks(text: str, sentences: list[Span]) -> list[Span]:
    """What the author says in a short first or last line."""
    ends = text.find("\n"), text.rstrip().rfind("\n")
    if ends[1] < 0:
        return []
    opening = [span for span in sentences if span[1] <= ends[0] < _REMARK]
    closing = [span for span in sentences if span[0] > ends[1] > len(text) - _REMARK]
    spoken = [span for span in opening + closing if _VOICE.search(text, *span) and not _OUTPUT.search(text, *span)]
    return [span for span in spoken if not _TYPESET.search(text, *span)]


def _under_users_label(text: str) -> list[Span]:
    """In talk that was flattened to "user: … assistant: …", a label is no word, and only the user's part is theirs."""
    sentences, labels = list(own_sentences(text)), list(_LABEL.finditer(text)) if ":" in text else []
    if not labels or (text[: labels[0].start()].strip() and len({bool(label[1]) for label in labels}) < 2):
        return sentences
    if not any(label[1] for label in labels):
        # A gateway's notice, and then perhaps the user's message.
        notice = _PARAGRAPH.match(text, labels[-1].start())
        return [span for span in sentences if notice and span[0] >= notice.end()]
    starts = [label.start() for label in labels]
    parts = []
    for start, end in sentences:
        for n in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            left = max(start, labels[n].end()) if n >= 0 else start
            words = text[left : min([end, *starts[n + 1 : n + 2]])].rstrip()
            if words and (n < 0 or labels[n][1]):
                parts.append((left, left + len(words)))
    return parts
