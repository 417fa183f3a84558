"""Which of a step's removed blocks became which of its added ones, judged by the words that they share."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from memscope_store.formats.markdown.model import Placed

_WORD = re.compile(r"\w+")
# What a line is about, where it opens by saying so: "Database: ...", "make test - ..." or "make test  # ...".
_LABEL = re.compile(r"(.{1,60}?)(?::| -| \||\s+#)(?:\s|$)")
# Bounds on how many rivals one block is scored against, which keep a big rewrite linear.
_REACH, _RAREST_WORDS, _COMMON = 12, 5, 24


class Bars(NamedTuple):
    """The least Dice score of two word sets that makes a pair."""

    one_for_one: float
    same_hunk: float
    elsewhere: float


_PROSE = Bars(0.2, 0.5, 0.7)
# Different commands share most of their words.
_CODE = Bars(0.5, 0.7, 0.85)


class Loose(NamedTuple):
    """A block with no exact match on the other side of the step."""

    placed: Placed
    # The nearest unchanged memories above and below it, or the ends of its file.
    above: Hashable
    below: Hashable


def edits(removed: Sequence[Loose], added: Sequence[Loose]) -> list[tuple[int, int]]:
    """Pairs of positions in the two lists, one to one, the likest first."""
    if not removed or not added:
        return []
    old_words, new_words = [_words(each) for each in removed], [_words(each) for each in added]
    sole = {*_sole_holders(_gap, removed, added), *_sole_holders(_label, removed, added)}
    ranked = []
    for old, new in sole.union(_near(removed, added), _sharing_rare_words(old_words, new_words)):
        if not (shared := len(old_words[old] & new_words[new])):
            continue
        score, is_sole = 2 * shared / (len(old_words[old]) + len(new_words[new])), (old, new) in sole
        # Most are under every bar.
        if (is_sole or score >= _PROSE.same_hunk) and score >= _bar(
            before := removed[old], after := added[new], is_sole
        ):
            same_section = before.placed.block.headings == after.placed.block.headings
            same_file = before.placed.file == after.placed.file
            # Of two equally like blocks, the one that stands where the old one stood is its edit.
            standing = _same_hunk(before, after) + same_section + same_file
            ranked.append((-score - standing / 20, old, new))
    pairs: dict[int, int] = {}
    taken = set()
    for _, old, new in sorted(ranked):
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return list(pairs.items())


def _bar(before: Loose, after: Loose, is_sole: bool) -> float:
    is_code = [each.placed.block.shape == "code" for each in (before, after)]
    bars = _CODE if any(is_code) else _PROSE
    if is_code[0] != is_code[1]:
        # A sentence shares its words with the comment on a command that it only introduces.
        return 1
    if is_sole:
        return bars.one_for_one
    return bars.same_hunk if _same_hunk(before, after) else bars.elsewhere


def _same_hunk(before: Loose, after: Loose) -> bool:
    return before.above == after.above or before.below == after.below


def _words(loose: Loose) -> frozenset[str]:
    return frozenset(_WORD.findall(loose.placed.block.gist.casefold()))


def _grouped(keys: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        groups[key].append(position)
    return groups


def _gap(loose: Loose) -> Hashable:
    return loose.above, loose.below, loose.placed.block.headings


def _label(loose: Loose) -> Hashable:
    file, block = loose.placed
    label = _LABEL.match(block.gist)
    return file, block.headings[-1:], label[1] if label else block.gist


def _sole_holders(
    mark: Callable[[Loose], Hashable], removed: Sequence[Loose], added: Sequence[Loose]
) -> Iterator[tuple[int, int]]:
    """Just one block with this mark went, and just one came."""
    old_groups, new_groups = (_grouped(list(map(mark, side))) for side in (removed, added))
    for key, olds in old_groups.items():
        news = new_groups.get(key, [])
        if len(olds) == len(news) == 1:
            yield olds[0], news[0]


def _near(removed: Sequence[Loose], added: Sequence[Loose]) -> Iterator[tuple[int, int]]:
    """Blocks at about the same depth in one hunk."""
    for edge in ("above", "below"):
        old_hunks, new_hunks = (_grouped([getattr(each, edge) for each in side]) for side in (removed, added))
        for neighbour, olds in old_hunks.items():
            news = new_hunks.get(neighbour, [])
            for depth, old in enumerate(olds):
                middle = depth * len(news) // len(olds)
                for new in news[max(0, middle - _REACH) : middle + _REACH + 1]:
                    yield old, new


def _sharing_rare_words(
    old_words: Sequence[frozenset[str]], new_words: Sequence[frozenset[str]]
) -> Iterator[tuple[int, int]]:
    holders = defaultdict(list)
    for new, words in enumerate(new_words):
        for word in words:
            holders[word].append(new)
    for old, words in enumerate(old_words):
        rarest = sorted((len(holders[word]), word) for word in words if word in holders)[:_RAREST_WORDS]
        for count, word in rarest:
            if count <= _COMMON:
                yield from ((old, new) for new in holders[word])
