"""What a project's manifests let one run, and which versions they ask for. Pure."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from memscope_store.views.audit.markdown.mentions import Kind
from memscope_store.views.audit.markdown.symbols import NOT_THE_PRODUCT

FILES: dict[Kind, tuple[str, ...]] = {"make": ("Makefile", "makefile", "GNUmakefile"), "script": ("package.json",)}
_PARTS = (".mk", ".mak", ".make", ".makefile")
_INCLUDE = re.compile(rb"^[-s]?include (.*)", re.MULTILINE)
_RULE = re.compile(r"^(?P<targets>[^\s#:=][^#:=\n]*)::?(?![:=])(?P<body>.*(?:\n\t.*)*)", re.MULTILINE)
# The name under which a manifest's own version is given.
OWN = ""
_PINS = {".nvmrc": "node", ".node-version": "node", ".python-version": "python", ".ruby-version": "ruby"}
_VERSIONED = re.compile(r"package\.json|pyproject\.toml|Cargo\.toml|go\.mod|requirements[\w-]*\.txt")
_NAME_PROGRAMS = ("main.go", "go.mod", "package.json", "pyproject.toml", "Cargo.toml")
_GO_MAIN = re.compile(r"(?:^|/)cmd/([\w-]+)/main\.go$")


def is_manifest(kind: Kind, file: str) -> bool:
    return file in FILES[kind] or (kind == "make" and (file.endswith(_PARTS) or file.startswith("Makefile.")))


def included(data: bytes) -> list[str]:
    """The names of the files of rules that a Makefile reads in."""
    words = b" ".join(_INCLUDE.findall(data)).decode(errors="replace").split()
    return [posixpath.basename(word) for word in words if word.endswith(_PARTS) and "*" not in word]


def defined(kind: Kind, data: bytes) -> dict[str, str]:
    """Each target or script, with what it runs."""
    if kind == "script":
        return _table(data, "scripts")
    rules = _RULE.finditer(data.decode(errors="replace"))
    return {target: rule["body"].strip() for rule in rules for target in rule["targets"].split()}


def runnable(kind: Kind, data: bytes) -> set[str]:
    """pnpm and yarn also run a dependency's program by its name."""
    packages = [*_table(data, "dependencies"), *_table(data, "devDependencies")] if kind == "script" else []
    return {*defined(kind, data), *packages}


def programs(path: str, read: Callable[[str], bytes]) -> list[str]:
    """The commands that the project installs, as far as this file tells."""
    file = posixpath.basename(path)
    if file not in _NAME_PROGRAMS or NOT_THE_PRODUCT.search(path):
        return []
    if file.endswith((".go", ".mod")):
        return _GO_MAIN.findall(path) or re.findall(
            r"^module \S*?([\w-]+)(?:/v\d+)?$", read(path).decode(errors="replace"), re.MULTILINE
        )
    top = _document(file, read(path))
    names: list[object] = [*_at(top, "bin"), *_at(top, "project", "scripts"), *_at(top, "tool", "poetry", "scripts")]
    if isinstance(binaries := top.get("bin"), list):
        names += [_at(each).get("name") for each in binaries]
    names += [_at(top, "package").get("name"), top.get("name") if isinstance(binaries, str) else None]
    return [name for name in names if isinstance(name, str)]


def has_versions(path: str) -> bool:
    file = posixpath.basename(path)
    return (file in _PINS or bool(_VERSIONED.fullmatch(file))) and not NOT_THE_PRODUCT.search(path)


def versions(path: str, data: bytes) -> list[tuple[str, str]]:
    """Each runtime and dependency with its range, in which a bare number is exact."""
    file, text = posixpath.basename(path), data.decode(errors="replace")
    if file in _PINS:
        return [(_PINS[file], text.strip())]
    if file == "go.mod":
        return [("go", f">={number}") for number in re.findall(r"^go ([\d.]+)", text, re.MULTILINE)]
    if file.endswith(".txt"):
        return list(_requirements([row.partition(" #")[0].strip() for row in text.splitlines()]))
    reader = {"package.json": _of_node, "pyproject.toml": _of_python, "Cargo.toml": _of_rust}[file]
    return [(name, wanted) for name, wanted in reader(_document(file, data)) if isinstance(wanted, str)]


def _of_node(top: dict[str, Any]) -> Iterator[tuple[str, object]]:
    yield OWN, top.get("version")
    for table in ("dependencies", "devDependencies", "peerDependencies", "engines"):
        yield from _at(top, table).items()
    if manager := re.match(r"(\w+)@([\d.]+)", str(top.get("packageManager"))):
        yield manager[1], manager[2]


def _of_python(top: dict[str, Any]) -> Iterator[tuple[str, object]]:
    project, poetry = _at(top, "project"), _at(top, "tool", "poetry")
    yield OWN, project.get("version") or poetry.get("version")
    yield "python", project.get("requires-python")
    groups = (*_at(project, "optional-dependencies").values(), *_at(top, "dependency-groups").values())
    for listed in (project.get("dependencies"), *groups):
        yield from _requirements(listed if isinstance(listed, list) else [])
    for name, wanted in _at(poetry, "dependencies").items():
        yield name, _at(wanted).get("version", wanted)


def _of_rust(top: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for part in (top, _at(top, "workspace")):
        package = _at(part, "package")
        yield OWN, package.get("version")
        yield "edition", package.get("edition")
        if isinstance(oldest := package.get("rust-version"), str):
            yield "rust", f">={oldest}"
        for name, given in (_at(part, "dependencies") | _at(part, "dev-dependencies")).items():
            if isinstance(wanted := _at(given).get("version", given), str):
                yield name, f"^{wanted}" if wanted[:1].isdigit() else wanted


def _requirements(listed: list[Any]) -> Iterator[tuple[str, str]]:
    for each in listed:
        with suppress(InvalidRequirement):
            requirement = Requirement(str(each))
            yield requirement.name, str(requirement.specifier)


def _document(file: str, data: bytes) -> dict[str, Any]:
    try:
        return _at(json.loads(data) if file.endswith(".json") else tomllib.loads(data.decode()))
    except (ValueError, RecursionError):
        return {}


def _at(value: Any, *keys: str) -> dict[str, Any]:
    """The table under the keys. Empty if something else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _table(data: bytes, key: str) -> dict[str, str]:
    return {name: str(value) for name, value in _at(_document("package.json", data), key).items()}
