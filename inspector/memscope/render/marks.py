"""The small parts that rows are made of."""

from datetime import datetime

from rich.cells import cell_len, set_cell_size
from rich.text import Span, Text

from memscope.render import safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Change, Event, Fact, Recalled
from memscope_store.model.state import POSSIBLY_OUTDATED, SUSPECTED
from memscope_store.model.turns import NOTE

SIGNS = {"accepted": "✓", "gated": "⊘", "superseded": "↷", "pruned": "✕", "current": "●", "used": "↺", SUSPECTED: "?"}
FLAG_WORDS = {
    POSSIBLY_OUTDATED: "possibly outdated",
    "contested": "contested",
    "unconfirmed": "unconfirmed",
    "stale": "may be stale",
}
CONFLICT, REJECTION, MARK = "≠", "−", "◆"
_CHANGE_DECISIONS = {"updated": "superseded", "pruned": "pruned", "new": "accepted"}


def decision(name: str, palette: Palette) -> Text:
    return Text.assemble((f"{SIGNS.get(name, '·')} {name}", palette.of(name)))


def outcome(decided: str, rule: str) -> str:
    """A suspicion is logged as gated, but nothing was refused, so it has a word and a sign of its own."""
    return SUSPECTED if rule == SUSPECTED else decided


def flags(fact: Fact) -> str:
    return ", ".join(words for flag, words in FLAG_WORDS.items() if flag in fact.flags)


def slot_name(fact: Fact) -> str:
    return "" if fact.kind == NOTE else safe.line(fact.slot)


def event_value(event: Event, longest: int = 200) -> str:
    """A turn that claimed nothing is known by its words."""
    if event.value is None and event.receipt:
        return f"“{safe.line(event.receipt.quote, longest)}”"
    return safe.line(event.value, longest)


def when(moment: datetime | None, form: str = "%Y-%m-%d %H:%M") -> str:
    return moment.astimezone().strftime(form) if moment else "undated"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def change(line: Change, palette: Palette) -> Text:
    text = Text(safe.line(line.line, 600))
    text.stylize(palette.of(_CHANGE_DECISIONS[line.kind]), 0, text.plain.index(":") + 1)
    for value, style, find in ((line.now, "bold", str.find), (line.was, palette.muted, str.rfind)):
        start = max(text.plain.find(" — "), 0)
        if (shown := safe.line(value)) and (at := find(text.plain, shown, start)) >= 0:
            text.stylize(style, at, at + len(shown))
    return text


def columns(*cells: tuple[str | Text, int, str]) -> Text:
    """Cells of (content, width, style), each cut or padded to its width. One of no width is left out."""
    parts, spans, at = [], [], 0
    for content, width, style in cells:
        if width > 0:
            plain = content if isinstance(content, str) else content.plain
            plain = set_cell_size(plain, width - 1) + "…" if cell_len(plain) > width else set_cell_size(plain, width)
            end = at + len(plain)
            if style.strip():
                spans.append(Span(at, end, style))
            if isinstance(content, Text):
                if content.style:
                    spans.append(Span(at, end, content.style))
                spans += [Span(at + a, min(at + b, end), own) for a, b, own in content.spans if at + a < end]
            parts.append(plain)
            at = end + 1
    return Text(" ".join(parts), spans=spans, no_wrap=True)


def strength(share: float, palette: Palette) -> Text:
    bars = "••••"
    lit = sum(share > step for step in (0.125, 0.25, 0.5, 0.8))
    return Text.assemble((bars[:lit], palette.accent), ("·" * (len(bars) - lit), palette.faint))


def ranking(fact: Recalled) -> str:
    found = ", ".join(f"“{safe.line(word)}” in {place}" for word, place in fact.matched.items())
    return f"relevance {fact.relevance:.2f} ({found or 'by meaning'}), strength {fact.strength:.0%}"
