"""Markdown memory in a reader's words: lines that were added, edited and removed."""

from functools import lru_cache

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.inline import Styled
from memscope.render.palette import Palette
from memscope.render.word_diff import word_diff
from memscope_store.formats.markdown.inline import gist
from memscope_store.model.answers import Event
from memscope_store.model.turns import Value
from memscope_store.views.markdown import Spot
from memscope_store.views.markdown_lines import Deed

WHAT_CHANGED = "What changed in your agent's instructions"
WORDS = {"accepted": "added", "superseded": "edited", "pruned": "removed"}
SIGNS = {"accepted": "+", "superseded": "~", "pruned": "-"}
# A line that no commit or transcript accounts for, and a copy that went while the line stays in another file.
_BY_RULE = {("accepted", "last-write"): "found", ("pruned", "duplicate"): "merged"}
_LONGEST = 1000


def place(spot: Spot, room: int = 200) -> str:
    return tail(safe.line(spot.file) + (f":{spot.line}" if spot.line else ""), room)


def tail(path: str, room: int) -> str:
    """The end of a path says most."""
    return path if len(path) <= room else "…" + path[len(path) - max(room - 1, 0) :]


def section(spot: Spot) -> str:
    """A file's first heading is its title, which says little once there are others under it."""
    return _section(spot.file, spot.headings[1:][-2:] or spot.headings)


@lru_cache(maxsize=64)
def _section(file: str, headings: tuple[str, ...]) -> str:
    return " › ".join(safe.line(gist(heading), 60) for heading in headings if not file.endswith(heading))


def badge(decision: str, palette: Palette, rule: str = "") -> Text:
    word = _BY_RULE.get((decision, rule)) or WORDS.get(decision, decision)
    return Text.assemble((f"{SIGNS.get(decision, '·')} {word}", palette.of(decision)))


def decision_of(was: Value | None, now: Value | None) -> str:
    return "accepted" if was is None else "pruned" if now is None else "superseded"


def line(value: Value | None, palette: Palette, *, is_code: bool, in_list: bool = False) -> Text:
    """In a list, a link is known by its label."""
    words = safe.line(value, _LONGEST if in_list else None)
    return Styled(words, palette, is_code=is_code, targets=not in_list).text() if palette.in_colour else Text(words)


def wording(
    was: Value | None, now: Value | None, palette: Palette, room: int | None = None, *, is_code: bool = False
) -> Text:
    if was is not None and now is not None:
        return word_diff(was, now, palette, room, is_code=is_code)
    words = line(was if now is None else now, palette, is_code=is_code, in_list=bool(room))
    if now is None:
        words.stylize(palette.muted)
    return words


def sides(event: Event) -> tuple[Value | None, Value | None]:
    """The wording before the decision, and after it."""
    if event.decision == "superseded" and event.prior and event.said:
        return event.prior.value, event.said.value
    return (None, event.value) if event.decision == "accepted" else (event.value, None)


def wording_of(event: Event, spot: Spot, palette: Palette, room: int | None = None) -> Text:
    return wording(*sides(event), palette, room, is_code=spot.is_code)


def credit(deed: Deed) -> str:
    return ": ".join(safe.line(part, 200) for part in (deed.author, deed.subject) if part)


def change_row(head: Text, was: Value | None, now: Value | None, deed: Deed, width: int, palette: Palette) -> Text:
    """The words get the width. The place and the commit take only what a wide pane can spare."""
    where, why = width // 7 * (width >= 140), width // 4 * (width >= 100 and bool(deed.author))
    room = width - sum(cell + 1 for cell in (head.cell_len, where, why) if cell)
    return marks.columns(
        (head, head.cell_len, ""),
        (wording(was, now, palette, room, is_code=deed.spot.is_code), room, ""),
        (f" {credit(deed)}", why, palette.muted),
        (place(deed.spot, where - 1).rjust(where - 1), where, palette.muted),
    )
