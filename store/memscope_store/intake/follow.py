"""The flight recorder: keep importing files as they change."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from memscope_store.base.errors import MemscopeError
from memscope_store.database import Database
from memscope_store.formats.records import Contents
from memscope_store.intake.feeds import AnyFeed
from memscope_store.intake.ingest import Ingest, Report, ingest
from memscope_store.intake.staging import identified

if TYPE_CHECKING:
    from memscope_store.model.extraction import ContextExtractor

Added = Callable[[Report], None]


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
            notice(f"{feed.source} can be read again.")
        # A file that is read again has the same bad lines again.
        report.problems = [problem for problem in report.problems if problem not in told]
        report.skipped, report.passed_over = len(report.problems), []
        told.update(report.problems)
        if report.turns or report.skipped:
            added(report)

    for _ in feeds[0].wakeups(stop):
        for feed in feeds:
            catch_up(feed)
    # What was written just before the stop.
    for feed in feeds:
        feed.release()
        catch_up(feed)
        feed.release()


def follow_stream(
    database: Database, contents: Contents, added: Added, *, extractor: "ContextExtractor | None" = None
) -> None:
    """Store each turn of a pipe as it arrives, until the pipe ends."""
    added(ingest(database, [replace(contents, turns=())]))
    for turn in identified(contents.as_they_come or contents.turns):
        added(ingest(database, [Contents(contents.path, turns=[turn])], skip_bad=True, extractor=extractor))
