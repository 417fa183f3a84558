"""The YAML between two lines of dashes at the top of a file."""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

_OPENING = re.compile(r"---[ \t]*(?:\r\n?|\n)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)")
# Dashes that no key follows are a rule across the page.
_FIRST_KEY = re.compile(r"(?:\s++|#[^\r\n]*+)*+[\"']?[\w.-]+[\"']?[ \t]*:(?!//)")
# Cursor writes `globs: *.ts,*.tsx`, which YAML takes for an alias.
_BARE_GLOBS = re.compile(r"^(globs|paths|applyTo|fileMatchPattern):[ \t]*+([^\s\[\"'|>#][^\r\n]*)", re.MULTILINE)
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_LONGEST = 64 * 1024
_NO_FIELDS: Mapping[str, object] = MappingProxyType({})


class FrontMatter(NamedTuple):
    # With both lines of dashes. Empty where there is none.
    text: str = ""
    # Every scalar is a string, as written: `true` and dates too.
    fields: Mapping[str, object] = _NO_FIELDS
    problem: str | None = None


def front_matter_of(text: str) -> FrontMatter:
    if not (opening := _OPENING.match(text)):
        return FrontMatter()
    closing = _CLOSING.search(text, opening.end())
    inside = text[opening.end() : closing.start() if closing else None]
    if inside.strip() and not _FIRST_KEY.match(inside):
        return FrontMatter()
    if not closing:
        return FrontMatter(problem="the front matter has no closing ---, so it is read as text")
    return FrontMatter(text[: closing.end()], *_fields(inside.replace("\r\n", "\n").replace("\r", "\n")))


@lru_cache(maxsize=1024)
def _fields(source: str) -> tuple[Mapping[str, object], str | None]:
    import yaml

    if len(source) > _LONGEST:
        return _NO_FIELDS, f"the front matter is over {_LONGEST // 1024} KiB, and is skipped"
    globs = {key: [glob.strip() for glob in _GLOB.findall(listed)] for key, listed in _BARE_GLOBS.findall(source)}
    try:
        fields = yaml.load(_BARE_GLOBS.sub(r"\1:", source), yaml.BaseLoader) or {}
    except yaml.MarkedYAMLError as error:
        where = f" at line {error.problem_mark.line + 2}" if error.problem_mark else ""
        return _NO_FIELDS, f"the front matter is not valid YAML{where} ({error.problem}), and is skipped"
    except (yaml.YAMLError, RecursionError, ValueError):
        return _NO_FIELDS, "the front matter is not valid YAML, and is skipped"
    if not isinstance(fields, dict):
        return _NO_FIELDS, "the front matter is not a list of `key: value` lines, and is skipped"
    return MappingProxyType(fields | globs), None
