"""Arguments that several commands take, and the read that they lead to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from memscope.cli.output import say
from memscope_store import times
from memscope_store.database import Database
from memscope_store.errors import InputError
from memscope_store.opening import Opened, is_store
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens
from memscope_store.views.overview import scope_names

AnyStore = Annotated[Path, typer.Argument(metavar="STORE", help="A memscope store, or a supported outside file.")]
OwnStore = Annotated[Path, typer.Argument(metavar="STORE", help="A memscope store.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
AsOf = Annotated[
    str | None, typer.Option(metavar="TIME", help="What was known then. A date means the end of that local day.")
]
Scope = Annotated[str | None, typer.Option(metavar="NAME", help="Only this project or person.")]
Slot = Annotated[str | None, typer.Option(metavar="KEY", help="Only this slot.")]
At = Annotated[str | None, typer.Option(metavar="TIME", help="When it happens. Default: now.")]
Vectors = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="mem0's qdrant folder, for owners. Default: beside the file.")
]
PolicyName = Annotated[str | None, typer.Option("--policy", metavar="POLICY", help="A preset's name or a TOML file.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one policy setting.")]


def instant(text: str | None, option: str = "--as-of") -> int | None:
    return None if text is None else times.parse_cursor(text, option)


@contextmanager
def looking(store: Path, as_of: str | None, scope: str | None, vectors: Path | None = None) -> Iterator[Lens]:
    until = instant(as_of)
    with Opened(store, vectors) as opened, opened.database.reading(until, scope) as lens:
        if lens.scope == NO_SUCH_SCOPE:
            say(f"There is no scope {scope!r}. The store has: {', '.join(scope_names(lens, 20)) or 'none'}.")
        yield lens


def writable(store: Path) -> Database:
    """An existing store of our own."""
    if not store.exists():
        raise InputError(f"{store} does not exist")
    if not is_store(store):
        raise InputError(f"{store} is not a memscope store, and memscope never changes another program's file")
    return Database.open(store)
