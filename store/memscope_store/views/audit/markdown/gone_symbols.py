"""Identifiers, variables, flags and subcommands that the code defined when a line was written, and has no more.

Each blob is searched once, for all names together. `git log -S` would compare every commit once for each name.
"""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial
from itertools import chain

from ahocorasick_rs import BytesAhoCorasick, Implementation

from memscope_store.formats.markdown import git_log
from memscope_store.formats.markdown.blocks import LARGEST
from memscope_store.views.audit.markdown.gone import Citation, Gone
from memscope_store.views.audit.markdown.symbols import Symbol, is_code, is_source
from memscope_store.views.audit.markdown.tree import Death, Removal, Tree

_BATCH, _BATCHES_AT_ONCE, _NEIGHBOURS, _MOST_MOVES = 1000, 2, 32, 5
# A path, and a version of it that defines the symbol.
_Home = tuple[str, str]


class _Search:
    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self._spelled = [(spelling.encode(), symbol) for symbol in symbols for spelling in symbol.spellings()]
        self._automaton = BytesAhoCorasick([word for word, _ in self._spelled], implementation=Implementation.DFA)

    def within(self, data: bytes) -> set[Symbol]:
        found = set()
        for index, start, end in self._automaton.find_matches_as_indexes(data, overlapping=True):
            if (symbol := self._spelled[index][1]) in found:
                continue
            sides = data[start - 1 : start], data[end : end + 1]
            # A variable may be put together from a prefix and a name.
            if not (any(map(bytes.isalnum, sides)) or (b"_" in sides and not symbol.name.isupper())):
                found.add(symbol)
        return found


def _is_searched(data: bytes) -> bool:
    """Then as now: a name is not gone because today's file is passed over."""
    return len(data) <= LARGEST and b"\0" not in data[:1000]


def absent(tree: Tree, symbols: Collection[Symbol], *, in_source: bool = False) -> set[Symbol]:
    """Those of which no file's name or code has a trace. With `in_source`, tests and settings do not count."""
    if not symbols:
        return set()
    left, searched, search = set(symbols), len(symbols), _Search(symbols)
    names = b"" if in_source else os.fsencode("\n".join(tree.files))
    left -= {symbol for symbol in search.within(names) if symbol.kind != "subcommand"}
    # Some frameworks make a subcommand of each file in a folder.
    commands = (path.rpartition("/")[2] for path in tree.files if "commands/" in path and is_source(path))
    left -= search.within(os.fsencode("\n".join(commands)))
    for path in sorted(filter(is_source if in_source else is_code, tree.files), key=lambda path: not is_source(path)):
        if not left:
            break
        if 2 * len(left) <= searched:
            searched, search = len(left), _Search(left)
        if _is_searched(data := tree.read(path)):
            left -= {symbol for symbol in search.within(data) & left if symbol.is_alive_in(path, data)}
    return left


def gone_symbols(tree: Tree, missing: Sequence[Citation]) -> Iterator[Gone]:
    """`missing` are known to be absent today."""
    if not missing:
        return
    # When the name was last written, and first.
    asked = {(symbol_of(each), birth) for each in missing for birth in (each.births[0], each.births[-1])}
    homes = _homes(tree, asked)
    deaths = _deaths(tree, homes)
    heirs = {Symbol(symbol.kind, death.heir) for symbol, (_, death) in deaths.items() if death.heir}
    lost = {symbol.name for symbol in absent(tree, heirs)}
    for each in missing:
        symbol = symbol_of(each)
        if symbol in deaths and any((symbol, birth) in homes for birth in each.births):
            path, death = deaths[symbol]
            yield Gone(each, path, death._replace(heir=None) if death.heir in lost else death, not death.removal)


def symbol_of(citation: Citation) -> Symbol:
    return Symbol(citation.mention.kind, citation.mention.name)


def _definitions(tree: Tree, symbols: Collection[Symbol], files: Collection[_Home]) -> list[tuple[Symbol, _Home]]:
    """Which of the files define which of the symbols."""
    # Git stores a file's versions as changes to one another, and so reads them quickest together.
    search, listed = _Search(symbols), sorted(files)

    def in_batch(start: int) -> list[tuple[Symbol, _Home]]:
        batch = listed[start : start + _BATCH]
        blobs = git_log.blobs(tree.repository, [blob for _, blob in batch])
        return [
            (symbol, (path, blob))
            for path, blob in batch
            if _is_searched(data := blobs.get(blob, b""))
            for symbol in search.within(data)
            if symbol.is_defined_in(data)
        ]

    with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
        return list(chain.from_iterable(pool.map(in_batch, range(0, len(listed), _BATCH))))


def _homes(tree: Tree, asked: Collection[tuple[Symbol, str]]) -> dict[tuple[Symbol, str], list[_Home]]:
    """The files that defined each at that commit. Only one that has changed since can have."""
    births = defaultdict(list)
    for symbol, birth in asked:
        births[symbol].append(birth)
    defined = _definitions(tree, births, tree.sources_at({birth for _, birth in asked}))
    held = tree.objects((birth, path) for symbol, (path, _) in defined for birth in births[symbol])
    found = defaultdict(list)
    for symbol, (path, blob) in defined:
        for birth in (birth for birth in births[symbol] if held.get((birth, path)) == blob):
            found[symbol, birth].append((path, blob))
    return dict(found)


def _deaths(tree: Tree, homes: Mapping[tuple[Symbol, str], list[_Home]]) -> dict[Symbol, tuple[str, Death]]:
    """The commit that took each definition, followed through those that only moved it."""
    chased: defaultdict[Symbol, set[_Home]] = defaultdict(set)
    for (symbol, _), paths in homes.items():
        chased[symbol].update(paths)
    found: dict[Symbol, tuple[str, Death]] = {}
    for _ in range(_MOST_MOVES):
        ends = _last_definitions(tree, chased)
        found |= ends
        took = {symbol: death.removal.commit for symbol, (_, death) in ends.items() if death.removal}
        commits = git_log.these_commits(tree.repository, set(took.values()), []).values()
        written = {(c.id, (path, edit.after)) for c in commits for path, edit in c.edits.items() if edit.after}
        chased = defaultdict(set)
        for symbol, home in _definitions(tree, took, {home for _, home in written if is_source(home[0])}):
            if (took[symbol], home) in written:
                chased[symbol].add(home)
        if not chased:
            break
    return found


def _reader(tree: Tree, versions: Iterable[str]) -> Callable[[str | None], bytes]:
    """A blob is read with its neighbours, which are soon asked for and cost less than another process."""
    listed = list(dict.fromkeys(versions))
    starts = {blob: place - place % _NEIGHBOURS for place, blob in enumerate(listed)}
    around = lru_cache(maxsize=8)(lambda start: git_log.blobs(tree.repository, listed[start : start + _NEIGHBOURS]))

    def read(blob: str | None) -> bytes:
        if not blob:
            return b""
        near = around(starts[blob]) if blob in starts else {}
        return near[blob] if blob in near else tree.repository.blobs([blob])[0]

    return read


def _last_definitions(tree: Tree, homes: Mapping[Symbol, set[_Home]]) -> dict[Symbol, tuple[str, Death]]:
    paths = {path for each in homes.values() for path, _ in each}
    commits = git_log.main_line(tree.repository, tree.head, [f":(literal){path}" for path in paths]) if paths else []
    read = _reader(tree, [blob for path in paths for c in commits for blob in c.edits.get(path, ()) if blob])
    defines = cache(lambda symbol, blob: symbol.is_defined_in(read(blob)))

    def lacks(symbol: Symbol, edit: tuple[int, git_log.Edit]) -> bool:
        return not defines(symbol, edit[1].after)

    found = {}
    for symbol, known in homes.items():
        ends = []
        for path in sorted({path for path, _ in known}):
            edits = [(place, commit.edits[path]) for place, commit in enumerate(commits) if path in commit.edits]
            if defines(symbol, tree.committed_blobs.get(path)):
                found[symbol] = path, Death(None)
                break
            # A file may have thousands of versions, so halve the stretch after the last one known to define it.
            held = [step for step, (_, edit) in enumerate(edits) if (path, edit.before) in known]
            held = held or [step for step, (_, edit) in enumerate(edits) if defines(symbol, edit.before)]
            if held:
                step = bisect_left(edits, True, held[-1], len(edits) - 1, key=partial(lacks, symbol))
                ends.append((edits[step][0], path))
        if ends and symbol not in found:
            commit, path = commits[max(ends)[0]], max(ends)[1]
            heir = symbol.heir(*map(read, commit.edits[path]))
            found[symbol] = path, Death(Removal.of(commit), heir)
    return found
