"""Arguments that several commands take, and the read that they lead to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from memscope.cli.output import progress, say
from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.database import Database
from memscope_store.intake.opening import Opened, is_store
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


def opened_file(store: Path, vectors: Path | None) -> Opened:
    with progress() as shown:
        return Opened(store, vectors, shown)


@contextmanager
def looking(store: Path, as_of: str | None, scope: str | None, vectors: Path | None = None) -> Iterator[Lens]:
    until = instant(as_of)
    with opened_file(store, vectors) as opened, opened.database.viewing(until, scope) as lens:
        if lens.scope == NO_SUCH_SCOPE:
            say(f"There is no scope {scope!r}. The store has: {', '.join(scope_names(lens, 20)) or 'none'}.")
        yield lens


def own_store(store: Path, *, readonly: bool = False) -> Database:
    """An existing store of our own, to be written unless `readonly`."""
    if not store.exists():
        raise InputError(f"{store} does not exist")
    if not is_store(store):
        raise InputError(f"{store} is not a memscope store, and memscope never changes another program's file")
    with progress() as shown:
        return Database.open(store, readonly=readonly, progress=shown)
