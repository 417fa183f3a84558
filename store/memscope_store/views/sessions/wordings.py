"""Every wording that a line of Markdown has had by the cursor, and when it held."""

from typing import NamedTuple

from memscope_store.base import times
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import MARKDOWN


class Wording(NamedTuple):
    fact: int
    slot: int
    text: str
    # Where it last stood.
    file: str
    line: int
    shape: str
    heading: str
    since: int
    until: int


def wordings(lens: Lens) -> list[Wording]:
    """Oldest first."""
    sql = f"""
    SELECT v.fact, v.slot, v.value, json_extract(o.detail, '$.origin.file'), json_extract(o.detail, '$.origin.line'),
           json_extract(o.detail, '$.markdown.shape'),
           coalesce(json_extract(o.detail, '$.markdown.headings[#-1]'), ''), min(v.known_from),
           iif(max(v.known_to) > :until, {times.FOREVER}, max(v.known_to))
    FROM versions v JOIN observations o ON o.id = v.fact
    WHERE {lens.in_scope("v")} AND v.known_from <= :until AND o.variant GLOB '{MARKDOWN}:*' GROUP BY v.fact
    """
    return list(map(Wording._make, lens.rows(sql)))
