"""Results go to stdout; progress and messages go to stderr."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile, zip_longest
from time import monotonic
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.text import Text

from memscope.render import safe
from memscope.render.palette import TERMINAL, Palette
from memscope_store.base.locations import without_passwords
from memscope_store.base.progress import Progress
from memscope_store.model.answers import plain

if TYPE_CHECKING:
    import rich.progress

T = TypeVar("T")
Cell = str | Text
# Rich measures a table whole, so a long one is printed in parts.
_ROWS_PER_TABLE = 1000
_PIPED_WIDTH, _WIDEST_COLUMN = 200, 100


class _Pipe(io.FileIO):
    """Drops what its reader, say `head`, no longer wants. So a command finishes its work, and keeps its status."""

    is_read = True

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            self.is_read = False
            return len(data)


def outliving_its_reader(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper) or stream not in (sys.__stdout__, sys.__stderr__) or stream.isatty():
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=by_line)


def _while_read(items: Iterable[T]) -> Iterator[T]:
    """A long list is not worked through for nobody."""
    pipe = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return takewhile(lambda _: pipe.is_read, items) if isinstance(pipe, _Pipe) else iter(items)


class _PipedConsole(Console):
    """Rich pads every row of a table to its width, which in a file is only trailing spaces."""

    def print(self, *objects: Any, **options: Any) -> None:
        with self.capture() as printed:
            super().print(*objects, **options)
        self.file.write(re.sub(r"(?<! ) +\n", "\n", printed.get()))
        self.file.flush()


def console(*, stderr: bool = False) -> Console:
    kind, width = (Console, None) if (sys.stderr if stderr else sys.stdout).isatty() else (_PipedConsole, _PIPED_WIDTH)
    return kind(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def palette_for(out: Console) -> Palette:
    return TERMINAL._replace(in_colour=bool(out.color_system) and not out.no_color)


def say(message: str) -> None:
    print(safe.line(message), file=sys.stderr)


def refuse(message: str, *hints: str) -> int:
    """Returns the exit status for bad input."""
    print(f"memscope: {safe.line(without_passwords(message))}", *hints, sep="\n", file=sys.stderr)
    return 2


def print_json(value: Any) -> None:
    print(safe.json_text(json.dumps(plain(value), ensure_ascii=False, indent=2)))


def print_json_list(items: Iterable[Any]) -> None:
    """An item a line, as they come."""
    opening = "["
    for item in _while_read(items):
        sys.stdout.write(f"{opening}\n{safe.json_text(json.dumps(plain(item), ensure_ascii=False))}")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], empty: str, wraps: Sequence[str] = ()) -> None:
    """Columns named in `wraps` give way when the terminal is narrow. A column with nothing in it is left out."""
    out, remaining, printed = console(), _while_read(rows), False
    while part := list(islice(remaining, _ROWS_PER_TABLE)):
        used = [n for n in range(len(headings)) if any(row[n] for row in part)]
        names, cells = [headings[n] for n in used], [[row[n] for n in used] for row in part]
        if out.is_terminal:
            out.print(_table(names, cells, wraps))
        else:
            print(*_aligned(names, cells), sep="\n")
        printed = True
    if not printed:
        say(empty)


def _table(headings: list[str], rows: list[list[Cell]], wraps: Sequence[str]) -> RenderableType:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    for heading in headings:
        table.add_column(heading, no_wrap=heading not in wraps, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _aligned(headings: list[str], rows: list[list[Cell]]) -> list[str]:
    """In a pipe nothing wraps, for grep. Rich's table would also take several times as long as the reading."""
    head = [*zip_longest(*(heading.split("\n")[::-1] for heading in headings), fillvalue="")][::-1]
    body = [line for row in rows for line in zip_longest(*(str(cell).split("\n") for cell in row), fillvalue="")]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*head, *body, strict=True)]

    def padded(line: Sequence[str]) -> str:
        return "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))

    rule = "─" * len(padded([""] * len(widths)))
    return [line.rstrip() for line in (*map(padded, head), rule, *map(padded, body))]


@contextmanager
def progress() -> Iterator[Progress]:
    """Shows nothing for short work; then a bar on a terminal, and a line now and then anywhere else."""
    bar: rich.progress.Progress | None = None
    due = monotonic() + 0.5

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal bar, due
        if monotonic() < due:
            return
        if sys.stderr.isatty():
            bar = bar or _started_bar()
            bar.update(bar.task_ids[0], description=stage, completed=done, total=total)
        elif done != total:
            say(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""))
            due = monotonic() + 5

    try:
        yield report
    finally:
        if bar:
            bar.stop()


def _started_bar() -> "rich.progress.Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    parts = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Bar(*parts, console=console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=None)
    bar.start()
    return bar
