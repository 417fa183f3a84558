"""Commands that do what an agent does: recall, take a brief, sleep."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.text import Text

from memscope.cli import tables
from memscope.cli.options import (
    AnyStore,
    AsOf,
    At,
    ByMeaning,
    Json,
    OwnStore,
    Scope,
    Vectors,
    instant,
    opened_file,
    own_store,
)
from memscope.cli.output import Cell, print_json, print_json_list, print_table
from memscope.render import marks, safe
from memscope.render.palette import TERMINAL
from memscope_store import metabolism
from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location
from memscope_store.database import Database
from memscope_store.model.answers import Brief, Recalled
from memscope_store.policy.values import AMPLE_BUDGET
from memscope_store.views.search.passages import PASSAGE

commands = typer.Typer()
PANEL = "Serve an agent"
Record = Annotated[bool, typer.Option("--record", help="Log it as the agent's own, at --as-of or now.")]
Agent = Annotated[
    str | None, typer.Option("--agent", metavar="A", help="On Markdown: claude-code, codex… Default: the one in use.")
]
WorkingOn = Annotated[
    str | None, typer.Option("--in", metavar="PATH", help="On Markdown: the folder or file that the agent works on.")
]


@contextmanager
def _database(
    store: Location, record: bool, vectors: Location | None, scope: str | None, *, personal: bool = False
) -> Iterator[Database]:
    with own_store(store) if record else opened_file(store, vectors, scope, personal=personal).database as database:
        yield database


@commands.command(rich_help_panel=PANEL, epilog='Example: memscope recall memory.db "which database?" --explain')
def recall(
    store: AnyStore,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Any text.")],
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many facts at most.")] = 5,
    passages: Annotated[bool, typer.Option("--passages", help="Also rank the user's own sentences.")] = False,
    meaning: ByMeaning = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show why each row ranked where it did.")] = False,
    record: Record = False,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Find the current facts that best answer a query."""

    def row(fact: Recalled) -> list[Cell]:
        flags, ranking = (
            Text(marks.flags(fact), TERMINAL.warning),
            Text(marks.ranking(fact) if explain else "", TERMINAL.muted),
        )
        return [
            f"{fact.score:.2f}",
            Text(PASSAGE, TERMINAL.muted) if fact.kind == PASSAGE else marks.slot_name(fact),
            Text(safe.line(fact.value), "" if fact.kind == PASSAGE else "bold"),
            fact.age or "",
            flags,
            ranking,
        ]

    with _database(store, record, vectors, scope) as database:
        database.kept.by_meaning = meaning
        found = metabolism.recall(database, query, scope, k, instant(as_of), record=record, passages=passages)
    if as_json:
        print_json_list(found)
    else:
        sought = "current fact or passage" if passages else "current fact"
        empty = f"No {sought} has any of these words. `memscope why` tells whether one ever did."
        headings = "Score", "Slot", "Value", "Confirmed", "Flags", "Ranked by"
        print_table(headings, map(row, found), empty, wraps=("Slot", "Value", "Ranked by"))


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope brief memory.db --scope shop")
def brief(
    store: AnyStore,
    budget: Annotated[int | None, typer.Option(metavar="N", help="Characters at most. Default: the policy's.")] = None,
    agent: Agent = None,
    path: WorkingOn = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="What that session was in fact given.")] = None,
    record: Record = False,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Print what a new session is told."""
    budget, notes = budget and min(budget, AMPLE_BUDGET), list[str]()
    if session is None:
        with _database(store, record, vectors, scope, personal=True) as database:
            told = metabolism.brief(database, scope, instant(as_of), budget, record=record, agent=agent, path=path)
    elif budget is not None or agent or path or record:
        raise InputError("--session shows a record, so it takes no --agent, --in, --budget or --record")
    else:
        from memscope.cli.session_brief import differences, session_brief

        told = session_brief(store, session, as_of, scope)
        notes = [*differences(told), ""]
    if as_json:
        print_json(told)
    else:
        _print_brief(told, *notes)


def _print_brief(told: Brief, *notes: str) -> None:
    if told.files:
        rows = ([file.load, safe.line(file.file), f"{file.tokens:,}", safe.line(file.reason)] for file in told.files)
        print_table(("Load", "File", "Tokens", "Why"), rows, "", wraps=("File", "Why"))
        print(f"\nGiven to {safe.line(told.agent or 'an agent')}: about {told.tokens:,} tokens ({told.basis}).\n")
    print(*notes, safe.block(told.text), sep="\n")


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope sleep memory.db")
def sleep(store: OwnStore, at: At = None, scope: Scope = None, as_json: Json = False) -> None:
    """Prune what has faded from lack of use."""
    with own_store(store) as database:
        pruned = metabolism.sleep(database, scope, instant(at, "--at"))
    tables.print_events(pruned, as_json, "Nothing had faded.", scopes=scope is None)
