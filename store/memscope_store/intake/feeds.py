"""What following needs of any location, and the choice of feed for one."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location, Server, file_of
from memscope_store.formats.detect import is_named_as_markdown
from memscope_store.formats.records import Contents, Format
from memscope_store.intake.feed import Feed, TableReader


class AnyFeed(Protocol):
    live: bool

    @property
    def location(self) -> Location: ...
    @property
    def formats(self) -> set[Format | None]: ...
    @property
    def retells(self) -> bool:
        """Whether `news` gives the whole history each time, in place of what it gave before."""

    @property
    def settled_at(self) -> int | None:
        """The time after which a later reading may tell the story differently. None where a log only grows."""

    def news(self) -> Iterator[Contents]: ...
    def taken(self) -> None: ...
    def wakeups(self, stop: threading.Event) -> Iterator[None]:
        """Yields whenever there may be news, until `stop` is set."""

    def release(self) -> None:
        """Let go of what is held between two passes. The next `news` looks at once."""


def feed_for(
    location: Location,
    vectors: Location | None = None,
    scope: str | None = None,
    *,
    live: bool = False,
    table: TableReader | None = None,
    personal: bool = False,
) -> AnyFeed:
    """A server gives only `scope`. A file is read whole in any case."""
    server = location if isinstance(location, Server) else vectors
    if not isinstance(server, Server):
        assert isinstance(location, Path)
        # A folder is its Markdown memory first, whatever else it holds.
        if not table and (location.is_dir() or is_named_as_markdown(location)):
            # Imported here so that other formats do not pay for the parser.
            from memscope_store.intake.markdown_feed import MarkdownFeed

            if markdown := MarkdownFeed.at(location, live=live, personal=personal):
                return markdown
        return Feed(location, file_of(vectors), live=live, table=table)
    if table:
        raise InputError("--slot reads a file of times and values, and takes no URL")
    if vectors and server is location:
        raise InputError("--vectors goes with mem0's history file: name that first, and give the URL to --vectors")
    # Imported here because the driver is an extra, and slow to load.
    from memscope_store.intake.server_feed import ServerFeed

    return ServerFeed(server, file_of(location), scope, live=live)
