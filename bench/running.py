"""Time a call, or a whole program with its peak memory."""

import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

MEMSCOPE = [sys.executable, "-m", "memscope"]
Command = Sequence[str | Path]
_SAMPLE_SECONDS = 0.05


class MeasureError(Exception):
    """The program did not do the work, so there is no figure."""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(call: Callable[[], object]) -> float:
    """The seconds that `call` takes. An empty answer means that it did not do the work that is being timed."""
    start = perf_counter()
    answer = call()
    seconds = perf_counter() - start
    if not answer:
        raise MeasureError(f"{call} gave an empty answer")
    return seconds


def run(command: Command, environment: Mapping[str, str], *, statuses: Sequence[int] = (0,)) -> Run:
    peak, finished = 0.0, threading.Event()

    # The usage that wait() reports would start from this process's own peak.
    def sample() -> None:
        nonlocal peak
        while not finished.wait(_SAMPLE_SECONDS):
            peak = max(peak, peak_megabytes(process.pid))

    with tempfile.TemporaryFile() as output:
        start = perf_counter()
        with subprocess.Popen(command, env=environment, stdout=output, stderr=subprocess.PIPE, text=True) as process:
            threading.Thread(target=sample, daemon=True).start()
            errors = process.communicate()[1]
            seconds = perf_counter() - start
            finished.set()
        if process.returncode not in statuses or "Traceback" in errors:
            raise MeasureError(f"{' '.join(map(str, command))} exited with {process.returncode}: {errors[-500:]}")
        output.seek(0)
        return Run(seconds, peak, output.read(4096).decode(errors="replace"))


def peak_megabytes(pid: int) -> float:
    """Zero once the process has ended."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024 / 1e6
    return 0.0
