"""The globs that people write in rules and settings."""

import re
from collections.abc import Callable
from functools import lru_cache

_LISTED = re.compile(r"(?:\{[^{}]*\}|[^,])+")
# Each star multiplies the time that a failing match takes.
_MOST_STARS = 8


def listed(value: object) -> tuple[str, ...]:
    """From a list, or from one string with commas."""
    strings = (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))
    globs = (glob.strip().strip("\"'") for each in strings for glob in _LISTED.findall(each))
    return tuple(filter(None, globs))


@lru_cache(maxsize=4096)
def matcher(globs: tuple[str, ...], *, any_depth: bool = False) -> Callable[[str], bool]:
    """A glob that names a folder matches all that is in it."""
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    plain = [each.removeprefix("./").strip("/") for each in globs if len(re.findall(r"\*+", each)) <= _MOST_STARS]
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.NEGATE | glob.FORCEUNIX
    folders = [f"{each}/**" for each in plain if "*" not in each.rpartition("/")[2]]
    try:
        return glob.compile([*plain, *folders], flags=flags | (glob.MATCHBASE if any_depth else 0)).match
    except (PatternLimitException, re.error, RecursionError):
        return lambda _: False


def example(glob: str) -> str:
    """A path that it is likely to match."""
    chosen = re.sub(r"\{([^{},]*)[^{}]*\}|\[(.)[^\]]*\]", lambda found: found[1] or found[2] or "", glob)
    return re.sub(r"\*+|\?", "x", chosen.removeprefix("./").lstrip("/").replace("**/", ""))
