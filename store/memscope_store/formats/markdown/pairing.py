"""Follows each memory from one version of the files to the next. Pure: the same steps give the same keys."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from memscope_store.formats.markdown import likeness
from memscope_store.formats.markdown.blocks import Part, parse
from memscope_store.formats.markdown.likeness import Loose
from memscope_store.formats.markdown.model import Block, Change, Placed, Step

# What must be equal for two blocks to be one memory unchanged, from the surest to the least.
_SAMENESS: tuple[Callable[[Placed], Hashable], ...] = (
    lambda placed: (placed.file, placed.block.headings, placed.block.gist),
    lambda placed: (placed.file, placed.block.gist),
    lambda placed: (placed.block.headings[-1:], placed.block.gist),
    lambda placed: placed.block.gist,
)


@dataclass(slots=True)
class _Run:
    """A section of a file as it now stands, and the keys of its blocks."""

    file: str
    part: Part
    keys: list[str] = field(default_factory=list)

    def stand_in(self) -> Placed:
        """To its neighbours, a section that a step left alone is one block that no other is like."""
        return Placed(self.file, Block("", f"\n{self.keys[0]}", "paragraph", (), 0, 0, 0, 0))


class Tracker:
    def __init__(self) -> None:
        # These blocks count from the start of their section.
        self._live: dict[str, Placed] = {}
        self._run_of: dict[str, _Run] = {}
        self._runs_in: dict[str, list[_Run]] = {}
        self._births: Counter[str] = Counter()
        self._steps_taken = 0
        self._touched: set[str] = set()
        self._born: dict[str, int] = {}
        # These two hold ordered sets of keys: those joined by a copy from file to file, and those with each gist.
        self._twins: dict[str, dict[str, None]] = defaultdict(dict)
        self._saying: dict[str, dict[str, None]] = defaultdict(dict)

    @property
    def live(self) -> Mapping[str, Placed]:
        """Where each memory stands now."""
        return {key: self._place(key) for key in self._live}

    @property
    def touched(self) -> dict[str, list[tuple[Part, Sequence[str]]]]:
        """The files that the last step bore on, each with its sections and the keys in them, from its top."""
        return {name: [(run.part, run.keys) for run in self._runs_in[name]] for name in sorted(self._touched)}

    def advance(self, step: Step) -> list[Change]:
        """Take the step, and return what it really changed: a move, a rename or a reformat is nothing."""
        self._steps_taken += 1
        self._touched = set(step.files)
        old: dict[str, Placed] = {}
        new: list[Placed] = []
        # For each of `new`, the changed section that it is in.
        homes: list[_Run | None] = []
        for name in sorted(step.files):
            self._take_version(name, step.files[name], old, new, homes)

        keys = _unchanged(old, new)
        edited = _edited(old, new, keys)
        keys |= edited
        kept = set(keys.values())
        changes = []
        for position, (placed, run) in enumerate(zip(new, homes, strict=True)):
            if not run:
                continue
            if position in edited:
                changes.append(self._edit(edited[position], Placed(run.file, run.part.placed(placed.block))))
            elif position not in keys:
                changes.append(self._add(Placed(run.file, run.part.placed(placed.block))))
                keys[position] = changes[-1].key
            run.keys.append(key := keys[position])
            self._live[key], self._run_of[key] = placed, run
        gone = {key: self._place(key) for key in old if key not in kept}
        for key, placed in gone.items():
            del self._live[key], self._run_of[key], self._saying[placed.block.gist][key]
        return changes + self._removals(gone, {old[key].file for key in kept}) if gone else changes

    def _take_version(
        self, name: str, data: bytes | None, old: dict[str, Placed], new: list[Placed], homes: list[_Run | None]
    ) -> None:
        """Add the blocks of the sections that changed to each side, and move the other sections to their place."""
        before = self._runs_in.get(name, [])
        waiting = {run.part.section.identity: run for run in reversed(before)}
        runs, stand_ins = list[_Run](), dict[str, Placed]()
        for part in parse(data or b"").parts:
            if not (blocks := part.section.blocks):
                continue
            if run := waiting.pop(part.section.identity, None):
                run.part, stand_ins[run.keys[0]] = part, run.stand_in()
                new.append(stand_ins[run.keys[0]])
                homes.append(None)
            else:
                run = _Run(name, part)
                new += [Placed(name, block) for block in blocks]
                homes += [run] * len(blocks)
            runs.append(run)
        for run in before:
            if stand_in := stand_ins.get(run.keys[0]):
                old[run.keys[0]] = stand_in
            else:
                old |= {key: self._live[key] for key in run.keys}
        self._runs_in[name] = runs

    def _place(self, key: str) -> Placed:
        file, block = self._live[key]
        return Placed(file, self._run_of[key].part.placed(block))

    def _add(self, placed: Placed) -> Change:
        gist = placed.block.gist
        self._births[gist] += 1
        key = hashlib.sha256(f"{self._births[gist]} {gist}".encode(errors="replace")).hexdigest()[:16]
        original = next(iter(self._saying[gist]), None)
        if original is not None and self._live[original].file != placed.file:
            self._twins[original][key] = self._twins[key][original] = None
        self._born[key] = self._steps_taken
        self._saying[gist][key] = None
        return Change(key, None, placed)

    def _edit(self, key: str, placed: Placed) -> Change:
        before = self._place(key)
        del self._saying[before.block.gist][key]
        self._saying[placed.block.gist][key] = None
        return Change(key, before, placed)

    def _removals(self, gone: Mapping[str, Placed], kept_from: Collection[str]) -> list[Change]:
        """Where a memory lives on as a copy, the two become one, with the older key in the place that is left."""
        orphaned = {placed.file for key, placed in gone.items() if self._twin(key, placed) is None}
        emptied_twins = {placed.file for placed in gone.values()} - orphaned - set(kept_from)
        changes = []
        for key, placed in gone.items():
            twin = self._twin(key, placed)
            is_older = twin is not None and self._born[key] < self._born[twin]
            if twin is None or not (is_older or placed.file in emptied_twins):
                changes.append(Change(key, placed, None))
            elif not is_older:
                changes.append(Change(key, placed, None, copy_of=twin))
            else:
                self._live[key], run = self._live.pop(twin), self._run_of.pop(twin)
                # A new list, since the old one tells how an earlier version stood.
                self._run_of[key], run.keys = run, [key if each == twin else each for each in run.keys]
                self._touched.add(run.file)
                self._twins[key] |= self._twins.pop(twin)
                saying = self._saying[placed.block.gist]
                del saying[twin]
                saying[key] = None
                changes.append(Change(twin, self._place(key), None, copy_of=key))
        return changes

    def _twin(self, key: str, placed: Placed) -> str | None:
        """A live memory that was copied from this one, or this one from it, and that still says the same."""
        saying = self._saying[placed.block.gist]
        return next((twin for twin in self._twins.get(key, ()) if twin in saying and twin != key), None)


def _unchanged(old: Mapping[str, Placed], new: Sequence[Placed]) -> dict[int, str]:
    """The key of each new block that says what an old one said, wherever in the step's files that stood."""
    keys = _same_ends(old, new)
    for sameness in _SAMENESS:
        taken = set(keys.values())
        waiting: dict[Hashable, deque[str]] = defaultdict(deque)
        for key, placed in old.items():
            if key not in taken:
                waiting[sameness(placed)].append(key)
        if not waiting:
            break
        for position, placed in enumerate(new):
            if position not in keys and (same := waiting.get(sameness(placed))):
                keys[position] = same.popleft()
    return keys


def _same_ends(old: Mapping[str, Placed], new: Sequence[Placed]) -> dict[int, str]:
    """Match from both ends first, so that of two identical lines the one that was really touched is the odd one."""
    keys: dict[int, str] = {}
    old_keys, surest = list(old), _SAMENESS[0]
    most = min(len(old), len(new))
    for position in range(most):
        if surest(old[old_keys[position]]) != surest(new[position]):
            break
        keys[position] = old_keys[position]
    for back in range(1, most - len(keys) + 1):
        if surest(old[old_keys[-back]]) != surest(new[-back]):
            break
        keys[len(new) - back] = old_keys[-back]
    return keys


def _edited(old: Mapping[str, Placed], new: Sequence[Placed], unchanged: Mapping[int, str]) -> dict[int, str]:
    """The key of each new block that is an old one reworded."""
    if len(unchanged) in (len(old), len(new)):
        return {}
    kept = set(unchanged.values())
    renamed = _renamed(old, new, unchanged)
    removed = _loose([(placed, key if key in kept else None) for key, placed in old.items()], renamed)
    added = _loose([(placed, unchanged.get(position)) for position, placed in enumerate(new)], {})
    removed_keys = [key for key in old if key not in kept]
    added_positions = [position for position in range(len(new)) if position not in unchanged]
    return {added_positions[after]: removed_keys[before] for before, after in likeness.edits(removed, added)}


def _renamed(old: Mapping[str, Placed], new: Sequence[Placed], unchanged: Mapping[int, str]) -> dict[str, str]:
    """For each file that kept none of its lines, the file that most of them went to."""
    flows = Counter((old[key].file, new[position].file) for position, key in unchanged.items())
    return {was: now for (was, now), _ in reversed(flows.most_common()) if (was, was) not in flows}


def _loose(side: Sequence[tuple[Placed, str | None]], renamed: Mapping[str, str]) -> list[Loose]:
    """The blocks that have no key, each with the keys that stand nearest above and below it."""

    def neighbours(rows: Sequence[tuple[Placed, str | None]]) -> list[Hashable]:
        last: dict[str, str] = {}
        found: list[Hashable] = []
        for placed, key in rows:
            if key is None:
                found.append(last.get(placed.file) or ("end of", renamed.get(placed.file, placed.file)))
            else:
                last[placed.file] = key
        return found

    blocks = [placed for placed, key in side if key is None]
    return [Loose(*each) for each in zip(blocks, neighbours(side), neighbours(side[::-1])[::-1], strict=True)]
