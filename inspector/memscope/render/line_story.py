"""Why a line of Markdown reads as it does: its words, the change that made them so, and the receipts."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from memscope.render import markdown, marks, receipts, safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Event
from memscope_store.views.markdown import Spot
from memscope_store.views.traces import is_tainted, source_of


def title(spot: Spot, room: int) -> Text:
    where, section = markdown.place(spot, max(room, 10)), markdown.section(spot)
    fits = section and len(where) + len(section) + 3 <= room
    return Text.assemble("Why", (f" · {where}" + (f" › {section}" if fits else ""), "not bold"))


def subtitle(event: Event, palette: Palette) -> Text:
    text = markdown.badge(event.decision, palette, event.rule)
    text.append(f" · {marks.when(event.known_at)}", palette.muted)
    if event.basis == "inferred":
        text.append(" · pairing inferred" if event.decision == "superseded" else " · inferred", palette.muted)
    return text


def account(
    event: Event, spot: Spot, witnesses: list[receipts.Witness], notes: Sequence[Text], palette: Palette, *, roomy: bool
) -> list[RenderableType]:
    gap, words = [Text()] if roomy else [], markdown.wording_of(event, spot, palette)
    unseen = [Text(f"Not loaded: {safe.line(spot.not_loaded)}", palette.warning)] if spot.not_loaded else []
    reason = Text(safe.line(event.reason, 2000), "" if roomy else palette.muted)
    reason.highlight_regex("(?<=: )“.*", "italic")
    return [
        words,
        *unseen,
        *(gap if notes else ()),
        *notes,
        *gap,
        reason,
        *_traced(spot, palette),
        *gap,
        receipts.citations(witnesses, spot, palette),
    ]


def _traced(spot: Spot, palette: Palette) -> list[Text]:
    trace, lines = spot.trace, []
    if trace.get("source_tool"):
        tone = palette.warning if is_tainted(trace) else palette.muted
        lines.append(Text(f"It seems to come from {safe.line(source_of(trace))}. No prompt said it.", tone))
    if prompt := trace.get("prompt"):
        lines.append(Text(f"The prompt before it: “{safe.line(prompt, 300)}”", palette.muted))
    return lines
