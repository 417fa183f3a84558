"""Where each line of Markdown stood at the cursor. The log has only the place where a wording last stood."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from memscope_store.views.lens import HOLDS_IN_PLACE, Lens

if TYPE_CHECKING:
    from memscope_store.formats.records import Standing

_LIVE = f"SELECT s.variant, v.fact FROM slots s CROSS JOIN versions v ON v.slot = s.id WHERE {HOLDS_IN_PLACE}"


def standings(lens: Lens) -> Mapping[int, "Standing"]:
    """By fact, for those that hold. Empty where the log's own places are the cursor's."""
    if standings not in lens.worked_out:
        by_key = _outlined(lens)
        live = ((fact, variant.rpartition(":")[2]) for variant, fact in (lens.rows(_LIVE) if by_key else ()))
        lens.worked_out[standings] = {fact: by_key[key] for fact, key in live if key in by_key}
    found: Mapping[int, Standing] = lens.worked_out[standings]
    return found


def at_cursor(lens: Lens, fact: int, detail: dict[str, Any]) -> dict[str, Any]:
    """A fact's detail, with the place that it had then."""
    if not (then := standings(lens).get(fact)):
        return detail
    origin = {**detail["origin"], "file": then.file, "line": then.line}
    marks = {**detail["markdown"], "headings": then.headings, "last_line": then.last_line}
    # Whether a line is loaded was judged where it stands today.
    if origin != detail["origin"]:
        marks.pop("not_loaded", None)
    return {**detail, "origin": origin, "markdown": marks}


def _outlined(lens: Lens) -> dict[str, "Standing"]:
    outlines = lens.kept.outlines
    if lens.as_of is None or not outlines or outlines[-1].at <= lens.as_of:
        return {}
    latest = {each.file: number for number, each in enumerate(outlines) if each.at <= lens.as_of}
    return dict(placed for number in sorted(latest.values()) for placed in outlines[number].standings())
