"""What follows for all the agents in use: which text none of them is shown, and which files one has at once."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice, product
from typing import NamedTuple
from urllib.parse import unquote

from memscope_store.formats.markdown.agents import globs, table
from memscope_store.formats.markdown.agents.model import IN_PROJECT, Agent, Kind
from memscope_store.formats.markdown.agents.planning import (
    GIVEN,
    NEVER,
    ON_DEMAND,
    Cause,
    Entry,
    Files,
    Plan,
    folders_down_to,
)
from memscope_store.formats.markdown.model import Block

# An agent that is told of such a file can still open it.
_CAN_BE_POINTED_AT = (Cause.IGNORED, Cause.NO_TRIGGER, Cause.ORPHAN, Cause.HIDDEN)
_POINTER = re.compile(r"\[\[([^\[\]|#]+)|\]\(<?([^()<>#]+)|(?<![\w./-])(@?[\w./-]+)")
_MAY_BE_IN_A_DIGEST = re.compile(r"\b(?:must|never|not|don't|always|required|before|security|secret)", re.IGNORECASE)
_MOST_OVERLAPS = 400
_APART = (Kind.SKILL, Kind.SUBAGENT)


class Unloaded(NamedTuple):
    reason: str
    cause: Cause


class Reach:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._plans: dict[str, Plan] = {}

    def plan(self, agent: Agent) -> Plan:
        if agent.id not in self._plans:
            plan = self._plans[agent.id] = Plan(agent, self.files)
            plan.entries = self._with_pointers(plan.entries)
        return self._plans[agent.id]

    @cached_property
    def in_use(self) -> dict[Agent, list[Entry]]:
        """Each with the entries that count, the main agent first."""
        setup = self.files.setup
        entries = {agent.id: self.plan(agent).entries for agent in setup.agents}
        own = {name: list(filter(self._is_the_projects, found)) for name, found in entries.items()}
        signed = [a for a in setup.agents if a.id in setup.signed or any(not e.source.borrowed for e in own[a.id])]
        at_home = [a for a in setup.agents if a.id in setup.at_home and entries[a.id] and a not in signed]
        found = {agent: entries[agent.id] for agent in (*signed, *at_home)}
        claimed = {entry.file for entry in chain(*found.values()) if _is_a_claim(entry)}
        # What none of them reads, such as an AGENTS.md alone, counts for every agent that does.
        for agent in sorted(setup.agents, key=lambda agent: agent.id != table.CODEX.id):
            rest = [entry for entry in own[agent.id] if entry.file not in claimed and entry.load != NEVER]
            if rest and agent not in found:
                found[agent] = rest
        given = {a.id: any(e.load == GIVEN and self._is_the_projects(e) for e in found[a]) for a in found}
        return dict(sorted(found.items(), key=lambda pair: not given[pair[0].id]))

    @cached_property
    def by_file(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in chain(*self.in_use.values()):
            found[entry.file].append(entry)
        return dict(found)

    def never(self, file: str) -> Unloaded | None:
        """Why no agent in use loads any of this file."""
        entries = self.by_file.get(file, ())
        if not entries or any(entry.load != NEVER for entry in entries):
            return None
        entry = max(entries, key=_is_a_claim)
        return Unloaded(entry.reason, entry.cause) if entry.cause and _is_a_claim(entry) else None

    def unloaded(self, file: str, line: int, block: Block | None = None) -> Unloaded | None:
        """Why no agent in use is shown this line. Without its `block`, a digest may have it."""
        if not (live := [entry for entry in self.by_file.get(file, ()) if entry.load != NEVER]):
            return self.never(file)
        if all(_is_cut(entry, line, block) for entry in live):
            return Unloaded(" ".join(dict.fromkeys(entry.cut_reason for entry in live)), Cause.CUT)
        return None

    @cached_property
    def together(self) -> set[frozenset[str]]:
        """The sets of files that an agent may have in its context at once."""
        live = {name for name in self.files.data if not self.never(name)}
        apart = {name for name, entries in self.by_file.items() if all(e.source.kind in _APART for e in entries)}
        if not self.files.setup.is_project:
            return {frozenset(live - apart)}
        # Whoever else comes to the project may read AGENTS.md alone, so its lines are never mere copies.
        codex = next(agent for agent in self.files.setup.agents if agent.id == table.CODEX.id)
        # And an agent's own files serve its older versions and other editions, which may read no others.
        own = [(agent, [e for e in entries if not e.source.borrowed]) for agent, entries in self.in_use.items()]
        agents = [*self.in_use.items(), *own, (codex, self.plan(codex).entries)]
        groups = {group for agent, entries in agents for group in self._groups(self.plan(agent), entries)}
        notes = (name for name in live if name == table.INDEX or name.startswith("memory/"))
        return groups | {frozenset(notes)}

    def _groups(self, plan: Plan, entries: list[Entry]) -> Iterator[frozenset[str]]:
        given, waiting = defaultdict(list), defaultdict(set)
        for entry in entries:
            if entry.load == GIVEN:
                given[entry.folder].append(entry)
            elif entry.load == ON_DEMAND and entry.source.kind not in _APART:
                waiting[entry.folder, entry.occasion or "".join(entry.globs)].add(entry.file)

        def at(path: str) -> frozenset[str]:
            near = (entry for folder in folders_down_to(path) for entry in given.get(folder, ()))
            return frozenset(entry.file for entry in near if plan.is_given(entry, path))

        examples = sorted({e.folder + globs.example(glob) for e in chain(*given.values()) for glob in e.globs})
        folders, names = (sorted({posixpath.split(path)[part] for path in examples}) for part in (0, 1))
        overlaps = (posixpath.join(*pair) for pair in islice(product(folders, names), _MOST_OVERLAPS))
        yield from map(at, {*given, *examples, *overlaps})
        yield from (at(folder) | files for (folder, _), files in waiting.items())

    def _with_pointers(self, entries: list[Entry]) -> list[Entry]:
        """A note is an orphan if the index does not lead to it. A file that a loaded one names can still be opened."""
        if any(entry.source.glob == table.INDEX for entry in entries):
            entries = [_orphan(entry) if entry.source.kind == Kind.INDEXED else entry for entry in entries]
        lost = defaultdict(list)
        for number, entry in enumerate(entries):
            if entry.cause in _CAN_BE_POINTED_AT and not (entry.source.borrowed or is_readme(entry.file)):
                for spelling in _spellings(entry):
                    lost[spelling].append(number)
        pending = [entry.file for entry in entries if entry.load != NEVER] if lost else []
        while pending:
            file = pending.pop()
            for pointer in _pointers(self.files.data[file]):
                for number in lost.pop(pointer, ()):
                    if (entry := entries[number]).load == NEVER:
                        occasion = "notes" if entry.cause == Cause.ORPHAN else entry.file
                        reason = f"{file} points to it, so it is read when it is wanted."
                        entries[number] = entry._replace(load=ON_DEMAND, reason=reason, cause=None, occasion=occasion)
                        pending.append(entry.file)
        return entries

    def _is_the_projects(self, entry: Entry) -> bool:
        return entry.source.place in IN_PROJECT and entry.file not in self.files.personal


def is_readme(file: str) -> bool:
    """It is for people, and a mention of one is seldom of this one."""
    return posixpath.basename(file).lower() == "readme.md"


def _orphan(note: Entry) -> Entry:
    return note._replace(load=NEVER, reason="MEMORY.md does not lead to it.", cause=Cause.ORPHAN)


def _is_a_claim(entry: Entry) -> bool:
    """An agent that passes over a file of others says nothing about who it is for."""
    return not (entry.source.borrowed and entry.cause in (Cause.HIDDEN, Cause.IGNORED))


def _is_cut(entry: Entry, line: int, block: Block | None) -> bool:
    if not (entry.cut and entry.cut.first_line <= line <= entry.cut.last_line):
        return False
    return not (entry.cut.has_digest and (not block or block.shape == "item" or _MAY_BE_IN_A_DIGEST.search(block.text)))


def _spellings(entry: Entry) -> set[str]:
    """How another file may name it, or the folder that it is in."""
    folder, name = posixpath.split(entry.file)
    stem = posixpath.splitext(name)[0]
    return {_plain(each) for each in (name, f"@{stem}", f"[[{stem}", f"{posixpath.basename(folder)}/")}


def _pointers(data: bytes) -> Iterator[str]:
    for wiki, link, word in _POINTER.findall(data.decode(errors="replace")):
        path = unquote(wiki or link or word).strip().rstrip(".")
        name = posixpath.basename(path.rstrip("/"))
        yield _plain(f"[[{name.removesuffix('.md')}" if wiki else f"{name}/" if path.endswith("/") else name)
        yield _plain(name.lstrip("@"))


def _plain(name: str) -> str:
    return name.lower().replace(" ", "-").replace("_", "-")
