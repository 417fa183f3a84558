"""A real program on a pseudo-terminal, timed from a key to the bytes that show its effect."""

import codecs
import os
import pty
import re
import select
import signal
import subprocess
import termios
from collections.abc import Callable, Mapping
from contextlib import suppress
from time import perf_counter
from typing import Self

from bench.running import Command, MeasureError, peak_megabytes

COLUMNS, ROWS = 120, 40
LEFT, RIGHT, HOME, END = "\x1b[D", "\x1b[C", "\x1b[H", "\x1b[F"
PAGE_DOWN, PAGE_UP, ENTER, CLEAR_LINE = "\x1b[6~", "\x1b[5~", "\r", "\x15"

Test = Callable[[str], object]
_PATIENCE_SECONDS = 60
# Output is only noted until it has paused for this long, so that reading the screen takes no core from the program.
_PAUSE_SECONDS = 0.03
_PIECE = re.compile(
    r"\x1b\[(?:(\d+);(\d+))?H|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)|(\r?\n)|\r|([^\x1b\r\n]+)"
)


class Grid:
    """The text on screen. Textual only moves the cursor and writes, and these stores hold no wide characters."""

    def __init__(self) -> None:
        self._lines, self._row, self._column, self._pending = [" " * COLUMNS] * ROWS, 0, 0, ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    def feed(self, data: bytes) -> None:
        stream, position = self._pending + self._decoder.decode(data), 0
        while piece := _PIECE.match(stream, position):
            position = piece.end()
            row, column, newline, text = piece.groups()
            if text:
                line, start = self._lines[self._row], self._column
                self._column += len(text)
                self._lines[self._row] = (line[:start] + text + line[self._column :])[:COLUMNS]
            elif newline:
                self._row, self._column = min(self._row + 1, ROWS - 1), 0
            elif piece[0].startswith("\x1b[") and piece[0].endswith("H"):
                self._row, self._column = min(int(row or 1), ROWS) - 1, int(column or 1) - 1
        self._pending = stream[position:]


class Terminal:
    def __init__(self, command: Command, environment: Mapping[str, str]) -> None:
        self.grid, self._last_key = Grid(), "the start"
        self._master, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
        self.started = perf_counter()
        self._process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, start_new_session=True
        )
        os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # With whatever it started, which would otherwise slow the next launch.
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._master)

    @property
    def megabytes(self) -> float:
        return peak_megabytes(self._process.pid)

    def press(self, key: str, *tests: Test) -> list[float]:
        """The seconds until each test holds of the screen."""
        before = self.settle()
        if any(test(before) for test in tests):
            raise MeasureError(f"the screen showed the effect of {key!r} before it was pressed:\n{before}")
        self._last_key, start = key, perf_counter()
        os.write(self._master, key.encode())
        return self.wait(start, *tests)

    def wait(self, start: float, *tests: Test) -> list[float]:
        """The seconds from `start` until each test first holds of the screen."""
        seen: dict[int, float] = {}
        while len(seen) < len(tests):
            if perf_counter() - start > _PATIENCE_SECONDS:
                raise MeasureError(f"after {self._last_key!r} the screen never showed its effect:\n{self.grid.text}")
            for at, data in self._burst(_PAUSE_SECONDS):
                self.grid.feed(data)
                seen |= {n: at - start for n, test in enumerate(tests) if n not in seen and test(self.grid.text)}
        return [seen[n] for n in range(len(tests))]

    def settle(self, quiet: float = _PAUSE_SECONDS) -> str:
        for _, data in self._burst(quiet):
            self.grid.feed(data)
        return self.grid.text

    def _burst(self, quiet: float) -> list[tuple[float, bytes]]:
        chunks: list[tuple[float, bytes]] = []
        while select.select([self._master], [], [], quiet)[0] and len(chunks) < 10_000:
            try:
                chunks.append((perf_counter(), os.read(self._master, 2**16)))
            except OSError:
                self.grid.feed(b"".join(data for _, data in chunks))
                raise MeasureError(f"the program ended:\n{self.grid.text.strip()}") from None
        return chunks
