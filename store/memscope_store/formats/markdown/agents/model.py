"""The columns of the table of agents."""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

# The folders of a project in which an agent may work, as the start of a pattern.
WORKING_FOLDERS = r"(?:(?:[^./][^/]*|\.github)/)*?"


class Place(Enum):
    """What a source's glob starts from."""

    # Each folder from the project's top down to where the agent works.
    EACH = auto()
    # Only the folder that the agent is started in.
    TOP = auto()
    # The agent's own folder in the user's home; the home itself; what it notes for this project; an administrator's.
    HOME = auto()
    USER = auto()
    MEMORY = auto()
    MANAGED = auto()


IN_PROJECT = (Place.EACH, Place.TOP)


class Kind(Enum):
    ALWAYS = auto()
    # Its front matter says when, in the agent's `Triggers`.
    RULE = auto()
    # Its name and description are always given, and the rest when it is called.
    SKILL = auto()
    SUBAGENT = auto()
    # Read when wanted, with the others of its folder. An INDEXED one is found only through the MEMORY.md beside it.
    NOTE = auto()
    INDEXED = auto()
    # It looks like one of the agent's files, and is not.
    IGNORED = auto()


class Limit(NamedTuple):
    size: int
    # UTF-16 code units, unless bytes.
    in_bytes: bool = False
    lines: int | None = None
    # The shares of `size` that a longer file keeps of its start and its end. What is left goes to a digest.
    head: float = 1
    tail: float = 0
    # The key that changes `size`.
    setting: str = ""


class Source(NamedTuple):
    # `*` stays in one folder, and `**/` is any number of them.
    glob: str
    place: Place = Place.TOP
    kind: Kind = Kind.ALWAYS
    # Other agents read it too, so it is no sign of this one.
    borrowed: bool = False
    # It is passed over where its folder has one of these.
    unless: tuple[str, ...] = ()
    limit: Limit | None = None
    # Why it waits or is ignored, where its kind does not say.
    why: str = ""


class Triggers(NamedTuple):
    """How the front matter of an agent's rules is read."""

    # The key that lists a rule's globs.
    globs: str
    # The key that names a mode, and what each value means: "always", "globs", "described" or "manual".
    key: str = ""
    modes: tuple[tuple[str, str], ...] = ()
    # With no trigger a rule is always given. Otherwise its description may serve as one.
    default_always: bool = False
    # Whether `*.py` matches in any folder.
    any_depth: bool = True
    # Whether an empty list of globs turns a rule off.
    can_be_emptied: bool = False


class Agent(NamedTuple):
    id: str
    name: str
    # In the order of loading.
    sources: tuple[Source, ...]
    # Its folder in the user's home, and the variable that moves that. The folder is a sign of it.
    home: str = ""
    variable: str = ""
    # Names at a project's top that are a sign of it, besides its files.
    signs: tuple[str, ...] = ()
    triggers: Triggers = Triggers("")
    # How deep it follows `@` imports.
    hops: int = 0
    # Whether it drops front matter and block comments.
    strips: bool = False
    # Whether `unless` looks in the folders above too.
    looks_up: bool = False
    # What its limited files may take together, from the first down.
    budget: Limit | None = None
    # Globs over absolute paths, from its settings.
    excludes: tuple[str, ...] = ()


def regex_of(glob: str) -> str:
    """For the table's own globs, which are also git pathspecs. A user's go to `globs`."""
    return re.escape(glob).replace(r"\*\*/", "(?:[^/]+/){0,}").replace(r"\*", "[^/]*")


@cache
def pattern_of(glob: str, *, in_any_folder: bool = False) -> re.Pattern[str]:
    """Its first group is the folder that the glob starts from."""
    return re.compile(f"({WORKING_FOLDERS if in_any_folder else ''}){regex_of(glob)}")
