"""What a scope holds around a turn that is yet to be stored."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from memscope_store.base.times import FOREVER
from memscope_store.log import lookups
from memscope_store.log.appender import Appender
from memscope_store.log.rows import RECORDED, SourceRow

# Tool turns count towards this, and an agent may make many between two words of its own.
_TURNS_LOOKED_BACK = 40
_STATED_FACTS = f"""
SELECT v.fact, s.name, v.value, s.kind, o.source FROM slots s CROSS JOIN versions v ON v.slot = s.id
CROSS JOIN observations o ON o.id = v.fact CROSS JOIN sources said ON said.id = o.source
WHERE s.variant = '' AND v.known_to = {FOREVER} AND said.role IN ('user', 'assistant')
"""


class EarlierTurn(NamedTuple):
    source: int
    role: str
    body: bytes
    at: int
    speaker: str | None


class StatedFact(NamedTuple):
    id: int
    slot: str
    value: str
    kind: str
    source: int


def talk_before(log: Appender, scope: int, session: str | None, at: int) -> list[EarlierTurn]:
    """What the user and the assistant last said in the conversation, the latest first."""
    coming = SourceRow(log.last_source + 1, scope, None, at, at, session, 0, "user", None, RECORDED, None, b"")
    sql = "SELECT speaker FROM sources WHERE id = ?"
    return [
        EarlierTurn(*said, *log.connection.execute(sql, (said.source,)).fetchone())
        for said in lookups.turns_before(log, coming, _TURNS_LOOKED_BACK)
        if said.body
    ]


def facts_with_terms(log: Appender, scope: int, terms: Sequence[str]) -> list[StatedFact]:
    found = lookups.current_with_words(log, scope, [frozenset([term]) for term in terms])
    among = "s.id IN (SELECT value FROM json_each(?)) AND v.fact IN (SELECT value FROM json_each(?))"
    slots, facts = json.dumps([slot for slot, _ in found]), json.dumps([fact for _, fact in found])
    return list(map(StatedFact._make, log.connection.execute(f"{_STATED_FACTS} AND {among}", (slots, facts))))


def latest_facts(log: Appender, scope: int, most: int) -> list[StatedFact]:
    log.flush()
    sql = f"{_STATED_FACTS} AND s.scope = ? ORDER BY v.confirmed_at DESC, v.fact DESC LIMIT ?"
    return list(map(StatedFact._make, log.connection.execute(sql, (scope, most))))
