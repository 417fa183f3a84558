"""When a reference was written: by its line, and by the lines that this one was edited or rewritten from."""

from collections import defaultdict
from typing import NamedTuple

from memscope_store.views.lens import Lens

_FACTS = """
SELECT v.fact, v.value, json_extract(o.detail, '$.origin.commit'), v.since, min(v.known_from), max(v.known_to)
FROM versions v JOIN observations o ON o.id = v.fact GROUP BY v.fact
"""


class Writing(NamedTuple):
    commit: str | None
    at: int
    text: str


class _Line(NamedTuple):
    writing: Writing
    began: int


class Ancestry:
    def __init__(self, lens: Lens) -> None:
        self._lines: dict[int, _Line] = {}
        self._ended: defaultdict[int, list[_Line]] = defaultdict(list)
        for fact, text, commit, since, began, ended in lens.rows(_FACTS):
            self._lines[fact] = _Line(Writing(commit, since or began, str(text)), began)
            self._ended[ended].append(self._lines[fact])

    def of(self, fact: int, name: str) -> list[Writing]:
        """A step that took out a line with the name and put in another kept the reference, however unlike the two."""
        lines, seen = [self._lines[fact]], set()
        for line in lines:
            if line.began not in seen:
                seen.add(line.began)
                lines.extend(earlier for earlier in self._ended.get(line.began, ()) if name in earlier.writing.text)
        return list(dict.fromkeys(line.writing for line in lines))
