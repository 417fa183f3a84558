"""The arms' scores on a world, as they arrive from another process."""

import asyncio
import json
import sys
from collections.abc import Callable
from subprocess import DEVNULL, PIPE

from rotbench.feed import ARMS, feed_days
from rotbench.manifest import Manifest
from rotbench.ruler import Score


class Feed:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.started = False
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

    async def run(self, arrived: Callable[[], object]) -> None:
        world = self.manifest
        arguments = map(str, (world.seed, world.days, world.level, world.claims))
        try:
            # -P keeps the working folder off the import path.
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", "rotbench.feed", *arguments, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL
            )
        except OSError as error:
            self.trouble = f"the arms could not be run: {error.strerror}"
            arrived()
            return
        try:
            assert process.stdout
            async for line in process.stdout:
                self._computed += (Score(**json.loads(line)),)
                if len(self._computed) % len(ARMS) == 0:
                    arrived()
            if await process.wait():
                self.trouble = "the arms stopped early; `memscope rotbench` tells why"
                arrived()
        finally:
            if process.returncode is None:
                process.kill()
                await process.communicate()
