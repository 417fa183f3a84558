"""Markdown memory as text: lines under their files, and changes under their commits."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from memscope.cli.output import console, palette_for, say
from memscope.render import markdown, marks, safe
from memscope.render.palette import TERMINAL, Palette
from memscope_store.model.answers import Change, Event, Fact
from memscope_store.views.facts import CURRENT
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import Spot, spot_of_fact
from memscope_store.views.markdown_lines import Deed, as_edit, deed_at, deed_of

# What stands in the margin, and the words.
_Row = tuple[Text, Text]


def print_lines(lens: Lens, facts: Iterable[Fact], empty: str) -> None:
    placed = [(spot_of_fact(lens, fact.id) or Spot(), fact) for fact in facts]
    placed.sort(key=lambda pair: (pair[0].file, pair[1].status != CURRENT, pair[0].line))
    if not placed:
        say(empty)
    palette = palette_for(out := console())
    for n, (heading, group) in enumerate(groupby(placed, lambda pair: _heading(*pair))):
        rows = (_line(spot, fact, palette) for spot, fact in group)
        _print_rows(out, ("\n" if n else "") + heading, rows)


def _line(spot: Spot, fact: Fact, palette: Palette) -> _Row:
    gone = "" if fact.status == CURRENT else f"{markdown.WORDS.get(fact.status, fact.status)} since"
    words = markdown.line(fact.value, palette, is_code=spot.is_code)
    if notes := ", ".join(filter(None, (fact.age, gone, "not loaded" if spot.not_loaded else ""))):
        words.append(f"  ({notes})", TERMINAL.muted)
    return Text(f"{spot.line:>5}", TERMINAL.muted), words


def print_log(lens: Lens, events: Iterable[Event], empty: str) -> None:
    # An edit is two decisions.
    edits = (next(same) for _, same in groupby((as_edit(lens, each) for each in events), lambda event: event.seq))
    deeds = ((event, deed_of(lens, event)) for event in edits)
    palette, n = palette_for(out := console()), -1
    for n, (heading, group) in enumerate(groupby(deeds, lambda pair: _day_and_commit(*pair))):
        rows = (
            _change(markdown.badge(e.decision, TERMINAL, e.rule), markdown.wording_of(e, deed.spot, palette), deed)
            for e, deed in group
        )
        _print_rows(out, ("\n" if n else "") + heading, rows)
    if n < 0:
        say(empty)


def print_changes(lens: Lens, changes: Iterable[Change]) -> None:
    """A line that changed more than once is listed under the last commit that changed it."""
    dated = ((deed_at(lens, change.seq), change) for change in changes)
    palette = palette_for(out := console())
    for heading, group in groupby(dated, lambda pair: _commit(pair[0])):
        rows = (
            _change(
                markdown.badge(markdown.decision_of(change.was, change.now), TERMINAL),
                markdown.wording(change.was, change.now, palette, is_code=deed.spot.is_code),
                deed,
            )
            for deed, change in group
        )
        _print_rows(out, f"\n{heading}", rows)


def _day_and_commit(event: Event, deed: Deed) -> str:
    return f"{marks.when(event.known_at, '%Y-%m-%d')}  {_commit(deed)}"


def _heading(spot: Spot, fact: Fact) -> str:
    section = markdown.section(spot) if fact.status == CURRENT else "no longer there"
    return " › ".join(filter(None, (safe.line(spot.file), section)))


def _commit(deed: Deed) -> str:
    return f"{safe.line(deed.commit)}  {markdown.credit(deed)}" if deed.commit else "No commit on record"


def print_change(badge: Text, words: Text, deed: Deed) -> None:
    _print_rows(console(), "", [_change(badge, words, deed)])


def _change(badge: Text, words: Text, deed: Deed) -> _Row:
    head = Text.assemble("  ", marks.columns((badge, 9, "")))
    return head, Text.assemble(words, (f"  {markdown.place(deed.spot)}", TERMINAL.muted))


def _print_rows(out: Console, heading: str, rows: Iterable[_Row]) -> None:
    """On a terminal, a long line wraps under itself. In a pipe it stays one line, for grep."""
    if not out.is_terminal:
        lines = (f"{head.plain}  {words.plain}\n" for head, words in rows)
        out.file.write("".join([f"{heading}\n" if heading else "", *lines]))
        return
    if heading:
        out.print(Text(heading, "bold"))
    out.print(Segments(segment for row in rows for segment in _wrapped(out, *row)), end="")


def _wrapped(out: Console, head: Text, words: Text) -> Iterator[Segment]:
    """Rich's table does the same, and takes a millisecond for each row."""
    room = max(out.width - head.cell_len - 2, 1)
    for n, line in enumerate(words.wrap(out, room, overflow="fold") if words.cell_len > room else [words]):
        yield from Text.assemble(" " * head.cell_len if n else head, "  ", line).render(out, "\n")
