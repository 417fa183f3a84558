"""What the agent would be told at the cursor, what it was in fact told, and a recall to try."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Tab, why_empty
from memscope.tui.themes import palette_of
from memscope.tui.widgets.linked_lines import LinkedLine, LinkedLines
from memscope.tui.widgets.why_pane import WhyPane
from memscope.tui.window import listed, window
from memscope_store.base import times
from memscope_store.model.answers import Event, Receipt
from memscope_store.model.state import POSSIBLY_OUTDATED
from memscope_store.views import brief, given_to_agent
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.overview import tip
from memscope_store.views.search.passages import PASSAGE
from memscope_store.views.search.recall import recall

_FLAG = re.compile("|".join(marks.FLAG_WORDS.values()))
_NOT_RECORDED = "No brief or recall was recorded up to this day. An agent records them through the API."
_OUTSIDE = (
    "This file does not record what its agent was told. On the left is the brief that memscope would write from it, "
    "or memscope's ranking for a recall. The agent sees neither."
)


@dataclass(frozen=True)
class _PassageLine(LinkedLine):
    receipt: Receipt | None = None


class BriefTab(Tab):
    HINTS = ("/ try a recall", "enter source", "s scope", "tab pane", "y copy")
    PROMPT = "Ask what the agent would ask. Nothing is recorded."

    def __init__(self) -> None:
        super().__init__()
        self.would, self.was, self.why = LinkedLines("Would be told"), LinkedLines("Was told"), WhyPane(below=True)
        self._stamp: object = None
        self._lines: tuple[list[LinkedLine], list[LinkedLine], str] = [], [], ""
        self._in_view = self.would

    def compose(self) -> ComposeResult:
        yield Container(self.would, self.was, classes="pair")
        yield self.why

    def set_needle(self, needle: str) -> None:
        self.needle, self._in_view = needle, self.would
        self.would.jump()

    def decision(self) -> Event | None:
        return self.why.event

    def reader(self, cursor: Cursor) -> Read:
        places, query, palette = (self.would.take_place(), self.was.take_place()), self.needle, palette_of(self)
        self._in_view = self.was if self.was.has_focus else self.would if self.would.has_focus else self._in_view
        side, native = self._in_view is self.was, self.loader.opened.is_native

        def read(lens: Lens) -> Show:
            # A brief never spans scopes, so with none picked this follows the agent from session to session.
            scope = cursor.scope or given_to_agent.briefed_scope(lens)
            within = lens.within(scope or "")
            if (stamp := (cursor, query, palette, tip(lens))) != self._stamp:
                left = _recalled(within, query, palette) if query else _would(within, palette)
                self._stamp, self._lines = stamp, (left if scope else [], *_was(within, palette))
            windows = [
                window(
                    listed(lines),
                    place
                    if place.anchor or place.at_end
                    else place._replace(anchor=(0, _first_link(lines)), line=place.height),
                )
                for lines, place in zip(self._lines[:2], places, strict=True)
            ]
            link = chosen[1] if (chosen := windows[side].selected) else None
            notes = [Text(link.note, palette.muted)] if link and link.note else []
            if isinstance(link, _PassageLine) and link.receipt:
                show_why = self.why.read_passage(lens, link.receipt, *notes)
            else:
                show_why = self.why.read(lens, link.decision(lens) if link else None, *notes)
            empty, when = why_empty(lens, "", "No current fact or passage has any of these words."), self._lines[2]

            def show() -> None:
                self.would.show(windows[0], empty)
                self.would.caption(_title(query, native=native), safe.line(scope, 30))
                self.was.show(windows[1], _NOT_RECORDED if native else _OUTSIDE)
                self.was.caption("Was told", when)
                show_why()

            return show

        return read


def _title(query: str, *, native: bool) -> str:
    if query:
        return f"{'Recall' if native else 'Ranked by memscope'}: {safe.line(query, 40)}"
    return "Would be told" if native else "memscope's brief, never sent"


def _first_link(lines: list[LinkedLine]) -> int:
    return next((n for n, line in enumerate(lines) if line.fact or line.seq or isinstance(line, _PassageLine)), 0)


def _would(lens: Lens, palette: Palette) -> list[LinkedLine]:
    composed = brief.compose(lens, receipts=False)
    return _linked(
        composed.text, [change.seq for change in composed.mirror], [fact.id for fact in composed.facts], palette
    )


def _was(lens: Lens, palette: Palette) -> tuple[list[LinkedLine], str]:
    lines, last = [], given_to_agent.last_brief(lens)
    if last:
        lines = _linked(
            last.evidence.get("text", ""), last.evidence.get("changes", ()), last.evidence.get("facts", ()), palette
        )
    for asked in given_to_agent.recalls_since(lens, last.seq if last else 0):
        lines.append(LinkedLine(Text.assemble(("↺ recall ", palette.accent), safe.line(asked.evidence.get("query")))))
        for fact in filter(None, (fact_by_id(lens, fact, receipts=False) for fact in asked.evidence.get("facts", ()))):
            lines.append(LinkedLine(Text(f"  {marks.slot_name(fact)} {safe.line(fact.value, 300)}"), fact.id))
        for passage in filter(None, (lens.surviving_span(*span) for span in asked.evidence.get("passages", ()))):
            lines.append(_PassageLine(Text(f"  “{safe.line(passage.quote, 300)}”"), receipt=passage))
    return lines, marks.when(times.to_datetime(last.known_at)) if last else ""


def _linked(text: str, changes: Iterable[int], facts: Iterable[int], palette: Palette) -> list[LinkedLine]:
    """A brief's lines come in the order of its changes and then of its facts."""
    seqs, ids, lines = iter(changes), iter(facts), []
    for line in text.split("\n"):
        shown = Text(safe.line(line))
        if line.startswith("- "):
            shown.stylize(palette.muted, max(shown.plain.rfind(" ("), 0))
            shown.highlight_regex(_FLAG, palette.warning)
            lines.append(LinkedLine(shown, fact=next(ids, None)))
        elif line.startswith(("Updated:", "Pruned:")):
            shown.stylize(palette.superseded if line[0] == "U" else palette.pruned, 0, line.index(":") + 1)
            lines.append(LinkedLine(shown, seq=next(seqs, None)))
        else:
            lines.append(LinkedLine(Text.assemble((shown.plain, palette.muted))))
    return lines


def _recalled(lens: Lens, query: str, palette: Palette) -> list[LinkedLine]:
    lines: list[LinkedLine] = []
    for fact in recall(lens, query, 10, passages=True):
        value, note = safe.line(fact.value, 300), f"Ranked by {marks.ranking(fact)}."
        score = f"{fact.score:.2f} ", palette.accent
        tail = (
            (f" {fact.age or ''}", palette.muted),
            (" possibly outdated" if POSSIBLY_OUTDATED in fact.flags else "", palette.warning),
        )
        if fact.kind == PASSAGE:
            lines.append(_PassageLine(Text.assemble(score, f"“{value}”", *tail), note=note, receipt=fact.receipt))
        else:
            name = f"{marks.slot_name(fact)}: " if marks.slot_name(fact) else ""
            lines.append(LinkedLine(Text.assemble(score, name, (value, "bold"), *tail), fact.id, note=note))
    return lines
