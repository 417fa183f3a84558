"""How long work tells that it is getting on."""

from collections.abc import Callable

# Takes the stage, how much of it is done, and its total if that is known. It may raise, to stop the work.
Progress = Callable[[str, int, int | None], None]


def unwatched(stage: str, done: int, total: int | None) -> None:
    """The Progress of work that nobody is waiting to see."""
