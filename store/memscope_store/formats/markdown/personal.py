"""The user's own files that an agent loads in a project: in the home folder, in auto memory, and above the project."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memscope_store.formats.markdown import layouts
from memscope_store.formats.markdown.agents import table
from memscope_store.formats.markdown.agents.model import IN_PROJECT, Agent, Kind, Place, Source
from memscope_store.formats.markdown.agents.settings import Setup
from memscope_store.formats.markdown.blocks import LARGEST, parse


class Personal(NamedTuple):
    path: Path
    data: bytes
    # Not a skill or a subagent's prompt, which agents install by the hundred and a brief only lists.
    is_memory: bool


def personal_files(setup: Setup) -> dict[str, Personal]:
    """By a name that starts with `~/` or `/`."""
    found: dict[str, Personal] = {}
    home = Path(os.path.realpath(Path.home()))

    def add(path: Path, hops: int, *, is_memory: bool) -> None:
        name = f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else path.as_posix()
        if name in found or (data := _read(path)) is None:
            return
        found[name] = Personal(path, data, is_memory)
        for target, *_ in parse(data).imports if hops and b"@" in data else ():
            if layouts.is_markdown(target) and "\0" not in target:
                add(Path(os.path.normpath(path.parent / os.path.expanduser(target))), hops - 1, is_memory=True)

    for agent in setup.agents:
        # One that keeps no file in a project does not work in one.
        for source in agent.sources if any(each.place in IN_PROJECT for each in agent.sources) else ():
            hops = agent.hops if source.kind in (Kind.ALWAYS, Kind.RULE) and source.place != Place.MEMORY else 0
            for folder in _folders(setup, agent, source):
                with suppress(OSError):
                    for path in sorted(folder.glob(source.glob)):
                        add(path, hops, is_memory=source.kind not in (Kind.SKILL, Kind.SUBAGENT))
    return found


def _folders(setup: Setup, agent: Agent, source: Source) -> Iterator[Path]:
    if source.place == Place.EACH and agent.looks_up and source.kind in (Kind.ALWAYS, Kind.RULE):
        yield from setup.root.parents
    folder = setup.folders.get((agent.id, source.place))
    # A setting can name any folder as the memory. Only one with an index is searched.
    if folder and (source.place != Place.MEMORY or "*" not in source.glob or os.path.isfile(folder / table.INDEX)):
        yield folder


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= LARGEST else None
    except OSError:
        return None
