"""Slow reads, on a thread and a database handle of their own, so that no key and no other pane waits for them."""

import threading
from collections.abc import Callable
from time import monotonic, sleep
from typing import Generic, NamedTuple, TypeVar

from memscope.tui.loader import Loader
from memscope.tui.session import Cursor
from memscope_store.base.errors import MemscopeError
from memscope_store.base.progress import Progress
from memscope_store.views.lens import Lens
from memscope_store.views.overview import tip

T = TypeVar("T")
_NOTICE_SECONDS = 0.25
# A quick answer is waited for, so that a replay does not flicker through "working".
_GRACE_SECONDS = 0.04
# Busy Python on this thread makes a frame wait for the interpreter at every row that it fetches. So unhurried work
# rests for this long from each frame on, once it has had its first moment.
_REST_SECONDS = 0.15
_MOMENT_SECONDS = 0.02


class Question(NamedTuple):
    as_of: int | None
    scope: str | None
    # The clock, where it is frozen.
    now: int | None
    # So that a write makes it another question.
    tip: bytes | None


class Answer(NamedTuple, Generic[T]):
    question: Question
    result: T | None
    trouble: str | None = None


class _AbandonedError(Exception):
    """Nobody wants this answer any more."""


class Background(Generic[T]):
    """Works on the latest question only, and calls `changed` from its thread as it gets on.

    `unhurried` work is never waited for, gives way to the screen, and says only once that it is taking a while.
    Work that is `reusable` on other days is finished though the cursor moves on.
    """

    def __init__(
        self,
        loader: Loader,
        work: Callable[[Lens, Progress], T],
        changed: Callable[[], object],
        *,
        unhurried: bool = False,
        reusable: bool = False,
    ) -> None:
        self._loader, self._work, self._changed, self._unhurried = loader, work, changed, unhurried
        self._reusable = reusable
        self.is_slow = False
        self._rest_until = 0.0
        self._wanted: Question | None = None
        self._answer: Answer[T] | None = None
        self._lock = threading.Lock()
        self._resting = threading.Event()
        self._resting.set()
        self._share_done = 0.0

    def answer(self, cursor: Cursor, lens: Lens) -> Answer[T] | None:
        """An answer from before the last write may stay up meanwhile; one for another day or scope may not."""
        question = Question(cursor.as_of, cursor.scope, self._loader.now(cursor), tip(lens))
        self._rest_until = monotonic() + _REST_SECONDS
        with self._lock:
            fresh, self._wanted = question != self._wanted, question
            if self._resting.is_set() and self._is_open():
                self._resting.clear()
                threading.Thread(target=self._run, name="background", daemon=True).start()
        if fresh and not self._unhurried:
            self._resting.wait(_GRACE_SECONDS)
        return found if (found := self._answer) and found.question[:-1] == question[:-1] else None

    @property
    def last_answer(self) -> Answer[T] | None:
        """To whichever question."""
        return self._answer

    def busy(self, doing: str) -> str:
        """Empty once the latest question is answered."""
        if not self._is_open():
            return ""
        return f"{doing}… {self._share_done:.0%}" if self._share_done else f"{doing}…"

    def stop(self) -> None:
        self._wanted = None

    def _is_open(self) -> bool:
        return self._wanted is not None and (self._answer is None or self._answer.question != self._wanted)

    def _run(self) -> None:
        while True:
            with self._lock:
                if not (self._is_open() and (question := self._wanted)):
                    self._resting.set()
                    return
            try:
                self._answer = self._answered(question)
            except _AbandonedError:
                continue
            except Exception as error:
                # A thread that died would leave "working" up for ever.
                self._answer = Answer(question, None, self._loader.note_fault(error))
            self.is_slow = False
            self._changed()

    def _answered(self, question: Question) -> Answer[T]:
        began = monotonic()
        due, self._share_done = began + _NOTICE_SECONDS, 0.0

        def progress(stage: str, done: int, total: int | None) -> None:
            nonlocal due
            if self._unhurried and (now := monotonic()) > began + _MOMENT_SECONDS and now < self._rest_until:
                sleep(self._rest_until - now)
            # A write is no reason to start again: a busy agent would keep the work from ever ending.
            if (wanted := self._wanted) is None or (wanted[:-1] != question[:-1] and not self._reusable):
                raise _AbandonedError
            if monotonic() > due and not (self._unhurried and self.is_slow):
                due, self._share_done, self.is_slow = monotonic() + _NOTICE_SECONDS, done / (total or 1), True
                self._changed()

        try:
            with (
                self._loader.opened.detached() as database,
                database.viewing(question.as_of, question.scope, now=question.now) as lens,
            ):
                return Answer(question, self._work(lens, progress))
        except MemscopeError as error:
            return Answer(question, None, str(error))
