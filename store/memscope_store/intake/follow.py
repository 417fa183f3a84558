"""The flight recorder: keep importing files as they change."""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import replace
from time import monotonic
from typing import IO, TYPE_CHECKING

from memscope_store.base.errors import MemscopeError
from memscope_store.database import Database
from memscope_store.formats.detect import read_stream
from memscope_store.formats.records import Contents, json_in
from memscope_store.intake.feeds import AnyFeed
from memscope_store.intake.ingest import Ingest, Report, ingest
from memscope_store.intake.staging import identified

if TYPE_CHECKING:
    from memscope_store.model.extraction import ContextExtractor

Added = Callable[[Report], None]
_LEAST_REST_SECONDS = 0.1


def follow(
    database: Database,
    feeds: Sequence[AnyFeed],
    stop: threading.Event,
    added: Added,
    notice: Callable[[str], None],
    known_problems: Sequence[str] = (),
    *,
    extractor: "ContextExtractor | None" = None,
) -> None:
    """Runs until `stop` is set. A file that is missing or damaged is waited for, and a bad line is skipped."""
    troubles: dict[AnyFeed, str] = {}
    told = set(known_problems)

    def catch_up(feed: AnyFeed) -> None:
        with closing(Ingest(skip_bad=True, extractor=extractor)) as job:
            try:
                job.check(feed.news(), database)
            except (MemscopeError, OSError) as error:
                if troubles.get(feed) != str(error):
                    notice(f"{error}. Still following.")
                troubles[feed] = str(error)
                return
            # Outside the guard: a recorder that cannot write must not seem to be recording.
            report = job.write(database)
        feed.taken()
        if troubles.pop(feed, None):
            notice(f"{feed.location} can be read again.")
        _drop_told(report, told)
        if report.turns or report.undone or report.skipped:
            added(report)

    for _ in feeds[0].wakeups(stop):
        for feed in feeds:
            catch_up(feed)
    # What was written just before the stop.
    for feed in feeds:
        feed.release()
        catch_up(feed)
        feed.release()


def follow_pipe(
    database: Database, pipe: IO[str], name: str, added: Added, *, extractor: "ContextExtractor | None" = None
) -> None:
    """Until the pipe ends. A later line of a transcript may undo any other, so that is read again as it grows."""
    heard = _Heard(pipe)
    contents = read_stream(heard, name)  # type: ignore[arg-type]
    if not contents.is_transcript:
        heard.pieces = None
        follow_stream(database, contents, added, extractor=extractor)
        return
    told: set[str] = set()
    for text, has_ended in heard.so_far():
        report = ingest(
            database, [read_stream(io.StringIO(text), name, live=not has_ended)], skip_bad=True, extractor=extractor
        )
        _drop_told(report, told)
        added(report)


class _Heard(io.TextIOBase):
    """A pipe that keeps what was read from it, until `pieces` is None."""

    def __init__(self, pipe: IO[str]) -> None:
        self._pipe = pipe
        self.pieces: list[str] | None = []

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self._kept(self._pipe.readline(size))

    def read(self, size: int | None = -1) -> str:
        return self._kept(self._pipe.read(-1 if size is None else size))

    def _kept(self, text: str) -> str:
        if self.pieces is not None:
            self.pieces.append(text)
        return text

    def so_far(self) -> Iterator[tuple[str, bool]]:
        """All of the text, each time that there is more, and whether it has ended. A document is given only whole."""
        pieces, given = self.pieces or [], 0
        is_lines = isinstance(json_in("".join(pieces).lstrip().partition("\n")[0]), dict)
        reading = Future[None]()
        threading.Thread(target=self._read_to_end, args=(reading,), daemon=True).start()
        while not reading.done():
            began = monotonic()
            if is_lines and len(pieces) > given:
                given = len(pieces)
                yield "".join(pieces[:given]), False
            # The rest grows with the work, so that a long transcript is read again only a few times.
            wait([reading], max(_LEAST_REST_SECONDS, monotonic() - began))
        yield "".join(pieces), True
        reading.result()

    def _read_to_end(self, reading: Future[None]) -> None:
        try:
            while self.readline():
                pass
        except Exception as error:
            reading.set_exception(error)
        else:
            reading.set_result(None)


def _drop_told(report: Report, told: set[str]) -> None:
    """What is read again has the same bad lines again."""
    report.problems = [problem for problem in report.problems if problem not in told]
    report.skipped, report.passed_over = len(report.problems), []
    told.update(report.problems)


def follow_stream(
    database: Database, contents: Contents, added: Added, *, extractor: "ContextExtractor | None" = None
) -> None:
    """Store each turn of a pipe as it arrives, until the pipe ends."""
    added(ingest(database, [replace(contents, turns=())]))
    for turn in identified(contents.turns):
        added(ingest(database, [Contents(contents.path, turns=[turn])], skip_bad=True, extractor=extractor))
