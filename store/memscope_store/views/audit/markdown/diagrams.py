"""The files and folders that a directory diagram shows, each with its whole path."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memscope_store.formats.markdown.agents.planning import folders_down_to
from memscope_store.views.audit.markdown.tree import Tree

_ROW = re.compile(r"(?P<lead>(?:[\s│┃|├└┣┗─━]|[`+\\]?--++)*+)(?:[📁📂📄] ?)?(?P<name>[^\s#]+)(?P<note>\s.*)?")
_BRANCH = re.compile(r"[├└┣┗]|--")
_PLAIN = re.compile(r"/?(?:(?:[\w@.+-]++|\([\w-]+\)|\[[\w-]+\])(?:/|$))+")
_FEWEST_THERE, _MOST_ROOTS = 2, 20


class Entry(NamedTuple):
    written: str
    # Under the repository's top.
    path: str
    # The share of the diagram's entries that are there.
    fit: float


def entries(rows: Mapping[int, str], folder: str, tree: Tree) -> dict[int, Entry]:
    """`rows` are those of one code block, by key. Nothing, unless they draw a part of this repository."""
    drawn = list(_drawn(rows))
    if not any(len(chain) > 1 for _, chain in drawn):
        return {}
    plain = [(line, chain) for line, chain in drawn if all(map(_is_plain, chain[1:]))]
    # The first name may be the project's own, or a folder anywhere in it.
    tops = {chain[0] for _, chain in plain}
    readings = [(base, 0) for base in reversed(list(folders_down_to(folder)))]
    readings += [(base, 1) for base, _ in readings if len(tops) == 1 and not min(tops).startswith(("~", "/", "$"))]
    for top in sorted(tops)[:_MOST_ROOTS]:
        ends = tree.paths.ending_in(top.strip("/"))[:_MOST_ROOTS]
        readings += [(path.removesuffix(top.strip("/")), 0) for path in ends]
    best: dict[int, Entry] = {}
    most = _FEWEST_THERE - 1
    for base, skipped in dict.fromkeys(readings):
        paths = [
            (line, chain[-1], posixpath.normpath(base + "/".join(name.strip("/") for name in chain[skipped:])))
            for line, chain in plain
            if chain[skipped:] and _is_plain(chain[skipped])
        ]
        if (there := sum(tree.has(path) for *_, path in paths)) > most:
            best, most = {line: Entry(name, path, there / len(paths)) for line, name, path in paths}, there
    return best


def _is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name)) and ".." not in name and not name.startswith("[")


def _drawn(rows: Mapping[int, str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each entry after the folders that it stands in."""
    above: list[tuple[int, str]] = []
    for line, text in rows.items():
        if not (row := _ROW.fullmatch(text[:400].rstrip())):
            continue
        name, depth, is_branch = row["name"].rstrip(","), len(row["lead"]), _BRANCH.search(row["lead"])
        if not name.strip("│┃|") or not (is_branch or "." in name or "/" in name or not row["note"]):
            continue
        while above and above[-1][0] >= depth:
            above.pop()
        if is_branch and not above:
            above.append((-1, "./"))
        # Without branches, only a name that ends in a slash has others in it.
        if is_branch or not above or (above[-1][0] >= 0 and above[-1][1].endswith("/")):
            above.append((depth, name))
            yield line, tuple(name for _, name in above)
