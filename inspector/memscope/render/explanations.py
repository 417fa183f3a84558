"""The answers of `why`: a heading, each lead with its place and what may bear on it, and one lead's history."""

import re
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from memscope.render import marks, receipts, safe
from memscope.render.inline import Styled
from memscope.render.origins import place_of
from memscope.render.palette import Palette
from memscope_store.base.words import words
from memscope_store.model.answers import Explanation, Fact, Handout, Side
from memscope_store.model.phrases import short
from memscope_store.views.fixes import is_spoken
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import MARKDOWN
from memscope_store.views.why.answers import MOST_LATER, label_of, text_of

NOTHING_FOUND = "No match was found."
_CONTEXT, _LONGEST_LINE, _LONGEST_RIVAL, _SHOWN_HANDOUTS = 80, 320, 160, 3
_CAUSES = {
    "outdated": "Outdated",
    "not-from-memory": "Not from memory",
    "tool": "From tool output",
    "not-loaded": "Never shown to the agent",
    "breaks-rule": "Breaks a rule",
}
_VERDICTS = {"current": "In memory", "not-captured": "Not captured", "other-scope": "In another scope"}
_DAY = "%Y-%m-%d"


def headline(found: Explanation) -> str:
    if found.only_near:
        return "No good match" if found.weak else "A lead"
    if not found.cause and found.verdict == "current" and is_spoken(found.facts[0]):
        return "Said"
    return _CAUSES.get(found.cause or "") or _VERDICTS.get(found.verdict, found.verdict.capitalize())


def heading(answers: Sequence[Explanation], palette: Palette) -> Text:
    """The verdict and its ground, or else that there is none."""
    first = answers[0]
    if all(each.weak for each in answers):
        return Text.assemble(("No good match was found.", "bold"), " These are the nearest.")
    if first.only_near:
        ground = first.ground or "The likeliest lines come first."
        return Text.assemble(("No sure cause.", "bold"), f" {ground}")
    colour = palette.accepted if not first.cause else palette.gated if first.cause == "tool" else palette.superseded
    about = f"  “{safe.line(short(first.statement, 100))}”" if first.statement else ""
    return Text.assemble((headline(first), f"bold {colour}"), about, "\n", safe.line(first.ground))


def lead(found: Explanation, palette: Palette, mark: Text, *below: RenderableType, scopes: bool = False) -> Table:
    """`mark` stands in the margin. What is given as `below` comes between its place and the later memories."""
    grid = _grid()
    grid.add_row(mark, _marked(found, palette))
    grid.add_row("", _whereabouts(found, palette, scopes=scopes))
    for each in below:
        grid.add_row("", each)
    notes = _grid()
    for rival in found.rivals[:MOST_LATER]:
        about = " · ".join(filter(None, [marks.when(rival.since or rival.confirmed_at, _DAY), place_of(rival)]))
        said = Text.assemble(
            _words(text_of(rival), rival, palette, _LONGEST_RIVAL), (f"  {safe.line(about, 120)}", palette.muted)
        )
        notes.add_row(Text(label_of(found, rival), palette.superseded), said)
    if found.fix:
        notes.add_row(Text("fix", f"bold {palette.accent}"), Text(safe.block(found.fix), "bold"))
    if notes.rows:
        grid.add_row("", notes)
    return grid


def story(found: Explanation, palette: Palette, style: str = "") -> list[Text]:
    """When and why it came and went, and when the agent was handed it."""
    handouts = [_handout(each) for each in found.given[:_SHOWN_HANDOUTS]]
    return [Text(safe.line(sentence, 400), style) for sentence in (*found.history, *handouts)]


def testimony(lens: Lens, found: Explanation, palette: Palette) -> list[RenderableType]:
    """The words behind a fact and behind its end, where those are more than the line itself."""
    fact = found.facts[0] if found.facts else None
    if not (fact and fact.receipt) or (fact.origin and fact.origin.file):
        return []
    if fact.status != "current" and found.turning_point:
        shown = receipts.witnesses(lens, found.turning_point, _CONTEXT)
    elif fact.receipt.quote.strip() != found.line or fact.receipt.replies_to:
        shown = receipts.exchange(lens, "said", Side(fact.value, fact.receipt), _CONTEXT)
    else:
        return []
    return [Group(receipts.testimony(shown, palette))]


def _whereabouts(found: Explanation, palette: Palette, *, scopes: bool) -> Text:
    fact = found.facts[0] if found.facts else None
    about = [found.scope if scopes else ""]
    if fact:
        about += [place_of(fact), fact.age or "", marks.flags(fact)]
    text = Text(safe.line(" · ".join(filter(None, about)), 240), palette.muted)
    if found.verdict == "current":
        return text
    is_line = bool(fact and fact.origin and fact.origin.file)
    state = {"superseded": "edited since", "pruned": "removed"}.get(found.verdict) if is_line else None
    status = (state or found.verdict.replace("-", " "), palette.of(found.verdict))
    return Text.assemble(status, (" · " if text else "", palette.muted), text)


def _marked(found: Explanation, palette: Palette) -> Text:
    """Of a long line, the stretch with the most matching words."""
    text = _words(found.line, found.facts[0] if found.facts else None, palette)
    line = text.plain
    spans = [each.span() for each in re.finditer(r"[^\W_]+", line) if not set(words(each[0])).isdisjoint(found.matched)]
    for start, end in spans:
        text.stylize(palette.span, start, end)
    if len(line) <= _LONGEST_LINE:
        return text
    starts = [0, *(line.rfind(" ", 0, max(start - 60, 0)) + 1 for start, _ in spans)]
    start = max(starts, key=lambda left: sum(left <= at and end <= left + _LONGEST_LINE for at, end in spans))
    end = start + _LONGEST_LINE
    return Text.assemble("…" if start else "", text[start:end], "…" if end < len(line) else "")


def _words(line: str, fact: Fact | None, palette: Palette, longest: int | None = None) -> Text:
    shown = safe.line(line, longest)
    return Styled(shown, palette).text() if fact and fact.origin and fact.origin.format == MARKDOWN else Text(shown)


def _handout(given: Handout) -> str:
    rank = f", ranked {given.rank}" if given.rank else ""
    if not (given.query or given.rank or given.session):
        return f"Handed to the agent on {marks.when(given.at)}, which fetched it with no query."
    if given.query is not None:
        return f"Handed to the agent on {marks.when(given.at)} for “{short(given.query, 80)}”{rank}."
    session = f"session {given.session}" if given.session else "its brief"
    return f"Handed to the agent on {marks.when(given.at)} in {session}{rank}."


def _grid() -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    return grid
