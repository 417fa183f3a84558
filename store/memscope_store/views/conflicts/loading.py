"""Which Markdown files an agent has in its context at once."""

from collections import defaultdict

from memscope_store.base import times
from memscope_store.formats.markdown.projects import Project, find_project
from memscope_store.formats.markdown.shared_context import loaded_together
from memscope_store.views.conflicts.lines import file_of
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.lens import HOLDS, Lens
from memscope_store.views.markdown import MARKDOWN, opened_path
from memscope_store.views.standing import standings

_FILES = f"""
SELECT DISTINCT json_extract(o.detail, '$.origin.file') FROM versions v JOIN observations o ON o.id = v.observation
WHERE {HOLDS} AND o.variant LIKE '{MARKDOWN}:%' AND
"""


class Loading:
    def __init__(self, lens: Lens) -> None:
        path, is_past = opened_path(lens), lens.as_of is not None and lens.as_of < times.now()
        # None where today's files say nothing of what the lens shows.
        self.project: Project | None = find_project(path) if path and not is_past else None
        # Without the files, their names still tell most of it.
        rows = (
            []
            if self.project
            else [each[:1] for each in standings(lens).values()] or lens.rows(_FILES + lens.in_scope("v"))
        )
        names = {name: frozenset([name]) for (name,) in rows if name}
        self._occasions: dict[str, set[object]] = defaultdict(set)
        for number, group in enumerate(self.project.loaded_together if self.project else loaded_together(names, {})):
            for name in group:
                self._occasions[name].add(number)

    @classmethod
    def of(cls, lens: Lens) -> "Loading":
        if cls not in lens.worked_out:
            lens.worked_out[cls] = cls(lens)
        found: Loading = lens.worked_out[cls]
        return found

    def occasions(self, memory: Memory) -> set[object]:
        """When an agent has its file. Two files load together if they share one."""
        return self._occasions.get(file_of(memory)) or {file_of(memory)}
