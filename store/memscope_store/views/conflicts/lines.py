"""Where a memory stands in its file, and what its surroundings make of it."""

import re
from functools import lru_cache
from itertools import takewhile

from memscope_store.base.words import stem
from memscope_store.capture import diary_lines
from memscope_store.capture.english.lists import forms
from memscope_store.formats.markdown.projects import is_diary
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.lens import Lens

_DATE = rf"\d{{4}}-\d\d-\d\d|\b(?:{diary_lines.MONTH})\.? (?:\d\d?,? )?\d{{4}}\b"
_RECORD_HEADING = re.compile(
    r"\b(?:change ?log|(?:version|release|change|revision|session) (?:history|log)|what's new|release notes$"
    r"|(?:recent|latest) (?:changes|updates|work|fixes)|completed|achievements"
    r"|^done|^history$|^removed|^v?\d+\.\d+\.\d+)\b"
)
_DATED = re.compile(_DATE)
_ARCHIVE = re.compile(r"(?:^|/)[._]?archived?s?/", re.IGNORECASE)
_PAST = re.compile(r"^\W*(?:\w+ed|built|wrote|made|ran|split|found|new)\b|\b(?:was|were|had|did)\b")
_PRESENT = re.compile(r"\b(?:is|are|lives?|uses?|runs?|see|always|never|must)\b")
_RECORD_LINE = re.compile(rf"\W{{0,4}}(?:{_DATE}|x\] |done\b\W{{0,3}}:)|~~")
_EXAMPLE = re.compile(
    r"^\W*(?:\w+ ){0,2}(?:examples?|samples?|templates?)\b(?!/)|\bexamples?\W*$|\b(?:e\.g\.|for instance|like this)\W*$"
    r"|^\W*(?:bad|good|wrong|incorrect|correct|before|after|anti-?patterns?)\W*$"
)
# Under these a line means what it would mean anywhere.
_GENERAL = frozenset(
    map(
        stem,
        forms(
            "a about agent agents always and architecture background basics best claude code coding common context"
            " conventions core critical current decisions details development environment essential facts for general"
            " guide guidelines habits important information instructions key md memory misc my notes of other our"
            " overview practices preferences principles project quick reference reminders repo repository rules setup"
            " stack standards style summary tech technical technology the this tips tooling tools user workflow"
        ),
    )
)
_WORD = re.compile(r"[^\W\d_]\w*|(?<=\w )\d+")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_NUMBER = re.compile(r"[\s>]*\d+(?:[.)]|$)")
_LABEL = re.compile(r"[^#].*(?:[:?]|\*\*)|\*\*[^*]+\*\* \(.*\)|\w+(?: \w+)?(?: \(.*\))?")
_FIELD = re.compile(r"\W*\w+(?: \w+)?\W*:\W*")
_MOST_ROWS = 200
# From before its line starts, to its first byte.
_ROW = """
SELECT substr(CAST(t.body AS BLOB), max(o.start - 80, 0) + 1, min(o.start, 80) + 1)
FROM observations o JOIN sources t ON t.id = o.source WHERE o.id = :id
"""
_BEFORE = """
SELECT substr(CAST(t.body AS BLOB), max(o.start - 8000, 0) + 1, min(o.start, 8000))
FROM observations o JOIN sources t ON t.id = o.source WHERE o.id = :id
"""


def file_of(memory: Memory) -> str:
    return str(memory.detail.get("origin", {}).get("file", ""))


def line_of(memory: Memory) -> int:
    return int(memory.detail.get("origin", {}).get("line", 0))


def place_of(memory: Memory) -> str:
    return f"{file_of(memory)}:{line_of(memory)}"


def shape_of(memory: Memory) -> str:
    return str(memory.detail.get("markdown", {}).get("shape", ""))


def headings_of(memory: Memory) -> tuple[str, ...]:
    return tuple(memory.detail.get("markdown", {}).get("headings", ()))


def is_in_a_skill(memory: Memory) -> bool:
    """Many are written elsewhere, about any project, so a name in one is the project's own only by chance."""
    return "/skills/" in f"/{file_of(memory)}"


def is_prose(memory: Memory) -> bool:
    return shape_of(memory) in ("item", "paragraph")


def is_record(memory: Memory) -> bool:
    """It tells what happened, in a diary or a changelog, and nothing later makes it untrue."""
    return is_history(memory) or bool(_dates_in(headings_of(memory)))


def is_history(memory: Memory) -> bool:
    """As `is_record`, but a date in a heading does not excuse a line that tells how things are."""
    text, headings = memory.text.lower(), headings_of(memory)
    if _is_record_section(file_of(memory), headings) or _RECORD_LINE.match(text):
        return True
    if not (dates := _dates_in(headings)):
        return False
    is_in_a_log = min(dates) < 3
    return bool(_PAST.search(text)) or (is_in_a_log and not _PRESENT.search(text))


@lru_cache(maxsize=1024)
def _dates_in(headings: tuple[str, ...]) -> list[int]:
    """Where its date starts, for each heading that has one."""
    return [date.start() for heading in headings if (date := _DATED.search(heading.lower()))]


@lru_cache(maxsize=1024)
def _is_record_section(file: str, headings: tuple[str, ...]) -> bool:
    return (
        is_diary(file)
        or bool(_ARCHIVE.search(file))
        or any(_RECORD_HEADING.search(heading.lower()) for heading in headings)
    )


def is_example(lens: Lens, memory: Memory, *, by_heading: bool = True) -> bool:
    headings = headings_of(memory)[-2:] if by_heading else ()
    return any(_EXAMPLE.search(above.lower()[-200:]) for above in (*headings, lead_in(lens, memory)))


def lead_in(lens: Lens, memory: Memory) -> str:
    """The item that it is nested in, or the line that announces its list or its code."""
    key = "lead-in", memory.observation
    if key not in lens.worked_out:
        lens.worked_out[key] = _lead_in(_rows_down_to(lens, memory), shape_of(memory))
    return str(lens.worked_out[key])


def column_of(lens: Lens, memory: Memory, offset: int) -> str:
    """What heads the column of a table's row, at that place in its text."""
    if shape_of(memory) != "row":
        return ""
    *_, header = "", *takewhile(lambda row: "|" in row, reversed(_rows_down_to(lens, memory)))
    return "".join(header.strip().strip("|").split("|")[memory.text.count(" | ", 0, offset) :][:1]).strip()


def _rows_down_to(lens: Lens, memory: Memory) -> list[str]:
    """As the file is today, since a label may be put above an old line. Without the file, as when it was written."""
    from memscope_store.views.loading import Loading

    if (key := ("rows", name := file_of(memory))) not in lens.worked_out:
        project = Loading.of(lens).project
        data = project.files.get(name, b"") if project else b""
        lens.worked_out[key] = [] if b"\0" in data else [row.decode(errors="replace") for row in data.splitlines()]
    if 0 < (line := line_of(memory)) <= len(rows := lens.worked_out[key]):
        return list(rows[max(line - _MOST_ROWS, 0) : line])
    return bytes(lens.scalar(_BEFORE, id=memory.observation) or b"").decode(errors="replace").split("\n")


def is_numbered(lens: Lens, memory: Memory) -> bool:
    row = (lens.scalar(_ROW, id=memory.observation) or b"").decode(errors="replace").rpartition("\n")[2]
    return shape_of(memory) == "item" and bool(_NUMBER.match(row))


def _lead_in(lines: list[str], shape: str) -> str:
    above, depth = (line.rstrip() for line in reversed(lines[:-1]) if line.strip()), _indent(lines[-1])
    inner = ""
    if shape == "code":
        next((line for line in above if line.lstrip().startswith(("```", "~~~"))), None)
        return next(above, "").strip()
    for line in (line for line in above if not line.lstrip().startswith("<")):
        if shape == "item" and _ITEM.match(line) and _indent(line) < depth:
            inner, depth = f"{_ITEM.sub('', line, count=1)} {inner}".strip(), _indent(line)
            # "Parameters:" does not say whose they are. The item above it does.
            if not (depth and _FIELD.fullmatch(inner)) or _EXAMPLE.search(inner.lower()):
                return inner
        elif shape != "item" or not (_ITEM.match(line) or _indent(line)):
            return inner or (line if _LABEL.fullmatch(line) else "")
    return inner


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def setting_of(lens: Lens, memory: Memory) -> frozenset[str]:
    """The words above it that may narrow what it is about, as "Staging" does "The port is 8080"."""
    headings = headings_of(memory)
    # Of several headings, the first is the title of the file.
    above = " ".join((*(headings[1:] or headings), lead_in(lens, memory)))
    return _stems(above) - _stems(memory.text) - _GENERAL


def _stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in _WORD.findall(text.lower()))
