"""The brief of Markdown memory: what an agent is given of its files."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator

from memscope_store.base.errors import InputError, excerpt
from memscope_store.formats.markdown.agents.globs import example
from memscope_store.formats.markdown.agents.planning import GIVEN
from memscope_store.formats.markdown.agents.telling import Part, Telling
from memscope_store.model.answers import Brief
from memscope_store.views.conflicts.lines import file_of, line_of
from memscope_store.views.conflicts.memories import Memories, Memory
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens
from memscope_store.views.loading import Loading


def brief(lens: Lens, agent: str | None = None, path: str | None = None) -> Brief:
    if lens.scope == NO_SUCH_SCOPE:
        return Brief("", (), (), 0)
    told = telling(lens, agent, path)
    facts = (fact_by_id(lens, memory.id) for _, memories in with_memories(lens, told) for memory in memories)
    files, name = tuple(part.row for part in told.parts), told.agent.id if told.agent else None
    return Brief(told.text, (), tuple(filter(None, facts)), 0, tokens=told.tokens, agent=name, files=files)


def telling(lens: Lens, agent: str | None = None, path: str | None = None) -> Telling:
    """With no `path`, the agent works in the folder that was opened."""
    loading = Loading.of(lens)
    start = loading.past.project.within if loading.past else ""
    return Telling(loading.reach, agent, start if path is None else _in_project(loading, path, start))


def with_memories(lens: Lens, told: Telling) -> Iterator[tuple[Part, list[Memory]]]:
    """Each part with those of its memories that are given, from its top."""
    by_file = defaultdict(list)
    for memory in sorted(Memories(lens).markdown, key=line_of):
        by_file[file_of(memory)].append(memory)
    for part in told.parts:
        cut = part.cut
        yield part, [] if cut is None else [memory for memory in by_file[part.row.file] if line_of(memory) not in cut]


def agents(lens: Lens) -> list[tuple[str, str, bool]]:
    """Each one's id and name, and whether it is in use. Those in use come first."""
    reach = Loading.of(lens).reach
    return [
        (each.id, each.name, each in reach.in_use) for each in dict.fromkeys([*reach.in_use, *reach.files.setup.agents])
    ]


def paths(lens: Lens, agent: str | None) -> list[str]:
    """The top, and a path for each folder and glob that gives this agent more."""
    reach, chosen = Loading.of(lens).reach, telling(lens, agent).agent
    entries = [entry for entry in (reach.plan(chosen).entries if chosen else ()) if entry.load == GIVEN]
    matching = (entry.folder + example(glob.removesuffix("**")) for entry in entries for glob in entry.globs)
    return [".", *sorted({*(entry.folder for entry in entries), *matching} - {""})]


def _in_project(loading: Loading, path: str, start: str) -> str:
    root = loading.reach.files.setup.root
    if "\0" in path:
        raise InputError("a path cannot hold a NUL", "in")
    if os.path.isabs(path):
        path = os.path.relpath(os.path.realpath(path), root)
    elif start and not os.path.lexists(root / path) and os.path.lexists(root / start / path):
        path = start + path
    name = posixpath.normpath(path.replace(os.sep, "/"))
    if name.partition("/")[0] == "..":
        raise InputError(f"{excerpt(path)} is outside the project; give a path from its top", "in")
    if name == ".":
        return ""
    is_folder = os.path.isdir(root / name) or not (os.path.lexists(root / name) or "." in posixpath.basename(name))
    return f"{name}/" if is_folder or path.endswith("/") else name
