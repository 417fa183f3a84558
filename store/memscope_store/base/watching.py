"""Tell that a file has changed, and wake when it may have."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path

Fingerprint = tuple[object, ...]
_POLL_MS = 100


def fingerprint(path: Path) -> Fingerprint:
    """Changes whenever the file, or its WAL, is written or replaced. Empty for a file that is empty or missing."""
    return tuple((stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in _stats(path) if stat.st_size)


def last_written(path: Path) -> int:
    """The instant of the last write to the file or its WAL."""
    stats = _stats(path)
    return max((stat.st_mtime_ns for stat in stats if stat.st_size or stat is stats[0]), default=0) // 1000


def _stats(path: Path) -> list[os.stat_result]:
    found = []
    try:
        found.append(path.stat())
        found.append(os.stat(f"{path.resolve()}-wal"))
    except OSError:
        pass
    return found


def wakeups(path: Path, stop: threading.Event) -> Iterator[None]:
    """Yields on each notification and every tenth of a second besides, until `stop` is set.

    A notification is only a hint: it can come before the commit that caused it is visible, with no second one.
    """
    import watchfiles

    target = path.resolve()
    try:
        # The folder is watched, because a WAL file comes and goes and other files are replaced by renaming.
        for _ in watchfiles.watch(
            target if target.is_dir() else target.parent,
            watch_filter=lambda _, changed: changed.startswith(str(target)),
            recursive=False,
            step=10,
            debounce=50,
            rust_timeout=_POLL_MS,
            yield_on_timeout=True,
            stop_event=stop,
        ):
            yield
    except (OSError, RuntimeError):
        # Out of watches, or a file system that has none: polling alone still follows.
        while not stop.wait(_POLL_MS / 1000):
            yield
