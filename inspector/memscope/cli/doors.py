"""Commands that let an agent in: over HTTP, and over MCP."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from memscope.cli import options
from memscope.cli.agent import PANEL
from memscope.cli.language_model import ExtractorUrl, ModelName, reached
from memscope.cli.output import console, print_json, progress, say
from memscope.render import safe
from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location, Server
from memscope_store.database import Database
from memscope_store.intake.opening import is_only_read, is_store
from memscope_store.store import Store
from memscope_store.views.lens import NO_SUCH_SCOPE
from memscope_store.views.search.recall import sole_scope

commands = typer.Typer()
NewOrOwnStore = Annotated[
    Path, typer.Argument(metavar="STORE", parser=options.path, help="A memscope store. It is created if missing.")
]


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope serve memory.db --scope shop")
def serve(
    store: NewOrOwnStore,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8765,
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Holds the token. Default: $MEMSCOPE_TOKEN, or else a new one.")
    ] = None,
    scope: Annotated[str | None, typer.Option(metavar="NAME", help="Bind the token to this scope.")] = None,
    max_body: Annotated[int, typer.Option(metavar="BYTES", min=1, help="The largest request.")] = 16 * 2**20,
    extractor: ExtractorUrl = None,
    model: ModelName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the URL and a new token as one line of JSON.")] = False,
) -> None:
    """Let agents observe, recall and take briefs over HTTP, behind a bearer token."""
    _require("serve", "fastapi", "uvicorn")
    from memscope_store.doors import access, http

    own = access.given_token(token_file)
    grant = access.Grant(own or access.new_token(), None if scope is None else access.bound_scope(scope))
    with (
        http.listen(host, port) as listener,
        reached(extractor, model, for_a_door=True) as reader,
        _opened(store) as database,
    ):
        server, url = http.server(Store(database, reader), grant, max_body), http.url_of(listener)
        if not http.is_loopback(listener):
            say("Other machines can reach this address, and the token travels unencrypted. Put a TLS proxy in front.")
        if as_json:
            print(json.dumps({"url": url, "token": None if own else grant.token, "scope": grant.scope}), flush=True)
        else:
            origin = f"from {token_file or '$' + access.TOKEN_VARIABLE}"
            _announce(store, url, origin if own else f"{grant.token}  (new, and shown only now)", grant.scope)
        server.run([listener])


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope mcp memory.db --scope shop --config")
def mcp(
    store: Annotated[
        Location,
        typer.Argument(
            metavar="STORE",
            parser=options.source,
            help="A memscope store, which is created if missing; or a project's folder or other memory, to read.",
        ),
    ],
    scope: Annotated[
        str | None, typer.Option(metavar="NAME", help="The scope to serve. Needed when the store has several.")
    ] = None,
    config: Annotated[
        bool, typer.Option("--config", help="Print an MCP client's JSON configuration, and exit.")
    ] = False,
    vectors: options.Vectors = None,
    extractor: ExtractorUrl = None,
    model: ModelName = None,
) -> None:
    """Give an MCP client remember, recall, brief and why; on memory that is only read, why, brief and audit."""
    _require("mcp", "mcp")
    from memscope_store.doors.access import bound_scope

    asked = None if scope is None else bound_scope(scope)
    # An MCP client passes its arguments with no shell to expand them.
    store, vectors = _expanded(store), vectors and _expanded(vectors)
    if not isinstance(store, Path) or is_only_read(store):
        if extractor or model:
            raise InputError(f"{store} is only read, so a model has nothing to extract: drop --extractor and --model")
        _serve_for_reading(store, vectors, asked, config=config)
        return
    if vectors:
        raise InputError(f"--vectors goes with mem0's history file, and {store} is a memscope store")
    with (
        reached(extractor, model, totals=not config, for_a_door=True) as reader,
        _opened(store, readonly=config) as database,
    ):
        with database.viewing(scope=asked) as lens:
            name = sole_scope(lens)
        if config:
            arguments = [str(store.absolute()), f"--scope={name}"]
            if reader:
                arguments += [f"--extractor={reader.url}", f"--model={reader.name}"]
                say("If the model needs a key, have the client set MEMSCOPE_MODEL_KEY. It is not printed here.")
            _print_config(arguments)
            return
        from memscope_store.doors.mcp import server

        _say_if_waiting()
        server(Store(database, reader), name).run()


def _serve_for_reading(store: Location, vectors: Location | None, scope: str | None, *, config: bool) -> None:
    with options.opened_file(store, vectors, scope) as opened:
        with opened.database.viewing(scope=scope) as lens:
            # Its audit would find nothing, and seem to pass.
            if lens.scope == NO_SUCH_SCOPE:
                raise InputError(f"{store} has no scope {scope!r}")
            name = sole_scope(lens)
        if config:
            if isinstance(store, Server) or isinstance(vectors, Server):
                say("A password in the URL is not printed here. Have the client set PGPASSWORD.")
            arguments = [_absolute(store), f"--scope={name}"]
            _print_config([*arguments, f"--vectors={_absolute(vectors)}"] if vectors else arguments)
            return
        from memscope_store.doors.mcp import reading_server

        _say_if_waiting()
        reading_server(opened, name).run()


def _expanded(location: Location) -> Location:
    return location.expanduser() if isinstance(location, Path) else location


def _absolute(location: Location) -> str:
    return str(location.absolute() if isinstance(location, Path) else location)


def _print_config(arguments: list[str]) -> None:
    # Clients start it from another folder, and with another PATH.
    entry = {"command": sys.executable, "args": ["-m", "memscope", "mcp", *arguments]}
    print_json({"mcpServers": {"memscope": entry}})


def _say_if_waiting() -> None:
    if sys.stdin.isatty():
        say("Waiting for an MCP client on stdin. --config prints what a client needs; ctrl+d stops.")


def _require(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(f'this command needs the extra "{extra}". In a clone of memscope: pip install ".[{extra}]"')


def _opened(store: Path, *, readonly: bool = False) -> Database:
    path = store.expanduser()
    if path.is_file() and not is_store(path):
        raise InputError(f"{path} is not a memscope store, and memscope never changes another program's file")
    if readonly and not path.exists():
        return Database.scratch()
    with progress() as shown:
        return Database.open(path, readonly=readonly, progress=shown)


def _announce(store: Path, url: str, token: str, scope: str | None) -> None:
    from rich.text import Text

    rows = {"Serving": f"{store} at {url}", "Token": token, "Scope": scope or "any", "Schema": f"{url}/openapi.json"}
    for label, value in rows.items():
        console(stderr=True).print(Text.assemble((f"{label:<9}", "bold"), safe.line(value)), soft_wrap=True)
    say("Press ctrl+c to stop.")
