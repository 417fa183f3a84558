"""The demo's store, which another process fills while the inspector starts and runs."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

from memscope.render import safe
from memscope_store.base.errors import MemscopeError


@contextmanager
def growing_demo(seed: int, meanwhile: Callable[[], object]) -> Iterator[Path]:
    """Gives the store once it has the story that the tour opens on."""
    with TemporaryDirectory(prefix="memscope-") as folder:
        path = Path(folder, "demo.db")
        # -P keeps the working folder off the import path.
        command = [sys.executable, "-P", "-m", "rotbench.demo", str(path), str(seed)]
        # NumPy's threads spin as it is imported, and would take the inspector's core.
        settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        with subprocess.Popen(
            command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=settings, text=True, errors="replace"
        ) as builder:
            try:
                meanwhile()
                assert builder.stdout
                if not builder.stdout.readline():
                    cause = builder.communicate()[1].strip().rpartition("\n")[2]
                    raise MemscopeError(f"the demo could not be built: {safe.line(cause)}")
                yield path
            finally:
                builder.kill()
