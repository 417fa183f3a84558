"""The command that gives all that is held of a person."""

import json

import typer

from memscope.cli.options import AnyStore, AsOf, Json, Scope, Vectors, looking
from memscope.cli.output import print_json_list
from memscope.cli.repair import PANEL
from memscope.render import safe

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL, epilog="Example: memscope export memory.db --scope ana > ana.jsonl")
def export(
    store: AnyStore, scope: Scope = None, as_of: AsOf = None, vectors: Vectors = None, as_json: Json = False
) -> None:
    """Print all that is held of a scope, as JSON lines that ingest takes."""
    from memscope_store.views.export import export as lines_of

    with looking(store, as_of, scope, vectors) as lens:
        if as_json:
            print_json_list(lines_of(lens))
            return
        for line in lines_of(lens):
            print(safe.json_text(json.dumps(line, ensure_ascii=False)))
