"""How another program's own search ranked a memory, beside the newer one that the agent should have used."""

from collections.abc import Sequence

from memscope_store.base import times
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Fact
from memscope_store.model.phrases import short
from memscope_store.views.lens import Lens

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LAST_SEARCH = """
SELECT e.at, e.evidence FROM uses u CROSS JOIN events e ON e.seq = u.seq
WHERE u.slot = :slot AND u.fact = :fact AND u.known_at <= :until AND e.rule = 'recall'
AND json_extract(e.evidence, '$.query') != '' AND json_type(e.evidence, '$.ranks') IS NOT NULL
ORDER BY u.known_at DESC, u.seq DESC LIMIT 1
"""


def ranked_beside(lens: Lens, fact: Fact, newer: Sequence[Fact]) -> list[str]:
    """A sentence on the last search that served the fact, if a newer memory was there to be found."""
    if not (fact.origin and newer and (row := lens.rows(_LAST_SEARCH, slot=fact.slot_id, fact=fact.id).fetchone())):
        return []
    at, search, rival = times.to_datetime(row[0]), unpack(row[1]), newer[0]
    ranks = dict(zip(search["facts"], search["ranks"], strict=True))
    if rival.id in ranks:
        beside = f"ranked {_ordinal(ranks[rival.id])}"
    elif rival.since and rival.since < at:
        beside = "was not among the results"
    else:
        return []
    return [f"Served {_ordinal(ranks[fact.id])} for “{short(search['query'], 80)}”, while the newer memory {beside}."]


def _ordinal(rank: int) -> str:
    if rank <= len(_ORDINALS):
        return _ORDINALS[rank - 1]
    return f"{rank}{'th' if rank % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(rank % 10, 'th')}"
