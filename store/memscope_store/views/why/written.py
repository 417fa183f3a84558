"""In a transcript, words that our rules would refuse are in the agent's memory all the same if it wrote them there."""

import re
from dataclasses import replace

from memscope_store.base.quoting import python_string
from memscope_store.base.words import query_terms, terms
from memscope_store.formats.chats.memory_writes import WRITTEN_TO, is_memory_file
from memscope_store.model.answers import Explanation, Source
from memscope_store.views.lens import Lens
from memscope_store.views.search.fact_search import Search
from memscope_store.views.sources import source_by_id
from memscope_store.views.why.line_wording import ending
from memscope_store.views.why.wording import day

WRITTEN = "written"
_MOST_OF_IT = 0.65
_LONGEST_READ = 200_000
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")


def as_written(lens: Lens, refused: Explanation, statement: str) -> Explanation | None:
    """None unless the session wrote the statement to a memory file."""
    lens = lens.within(refused.scope)
    own = refused.turning_point.receipt if refused.turning_point else None
    ids = {*Search(lens, statement).sources(), *([own.source] if own else [])}
    turns = list(filter(None, (source_by_id(lens, source) for source in sorted(ids))))
    writes = [(turn, _line_with(statement, turn)) for turn in turns if _file_of(turn)]
    if not (found := [(turn, line) for turn, line in writes if line or (own and turn.id == own.source)]):
        return None
    write, line = found[0]
    if not line:
        return replace(refused, verdict=WRITTEN, cause=None, only_near=True, summary=_only_near(write))
    sayers = [turn for turn in turns if turn.id < write.id and _line_with(line, turn)]
    tool = next((turn for turn in sayers if turn.role == "tool"), None)
    summary = f"The agent wrote it to {_file_of(write)}{_on(write)}: {ending(line)}"
    if tool is None or any(turn.role == "user" for turn in sayers):
        return replace(
            refused, verdict=WRITTEN, cause=None, summary=f"{summary} Open that file to see if it is still there."
        )
    summary += f" It came from what {tool.speaker or 'a tool'} returned{_on(tool)}, and later sessions can load it."
    fix = f"# If it is still there and wrong, delete it from {python_string(_file_of(write))}."
    return replace(refused, verdict=WRITTEN, cause="tool", summary=summary, fix=fix)


def without_repeats(explanations: list[Explanation]) -> list[Explanation]:
    """A tool's result and the write that it led to are one story."""
    first = {each.summary: each for each in reversed(explanations)}
    return [each for each in explanations if each.verdict != WRITTEN or first[each.summary] is each]


def _only_near(write: Source) -> str:
    return f"Nothing here says that. The nearest in words is what the agent wrote to {_file_of(write)}{_on(write)}."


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
