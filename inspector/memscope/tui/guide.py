"""The demo's tour: one line at a time, each shown until the user has done what it says."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from rotbench.demo_story import SCOPE, WRONG_REPLY

Deed = Literal["asked", "left the answer", "repaired"]


@dataclass(frozen=True)
class Seen:
    """Where the user is, and what they have just done."""

    day: int = 1
    at_end: bool = False
    scope: str | None = SCOPE
    tab: str = "memory"
    has_world: bool = False
    deed: Deed | None = None


class Step(NamedTuple):
    # Keys are in backticks. With its number and the key that hides it, a line fits 80 columns.
    line: str
    done: Callable[[Seen], bool]


_DAYS_TO_STEP = 3
_STORY = (
    Step("A bookshop's agent, on day 1. Press `end` to skip to day 90.", lambda seen: seen.at_end),
    Step("It just said “still on Postgres”. Ask why: `a`, then `enter`.", lambda seen: seen.deed == "asked"),
    Step(
        "Its recall was handed the old fact, not the news. `enter` goes to the fact.",
        lambda seen: seen.deed == "left the answer",
    ),
    Step("Nothing replaced database. Repair it: `c`, MySQL, `enter`, `y`.", lambda seen: seen.deed == "repaired"),
    Step("The Mirror, on top, has the fix. On to all scopes: `s`, `enter`.", lambda seen: seen.scope != SCOPE),
)
STEPS = (
    *_STORY,
    Step(
        "A RotBench world, whose truth is known. Press `home`, then `→` `→` `→`.",
        lambda seen: seen.day > _DAYS_TO_STEP and not seen.at_end,
    ),
    Step("`space` plays the days. `end`, then `5`, scores four kinds of memory.", lambda seen: seen.tab == "rot"),
    Step("That is the tour. `w` asks what if, and `?` lists the keys.", lambda seen: seen.tab != "rot"),
)
_STRAYED = f"To go on with the tour, press `s` and pick {SCOPE}."
_WAITING = "A RotBench world is being written. Its days show as they come."


class Guide:
    def __init__(self) -> None:
        self.seen = Seen()
        self._position = 0

    @property
    def line(self) -> str:
        """Empty once the tour is over."""
        if self._position == len(STEPS):
            return ""
        text = STEPS[self._position].line
        if self._position < len(_STORY) and self.seen.scope != SCOPE:
            text = _STRAYED
        elif self._position >= len(_STORY) and not self.seen.has_world:
            text = _WAITING
        return f"{self._position + 1}/{len(STEPS)} {text}"

    @property
    def sentence(self) -> str:
        """What to put in the box that asks why, so that the user need not type it."""
        return WRONG_REPLY if self.line and self.seen.scope == SCOPE else ""

    def see(self, seen: Seen) -> bool:
        """Whether that moved the tour on."""
        self.seen, before = replace(seen, deed=None), self._position
        # A step whose line has not been shown is not passed.
        shown = len(STEPS) if seen.has_world else len(_STORY)
        while self._position < shown and STEPS[self._position].done(seen):
            self._position += 1
        return self._position > before
