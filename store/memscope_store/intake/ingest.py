"""Check every input, then write it all in batches. Running again after an interruption finishes the job."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from time import monotonic
from typing import TypeVar

from memscope_store.database import Database
from memscope_store.errors import InputError
from memscope_store.formats.records import Contents
from memscope_store.intake.outside import Importer
from memscope_store.intake.staging import Staging
from memscope_store.intake.writer import REUSED_ID, Writer
from memscope_store.log.connection import explained
from memscope_store.model.state import Decision
from memscope_store.model.turns import Turn

# Long enough to spread the cost of a commit, short enough for other writers and for progress.
_BATCH_SECONDS = 0.75
_MOST_PROBLEMS = 100

T = TypeVar("T")
# The stage, how much of it is done, and its total if known.
Progress = Callable[[str, int, int | None], None]


@dataclass
class Report:
    """`turns` counts those that were added."""

    turns: int = 0
    duplicates: int = 0
    skipped: int = 0
    accepted: int = 0
    gated: int = 0
    superseded: int = 0
    pruned: int = 0
    problems: list[str] = field(default_factory=list)

    def count(self, decisions: list[Decision] | None) -> None:
        if decisions is None:
            self.duplicates += 1
            return
        self.turns += 1
        for decision in decisions:
            self.__dict__[decision.decision] += 1


class Ingest:
    """Use `check` on the inputs, then `write`."""

    def __init__(self, *, skip_bad: bool = False, progress: Progress | None = None) -> None:
        self.report = Report()
        self._skip_bad = skip_bad
        self._progress = progress or (lambda stage, done, total: None)
        self._staging = Staging()
        self._stores: list[Contents] = []

    def close(self) -> None:
        self._staging.close()

    def check(self, inputs: Iterable[Contents], existing: Database | None) -> None:
        with explained("the temporary folder"):
            for contents in inputs:
                if contents.format:
                    self._stores.append(contents)
                self._stage(contents)
            if existing:
                with existing.connected() as connection:
                    reused = self._staging.drop_reused_ids(connection)
            else:
                reused = self._staging.drop_reused_ids(None)
        for place in reused:
            self._refuse(place, REUSED_ID)

    def write(self, database: Database) -> Report:
        for contents in self._stores:
            importer = Importer(contents)
            self._in_batches(database, contents.records, importer.take, len(contents.records))
            with database.writing() as writer:
                for decisions in importer.finish(writer):
                    self.report.count(decisions)
        self._in_batches(database, self._staging, Writer.take, self._staging.count)
        return self.report

    def _stage(self, contents: Contents) -> None:
        equal_before: Counter[bytes] = Counter()
        for place, turn in contents.turns:
            if isinstance(turn, Turn):
                self._staging.add(turn, place, equal_before)
                if self._staging.count % 2000 == 0:
                    self._progress("Checking", self._staging.count, None)
            else:
                self._refuse(place, str(turn))

    def _refuse(self, place: str, cause: str) -> None:
        if not self._skip_bad:
            raise InputError(f"{place}: {cause}")
        self.report.skipped += 1
        if len(self.report.problems) < _MOST_PROBLEMS:
            self.report.problems.append(f"{place}: {cause}")

    def _in_batches(
        self, database: Database, items: Iterable[T], take: Callable[[Writer, T], list[Decision] | None], total: int
    ) -> None:
        remaining, done = iter(items), 0
        for first in remaining:
            with database.writing() as writer:
                deadline = monotonic() + _BATCH_SECONDS
                for item in chain([first], remaining):
                    self.report.count(take(writer, item))
                    done += 1
                    if monotonic() > deadline:
                        break
            self._progress("Storing", done, total)


def ingest(database: Database, inputs: Iterable[Contents], *, skip_bad: bool = False) -> Report:
    with closing(Ingest(skip_bad=skip_bad)) as job:
        job.check(inputs, database)
        return job.write(database)
