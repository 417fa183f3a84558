"""The arms' scores on a world, as they arrive from another process."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from subprocess import DEVNULL, PIPE

from rotbench.feed import ARMS, feed_days
from rotbench.manifest import Manifest
from rotbench.ruler import Score


class Feed:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self._process: subprocess.Popen[bytes] | None = None
        self.trouble = ""
        # Replaced whole, because the reading thread looks at it.
        self._computed: tuple[Score, ...] = ()

    @property
    def scores(self) -> list[Score]:
        """Those kept in the manifest show at once, and may be of arms that cannot be run again here."""
        known = {(score.arm, score.day): score for score in (*self._computed, *self.manifest.scores)}
        return sorted(known.values(), key=lambda score: (ARMS.index(score.arm) if score.arm in ARMS else -1, score.day))

    @property
    def share_done(self) -> float:
        return len(self._computed) / len(ARMS) / len(feed_days(self.manifest.days))

    def start(self, arrived: Callable[[], object]) -> None:
        """Calls `arrived` from another thread whenever there is more to show. Only the first call starts anything."""
        if self._process or self.trouble:
            return
        world = self.manifest
        # -P keeps the working folder off the import path.
        command = [sys.executable, "-P", "-m", "rotbench.feed"]
        command += map(str, (world.seed, world.days, world.level, world.claims))
        try:
            self._process = subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
        except OSError as error:
            self.trouble = f"the arms could not be run: {error.strerror}"
            arrived()
        else:
            threading.Thread(target=self._listen, args=(self._process, arrived), name="arms", daemon=True).start()

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _listen(self, process: subprocess.Popen[bytes], arrived: Callable[[], object]) -> None:
        with process:
            for line in process.stdout or ():
                # A process that is stopped may leave half a line.
                if line.endswith(b"\n"):
                    self._computed += (Score(**json.loads(line)),)
                if len(self._computed) % len(ARMS) == 0:
                    arrived()
        if self.share_done < 1:
            self.trouble = "the arms stopped early; try memscope rotbench"
            arrived()
