"""The commands that score memscope on labelled conversations and replies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memscope.cli.language_model import ExtractorUrl, ModelName, reached
from memscope.cli.options import Json
from memscope.cli.output import print_json_list, print_table, progress
from memscope.cli.why import UsesMeaning, prepared_meaning

if TYPE_CHECKING:
    from rotbench.talk.measures import Measure

commands = typer.Typer()


@commands.command(rich_help_panel="Measure", epilog="Example: memscope talk conversations.json")
def talk(
    files: Annotated[list[Path], typer.Argument(metavar="FILE.json...", help="Conversations, with their labels.")],
    extractor: ExtractorUrl = None,
    model: ModelName = None,
    as_json: Json = False,
) -> None:
    """Measure capture and recall on labelled conversations, beside plain search."""
    from rotbench.talk.conversations import read_conversations
    from rotbench.talk.measures import measure

    conversations = [conversation for file in files for conversation in read_conversations(file)]
    with reached(extractor, model) as reader, progress() as report:
        found = measure(conversations, report, reader)
    _print(found, as_json)


@commands.command(rich_help_panel="Measure", epilog="Example: memscope replies replies.json")
def replies(
    files: Annotated[list[Path], typer.Argument(metavar="FILE.json...", help="Memories and replies, with labels.")],
    meaning: UsesMeaning = True,
    as_json: Json = False,
) -> None:
    """Measure `why` on labelled replies, beside plain search."""
    from rotbench.replies import measure

    prepared = prepared_meaning(meaning)
    with progress() as report:
        found = measure(files, prepared, report)
    _print(found, as_json)


def _print(found: "list[Measure]", as_json: bool) -> None:
    if as_json:
        print_json_list(found)
    else:
        rows = ([m.kind, m.measure, _percent(m.share), f"{m.count:,} of {m.of:,}", _percent(m.baseline)] for m in found)
        print_table(("Kind", "Measure", "memscope", "Count", "Plain search"), rows, "", wraps=("Measure",))


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
