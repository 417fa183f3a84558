"""What one agent does with each file, wherever it works."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from memscope_store.formats.markdown.agents import globs, limits
from memscope_store.formats.markdown.agents.model import IN_PROJECT, Agent, Kind, Limit, Place, Source, pattern_of
from memscope_store.formats.markdown.agents.settings import Setup
from memscope_store.formats.markdown.agents.table import OVERRIDE
from memscope_store.formats.markdown.blocks import parse

GIVEN, ON_DEMAND, NEVER = "given", "on-demand", "never"
_WAITS = {
    Kind.SKILL: "A skill: only its description is given until it is called.",
    Kind.SUBAGENT: "A subagent's prompt: only its description is given to the main agent.",
    Kind.NOTE: "A note, which is read when it is wanted.",
    Kind.INDEXED: "A note, which is read when it is wanted.",
}
_DESCRIBED, _MANUAL = "The model picks it by its description.", "It is given when someone asks for it by name."


class Cause(Enum):
    """Why text is not loaded. Each value says what to do, with {} for the file."""

    CUT = "Shorten {}: move detail to other files, and link to them."
    OVERRIDDEN = "Remove the override, or copy into it what it needs of {}."
    HIDDEN = "Move what is still wanted of {} to the file that is read in its place."
    EXCLUDED = "If {} is wanted, take it out of claudeMdExcludes."
    IGNORED = "Rename or move {} to where the agent looks, or delete it."
    NO_TRIGGER = "Say in the front matter of {} when it applies, or delete it."
    ORPHAN = "Link to {} from MEMORY.md, or delete it."


class Files(NamedTuple):
    """A project's files at one time."""

    setup: Setup
    data: Mapping[str, bytes]
    # From each name that an agent looks for to its key in `data`. They differ for a symlink.
    real_names: Mapping[str, str]
    # Where each personal file is.
    personal: Mapping[str, Path] = {}
    is_today: bool = True

    def path_of(self, name: str) -> str:
        return self.personal[name].as_posix() if name in self.personal else posixpath.join(self.setup.root, name)


class Entry(NamedTuple):
    file: str
    source: Source
    load: str
    reason: str = ""
    # What is `given` is so only while the agent works under this folder, and on a file that matches any globs.
    folder: str = ""
    globs: tuple[str, ...] = ()
    # Entries that wait, and share this, come together.
    occasion: str = ""
    cause: Cause | None = None
    limit: Limit | None = None
    cut: limits.Cut | None = None
    cut_reason: str = ""
    # Its description is given, so that the model can ask for it.
    is_described: bool = False


class Import(NamedTuple):
    """One that leads to none of the files that are read."""

    importer: Entry
    line: int
    target: str
    path: str

    @property
    def is_file(self) -> bool:
        """Most are no import at all: @someone, @scope/package."""
        return self.target.lower().endswith(".md") or os.path.isfile(self.path)


class Plan:
    def __init__(self, agent: Agent, files: Files) -> None:
        self.agent, self._files = agent, files
        self.entries: list[Entry] = []
        self.unread: list[Import] = []
        # The files whose imports it follows.
        self.importers: list[str] = []
        self._spent: dict[str, int] = {}
        self._by_path: dict[str, str] = {}
        for name, source, folder in self._found():
            entry = self._limited(self._entry(name, source, folder))
            self.entries.append(entry)
            if entry.load != NEVER and source.kind in (Kind.ALWAYS, Kind.RULE) and source.place != Place.MEMORY:
                self.importers.append(entry.file)
                self._follow_imports(entry, {entry.file}, agent.hops)
        self.files = {entry.file for entry in self.entries}

    def is_given(self, entry: Entry, path: str) -> bool:
        """`path` is a file's, or a folder's with a slash at its end. The project's top is empty."""
        if entry.load != GIVEN or not path.startswith(entry.folder):
            return False
        file = path.removeprefix(entry.folder) + ("_" if path[-1:] in "/" else "")
        return not entry.globs or globs.matcher(entry.globs, any_depth=self.agent.triggers.any_depth)(file)

    def _found(self) -> list[tuple[str, Source, str]]:
        """Each name once, in the order of loading. `.claude/CLAUDE.md` belongs to the folder above it."""
        files, found = self._files, dict[str, tuple[tuple[int, int, int], Source, str]]()
        own = [name for name in files.real_names if name not in files.personal] if files.setup.is_project else []
        paths = {name: files.path_of(name) for name in files.real_names}
        first = next((n for n, source in enumerate(self.agent.sources) if source.place in IN_PROJECT), 0)
        for number, source in enumerate(self.agent.sources):
            # Instructions go folder by folder. Everything else follows them.
            by_folder = source.place in IN_PROJECT and source.kind in (Kind.ALWAYS, Kind.RULE)
            for name, folder, depth in self._matching(source, own, paths):
                if name not in found or len(folder) < len(found[name][2]):
                    found[name] = (first if by_folder else number, depth, number), source, folder
        return [(name, *found[name][1:]) for name in sorted(found, key=lambda name: (found[name][0], name.lower()))]

    def _matching(self, source: Source, own: list[str], paths: Mapping[str, str]) -> Iterator[tuple[str, str, int]]:
        """With the folder that it applies in, and how deep that is."""
        # Most sources match nothing, and their patterns need not be compiled.
        setup, opening, ending = self._files.setup, source.glob.partition("*")[0], source.glob.rpartition("*")[2]
        if source.place in IN_PROJECT:
            for name in (each for each in own if each.endswith(ending) and opening in each):
                if found := pattern_of(source.glob, in_any_folder=True).fullmatch(name):
                    yield name, found[1], found[1].count("/")
            is_above = self.agent.looks_up and source.place == Place.EACH and self._files.personal
            bases = list(setup.root.parents) if is_above else []
        else:
            bases = [base] if (base := setup.folders.get((self.agent.id, source.place))) else []
        for height, base in enumerate(bases, 1):
            start = base.as_posix().rstrip("/") + "/"
            for name, path in paths.items():
                is_near = path.startswith(start + opening) and path.endswith(ending)
                if is_near and pattern_of(source.glob).fullmatch(path.removeprefix(start)):
                    yield name, "", -height

    def _entry(self, name: str, source: Source, folder: str) -> Entry:
        entry = Entry(self._files.real_names[name], source, GIVEN, folder=folder)
        if source.kind == Kind.IGNORED:
            return entry._replace(load=NEVER, reason=source.why, cause=Cause.IGNORED)
        if hider := self._hider(name, source, folder):
            cause = Cause.OVERRIDDEN if posixpath.basename(hider) == OVERRIDE else Cause.HIDDEN
            return entry._replace(load=NEVER, reason=f"{self.agent.name} reads {hider} in its place.", cause=cause)
        if source.kind in _WAITS:
            is_note, (top, star, _) = source.kind in (Kind.NOTE, Kind.INDEXED), source.glob.partition("*")
            # A star for one folder, as in `agent-memory/*/`, parts the notes of one owner from another's.
            owner = name.rpartition(top)[2].partition("/")[0] if top and star and f"{top}**" not in source.glob else ""
            occasion = f"{top}{owner}/" if is_note else name
            return entry._replace(load=ON_DEMAND, reason=source.why or _WAITS[source.kind], occasion=occasion)
        if self._is_excluded(name, source):
            reason = f"claudeMdExcludes keeps it from {self.agent.name}."
            return entry._replace(load=NEVER, reason=reason, cause=Cause.EXCLUDED)
        entry = self._triggered(entry) if source.kind == Kind.RULE else entry
        if folder and source.place == Place.TOP and entry.load == GIVEN:
            return entry._replace(load=ON_DEMAND, reason=f"It is given if {self.agent.name} is started in {folder}.")
        return entry

    def _hider(self, name: str, source: Source, folder: str) -> str | None:
        names = self._files.real_names
        folders = [folder] if source.place in IN_PROJECT else [name.removesuffix(source.glob)]
        for above in folders_down_to(folder) if self.agent.looks_up else folders:
            for other in (above + each for each in source.unless):
                if other in names or (other.endswith("/") and any(each.startswith(other) for each in names)):
                    return other
        if self.agent.looks_up and source.unless:
            home = self._files.setup.folders.get((self.agent.id, Place.HOME))
            above_all = {parent / each for parent in self._files.setup.root.parents for each in source.unless}
            return next(
                (n for n, path in self._files.personal.items() if path in above_all and path.parent != home), None
            )
        return None

    def _is_excluded(self, name: str, source: Source) -> bool:
        if not self.agent.excludes or source.place in (Place.MANAGED, Place.MEMORY):
            return False
        return globs.matcher(self.agent.excludes)(self._files.path_of(name).lstrip("/"))

    def _triggered(self, entry: Entry) -> Entry:
        triggers, data = self.agent.triggers, self._files.data[entry.file]
        fields = parse(data).front_matter
        patterns = globs.listed(fields.get(triggers.globs))
        mode = dict(triggers.modes).get(str(fields.get(triggers.key, "")).lower())
        is_emptied = fields.get(triggers.globs) == [] and triggers.can_be_emptied
        if mode == "always" or (triggers.default_always and not (mode or patterns or is_emptied)):
            return entry
        if patterns and mode in (None, "globs"):
            return entry._replace(globs=patterns)
        is_described = mode == "described" or (fields.get("description") and not triggers.default_always)
        # Of an ingested copy only the names are known.
        if mode == "manual" or is_described or not data:
            reason = _MANUAL if mode == "manual" else _DESCRIBED if is_described else "Nothing says when it is given."
            return entry._replace(load=ON_DEMAND, reason=reason, occasion=entry.file, is_described=mode != "manual")
        keys = " or ".join(filter(None, (triggers.key if not mode else "", triggers.globs)))
        reason = f"Its front matter sets no {keys}, so {self.agent.name} never loads it by itself."
        return entry._replace(load=NEVER, reason=reason, cause=Cause.NO_TRIGGER)

    def _limited(self, entry: Entry) -> Entry:
        if not (limit := entry.source.limit) or entry.load == NEVER:
            return entry
        budget, data = self.agent.budget, self._files.data[entry.file]
        above = folders_down_to(entry.folder) if entry.source.place != Place.TOP else [entry.folder]
        spent = sum(self._spent.get(folder, 0) for folder in above)
        left = limit._replace(size=min(limit.size, max(budget.size - spent, 0))) if budget else limit
        shown = limits.shown(data, left, strips=self.agent.strips)
        self._spent[entry.folder] = self._spent.get(entry.folder, 0) + shown.size
        if not shown.cut:
            return entry._replace(limit=left)
        amount = f"{limit.lines} lines" if shown.by_lines else _amount(limit)
        says = f"{self.agent.name} loads only {'' if limit.tail else 'the first '}"
        if budget and left != limit:
            says += (
                f"{_amount(budget)} in all, and the files before this one take {_amount(budget._replace(size=spent))}"
            )
        else:
            says += f"{amount} of {posixpath.basename(entry.file)}"
        if limit.tail and left.size:
            says += ", and keeps only a digest of its middle" if shown.cut.has_digest else ", and drops its middle"
        return entry._replace(limit=left, cut=shown.cut, cut_reason=f"{says}.")

    def _follow_imports(self, entry: Entry, reached: set[str], hops: int) -> None:
        files = self._files
        for target, line, _ in parse(files.data[entry.file]).imports if hops and b"@" in files.data[entry.file] else ():
            if "\0" in target:
                continue
            self._by_path = self._by_path or {files.path_of(name): name for name in files.data}
            folder = posixpath.dirname(files.path_of(entry.file))
            path = posixpath.normpath(
                posixpath.join(folder, os.path.expanduser(target) if target[:2] == "~/" else target)
            )
            if not (name := self._by_path.get(path) or self._by_path.get(os.path.realpath(path))):
                self.unread.append(Import(entry, line, target, path))
            elif name not in reached and not self._is_excluded(name, entry.source):
                reached.add(name)
                reason = f"{entry.file} imports it."
                self.entries.append(entry._replace(file=name, reason=reason, limit=None, cut=None, cut_reason=""))
                self._follow_imports(self.entries[-1], reached, hops - 1)


def folders_down_to(folder: str) -> Iterator[str]:
    """For `a/b/`: the root as an empty string, `a/` and `a/b/`."""
    yield ""
    yield from (folder[: slash.end()] for slash in re.finditer("/", folder))


def _amount(limit: Limit) -> str:
    if limit.in_bytes and limit.size and limit.size % 1024 == 0:
        return f"{limit.size // 1024} KiB"
    return f"{limit.size:,} {'bytes' if limit.in_bytes else 'characters'}"
