"""An explanation as a card: the cause, the memories behind it with their receipts, and the fix."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from memscope.render import marks, receipts, safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Explanation, Fact, Side
from memscope_store.model.phrases import short
from memscope_store.views.lens import Lens
from memscope_store.views.origins import SPOKEN

_SHOWN_RIVALS = 3
_CONTEXT = 80
_HEADLINES = {
    "outdated": "Outdated",
    "not-from-memory": "Not from memory",
    "tool": "From tool output",
    "not-loaded": "Never shown to the agent",
}
_VERDICTS = {"current": "In memory", "not-captured": "Not captured", "other-scope": "In another scope"}


def headline(found: Explanation) -> str:
    if found.only_near:
        return "Never seen"
    origin = found.facts[0].origin if found.facts else None
    if not found.cause and found.verdict == "current" and origin and origin.address == SPOKEN:
        return "Said"
    return _HEADLINES.get(found.cause or "") or _VERDICTS.get(found.verdict, found.verdict.capitalize())


def title(found: Explanation, palette: Palette) -> Text:
    colour = palette.accepted if not found.cause else palette.gated if found.cause == "tool" else palette.superseded
    about = f"  “{safe.line(short(found.statement, 100))}”" * bool(found.statement)
    return Text.assemble((headline(found), f"bold {colour}"), about, (f"  {safe.line(found.scope, 40)}", palette.muted))


def origin_of(fact: Fact) -> str:
    """Where the owning program keeps it."""
    if not (origin := fact.origin):
        return ""
    place = f"{origin.file}:{origin.line}" if origin.file and origin.line else origin.file
    written = f", written in commit {origin.commit[:7]}" if origin.commit else ""
    return " ".join(part for part in (origin.format, origin.id, place) if part) + written


def labelled_facts(found: Explanation) -> list[tuple[str, Fact]]:
    """The memories to show side by side. A refusal or a retirement is shown by its decision instead."""
    if found.verdict not in ("current", "outranked") or not found.facts:
        return []
    if found.cause == "outdated":
        return [("had", found.facts[0]), *(("then", rival) for rival in reversed(found.rivals[:_SHOWN_RIVALS]))]
    return [("has", found.facts[0]), *(("also", rival) for rival in found.rivals[:_SHOWN_RIVALS])]


def card(lens: Lens, found: Explanation, palette: Palette) -> RenderableType:
    parts: list[RenderableType] = [title(found, palette), Text(safe.line(found.summary, 2000))]
    if facts := labelled_facts(found):
        parts += [Text(), _memories(lens, facts, palette)]
    elif event := found.turning_point:
        parts += [Text(), receipts.testimony(receipts.witnesses(lens, event, _CONTEXT), palette)]
    if found.fix:
        grid = _grid()
        grid.add_row(Text("fix", f"bold {palette.accent}"), Text(safe.block(found.fix), "bold"))
        parts += [Text(), grid]
    return Group(*parts)


def _memories(lens: Lens, facts: list[tuple[str, Fact]], palette: Palette) -> Table:
    grid = _grid()
    for label, fact in facts:
        name = marks.slot_name(fact)
        what = Text.assemble(f"{name}: " * bool(name), (safe.line(fact.value, 600), "bold"))
        grid.add_row(Text(label, f"bold {palette.accent}"), what)
        about = [
            marks.when(fact.since or fact.confirmed_at, "%Y-%m-%d"),
            marks.flags(fact),
            safe.line(origin_of(fact), 200),
        ]
        grid.add_row("", Text(" · ".join(filter(None, about)), palette.muted))
        if fact.receipt:
            witnesses = receipts.exchange(lens, "said", Side(fact.value, fact.receipt), _CONTEXT)
            grid.add_row("", receipts.testimony(witnesses, palette))
    return grid


def _grid() -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, width=4)
    grid.add_column(overflow="fold")
    return grid
