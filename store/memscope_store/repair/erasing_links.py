"""What an erasure must follow out of a slot: a statement's links to older facts, and the turn that it replied to."""

from collections.abc import Mapping
from typing import Any

from memscope_store.base.words import terms
from memscope_store.log.rows import ObservationRow, pack, unpack
from memscope_store.model.credit import SAW, WHY
from memscope_store.model.turns import ERASED


def is_link(row: ObservationRow) -> bool:
    """Such a row has an older fact's key and value, and as its span the words of a later statement."""
    detail = unpack(row.detail)
    return "link" in detail and bool(detail.get("suspects") or detail.get("retract"))


def proposal(row: ObservationRow) -> ObservationRow | None:
    """For an agreed proposal: the row as if it had been drawn from the assistant's words."""
    detail = unpack(row.detail)
    if not (detail.get("agreed") and "replies_to" in detail):
        return None
    source, start, end = detail["replies_to"]
    return row._replace(source=source, start=start, end=end)


def unreasoned(row: ObservationRow, touched: set[int]) -> ObservationRow:
    """A model's reason may retell, in any words, any turn that it was shown. So it goes whole with any of them."""
    if not row.detail or WHY not in row.detail:
        return row
    detail = unpack(row.detail)
    if touched.isdisjoint([row.source, *detail.get(SAW, ())]):
        return row
    return row._replace(detail=pack({key: item for key, item in detail.items() if key not in (WHY, SAW)}))


def reply_after(detail: dict[str, Any], new_bodies: Mapping[int, bytes]) -> dict[str, Any]:
    """The detail, holding no more of the turn that it replied to than is left of that turn."""
    if "replies_to" not in detail or (body := new_bodies.get(source := detail["replies_to"][0])) is None:
        return detail
    if body == ERASED.encode():
        detail = {**detail, "replies_to": [source, 0, len(body)]}
    if "asked" in detail:
        left = terms(body.decode(errors="ignore"))
        detail = {**detail, "asked": " ".join(term for term in detail["asked"].split() if term in left)}
    return detail
