"""Arguments that several commands take, and the read that they lead to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from memscope.cli.output import progress, say
from memscope.cli.signals import tidying_on_signals
from memscope_store.base import times
from memscope_store.base.errors import InputError, StoreError
from memscope_store.base.locations import Location, Server, is_url, location_of
from memscope_store.database import Database
from memscope_store.intake.opening import Opened, is_store
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens
from memscope_store.views.overview import scope_names


def source(text: str) -> Location:
    """In place of the parser's own Path, which would fold a URL's two slashes into one."""
    try:
        return location_of(text)
    except InputError as error:
        # The parser answers a ValueError by quoting the argument, and so its password.
        raise StoreError(str(error)) from None


def path(text: str) -> Path:
    if is_url(text):
        raise StoreError("this command writes, so it needs a memscope store and not a URL. A server is only ever read")
    return Path(text)


AnyStore = Annotated[
    Location,
    typer.Argument(
        metavar="STORE", parser=source, help="A store, a project's folder, another program's file or a Postgres URL."
    ),
]
OwnStore = Annotated[Path, typer.Argument(metavar="STORE", parser=path, help="A memscope store.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
AsOf = Annotated[
    str | None, typer.Option(metavar="TIME", help="What was known then. A date means the end of that local day.")
]
Scope = Annotated[str | None, typer.Option(metavar="NAME", help="Only this project or person.")]
Slot = Annotated[str | None, typer.Option(metavar="KEY", help="Only this slot.")]
At = Annotated[str | None, typer.Option(metavar="TIME", help="When it happens. Default: now.")]
Vectors = Annotated[
    Location | None,
    typer.Option(metavar="PLACE", parser=source, help="mem0's vector store, as a folder or a Postgres URL."),
]
ByMeaning = Annotated[bool, typer.Option("--meaning", help="Also search by meaning. Needs the embed extra.")]
PolicyName = Annotated[str | None, typer.Option("--policy", metavar="POLICY", help="A preset's name or a TOML file.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one policy setting.")]


def instant(text: str | None, option: str = "--as-of") -> int | None:
    return None if text is None else times.parse_cursor(text, option)


def opened_file(
    store: Location, vectors: Location | None, scope: str | None = None, *, personal: bool = False
) -> Opened:
    with tidying_on_signals(), progress() as shown:
        return Opened(store, vectors, shown, scope, personal=personal)


@contextmanager
def looking(
    store: Location, as_of: str | None, scope: str | None, vectors: Location | None = None, *, personal: bool = False
) -> Iterator[Lens]:
    until = instant(as_of)
    with opened_file(store, vectors, scope, personal=personal) as opened, opened.database.viewing(until, scope) as lens:
        if lens.scope == NO_SUCH_SCOPE and (isinstance(store, Server) or isinstance(vectors, Server)):
            say(f"There is no scope {scope!r}. Without --scope, all of them are read.")
        elif lens.scope == NO_SUCH_SCOPE:
            say(f"There is no scope {scope!r}. The store has: {', '.join(scope_names(lens, 20)) or 'none'}.")
        yield lens


def own_store(store: Location, *, readonly: bool = False) -> Database:
    """An existing store of our own, to be written unless `readonly`."""
    if not isinstance(store, Path):
        raise InputError(f"{store} is not a memscope store, and memscope never writes to a server")
    if not store.exists():
        raise InputError(f"{store} does not exist")
    if not is_store(store):
        raise InputError(f"{store} is not a memscope store, and memscope never changes another program's file")
    with progress() as shown:
        return Database.open(store, readonly=readonly, progress=shown)
