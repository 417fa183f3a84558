"""Markdown memory as text: lines under their files, and changes under their commits."""

from collections.abc import Iterable
from itertools import groupby

from rich.table import Table
from rich.text import Text

from memscope.cli.output import console, palette_for, say
from memscope.render import markdown, marks, safe
from memscope.render.palette import TERMINAL
from memscope_store.model.answers import Change, Event, Fact
from memscope_store.views.facts import CURRENT
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import Spot, spot_of_fact
from memscope_store.views.markdown_lines import Deed, as_edit, deed_at, deed_of


def print_lines(lens: Lens, facts: Iterable[Fact], empty: str) -> None:
    placed = [(spot_of_fact(lens, fact.id) or Spot(), fact) for fact in facts]
    placed.sort(key=lambda pair: (pair[0].file, pair[1].status != CURRENT, pair[0].line))
    if not placed:
        say(empty)
    palette = palette_for(out := console())
    for n, (heading, group) in enumerate(groupby(placed, lambda pair: _heading(*pair))):
        out.print(Text(("\n" if n else "") + heading, "bold"))
        for spot, fact in group:
            gone = "" if fact.status == CURRENT else f"{markdown.WORDS.get(fact.status, fact.status)} since"
            notes = ", ".join(filter(None, (fact.age, gone, "not loaded" if spot.not_loaded else "")))
            words = Text.assemble(
                markdown.line(fact.value, palette, is_code=spot.is_code),
                (f"  ({notes})" if notes else "", TERMINAL.muted),
            )
            _print_row(Text(f"{spot.line:>5}", TERMINAL.muted), words)


def print_log(lens: Lens, events: Iterable[Event], empty: str) -> None:
    out, heading, last = console(), None, None
    for event in (as_edit(lens, each) for each in events):
        # The second of an edit's two decisions.
        if event.seq == last:
            continue
        deed, last = deed_of(lens, event), event.seq
        if (now := f"{marks.when(event.known_at, '%Y-%m-%d')}  {_commit(deed)}") != heading:
            out.print(Text(("\n" if heading else "") + now, "bold"))
            heading = now
        words = markdown.wording_of(event, deed.spot, palette_for(out))
        print_change(markdown.badge(event.decision, TERMINAL, event.rule), words, deed)
    if heading is None:
        say(empty)


def print_changes(lens: Lens, changes: Iterable[Change]) -> None:
    """A line that changed more than once is listed under the last commit that changed it."""
    dated = ((deed_at(lens, change.seq), change) for change in changes)
    for heading, group in groupby(dated, lambda pair: _commit(pair[0])):
        console().print(Text(f"\n{heading}", "bold"))
        for deed, change in group:
            badge = markdown.badge(markdown.decision_of(change.was, change.now), TERMINAL)
            print_change(
                badge, markdown.wording(change.was, change.now, palette_for(console()), is_code=deed.spot.is_code), deed
            )


def _heading(spot: Spot, fact: Fact) -> str:
    section = markdown.section(spot) if fact.status == CURRENT else "no longer there"
    return " › ".join(filter(None, (safe.line(spot.file), section)))


def _commit(deed: Deed) -> str:
    return f"{safe.line(deed.commit)}  {markdown.credit(deed)}" if deed.commit else "No commit on record"


def print_change(badge: Text, words: Text, deed: Deed) -> None:
    head = Text.assemble("  ", marks.columns((badge, 9, "")))
    _print_row(head, Text.assemble(words, (f"  {markdown.place(deed.spot)}", TERMINAL.muted)))


def _print_row(head: Text, words: Text) -> None:
    """On a terminal, a long line wraps under itself. In a pipe it stays one line, for grep."""
    if not (out := console()).is_terminal:
        out.print(Text.assemble(head, "  ", words), soft_wrap=True)
        return
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(head, words)
    out.print(grid)
