"""How another program's own search ranked a memory, beside the newer one that the agent should have used."""

from collections.abc import Sequence

from memscope_store.base import times
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Fact
from memscope_store.model.phrases import short
from memscope_store.views.events import rank_in
from memscope_store.views.given_to_agent import MOST_HANDOUTS
from memscope_store.views.lens import Lens

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LAST_SEARCHES = f"""
SELECT e.at, e.evidence FROM uses u CROSS JOIN events e ON e.seq = u.seq
WHERE u.slot = :slot AND u.fact = :fact AND u.known_at <= :until AND e.rule = 'recall'
ORDER BY u.known_at DESC, u.seq DESC LIMIT {MOST_HANDOUTS}
"""


def ranked_beside(lens: Lens, fact: Fact, newer: Sequence[Fact]) -> list[str]:
    """A sentence on the recent search that ranked the fact highest, while a newer memory was there to be found."""
    if not (fact.origin and newer):
        return []
    rival, told = newer[0], []
    written = rival.since or rival.confirmed_at
    for at, evidence in lens.rows(_LAST_SEARCHES, slot=fact.slot_id, fact=fact.id):
        search = unpack(evidence)
        if not ("ranks" in search and (rank := rank_in(search, fact.id))):
            continue
        if other := rank_in(search, rival.id):
            told.append((other < rank, rank, search["query"], f"ranked {_ordinal(other)}"))
        elif written and written < times.to_datetime(at):
            told.append((False, rank, search["query"], "was not among the results"))
    if not told:
        return []
    _, rank, query, beside = min(told, key=lambda each: each[:2])
    return [f"Served {_ordinal(rank)} for “{short(query, 80)}”, while the newer memory {beside}."]


def _ordinal(rank: int) -> str:
    if rank <= len(_ORDINALS):
        return _ORDINALS[rank - 1]
    return f"{rank}{'th' if rank % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(rank % 10, 'th')}"
