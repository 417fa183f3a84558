"""What the checks of an audit start from, and what they find."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from memscope_store.model.answers import Fact
from memscope_store.views.conflicts.memories import Memories, Memory
from memscope_store.views.facts import fact_by_id

_UNAUDITED = frozenset({"personal", "generated"})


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
    # When it became wrong.
    since: int | None = None
    # The Markdown file and line of a flaw that has no fact.
    place: tuple[str, int] | None = None


@dataclass
class Survey(Memories):
    """What the checks of one audit share."""

    # Transcripts are personal, so a report that may be saved quotes nothing of them.
    quotes_sessions: bool = False
    _facts: dict[int, Fact | None] = field(default_factory=dict)

    @cached_property
    def memories(self) -> list[Memory]:
        """Not the user's own files, which are no part of a project, nor lines that a program rewrites."""
        return [each for each in super().memories if _UNAUDITED.isdisjoint(each.detail.get("markdown", ()))]

    @cached_property
    def has_outside(self) -> bool:
        """Whether any memory, live or not, came from another program."""
        return bool(self.lens.scalar("SELECT 1 FROM slots WHERE variant != '' LIMIT 1"))

    @cached_property
    def markdown_scope(self) -> int:
        """Files with only headings and comments have no memory to tell it by."""
        return self.markdown[0].scope if self.markdown else self.lens.scalar("SELECT min(id) FROM scopes") or 0

    def facts(self, ids: Iterable[int]) -> tuple[Fact, ...]:
        found = []
        for fact in ids:
            if fact not in self._facts:
                self._facts[fact] = fact_by_id(self.lens, fact)
            found.append(self._facts[fact])
        return tuple(filter(None, found))
