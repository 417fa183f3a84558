"""The current facts, in the light form that the checks read."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from memscope_store.base.progress import Progress, unwatched
from memscope_store.formats.stores import mcp_memory
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Fact
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import HOLDS, Lens
from memscope_store.views.markdown import MARKDOWN

_CURRENT = f"""
SELECT v.fact, v.scope, v.slot, s.name, s.kind, v.value, v.lane, v.since, v.confirmed_at, v.stale_at, v.rivalled,
       v.disputed_by, v.doubted_by, s.variant, v.observation, t.speaker, o.detail
FROM slots s CROSS JOIN versions v ON v.slot = s.id
LEFT JOIN observations o ON o.id = v.observation AND s.variant != '' LEFT JOIN sources t ON t.id = o.source
WHERE {HOLDS} AND typeof(v.value) = 'text' AND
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
        return self.name if self.variant.startswith(f"{mcp_memory.FORMAT.name}:") else ""

    @property
    def ownerless(self) -> bool:
        return self.detail.get("owner") == "unknown" and not self.entity


class Flaw(NamedTuple):
    """A finding before its facts are fetched."""

    check: str
    scope: int
    reason: str
    facts: tuple[int, ...]
    # Among findings of one check, the higher is the worse.
    weight: float = 0
    # What tells it from others from run to run, where its facts do not.
    about: tuple[object, ...] = ()
    # Where the usual fix for its check would be wrong.
    fix: str | None = None
    # In a conflict: by fact, the later ones that contradict it.
    rivals: Mapping[int, Sequence[int]] | None = None


@dataclass
class Survey:
    """What the checks of one audit share."""

    lens: Lens
    progress: Progress = unwatched
    spread: Spread | None = None
    not_checked: list[str] = field(default_factory=list)
    # Each check that could not run, and why.
    not_run: dict[str, str] = field(default_factory=dict)
    _facts: dict[int, Fact | None] = field(default_factory=dict)

    @cached_property
    def memories(self) -> list[Memory]:
        """In the order in which they were last written."""
        rows = self.lens.rows(f"{_CURRENT} {self.lens.in_scope('s')} ORDER BY v.known_from, v.observation")
        detail = cache(unpack)
        return [Memory._make((*row[:-1], detail(row[-1]))) for row in rows]

    @cached_property
    def outside(self) -> list[Memory]:
        return [memory for memory in self.memories if memory.outside]

    @cached_property
    def markdown(self) -> list[Memory]:
        """Lines of instructions, which have checks of their own."""
        return [memory for memory in self.outside if memory.is_markdown]

    @cached_property
    def has_outside(self) -> bool:
        """Whether any memory, live or not, came from another program."""
        return bool(self.lens.scalar("SELECT 1 FROM slots WHERE variant != '' LIMIT 1"))

    @cached_property
    def markdown_scope(self) -> int:
        """Files with only headings and comments have no memory to tell it by."""
        return self.markdown[0].scope if self.markdown else self.lens.scalar("SELECT min(id) FROM scopes") or 0

    def could_not_run(self, check: str, what: str, cause: str) -> None:
        self.not_run[check] = cause
        self.not_checked.append(f"{what}: {cause}.")

    def facts(self, ids: Iterable[int]) -> tuple[Fact, ...]:
        found = []
        for fact in ids:
            if fact not in self._facts:
                self._facts[fact] = fact_by_id(self.lens, fact)
            found.append(self._facts[fact])
        return tuple(filter(None, found))
