"""Wake when a file may have changed."""

import threading
from collections.abc import Iterator
from pathlib import Path

_POLL_MS = 100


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
