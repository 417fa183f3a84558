"""A decision with the words behind it."""

from typing import NamedTuple

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from memscope.render import markdown, marks, safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Event, Receipt, Side
from memscope_store.model.state import SUSPECTED
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import Spot, spot_of_receipt
from memscope_store.views.sources import Excerpt, excerpt

UNKNOWN_ROLE = "unknown"


class Witness(NamedTuple):
    label: str
    side: Side
    excerpt: Excerpt | None
    # Where the words stand, if they are a line of Markdown.
    spot: Spot | None = None


def witnesses(lens: Lens, event: Event, context: int = 160) -> list[Witness]:
    """The statements that met in a decision, the earlier first."""
    if event.rule == "backfill":
        sides = [("late", event.said), ("kept", event.prior)]
    elif event.rule == SUSPECTED:
        sides = [("had", event.prior), ("then", event.said)]
    elif event.decision == "gated":
        sides = [("kept", event.prior), ("said", event.said)]
    elif not event.said:
        sides = [("said", event.prior)]
    elif event.decision == "pruned" and event.prior and not event.said.receipt:
        # Another program's deletion repeats the value, and nothing stands in its place.
        sides = [("was", event.prior)]
    elif event.rule in ("corroborated", "same-snapshot", "rewritten"):
        sides = [("had", event.prior), ("said", event.said)]
    else:
        sides = [("was", event.prior), ("now" if event.prior else "said", event.said)]
    return [witness for label, side in sides if side for witness in exchange(lens, label, side, context)]


def exchange(lens: Lens, label: str, side: Side, context: int) -> list[Witness]:
    """A statement and, after it, the proposal or the question that it replies to."""
    spot = spot_of_receipt(lens, side.receipt) if side.receipt and side.receipt.role == UNKNOWN_ROLE else None
    # The lines around one of Markdown are other memories, and say nothing of this one.
    shown = excerpt(lens, side.receipt, context) if side.receipt else None
    found = [Witness(label, side, shown._replace(before="", after="") if shown and spot else shown, spot)]
    if side.receipt and (earlier := side.receipt.replies_to):
        found.append(Witness("re", Side(earlier.quote, earlier), excerpt(lens, earlier, context)))
    return found


def heading(event: Event, palette: Palette) -> Text:
    text = marks.decision(event.decision, palette)
    text.append(f" · {event.rule} · {marks.when(event.known_at)}", palette.muted)
    return text.append(" · inferred", palette.warning) if event.basis == "inferred" else text


def reason(event: Event, palette: Palette) -> Text:
    text = Text(safe.line(event.reason, 2000))
    if link := event.evidence.get("link"):
        text.append(f" Linked to this slot because {safe.line(link)}.", palette.muted)
    return text


def testimony(found: list[Witness], palette: Palette, *, spaced: bool = False) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, width=4)
    grid.add_column(overflow="fold")
    for witness in found:
        if spaced:
            grid.add_row()
        label = Text(witness.label, f"bold {palette.accent}")
        if witness.side.receipt and witness.excerpt:
            grid.add_row(label, _origin(witness.side.receipt, witness.excerpt, witness.spot, palette))
            grid.add_row("", _quoted(witness.excerpt, palette))
        else:
            grid.add_row(label, Text(safe.line(witness.side.value, 600)))
            grid.add_row("", Text("No receipt: the file kept no source for this.", palette.muted))
    return grid


def citations(found: list[Witness], here: Spot, palette: Palette) -> RenderableType:
    """The receipts alone, where their words and the place `here` are already shown."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, style=f"bold {palette.accent}")
    grid.add_column(overflow="fold")
    for witness in found:
        if witness.side.receipt and witness.excerpt:
            label = "from" if witness.label == "said" else witness.label
            grid.add_row(label, _origin(witness.side.receipt, witness.excerpt, witness.spot, palette, here))
    return grid


def hash_check(intact: bool, palette: Palette) -> Text:
    return Text("✓ hash", palette.accepted) if intact else Text("✗ HASH MISMATCH", f"bold {palette.gated}")


def _origin(receipt: Receipt, found: Excerpt, spot: Spot | None, palette: Palette, here: Spot | None = None) -> Text:
    if spot:
        written = f"commit {safe.line(spot.commit[:7])}" if spot.commit else marks.when(receipt.at, "%Y-%m-%d")
        # The line may have moved since, so its place is not one in that commit.
        place = "" if here and here[:2] == spot[:2] else f" · last seen at {markdown.place(spot)}"
        return Text.assemble((f"{written} ", palette.muted), hash_check(found.intact, palette), (place, palette.muted))
    who = receipt.role + (f" {safe.line(receipt.speaker, 30)}" if receipt.speaker not in (None, receipt.role) else "")
    place = (
        f"{marks.when(receipt.at, '%Y-%m-%d')} · {who} · source {receipt.source} bytes {receipt.start}-{receipt.end} "
    )
    text = Text.assemble((place, palette.muted), hash_check(found.intact, palette))
    return text.append(" · link inferred", palette.warning) if receipt.basis == "inferred" else text


def _quoted(found: Excerpt, palette: Palette) -> Text:
    before, quote, after = map(safe.line, (found.before, found.quote, found.after))
    return Text.assemble((before, palette.muted), (quote, palette.span), (after, palette.muted))
