"""An audit's findings, for the command and the tab."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime

from rich.table import Table
from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Fact

NOTHING_FOUND = "The checks found nothing. They cannot see everything: read what was not checked."
_SIGNS = {"secret": "!", "instruction": "!", "conflict": "≠", "contested": "≠", "bad-time": "?", "stale": "~"}
_SIGNS["broken-rule"] = "≠"
_SIGNS |= {"possible-conflict": "?", "tainted": "!", "dead-reference": "~", "not-loaded": "~", "drift": "≠"}
_SIGNS |= {"mismatch": "≠"}


def _colour(check: str, palette: Palette) -> str:
    by_sign = {"!": palette.gated, "≠": palette.superseded, "?": palette.pruned, "~": palette.warning}
    return by_sign.get(_SIGNS.get(check, ""), palette.accent)


def badge(check: str, palette: Palette, *, brief: bool = False) -> Text:
    name = check.removesuffix("-conflict").replace("-reference", "-ref") if brief else check
    return Text.assemble((f"{_SIGNS.get(check, '=')} {name}", f"bold {_colour(check, palette)}"))


def tally(counts: Mapping[str, int], palette: Palette) -> Text:
    return Text(" · ").join(Text(f"{number:,} {check}", _colour(check, palette)) for check, number in counts.items())


def fact_line(fact: Fact, palette: Palette) -> Text:
    name = marks.slot_name(fact)
    return Text.assemble(
        (f"{marks.when(fact.confirmed_at, '%Y-%m-%d'):<10}  ", palette.muted),
        Text.assemble(marks.decision(fact.status, palette), "  ") if fact.status != "current" else "",
        f"{name}: " if name else "",
        (safe.line(fact.value, 300), "bold" if name else ""),
    )


def wrong_for(since: datetime, today: date) -> str:
    days = (today - since.astimezone().date()).days
    if days < 1:
        return "Wrong since today."
    return f"Wrong for {marks.count(days, 'day')}, since {marks.when(since, '%Y-%m-%d')}."


def own_id(fact: Fact) -> str:
    """What the owning program calls the fact, if anything."""
    if not (origin := fact.origin):
        return ""
    place = ":".join(str(part) for part in (origin.file, origin.line) if part)
    return safe.line(origin.id or place)


def bullets(lines: Iterable[str], palette: Palette) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, width=1)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(Text("·", palette.muted), Text(safe.line(line), palette.muted))
    return grid
