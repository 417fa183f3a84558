"""What an extractor is shown, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol, runtime_checkable


class ShownTurn(NamedTuple):
    text: str
    role: str
    speaker: str | None = None
    at: datetime | None = None


class ShownFact(NamedTuple):
    id: int
    # None for a sentence that was kept whole.
    slot: str | None
    value: str


@dataclass(frozen=True)
class Context:
    """All of one scope, with no tool output, credential, private or erased text."""

    turn: ShownTurn
    # Oldest first.
    earlier: tuple[ShownTurn, ...] = ()
    facts: tuple[ShownFact, ...] = ()


@dataclass(frozen=True)
class Proposal:
    """A claim has a turn's claim fields, and may have `replaces` (a shown fact's id), `why` and `kind: "note"`."""

    claims: Sequence[Mapping[str, Any]]
    tokens: int = 0


class ExtractorError(Exception):
    """This turn could not be read. The rules read it instead, and the log says why."""


@runtime_checkable
class ContextExtractor(Protocol):
    # Recorded with each decision.
    name: str

    def extract(self, context: Context) -> Proposal | None:
        """None leaves the turn to the rules. A proposal with no claims says that it holds nothing to keep."""
