"""A whole source among its neighbouring turns, as text or as bytes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.cells import cell_len, chop_cells
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.screen import Screen
from textual.scroll_view import ScrollView
from textual.strip import Strip

from memscope.render import markdown, marks, receipts, safe
from memscope.render.palette import Palette
from memscope.tui.themes import palette_of
from memscope.tui.widgets.bars import KeyHints
from memscope.tui.widgets.text_pane import SCROLL_KEYS
from memscope_store.model.answers import Event, Receipt, Source
from memscope_store.views.events import events_of_source
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import Spot, spot_of_receipt
from memscope_store.views.sources import conversation

_NEIGHBOUR_BYTES = 2000


@dataclass(frozen=True)
class Exhibit:
    receipt: Receipt
    source: Source
    turns: list[Source]
    caused: list[Event]
    spot: Spot | None = None


def exhibits(lens: Lens, event: Event) -> list[Exhibit]:
    """The source that led to a decision, then that of the statement it met."""
    found = []
    for receipt in (side.receipt for side in (event.said, event.prior) if side and side.receipt):
        turns = conversation(lens, receipt.source)
        if source := next((turn for turn in turns if turn.id == receipt.source), None):
            if spot := spot_of_receipt(lens, receipt):
                # The source is a whole file, and its neighbours are other files.
                found.append(Exhibit(receipt, source, [source], [], spot))
            else:
                found.append(Exhibit(receipt, source, turns, events_of_source(lens, source.id)))
    return found


class Lines(ScrollView, can_focus=True):
    """Draws a line only when it is on screen: a source may be megabytes long."""

    BINDINGS: ClassVar[list[BindingType]] = SCROLL_KEYS
    DEFAULT_CLASSES = "pane"
    DEFAULT_CSS = "Lines { padding: 0 1; overflow-x: hidden; }"
    _draw: Callable[[int], Text] | None = None
    _count = 0

    def show(self, count: int, draw: Callable[[int], Text], focus: int) -> None:
        self._count, self._draw = count, draw
        self.virtual_size = Size(1, count)
        self.scroll_to(y=max(focus - self.size.height // 2, 0), animate=False)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        text = self._draw(row) if self._draw and row < self._count else Text()
        return (
            Strip(Text.assemble(text, " ").render(self.app.console))
            .adjust_cell_length(self.size.width)
            .apply_style(self.rich_style)
        )


class SourceScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss"),
        Binding("b", "bytes"),
        Binding("tab", "other"),
        Binding("y", "copy"),
    ]

    def __init__(self, found: list[Exhibit]) -> None:
        super().__init__()
        self._exhibits = found
        self._as_bytes = False
        self._lines = Lines()

    def compose(self) -> ComposeResult:
        yield self._lines
        other = ["tab the other receipt"] if len(self._exhibits) > 1 else []
        yield KeyHints("↑↓ scroll", "b bytes or text", *other, "y copy", "esc back")

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    def action_bytes(self) -> None:
        self._as_bytes = not self._as_bytes
        self._show()

    def action_other(self) -> None:
        self._exhibits.reverse()
        self._show()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._exhibits[0].source.body.decode(errors="replace"))
        self.notify("Copied the whole source.")

    def _show(self) -> None:
        exhibit, palette, width = self._exhibits[0], palette_of(self), max(self._lines.size.width - 4, 8)
        source, receipt = exhibit.source, exhibit.receipt
        session = f" · session {source.session}" if source.session else ""
        about = f"{source.scope}{session}"
        if spot := exhibit.spot:
            written = f"in commit {spot.commit[:7]}" if spot.commit else "then"
            about = f"as written {written} · last seen at {markdown.place(spot)}"
        self._lines.border_title = Text(safe.line(f"Source {source.id} · {about}"))
        span = f"bytes {receipt.start}-{receipt.end} of {len(source.body):,} · sha256 {source.sha256[:12]}… "
        self._lines.border_subtitle = Text.assemble(span, receipts.hash_check(source.intact, palette))
        if self._as_bytes:
            row = 16 if width >= 72 else 8
            draw = partial(_hex_line, source.body, receipt, row, palette)
            self._lines.show(-(-len(source.body) // row), draw, receipt.start // row)
        else:
            lines = list(_conversation(exhibit, width, palette))
            focus = next((n for n, parts in enumerate(lines) if any(style == palette.span for _, style in parts)), 0)
            self._lines.show(len(lines), lambda n: Text.assemble(*lines[n]), focus)


Parts = list[tuple[str, str]]


def _conversation(exhibit: Exhibit, width: int, palette: Palette) -> Iterator[Parts]:
    for turn in exhibit.turns:
        chosen = turn is exhibit.source
        edge = ("┃ ", palette.accent) if chosen else ("│ ", palette.faint)
        who = safe.line(turn.role + (f" {turn.speaker}" if turn.speaker not in (None, turn.role) else ""))
        who = safe.line(turn.speaker or "written") if exhibit.spot else who
        about = (f"  {marks.when(turn.at)} · source {turn.id}", palette.muted)
        yield [edge, (who, f"bold {palette.accent if chosen else palette.muted}"), about]
        if chosen:
            start, end = exhibit.receipt.start, exhibit.receipt.end
            pieces = [(turn.body[:start], ""), (turn.body[start:end], palette.span), (turn.body[end:], "")]
        else:
            cut = "…".encode() if len(turn.body) > _NEIGHBOUR_BYTES else b""
            pieces = [(turn.body[:_NEIGHBOUR_BYTES] + cut, palette.muted)]
        for line in _wrapped([(safe.block(body.decode(errors="replace")), style) for body, style in pieces], width):
            yield [edge, *line]
        for event in exhibit.caused if chosen else ():
            what = safe.line(f"{event.slot}: " if event.slot not in (None, event.value) else "") + safe.line(
                event.value, 200
            )
            sign = (f"  {marks.SIGNS[event.decision]} {event.decision} ", palette.of(event.decision))
            yield [edge, sign, (what, ""), (f"  {event.rule}", palette.muted)]
        yield []


def _wrapped(pieces: Parts, width: int) -> Iterator[Parts]:
    """Rich wraps better, but takes seconds over a few megabytes."""
    text, start = "".join(piece for piece, _ in pieces), 0
    while start < len(text):
        line = text[start : start + width + 1].partition("\n")[0]
        taken = len(line) + 1
        if (len(line) if line.isascii() else cell_len(line)) > width or len(line) > width:
            line = line[:width] if line.isascii() else chop_cells(line[:width], width)[0]
            line = line[: line.rfind(" ") + 1 or None]
            taken = len(line)
        parts, offset = [], -start
        for piece, style in pieces:
            if shown := line[max(offset, 0) : max(offset + len(piece), 0)]:
                parts.append((shown, style))
            offset += len(piece)
        yield parts
        start += max(taken, 1)


def _hex_line(body: bytes, receipt: Receipt, row: int, palette: Palette, n: int) -> Text:
    cells, letters = Text(), Text()
    for offset, byte in enumerate(body[n * row : (n + 1) * row], n * row):
        style = palette.span if receipt.start <= offset < receipt.end else palette.muted
        cells.append(f"{byte:02x}", style).append(" ")
        letters.append(chr(byte) if 32 <= byte < 127 else "·", style)
    cells.pad_right(3 * row - len(cells))
    return Text.assemble((f"{n * row:>8}  ", palette.muted), cells, " ", letters)
