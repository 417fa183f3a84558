"""The current facts in a light form, and what comparing them finds."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from memscope_store.base.progress import Progress, unwatched
from memscope_store.formats.readers import MCP_MEMORY
from memscope_store.log.rows import unpack
from memscope_store.views.lens import HOLDS_IN_PLACE, Lens
from memscope_store.views.markdown import MARKDOWN
from memscope_store.views.standing import at_cursor

_CURRENT = f"""
SELECT v.fact, v.scope, v.slot, s.name, s.kind, v.value, v.lane, v.since, v.confirmed_at, v.stale_at, v.rivalled,
       v.disputed_by, v.doubted_by, s.variant, v.observation, t.speaker, o.detail
FROM slots s CROSS JOIN versions v ON v.slot = s.id
LEFT JOIN observations o ON o.id = v.observation AND s.variant != '' LEFT JOIN sources t ON t.id = o.source
WHERE {HOLDS_IN_PLACE} AND typeof(v.value) = 'text' AND
"""

# Like `map`, but on several cores.
Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


class Memory(NamedTuple):
    id: int
    scope: int
    slot: int
    name: str
    kind: str
    text: str
    lane: str
    since: int | None
    confirmed_at: int | None
    stale_at: int | None
    rivalled: bool
    disputed_by: int | None
    doubted_by: int | None
    # "format:key" if another program wrote it.
    variant: str
    observation: int
    # Of an outside memory only.
    speaker: str | None
    detail: dict[str, Any]

    @property
    def outside(self) -> bool:
        return bool(self.variant)

    @property
    def is_markdown(self) -> bool:
        return self.variant.startswith(f"{MARKDOWN}:")

    @property
    def entity(self) -> str:
        """In a graph of entities, "Is vegetarian" is about the one that it is filed under."""
        return self.name if self.variant.startswith(f"{MCP_MEMORY}:") else ""

    @property
    def ownerless(self) -> bool:
        return self.detail.get("owner") == "unknown" and not self.entity


class Conflict(NamedTuple):
    older: Memory
    newer: Memory
    # What the link rests on, to finish "... because".
    ground: str


@dataclass
class Relations:
    conflicts: list[Conflict] = field(default_factory=list)
    # Those whose ground is not sure.
    possible: list[Conflict] = field(default_factory=list)
    duplicates: list[tuple[Memory, Memory]] = field(default_factory=list)
    # How many memories had no subject and value that capture could read.
    unread: int = 0
    # How many had a sentence that was too long to read to its end.
    cut_short: int = 0

    def add(self, other: "Relations") -> None:
        self.conflicts += other.conflicts
        self.possible += other.possible
        self.duplicates += other.duplicates
        self.unread += other.unread
        self.cut_short += other.cut_short


@dataclass
class Memories:
    lens: Lens
    progress: Progress = unwatched
    spread: Spread | None = None
    not_checked: list[str] = field(default_factory=list)
    # Each check that could not run, and why.
    not_run: dict[str, str] = field(default_factory=dict)
    # Only those in these slots.
    slots: Collection[int] | None = None

    @cached_property
    def memories(self) -> list[Memory]:
        """In the order in which they were last written."""
        slots = self.lens.in_scope("s") if self.slots is None else f"s.id IN ({', '.join(map(str, self.slots))})"
        rows = self.lens.rows(f"{_CURRENT} {slots} ORDER BY v.known_from, v.observation")
        detail = cache(unpack)
        return [Memory._make((*row[:-1], at_cursor(self.lens, row[0], detail(row[-1])))) for row in rows]

    @cached_property
    def outside(self) -> list[Memory]:
        return [memory for memory in self.memories if memory.outside]

    @cached_property
    def markdown(self) -> list[Memory]:
        """Lines of instructions, which have checks of their own."""
        return [memory for memory in self.outside if memory.is_markdown]

    def could_not_run(self, check: str, what: str, cause: str) -> None:
        self.not_run[check] = cause
        self.not_checked.append(f"{what}: {cause}.")
