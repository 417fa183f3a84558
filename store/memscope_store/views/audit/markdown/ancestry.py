"""When a reference was written: by its line, and by the lines that this one was edited or rewritten from."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from memscope_store.views.lens import Lens

_FACTS = "SELECT fact, value, since, min(known_from), max(known_to) FROM versions GROUP BY fact"
_COMMIT = "SELECT json_extract(detail, '$.origin.commit') FROM observations WHERE id = :id"


class Writing(NamedTuple):
    commit: str | None
    at: int
    text: str


class _Line(NamedTuple):
    fact: int
    text: str
    since: int | None
    began: int


class Ancestry:
    def __init__(self, lens: Lens) -> None:
        self._commit = cache(lambda fact: lens.scalar(_COMMIT, id=fact))
        self._lines: dict[int, _Line] = {}
        self._ended: defaultdict[int, list[_Line]] = defaultdict(list)
        for fact, text, since, began, ended in lens.rows(_FACTS):
            self._lines[fact] = line = _Line(fact, str(text), since, began)
            self._ended[ended].append(line)

    def of(self, fact: int, name: str) -> list[Writing]:
        """A step that took out a line with the name and put in another kept the reference, however unlike the two."""
        lines, seen = [self._lines[fact]], set()
        for line in lines:
            if line.began not in seen:
                seen.add(line.began)
                lines.extend(earlier for earlier in self._ended.get(line.began, ()) if name in earlier.text)
        writings = (Writing(self._commit(line.fact), line.since or line.began, line.text) for line in lines)
        return list(dict.fromkeys(writings))
