"""What panes tell the main screen."""

from dataclasses import dataclass

from textual.message import Message


class Outdated(Message):
    """A pane's state changed, and it needs reading again."""


@dataclass
class DecisionChosen(Message):
    """Show this slot in the Memory tab, at this decision or else its latest."""

    slot: int
    seq: int | None = None
