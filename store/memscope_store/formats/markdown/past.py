"""A project's files as they stood at any time. Settings and symlinks are taken as they are today."""

from bisect import bisect_right
from functools import cached_property, lru_cache

from memscope_store.base import times
from memscope_store.formats.markdown.agents.reach import Reach
from memscope_store.formats.markdown.projects import Project
from memscope_store.formats.markdown.steps import Logs, logs_of, story
from memscope_store.formats.records import plausible

_KEPT = 8


class Past:
    def __init__(self, project: Project, logs: Logs | None = None) -> None:
        self.project, self._logs = project, logs
        self._after = lru_cache(_KEPT)(self._reach_after)

    def reach(self, as_of: int | None) -> Reach:
        if as_of is None or as_of >= times.now():
            return self.project.reach
        return self._after(bisect_right(self._versions, as_of, key=lambda version: version[0]))

    @cached_property
    def _versions(self) -> list[tuple[int, str, bytes | None]]:
        found, clock = [], 0
        for step, saved, _ in story(self.project, self._logs or logs_of(self.project)):
            for at, name in sorted(((saved or {}).get(name, step.at), name) for name in step.files):
                # Like the log's clock, this never goes back.
                found.append((clock := max(plausible(at) or 0, clock), name, step.files[name]))
        return found

    def _reach_after(self, count: int) -> Reach:
        latest = {name: data for _, name, data in self._versions[:count]}
        return self.project.reach_of({name: data for name, data in latest.items() if data is not None})
