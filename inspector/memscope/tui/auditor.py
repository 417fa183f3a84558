"""Audit on a thread and a database handle of its own, so that no key and no other pane waits for it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from memscope_store.errors import MemscopeError
from memscope_store.opening import Opened
from memscope_store.views.audit.report import Report, audit

_STEPS_PER_NOTICE = 1000


class Question(NamedTuple):
    as_of: int | None
    scope: str | None
    # The clock, where it is frozen.
    now: int | None
    # The log's last position, so that a write makes it another question.
    head: int


class Answer(NamedTuple):
    question: Question
    report: Report
    trouble: str | None = None


class _AbandonedError(Exception):
    """Nobody wants this audit any more."""


class Auditor:
    """Works on the latest question only, and calls `changed` from its thread as it gets on."""

    def __init__(self, opened: Opened, changed: Callable[[], object]) -> None:
        self._opened, self._changed = opened, changed
        self._wanted: Question | None = None
        self._lock = threading.Lock()
        self._working = False
        self.answer: Answer | None = None
        self.share_done = 0.0

    def ask(self, question: Question) -> None:
        with self._lock:
            self._wanted = question
            if not self._working and self._is_open():
                self._working = True
                threading.Thread(target=self._work, name="audit", daemon=True).start()

    def stop(self) -> None:
        self._wanted = None

    def _is_open(self) -> bool:
        return self._wanted is not None and (self.answer is None or self.answer.question != self._wanted)

    def _work(self) -> None:
        while True:
            with self._lock:
                self._working = self._is_open()
                if not (self._working and (question := self._wanted)):
                    return
            with suppress(_AbandonedError):
                self.answer = self._answered(question)
                self._changed()

    def _answered(self, question: Question) -> Answer:
        def progress(done: int, total: int) -> None:
            # A write is no reason to start again: a busy agent would keep the audit from ever ending.
            if self._wanted is None or self._wanted[:-1] != question[:-1]:
                raise _AbandonedError
            if done and done % _STEPS_PER_NOTICE == 0:
                self.share_done = done / total
                self._changed()

        self.share_done = 0.0
        try:
            with (
                self._opened.detached() as database,
                database.reading(question.as_of, question.scope, now=question.now) as lens,
            ):
                return Answer(question, audit(lens, progress))
        except MemscopeError as error:
            return Answer(question, Report((), ()), str(error))
