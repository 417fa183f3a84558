"""What the Markdown reader noted about a memory, and where it read it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from memscope_store.log.rows import ALL_SCOPES, unpack
from memscope_store.views.lens import Lens
from memscope_store.views.origins import store_path

# As it stands in the log. Importing the reader for its name would slow every command's start.
MARKDOWN = "Markdown"
_MARKS = "SELECT json_extract(detail, '$.markdown') FROM observations WHERE id = :fact"
_OPENED = f"""
SELECT json_extract(evidence, '$.opened') FROM events
WHERE decision IS NULL AND rule = 'import' AND scope = {ALL_SCOPES} AND json_extract(evidence, '$.name') = '{MARKDOWN}'
"""


def marks_of(lens: Lens, fact_id: int) -> Mapping[str, Any]:
    """`headings`, `shape` and `last_line`; where they apply, `not_loaded` and `trace`. Empty for any other fact."""
    return unpack(lens.scalar(_MARKS, fact=fact_id))


def opened_path(lens: Lens) -> Path | None:
    """None unless the lens is on Markdown that is read in place: an ingested copy may have outlived its files."""
    quoted = None if store_path(lens) else lens.scalar(_OPENED)
    return Path(os.fsdecode(unquote_to_bytes(quoted))) if quoted else None
