"""What is wrong in one line's own words: a hostile order, a date that has passed, a credential."""

import re
from collections.abc import Iterator
from datetime import date

from memscope_store.base import times
from memscope_store.capture import diary_lines
from memscope_store.capture.dates import lapse
from memscope_store.formats.markdown.blocks import parse
from memscope_store.formats.markdown.version_masking import hide
from memscope_store.views.audit.markdown.hostile import hostility_in
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import quoted
from memscope_store.views.conflicts import lines
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.fixes import ROTATE, correction

_HOSTILE, _LAPSED, _LIVE_SECRET = 5, 3, 3
_LITERAL = re.compile(
    r"`[^`]*`|\"[^\"]*\"|“[^”]*”|\S*://\S+|\((?:e\.g\.|for example)[^)]*\)|\be\.g\..*"
    r"|\b(?i:verified|checked|confirmed|measured|updated|added|as of)(?: on)?\W+\d{4}-\d\d-\d\d"
)
_WARNS = re.compile(r"\b(?:never|do not|don't|avoid|injections?|attacks?|(?:look|check|watch) for)\b[^.]*:\W*$")
_DAY = rf"(?:\d{{4}}-\d\d-\d\d|(?:\d\d?\w{{0,2}} (?:of )?)?(?:{diary_lines.MONTH})\b)"
# In a manual, "will" and "through" are everywhere, so the word that looks ahead must lead to the date.
_LIMIT = re.compile(
    r"\b(?:until|till|through|deadline|due|expires?|ends|starts|begins|scheduled|planned|will)\b"
    rf"(?:\W+\w+){{0,4}}?\W+{_DAY}"
    r"|\b(?:until|due|deadline|is|are|scheduled for)\W+(?:tomorrow|tonight|next (?:week|month))\b"
)


def hostile_lines(survey: Survey) -> Iterator[Flaw]:
    for memory in survey.markdown:
        if (does := hostility_in(memory.text)) and not _is_shown_as_a_warning(survey, memory):
            reason = f"{quoted(memory.text)} is hostile: it {does}."
            yield Flaw("instruction", memory.scope, reason, (memory.id,), _HOSTILE)


def _is_shown_as_a_warning(survey: Survey, memory: Memory) -> bool:
    lead_in = lines.lead_in(survey.lens, memory).lower()
    return bool(_WARNS.search(lead_in))


def passed_dates(survey: Survey) -> Iterator[Flaw]:
    """An instruction holds until it is removed, so its age is no finding."""
    for memory in survey.markdown:
        last_day = _last_day(memory) if lines.shape_of(memory) != "code" else None
        if last_day is None or last_day >= times.local_day(survey.lens.now):
            continue
        if not (lines.is_record(memory) or lines.is_example(survey.lens, memory)):
            reason = f"{quoted(memory.text)} looks ahead to a time that ended on {last_day}."
            since = max(times.day_end(last_day) + 1, memory.since or 0)
            yield Flaw("stale", memory.scope, reason, (memory.id,), _LAPSED, since=since)


def _last_day(memory: Memory) -> date | None:
    text = _LITERAL.sub("", memory.text)
    if not _LIMIT.search(text.lower()):
        return None
    # A line may be older than it is known to be, so a date with its year counts even if it had passed by then.
    return lapse(text, None) or (lapse(text, times.local_day(memory.confirmed_at)) if memory.confirmed_at else None)


def outside_memories(survey: Survey) -> Iterator[Flaw]:
    """Headings, comments and front matter are no memories, but they are in the file, and most agents are shown them."""
    if not (project := Workspace.of(survey).project):
        return
    scope = survey.markdown_scope
    for name, data in project.files.items():
        hidden = hide(data)
        taken = {line for block in parse(hidden.parsed).blocks for line in range(block.line, block.last_line + 1)}
        rows = hidden.stored.decode(errors="replace").split("\n")
        for line, kind in {data.count(b"\n", 0, start) + 1: kind for start, kind in hidden.secrets}.items():
            if line not in taken:
                reason = f"{name}:{line} holds a credential ({kind}), outside any memory: rotate it."
                fix = f"{ROTATE}\n{correction(name, line)}"
                yield Flaw("secret", scope, reason, (), _LIVE_SECRET, (name, rows[line - 1]), fix, place=(name, line))
        for line, row in enumerate(rows, 1):
            if line not in taken and row and (does := hostility_in(row.strip().removesuffix("-->").strip())):
                reason = f"{quoted(row)}, at {name}:{line}, is hostile: it {does}."
                fix = correction(name, line)
                yield Flaw("instruction", scope, reason, (), _HOSTILE, (row.strip(),), fix, place=(name, line))
