"""Which Markdown files the agents in use are given, at the cursor."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from memscope_store.base import times
from memscope_store.formats.markdown.agents.planning import Files
from memscope_store.formats.markdown.agents.reach import Reach
from memscope_store.formats.markdown.agents.settings import Setup
from memscope_store.formats.markdown.agents.telling import Telling
from memscope_store.formats.markdown.past import Past
from memscope_store.formats.markdown.projects import Project, find_project
from memscope_store.views.lens import HOLDS, Lens
from memscope_store.views.markdown import MARKDOWN, opened_path

_FILES = f"""
SELECT DISTINCT json_extract(o.detail, '$.origin.file') FROM versions v JOIN observations o ON o.id = v.observation
WHERE {HOLDS} AND o.variant LIKE '{MARKDOWN}:%' AND
"""


class Loading:
    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        if not lens.kept.markdown and (path := opened_path(lens)) and (found := find_project(path)):
            lens.kept.markdown = Past(found)
        self.past: Past | None = lens.kept.markdown
        is_past = lens.as_of is not None and lens.as_of < times.now()
        # None where today's files say nothing of what the lens shows.
        self.project: Project | None = self.past.project if self.past and not is_past else None

    @classmethod
    def of(cls, lens: Lens) -> "Loading":
        if cls not in lens.worked_out:
            lens.worked_out[cls] = cls(lens)
        found: Loading = lens.worked_out[cls]
        return found

    @cached_property
    def reach(self) -> Reach:
        if self.past:
            return self.past.reach(self._lens.as_of)
        # Of an ingested copy only the names are known, which still tell most of it.
        names = {name: name for (name,) in self._lens.rows(_FILES + self._lens.in_scope("v")) if name}
        return Reach(Files(Setup(Path("/")), dict.fromkeys(names, b""), names))

    def is_unseen(self, file: str, line: int) -> bool:
        return self.reach.unloaded(file, line) is not None

    def occasions(self, file: str) -> set[object]:
        """When an agent has this file. Two files load together if they share one."""
        return self._occasions.get(file) or {file}

    @cached_property
    def _occasions(self) -> dict[str, set[object]]:
        found: dict[str, set[object]] = defaultdict(set)
        for number, group in enumerate(self.reach.together):
            for name in group:
                found[name].add(number)
        return found


def tokens_given(lens: Lens) -> int:
    """About how many tokens the main agent in use is given at the project's root."""
    return Telling(Loading.of(lens).reach).tokens
