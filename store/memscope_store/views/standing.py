"""Where each line of Markdown stood at the cursor. The log has only the place where a wording last stood."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from memscope_store.log.drafts import OUTLINES
from memscope_store.views.lens import HOLDS_IN_PLACE, Lens

_LATEST = f"""
SELECT file, keys, sections FROM {OUTLINES} WHERE rowid IN (
    SELECT max(rowid) FROM {OUTLINES} WHERE at <= :until GROUP BY file) ORDER BY rowid
"""
_LIVE = f"SELECT s.variant, v.fact FROM slots s CROSS JOIN versions v ON v.slot = s.id WHERE {HOLDS_IN_PLACE}"


class Standing(NamedTuple):
    file: str
    line: int
    last_line: int
    headings: list[str]


def standings(lens: Lens) -> Mapping[int, Standing]:
    """By fact, for those that hold. Empty where the log's own places are the cursor's."""
    if standings not in lens.worked_out:
        by_key = dict(_outlined(lens)) if _changed_later(lens) else {}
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


def _changed_later(lens: Lens) -> bool:
    if lens.as_of is None or not lens.scalar("SELECT 1 FROM sqlite_schema WHERE name = :name", name=OUTLINES):
        return False
    return bool(lens.scalar(f"SELECT at > :until FROM {OUTLINES} ORDER BY rowid DESC LIMIT 1"))


def _outlined(lens: Lens) -> Iterator[tuple[str, Standing]]:
    for file, keys, sections in lens.rows(_LATEST).fetchall():
        places = (Standing(file, top, end, under) for under, spans in json.loads(sections) for top, end in spans)
        yield from zip(keys.split(), places, strict=True)
