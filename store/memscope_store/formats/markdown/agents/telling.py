"""What one agent is given when it works on one path: each file with its reason, and the text."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.masking import mask
from memscope_store.base.tokens import tokens_in
from memscope_store.formats.markdown.agents import limits
from memscope_store.formats.markdown.agents.model import Agent, Kind, Limit, Place
from memscope_store.formats.markdown.agents.planning import GIVEN, NEVER, ON_DEMAND, Entry, Import
from memscope_store.formats.markdown.agents.reach import Reach
from memscope_store.formats.markdown.blocks import parse
from memscope_store.formats.markdown.version_masking import as_stored, hide
from memscope_store.formats.records import text_of
from memscope_store.model.answers import BriefFile

_LONGEST_DESCRIPTION = 1536
_BYTES_IN_A_TOKEN = 4
_LOADS = (GIVEN, ON_DEMAND, NEVER)
_FROM = {
    Place.HOME: "It is given in every project.",
    Place.USER: "It is given in every project.",
    Place.MANAGED: "An administrator set it for every project.",
}


class Part(NamedTuple):
    row: BriefFile
    # What of it is given, masked: all of it up to a cut, a skill's description, or nothing.
    text: str = ""
    # Which of its lines are not in that. None if the text is not its lines.
    cut: range | None = None


class Telling:
    """`path` is a file's, or a folder's with a slash at its end. With no `agent` it is the main one in use."""

    def __init__(self, reach: Reach, agent: str | None = None, path: str = "") -> None:
        self._reach, self._files, self.path = reach, reach.files, path
        self.agent = _named(reach, agent) if agent else next(iter(reach.in_use), None)
        parts: dict[str, Part] = {}
        for part in sorted(self._parts(), key=lambda part: _LOADS.index(part.row.load)):
            parts.setdefault(part.row.file, part)
        self.parts = list(parts.values())
        self.text = "\n\n".join(part.text for part in self.parts if part.text)
        unshown = (part.row.tokens for part in self.parts if part.row.load == GIVEN and not part.text)
        self.tokens = tokens_in(self.text) + sum(unshown)

    def _parts(self) -> Iterator[Part]:
        plan = self._reach.plan(self.agent) if self.agent else None
        if plan:
            for entry in plan.entries:
                is_given = plan.is_given(entry, self.path)
                yield self._part(plan.agent, entry, is_given=is_given)
                yield from (
                    self._unread(each) for each in plan.unread if is_given and each.importer is entry and each.is_file
                )
        for name in self._files.data:
            if name not in self._files.personal and not (plan and name in plan.files):
                yield self._of_others(name)

    def _part(self, agent: Agent, entry: Entry, *, is_given: bool) -> Part:
        data, source = self._files.data[entry.file], entry.source
        text = _text(data, entry.limit, strips=agent.strips or source.kind == Kind.RULE)
        load = ON_DEMAND if entry.load == GIVEN and not is_given else entry.load
        reason = " ".join(filter(None, (entry.reason, _when(entry, is_given=is_given), _where_cut(entry))))
        row = self._row(entry.file, load, reason, tokens_in(text))
        if is_given:
            return Part(row, text, range(entry.cut.first_line, entry.cut.last_line + 1) if entry.cut else range(0))
        is_listed = source.kind in (Kind.SKILL, Kind.SUBAGENT) and not (source.why or entry.load == NEVER)
        is_near = self.path.startswith(entry.folder)
        return Part(row, _description(entry.file, data) if is_near and (is_listed or entry.is_described) else "")

    def _unread(self, found: Import) -> Part:
        says, root = f"{found.importer.file}:{found.line} imports it", self._files.setup.root.as_posix()
        name = found.path.removeprefix(f"{root}/")
        if not os.path.realpath(found.path).startswith(f"{root}/"):
            return Part(self._row(found.target, ON_DEMAND, f"{says} from outside the project. It is not read here.", 0))
        if not self._files.is_today:
            return Part(self._row(name, ON_DEMAND, f"{says}. What it held then, if anything, is not known.", 0))
        if not os.path.isfile(found.path):
            return Part(self._row(name, NEVER, f"{says}, and it does not exist.", 0))
        tokens = os.path.getsize(found.path) // _BYTES_IN_A_TOKEN
        return Part(self._row(name, GIVEN, f"{says}. It is counted by its size, and not shown here.", tokens))

    def _of_others(self, name: str) -> Part:
        tokens, in_use = tokens_in(self._files.data[name].decode(errors="replace")), self._reach.in_use
        if not (entries := self._reach.by_file.get(name)) or not self.agent:
            return Part(self._row(name, ON_DEMAND, "No agent is known to load it by itself.", tokens))
        # Another agent's link leads to it, and it is no memory of this one.
        if name not in self._files.real_names and name.startswith(tuple(f"{sign}/" for sign in self.agent.signs)):
            return Part(self._row(name, ON_DEMAND, "It is no memory, but may be called as a command.", tokens))
        live = [entry for entry in entries if entry.load != NEVER]
        readers = [agent.name for agent in in_use if live and name in self._reach.plan(agent).files]
        others = f" It is for {', '.join(readers[:2])}{' and others' if readers[2:] else ''}." if readers else ""
        return Part(self._row(name, NEVER, f"{self.agent.name} does not load it.{others}", tokens))

    def _row(self, name: str, load: str, reason: str, tokens: int) -> BriefFile:
        is_personal = name in self._files.personal
        return BriefFile(
            _masked(name), load, _masked(f"Personal. {reason}" if is_personal else reason), tokens, is_personal
        )


def _named(reach: Reach, wanted: str) -> Agent:
    agents = reach.files.setup.agents
    if agent := next((each for each in agents if wanted.lower() in (each.id, each.name.lower())), None):
        return agent
    raise InputError(f"there is no agent {excerpt(wanted)}; choose from {', '.join(a.id for a in agents)}", "agent")


def _when(entry: Entry, *, is_given: bool) -> str:
    if entry.load != GIVEN:
        return ""
    if entry.globs:
        globs = ", ".join(entry.folder + glob for glob in entry.globs)
        return f"The path matches {globs}." if is_given else f"It waits for a file that matches {globs}."
    if entry.folder:
        return f"The path is in {entry.folder}." if is_given else f"It waits for work in {entry.folder}."
    return "" if entry.reason else _FROM.get(entry.source.place, "It is given at the start of every session.")


def _where_cut(entry: Entry) -> str:
    return f"It is cut at line {entry.cut.first_line}: {entry.cut_reason}" if entry.cut else ""


@lru_cache(maxsize=1024)
def _masked(text: str) -> str:
    return mask(text_of(text))


@lru_cache(maxsize=1024)
def _text(data: bytes, limit: Limit | None, *, strips: bool) -> str:
    return text_of(as_stored(limits.shown(hide(data).parsed, limit, strips=strips).text)).strip()


@lru_cache(maxsize=1024)
def _description(name: str, data: bytes) -> str:
    fields = parse(hide(data).parsed).front_matter
    said = " ".join(" ".join(str(fields.get(key, "")) for key in ("description", "when_to_use")).split())
    if not said or fields.get("disable-model-invocation") == "true":
        return ""
    return text_of(as_stored(f"{fields.get('name') or _masked(name)}: {said[:_LONGEST_DESCRIPTION]}"))
