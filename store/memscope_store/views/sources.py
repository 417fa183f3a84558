"""Verbatim turns, checked against their hashes."""

from hashlib import sha256
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.model.answers import Receipt, Source
from memscope_store.views.lens import Lens


class Excerpt(NamedTuple):
    """A receipt's span amid the text around it."""

    before: str
    quote: str
    after: str
    intact: bool


def source_by_id(lens: Lens, source: int) -> Source | None:
    sql = f"""
    SELECT scope, session, role, speaker, at, sha256, CAST(body AS BLOB) FROM sources s
    WHERE id = :id AND known_at <= :until AND {lens.in_scope("s")} AND body IS NOT NULL
    """
    if not 0 < source < times.FOREVER or not (row := lens.rows(sql, id=source).fetchone()):
        return None
    scope, session, role, speaker, at, recorded, body = row
    intact = sha256(body).digest() == recorded
    digest = recorded.hex() if isinstance(recorded, bytes) else ""
    return Source(source, lens.name_of(scope), session, role, speaker, times.maybe_datetime(at), digest, intact, body)


def conversation(lens: Lens, source: int, around: int = 4) -> list[Source]:
    """A source among the turns before and after it in its session."""
    side = """
    SELECT * FROM (SELECT n.at, n.id FROM sources s JOIN sources n ON n.scope = s.scope AND n.session = s.session
    WHERE s.id = :id AND n.known_at <= :until AND (n.at, n.id) {0} (s.at, s.id)
    ORDER BY n.at {1}, n.id {1} LIMIT :around)
    """
    sql = f"{side.format('<', 'DESC')} UNION SELECT at, id FROM sources WHERE id = :id UNION {side.format('>', 'ASC')}"
    rows = lens.rows(f"{sql} ORDER BY 1, 2", id=source, around=around).fetchall()
    return [found for _, neighbour in rows if (found := source_by_id(lens, neighbour))]


def excerpt(lens: Lens, receipt: Receipt, context: int = 160, longest: int = 1200) -> Excerpt | None:
    if not (source := source_by_id(lens, receipt.source)):
        return None
    body, start, end = source.body, receipt.start, receipt.end
    before = "…" * (start > context) + body[max(start - context, 0) : start].decode(errors="ignore")
    if end - start > longest:
        return Excerpt(before, body[start : start + longest].decode(errors="ignore"), "…", source.intact)
    after = body[end : end + context].decode(errors="ignore") + "…" * (end + context < len(body))
    return Excerpt(before, receipt.quote, after, source.intact)
