"""What a Makefile or a package.json lets one run. Pure."""

import json
import re

from memscope_store.views.audit.markdown.mentions import Kind

FILES: dict[Kind, tuple[str, ...]] = {"make": ("Makefile", "makefile", "GNUmakefile"), "script": ("package.json",)}
_RULE = re.compile(r"^(?P<targets>[^\s#:=][^#:=\n]*)::?(?![:=])(?P<body>.*(?:\n\t.*)*)", re.MULTILINE)


def is_manifest(kind: Kind, file: str) -> bool:
    return file in FILES[kind] or (kind == "make" and (file.endswith(".mk") or file.startswith("Makefile.")))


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


def _table(data: bytes, key: str) -> dict[str, str]:
    try:
        return {name: str(value) for name, value in json.loads(data)[key].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
