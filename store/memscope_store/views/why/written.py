"""In a transcript, words that our rules would refuse are in the agent's memory all the same if it wrote them there."""

import re
from dataclasses import replace

from memscope_store.base.quoting import python_string
from memscope_store.base.words import query_terms, terms
from memscope_store.formats.chats.memory_writes import WRITTEN_TO, is_memory_file
from memscope_store.model.answers import Explanation, Source
from memscope_store.views.lens import Lens
from memscope_store.views.sources import source_by_id
from memscope_store.views.why.history import day
from memscope_store.views.why.lines import turns_with

WRITTEN = "written"
_MOST_OF_IT = 0.65
_LONGEST_READ = 200_000
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")


def as_written(lens: Lens, found: Explanation) -> Explanation:
    """Unchanged, unless the session wrote the answer's line to a memory file."""
    own = found.turning_point.receipt if found.turning_point else None
    ids = {*turns_with(lens, found.line), *([own.source] if own else [])}
    turns = list(filter(None, (source_by_id(lens, source) for source in sorted(ids))))
    writes = ((turn, _line_with(found.line, turn)) for turn in turns if _file_of(turn))
    write, line = next(((turn, line) for turn, line in writes if line), (None, ""))
    if write is None:
        return found
    sayers = [turn for turn in turns if turn.id < write.id and _line_with(line, turn)]
    told = [f"The agent wrote it to {_file_of(write)}{_on(write)}. Open that file to see if it is still there."]
    found = replace(found, verdict=WRITTEN, line=line, cause=None, ground="", history=tuple(told))
    tool = next((turn for turn in sayers if turn.role == "tool"), None)
    if tool is None or any(turn.role == "user" for turn in sayers):
        return found if found.only_near else replace(found, ground="The agent wrote it to its memory.")
    found = replace(found, history=(f"It is in what {tool.speaker or 'a tool'} returned{_on(tool)}.", *told))
    if found.only_near:
        return found
    fix = f"# If it is still there and wrong, delete it from {python_string(_file_of(write))}."
    return replace(found, cause="tool", ground="It came from tool output, and later sessions can load it.", fix=fix)


def without_repeats(explanations: list[Explanation]) -> list[Explanation]:
    """A tool's result and the write that it led to are one story."""
    first = {each.line: each for each in reversed(explanations)}
    return [each for each in explanations if each.verdict != WRITTEN or first[each.line] is each]


def _file_of(turn: Source) -> str:
    speaker = turn.speaker or ""
    is_write = turn.role == "system" and speaker.startswith(WRITTEN_TO)
    return path if is_write and is_memory_file(path := speaker.removeprefix(WRITTEN_TO)) else ""


def _line_with(text: str, turn: Source) -> str:
    wanted, lines = query_terms(text).keys(), turn.body[:_LONGEST_READ].decode(errors="ignore").splitlines()
    line = max(lines, key=lambda each: len(wanted & terms(each)), default="")
    return _MARKER.sub("", line) if wanted and len(wanted & terms(line)) >= _MOST_OF_IT * len(wanted) else ""


def _on(turn: Source) -> str:
    return f" on {day(turn.at)}" if turn.at else ""
