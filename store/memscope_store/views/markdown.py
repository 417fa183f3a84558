"""What the Markdown reader noted about a memory, and where it read it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

from memscope_store.log.rows import ALL_SCOPES, unpack
from memscope_store.model.answers import Event, Receipt
from memscope_store.views.lens import Lens
from memscope_store.views.origins import store_path
from memscope_store.views.standing import at_cursor

# As it stands in the log. Importing the reader for its name would slow every command's start.
MARKDOWN = "Markdown"
_DETAIL = f"SELECT o.id, o.detail FROM {{}} AND o.variant GLOB '{MARKDOWN}:*'"
_OF_FACT = _DETAIL.format("observations o WHERE o.id = :fact")
_OF_SLOT = _DETAIL.format(
    "observations o WHERE o.id = (SELECT max(fact) FROM versions WHERE slot = :slot AND known_from <= :until)"
)
_OF_RECEIPT = _DETAIL.format("""
sources s CROSS JOIN events e ON e.scope = s.scope AND e.known_at = s.known_at AND e.source = s.id
CROSS JOIN observations o ON o.id = e.observation WHERE s.id = :source AND o.start = :start
""")
_OF_EVENT = _DETAIL.format("events e CROSS JOIN observations o ON o.id = e.observation WHERE e.seq = :seq")
_OPENED = f"""
SELECT json_extract(evidence, '$.opened') FROM events
WHERE decision IS NULL AND rule = 'import' AND scope = {ALL_SCOPES} AND json_extract(evidence, '$.name') = '{MARKDOWN}'
"""


class Spot(NamedTuple):
    """Where one wording of a line stands at the cursor, or else last stood, and the commit that wrote it."""

    file: str = ""
    line: int = 0
    commit: str | None = None
    headings: tuple[str, ...] = ()
    not_loaded: str | None = None
    trace: Mapping[str, Any] = {}
    is_code: bool = False


def spot_of_fact(lens: Lens, fact: int | None) -> Spot | None:
    return _spot(_noted(lens, _OF_FACT, fact=fact))


def spot_of_slot(lens: Lens, slot: int) -> Spot | None:
    return _spot(_noted(lens, _OF_SLOT, slot=slot))


def spot_of_receipt(lens: Lens, receipt: Receipt) -> Spot | None:
    return _spot(_noted(lens, _OF_RECEIPT, source=receipt.source, start=receipt.start))


def commit_of(lens: Lens, event: Event) -> tuple[str, str, str]:
    """Author, id and subject. Blank if no commit made the change, or if only its stored reason says which."""
    commit = _noted(lens, _OF_EVENT, seq=event.seq).get("commit", {})
    return commit.get("author", ""), commit.get("id", ""), commit.get("subject", "")


def marks_of(lens: Lens, fact_id: int) -> Mapping[str, Any]:
    """`headings`, `shape` and `last_line`; where they apply, `not_loaded` and `trace`. Empty for any other fact."""
    marks: Mapping[str, Any] = _noted(lens, _OF_FACT, fact=fact_id).get("markdown", {})
    return marks


def opened_path(lens: Lens) -> Path | None:
    """None unless the lens is on Markdown that is read in place: an ingested copy may have outlived its files."""
    quoted = None if store_path(lens) else lens.scalar(_OPENED)
    return Path(os.fsdecode(unquote_to_bytes(quoted))) if quoted else None


def _noted(lens: Lens, sql: str, **values: object) -> dict[str, Any]:
    row = lens.rows(sql, **values).fetchone()
    return at_cursor(lens, row[0], unpack(row[1])) if row else {}


def _spot(noted: Mapping[str, Any]) -> Spot | None:
    if not (origin := noted.get("origin")):
        return None
    marks = noted.get("markdown", {})
    where = origin.get("file") or "", origin.get("line") or 0, origin.get("commit")
    headings, is_code = tuple(marks.get("headings", ())), marks.get("shape") == "code"
    return Spot(*where, headings, marks.get("not_loaded"), marks.get("trace") or {}, is_code)
