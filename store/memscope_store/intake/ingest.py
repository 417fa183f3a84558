"""Check every input, then write it all in batches. Running again after an interruption finishes the job."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.base.progress import Progress, unwatched
from memscope_store.database import Database
from memscope_store.formats.chats import message_list
from memscope_store.formats.records import TURN_FILE, Contents
from memscope_store.intake.erased_turns import without_erased
from memscope_store.intake.outside import Importer
from memscope_store.intake.rewinding import Rewinding
from memscope_store.intake.staging import Appended, Staging, identified
from memscope_store.intake.undated import is_piped, name_turns
from memscope_store.intake.versions import VersionImporter
from memscope_store.log.connection import explained
from memscope_store.model.state import DECISIONS, Decision
from memscope_store.model.turns import Turn
from memscope_store.turns.repeated_secrets import RepeatedSecrets
from memscope_store.write.topics import with_vectors
from memscope_store.write.writer import REUSED_ID, Writer

if TYPE_CHECKING:
    from memscope_store.model.extraction import ContextExtractor

# The stage of progress in which an extractor is at work. `report.tokens` is up to date at each step.
READING = "Reading"
# Long enough to spread the cost of a commit, short enough for other writers and for progress.
_BATCH_SECONDS = 0.75
# A commit rewrites every page that it touched, and in a large store those are many. So a long job commits less often.
_SECONDS_TO_A_LONGER_BATCH, _MOST_LENGTHS = 20, 4
_MOST_PROBLEMS = 100
_MOST_NAMED = 8

T = TypeVar("T")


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
    # Turns that had been stored, and that their own program has taken back since.
    undone: int = 0
    # What an extractor used, and the turns that it left to the rules.
    tokens: int = 0
    fell_back: int = 0
    problems: list[str] = field(default_factory=list)
    # What the readers passed over, a sentence for each format.
    passed_over: list[str] = field(default_factory=list)

    def count(self, decisions: list[Decision] | None) -> None:
        if decisions is None:
            self.duplicates += 1
            return
        self.turns += 1
        self.count_decisions(decisions)

    def count_decisions(self, decisions: list[Decision]) -> None:
        for decision in decisions:
            self.__dict__[decision.decision] += 1

    def add(self, later: "Report") -> None:
        """Reading a file again meets its old turns again, so those are not counted."""
        for name in ("turns", "skipped", "undone", "tokens", "fell_back", *DECISIONS):
            self.__dict__[name] += later.__dict__[name]


class Ingest:
    """Use `check` on the inputs, then `write`. `lenient` skips bad lines in other programs' formats only."""

    def __init__(
        self,
        *,
        skip_bad: bool = False,
        lenient: bool = False,
        progress: Progress = unwatched,
        extractor: "ContextExtractor | None" = None,
    ) -> None:
        self._extractor = extractor
        self.report = Report()
        self._skip_bad, self._lenient = skip_bad, lenient
        self._progress = progress
        self._staging = Staging()
        self._rewinding = Rewinding(self._staging)
        self._exported = Staging()
        self._files = 0
        self._notes: list[str] = []
        # By number, the files that have undated turns: the path, and whether only its end was read.
        self._undated: dict[int, tuple[str, bool]] = {}
        self._secrets = RepeatedSecrets()
        # Each outside file, with the first of its problems.
        self._passed_over: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._outside: list[tuple[Contents, str | None]] = []

    def close(self) -> None:
        self._staging.close()
        self._exported.close()

    def check(self, inputs: Iterable[Contents], existing: Database | None) -> None:
        with explained("the temporary folder"):
            for contents in inputs:
                problem = self._stage(contents)
                self._notes += contents.notes
                self._passed_over[(contents.format or TURN_FILE).name].update(contents.skipped)
                if contents.format:
                    self._outside.append((contents, problem))
                elif self._lenient and contents.skipped:
                    self._outside.append((replace(contents, format=TURN_FILE), None))
            self.report.passed_over = [_sentence(counts) for counts in self._passed_over.values() if counts]
            self.report.passed_over += self._notes
            if not self._staging.count:
                self._refuse_if_nothing_was_read()
                return
            if existing:
                with existing.connected() as connection:
                    reused = self._staging.drop_reused_ids(connection)
            else:
                reused = self._staging.drop_reused_ids(None)
        for place in reused:
            self._refuse(place, REUSED_ID, self._skip_bad)

    def write(self, database: Database) -> Report:
        problems = {contents.format.name: problem for contents, problem in self._outside if contents.format and problem}
        if self._exported.count:
            self._restore(database)
        noted = set()
        for contents, problem in self._outside:
            assert contents.format
            # The transcripts of a folder have one note between them.
            if contents.format in noted and not (contents.records or contents.format.forgets or contents.history):
                continue
            noted.add(contents.format)
            name = contents.format.name
            if first := problems.get(name):
                contents = _with_limit(contents, f"Some of it could not be read: {first}.")
            if counts := self._passed_over[name]:
                contents = _with_limit(contents, _sentence(counts))
            if contents.history:
                self._write_versions(database, contents)
                continue
            importer, fresh = Importer(contents, self._secrets), contents.records[contents.settled :]
            self._in_batches(database, fresh, importer.take, len(fresh))
            with database.writing() as writer:
                for decisions in importer.finish(writer, whole=problem is None):
                    self.report.count(decisions)
        self._compare_with(database)
        if self._extractor is None:
            self._in_batches(database, without_erased(database, self._staging), Writer.take, self._staging.count)
        else:
            self._one_by_one(database, self._extractor)
        return self.report

    def _restore(self, database: Database) -> None:
        """In one transaction: half of an export would have facts that its other half retires."""
        from memscope_store.intake.restoring import Restoring

        with database.writing() as writer:
            writer.spent, scopes = True, dict[str, Restoring]()
            for done, turn in enumerate(self._exported, 1):
                assert turn.exported
                if turn.scope not in scopes:
                    scopes[turn.scope] = Restoring(writer.log, turn.scope)
                decisions = scopes[turn.scope].take(turn.exported)
                if "claims" in turn.exported:
                    self.report.count(decisions)
                else:
                    self.report.count_decisions(decisions or [])
                if done % 2000 == 0:
                    writer.log.flush()
                    self._progress("Restoring", done, self._exported.count)

    def _compare_with(self, database: Database) -> None:
        """Settle which staged turns are new to the store, and which stored ones no longer count."""
        if not (self._undated or self._rewinding):
            return
        with database.writing() as writer:
            for file, (path, continues) in self._undated.items():
                name_turns(self._staging, file, path, writer.log.connection, continues=continues)
            undone, decisions = self._rewinding.settle(writer.log)
            # What it remembers of recent talk may be among them.
            writer.spent |= bool(undone)
        self.report.undone += undone
        self.report.count_decisions(decisions)
        self.report.duplicates += self._staging.passed_over

    def _one_by_one(self, database: Database, extractor: "ContextExtractor") -> None:
        """Each turn is committed before the next is read: it is that one's context, and a rerun need not pay for it."""
        from memscope_store.intake.extracting import extract

        for done, turn in enumerate(without_erased(database, self._staging)):
            self._progress(READING, done, self._staging.count)
            read = extract(database, extractor, turn)
            self.report.tokens += read.tokens
            with database.writing() as writer:
                decisions = writer.take(read.turn, read.failure)
            self.report.count(decisions)
            self.report.fell_back += read.fell_back
        if self._staging.count:
            self._progress(READING, self._staging.count, self._staging.count)

    def _refuse_if_nothing_was_read(self) -> None:
        """An empty store would say that the file holds nothing."""
        files = [contents for contents, _ in self._outside]
        if (
            files
            and self.report.passed_over
            and not (self._skip_bad or any(each.records or each.history for each in files))
        ):
            raise InputError(f"{files[0].path} has no message that could be read. {self.report.passed_over[0]}")

    def _write_versions(self, database: Database, contents: Contents) -> None:
        with database.writing() as writer:
            importer = VersionImporter(contents, writer)
        self._in_batches(database, importer.versions, importer.take, len(importer.versions))
        with database.writing() as writer:
            if decisions := importer.finish(writer):
                self.report.count(decisions)
        database.kept.outlines = importer.outlines

    def _stage(self, contents: Contents) -> str | None:
        """Returns the first problem that was skipped."""
        first, before = None, self._staging.count
        self._files += 1
        piped = is_piped(contents)
        for place, given in identified(contents.turns, secrets=self._secrets):
            if isinstance(turn := _completed(given), Turn):
                self._add(contents, turn, place, piped=piped)
                if self._staging.count % 2000 == 0:
                    self._progress("Checking", self._staging.count, None)
            else:
                self._refuse(place, str(turn), self._skip_bad or (self._lenient and bool(contents.format)))
                self._rewinding.note_damage(self._files)
                first = first or f"{place}: {mask(str(turn))}"
        if first and not (self._skip_bad or contents.records or self._staging.count > before or self._outside):
            raise InputError(first)
        return first

    def _add(self, contents: Contents, turn: Turn, place: str, *, piped: bool) -> None:
        if turn.exported:
            self._exported.add(turn, place)
        elif contents.format and contents.format.name != message_list.FORMAT.name:
            self._staging.add(turn, place)
            self._rewinding.note(self._files, contents.format, turn)
        elif turn.named or turn.at is not None:
            self._staging.add(turn, place)
        elif piped:
            self._staging.add(turn._replace(identity=None, formerly=(), former_id=None), place)
        else:
            self._staging.add(turn, place, self._files)
            self._undated[self._files] = contents.path, isinstance(contents.turns, Appended)

    def _refuse(self, place: str, cause: str, skip: bool) -> None:
        # The cause may quote the line.
        problem = f"{place}: {mask(cause)}"
        if not skip:
            raise InputError(problem)
        self.report.skipped += 1
        if len(self.report.problems) < _MOST_PROBLEMS:
            self.report.problems.append(problem)

    def _in_batches(
        self, database: Database, items: Iterable[T], take: Callable[[Writer, T], list[Decision] | None], total: int
    ) -> None:
        remaining, done, began = iter(items), 0, monotonic()
        for first in remaining:
            with database.writing() as writer:
                lengths = min(1 + (monotonic() - began) // _SECONDS_TO_A_LONGER_BATCH, _MOST_LENGTHS)
                deadline = monotonic() + lengths * _BATCH_SECONDS
                for item in chain([first], remaining):
                    self.report.count(take(writer, item))
                    done += 1
                    if monotonic() > deadline:
                        break
            self._progress("Loading" if writer.log.is_draft else "Storing", done, total)


def _with_limit(contents: Contents, limit: str) -> Contents:
    assert contents.format
    return replace(contents, format=replace(contents.format, limits=(limit, *contents.format.limits)))


def _sentence(skipped: Counter[str]) -> str:
    named = [f"{mask(what)} ({count:,})" for what, count in skipped.most_common(_MOST_NAMED)]
    rest = [f"{len(skipped) - _MOST_NAMED:,} more kinds"] * (len(skipped) > _MOST_NAMED)
    return f"Not read: {'; '.join(named + rest)}."


def _completed(turn: Turn | InputError) -> Turn | InputError:
    try:
        return with_vectors(turn) if isinstance(turn, Turn) else turn
    except InputError as error:
        return error


def ingest(
    database: Database,
    inputs: Iterable[Contents],
    *,
    skip_bad: bool = False,
    extractor: "ContextExtractor | None" = None,
) -> Report:
    with closing(Ingest(skip_bad=skip_bad, extractor=extractor)) as job:
        job.check(inputs, database)
        return job.write(database)
