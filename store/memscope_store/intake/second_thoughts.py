"""Notice that a file now says otherwise about whether a turn counts. A log cannot unsay, so its store is made anew."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from memscope_store.formats.records import Contents, Turns
from memscope_store.model.turns import UNDONE, Turn


class SecondThoughts:
    def __init__(self) -> None:
        self.found = False
        # By file, since a fork and its parent may disagree for good.
        self._undone: dict[str, dict[bytes, bool]] = {}

    def watching(self, news: Iterable[Contents]) -> Iterator[Contents]:
        for contents in news:
            yield replace(contents, turns=self._watched(contents)) if contents.format else contents

    def _watched(self, contents: Contents) -> Turns:
        known = self._undone.setdefault(contents.path, {})
        now: dict[bytes, bool] = {}
        for place, turn in contents.turns:
            if isinstance(turn, Turn) and turn.identity:
                now.setdefault(turn.identity, turn.role == UNDONE)
            yield place, turn
        self.found |= any(known.get(identity, undone) != undone for identity, undone in now.items())
        known |= now
