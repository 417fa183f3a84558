"""The demo's tour: one line at a time, each shown until the user has done what it says."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rotbench.demo_story import SCOPE, WRONG_SENTENCE


@dataclass(frozen=True)
class Seen:
    """Where the user is, and has been."""

    at_end: bool = False
    scope: str | None = SCOPE
    tab: str = "memory"
    # The class names of the screens that have been opened, since importing those classes would slow the launch.
    screens: frozenset[str] = frozenset()


class Step(NamedTuple):
    # Keys are in backticks. With its number and the key that hides it, a line fits 80 columns.
    line: str
    done: Callable[[Seen], bool]


STEPS = (
    Step("A bookshop's agent, on day 1. Press `end` to skip to day 90.", lambda seen: seen.at_end),
    Step(f"It says “{WRONG_SENTENCE}”. To ask why: `a`, then `enter`.", lambda seen: "AskScreen" in seen.screens),
    Step(
        "On the database slot, press `enter` for the receipts, then `esc`.", lambda seen: "SourceScreen" in seen.screens
    ),
    Step("What if this memory never let go? Press `w`, then `enter`.", lambda seen: seen.tab == "whatif"),
    Step("Old values would live on. Now press `2` for the log of decisions.", lambda seen: seen.tab == "log"),
    Step("⊘ QuickCoin is a poisoned page, kept out. Press `3` for the brief.", lambda seen: seen.tab == "brief"),
    Step("That is the tour. `s` picks a larger scope, and `?` lists the keys.", lambda seen: seen.scope != SCOPE),
)
_STRAYED = f"To go on with the tour, press `s` and pick {SCOPE}."


class Guide:
    def __init__(self) -> None:
        self.seen = Seen()
        self._position = 0

    @property
    def line(self) -> str:
        """Empty once the tour is over."""
        if self._position == len(STEPS):
            return ""
        text = STEPS[self._position].line if self.seen.scope == SCOPE else _STRAYED
        return f"{self._position + 1}/{len(STEPS)} {text}"

    @property
    def sentence(self) -> str:
        """What to put in the box that asks why, so that the user need not type it."""
        return WRONG_SENTENCE if self.line and self.seen.scope == SCOPE else ""

    def see(self, seen: Seen) -> None:
        self.seen = seen
        while self._position < len(STEPS) and STEPS[self._position].done(seen):
            self._position += 1
