"""What `memscope ingest` reads, and how it follows and reports."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import IO

from memscope.cli.output import say
from memscope.render import marks
from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location, Server, is_same_file
from memscope_store.base.text_files import as_text, open_text
from memscope_store.database import Database
from memscope_store.formats.detect import read_stream
from memscope_store.formats.records import Contents
from memscope_store.formats.tables.sensor_table import read_table
from memscope_store.intake.feeds import feed_for
from memscope_store.intake.follow import follow, follow_pipe
from memscope_store.intake.ingest import Report
from memscope_store.model.extraction import ContextExtractor


class Inputs:
    def __init__(
        self,
        store: Path,
        files: list[Location],
        vectors: Location | None,
        slot: str | None,
        scope: str | None,
        live: bool,
    ) -> None:
        self._slot, self._scope, self._live = slot, scope, live
        # A table that is followed is read again and again.
        self._say_once = cache(say)
        piped = [str(file) == "-" for file in files]
        from_server = all(isinstance(file, Server) for file in files) or isinstance(vectors, Server)
        if scope is not None and slot is None and not from_server:
            raise InputError("--scope goes with --slot or a URL; turns and outside files name their own scopes")
        if live and any(piped) and (len(files) > 1 or slot is not None):
            raise InputError("--follow takes stdin only by itself, and only as JSON lines")
        # A named pipe that is followed may never end, so it cannot be read whole first.
        self._fifo = files[0] if live and slot is None and len(files) == 1 and _is_fifo(files[0]) else None
        if any(is_same_file(file, store) for file in files):
            raise InputError(f"{store} is named both as the store and as an input; the store comes first")
        table = None if slot is None else self._table
        self._feeds = [
            None if is_piped or self._fifo else feed_for(file, vectors, scope, live=live, table=table)
            for file, is_piped in zip(files, piped, strict=True)
        ]

    def first(self) -> Iterator[Contents]:
        for feed in self._feeds:
            if feed:
                yield from feed.news()
            elif not self._live:
                yield self._stdin()

    def follow(self, database: Database, total: Report, extractor: ContextExtractor | None = None) -> None:
        """Call once the first pass is stored. Adds to `total` until Ctrl+C, or the end of stdin."""

        def added(report: Report) -> None:
            total.add(report)
            say_problems(report)
            if (report.turns or report.undone) and feeds:
                say(f"{datetime.now():%H:%M:%S}  {summary(report, duplicates=False)}")

        if not (feeds := [feed for feed in self._feeds if feed]):
            with suppress(KeyboardInterrupt):
                follow_pipe(database, self._pipe(), str(self._fifo or "stdin"), added, extractor=extractor)
            return
        for feed in feeds:
            feed.taken()
        with _until_interrupted() as stop:
            say(f"{summary(total)} Following {', '.join(str(feed.location) for feed in feeds)}; Ctrl+C stops.")
            follow(database, feeds, stop, added, say, total.problems, extractor=extractor)

    def _pipe(self) -> IO[str]:
        if self._fifo:
            return open_text(Path(str(self._fifo)))
        # A thread may still wait on it at the exit, and must not hold the lock of Python's own buffer then.
        return as_text(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))

    def _stdin(self) -> Contents:
        return (read_stream if self._slot is None else self._table)(as_text(sys.stdin.buffer), "stdin")

    def _table(self, file: IO[str], name: str) -> Contents:
        return read_table(file, self._slot or "", self._scope, name, self._say_once)


def _is_fifo(source: Location) -> bool:
    return isinstance(source, Path) and source.is_fifo()


@contextmanager
def _until_interrupted() -> Iterator[threading.Event]:
    """The first signal lets the import in hand finish. A second one ends the program as usual."""
    stop = threading.Event()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def interrupted(*_: object) -> None:
        restore()
        # From another thread, because this one may have been interrupted while it held the event's lock.
        threading.Thread(target=stop.set).start()

    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    for number in before:
        signal.signal(number, interrupted)
    try:
        yield stop
    finally:
        restore()


def say_problems(report: Report) -> None:
    for sentence in report.passed_over:
        say(sentence)
    for problem in report.problems:
        say(f"Skipped {problem}")
    if report.skipped > len(report.problems):
        say(f"Skipped {report.skipped - len(report.problems):,} more.")


def summary(report: Report, *, duplicates: bool = True) -> str:
    sentences = [
        f"Added {marks.count(report.turns, 'turn')}: {report.accepted:,} accepted, {report.gated:,} gated, "
        f"{report.superseded:,} superseded, {report.pruned:,} pruned."
    ]
    if report.undone:
        sentences.append(f"Took back {marks.count(report.undone, 'rewound turn')}.")
    if duplicates and report.duplicates:
        sentences.append(f"{report.duplicates:,} already stored.")
    if report.skipped:
        sentences.append(f"{report.skipped:,} skipped.")
    if report.tokens:
        sentences.append(f"The model used {marks.count(report.tokens, 'token')}.")
    if report.tokens or report.fell_back:
        sentences.append(f"{marks.count(report.fell_back, 'turn')} fell back on the rules.")
    return " ".join(sentences)
