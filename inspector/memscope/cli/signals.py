"""Leaving in the middle of a slow read, with the terminal restored and no temporary file left behind."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import typer

# A quicker load leaves the keys that are typed ahead to the inspector.
_PATIENCE_SECONDS = 0.3
_POLL_SECONDS = 0.03
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Interrupted(KeyboardInterrupt):
    """Python dies of a plain one that crossed an exec(), as in an import, even if it is caught later."""


def _interrupt(*_: object) -> None:
    raise _Interrupted


@contextmanager
def tidying_on_signals() -> Iterator[None]:
    """A signal that would end the program where it stands still ends it, but only once the block has unwound."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:
            _interrupt()

    may_handle = threading.current_thread() is threading.main_thread()
    taken = [number for number in _ENDINGS if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def quitting_on_q() -> Iterator[None]:
    """For the wait before the inspector is there to take keys."""
    if sys.platform == "win32" or not (sys.stdin.isatty() and sys.stdout.isatty()):
        yield
        return
    loaded, asked = threading.Event(), threading.Event()
    listener = threading.Thread(target=_listen, args=(loaded, asked), name="keys", daemon=True)
    usual = signal.signal(signal.SIGINT, _interrupt)
    try:
        with tidying_on_signals():
            listener.start()
            try:
                yield
            finally:
                loaded.set()
                listener.join()
    except BaseException:
        # SQLite reports an interruption inside one of its callbacks as an error of its own.
        if not asked.is_set():
            raise
    finally:
        signal.signal(signal.SIGINT, usual)
    if asked.is_set():
        raise typer.Exit


def _listen(loaded: threading.Event, asked: threading.Event) -> None:
    if loaded.wait(_PATIENCE_SECONDS):
        return
    import select
    import termios
    import tty

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal, termios.TCSANOW)
    try:
        while not (loaded.is_set() or asked.is_set()):
            if select.select([terminal], [], [], _POLL_SECONDS)[0] and b"q" in os.read(terminal, 1024):
                asked.set()
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, before)
    if asked.is_set():
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
