"""The options that name the user's own model, and reaching it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from memscope.cli.output import say
from memscope.render import marks
from memscope_store.base.errors import InputError
from memscope_store.base.progress import Progress

if TYPE_CHECKING:
    from memscope_store.client.extractor import ModelExtractor

_MOST_FAILURES = 5

ExtractorUrl = Annotated[
    str | None,
    typer.Option(
        "--extractor", metavar="URL", help="Ask a model at this OpenAI-compatible base URL. Key: $MEMSCOPE_MODEL_KEY."
    ),
]
ModelName = Annotated[str | None, typer.Option("--model", metavar="NAME", help="The model to ask, with --extractor.")]


@contextmanager
def reached(
    url: str | None, name: str | None, *, totals: bool = True, for_a_door: bool = False
) -> Iterator["ModelExtractor | None"]:
    """The model, once it has answered a test question. Enter this before anything is written.

    A job that can be run again stops when the model keeps failing. A door must go on, or its agent's turns are lost.
    """
    if url is None and name is None:
        yield None
        return
    if url is None or name is None:
        raise InputError("--extractor URL and --model NAME go together")
    from memscope_store.client.address import is_on_this_machine
    from memscope_store.client.extractor import ModelExtractor

    with ModelExtractor(url, name, give_up_after=None if for_a_door else _MOST_FAILURES) as model:
        route = "on this machine" if is_on_this_machine(model.url) else "which is not this machine"
        exposed = not is_on_this_machine(model.url) and model.url.lower().startswith("http:")
        say(f"Text goes to the model {model.name} at {model.url}, {route}{', unencrypted' if exposed else ''}.")
        yield model
        if totals:
            calls, tokens = marks.count(model.calls, "call"), marks.count(model.tokens, "token")
            say(f"{model.name}: {calls}, {tokens}, {model.failed:,} with no usable answer.")


def with_tokens(shown: Progress, model: "ModelExtractor | None") -> Progress:
    if model is None:
        return shown
    return lambda stage, done, total: shown(f"{stage} ({marks.count(model.tokens, 'token')})", done, total)
