"""Searches that a writer makes on behalf of capture. Each flushes first, so that it sees the batch so far."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from memscope_store.base.times import FOREVER, HOUR
from memscope_store.base.words import matching, role_word
from memscope_store.log.appender import Appender
from memscope_store.log.rows import SourceRow
from memscope_store.model.turns import UNDONE

PER_WORD = 12
_MOST_WORDS = 24
_IS_CURRENT = f"EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND v.to_seq = {FOREVER})"
_LONGEST_REPLIED_TO = 20_000
# After a longer pause, a turn is no reply to the one before.
LONGEST_PAUSE = 6 * HOUR
LONGEST_QUOTE = 2000

# Terms of which any one will do.
Group = frozenset[str]
# A slot and a fact of it.
Found = tuple[int, int]
# A snapshot, and a fact that it stated.
Acceptance = tuple[int, Found]
# An observation's quote, its speaker, and the words that it took from the turn before.
Saying = tuple[str, str | None, str | None]


class Said(NamedTuple):
    source: int
    role: str
    body: bytes
    at: int


def current_with_words(log: Appender, scope: int, groups: Sequence[Group]) -> list[Found]:
    """The latest current facts that have a term of one group, or of every common group."""
    return by_each_group(groups, lambda *wanted: latest_current(log, scope, wanted, log.last_observation))


def by_each_group(groups: Sequence[Group], having: Callable[..., list[Found]]) -> list[Found]:
    found: list[Found] = []
    common: list[Group] = []
    for group in groups[:_MOST_WORDS]:
        found += (facts := having(group))
        if len(facts) == PER_WORD:
            common.append(group)
    if len(common) > 1:
        found += having(*common)
    return sorted(set(found), key=lambda pair: -pair[1])


def latest_current(log: Appender, scope: int, groups: Sequence[Group], last: int) -> list[Found]:
    """Those that have a term of every group, up to the fact `last`."""
    _ready_to_search(log)
    sql = f"""
    SELECT o.slot, o.id FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
    WHERE fact_words MATCH ? AND fact_words.rowid <= ? AND o.variant = '' AND {_IS_CURRENT}
    ORDER BY fact_words.rowid DESC LIMIT {PER_WORD}
    """
    return log.connection.execute(sql, (matching(scope, *groups), last)).fetchall()


def has_slots(log: Appender, scope: int, last: int) -> bool:
    """Up to the slot `last`."""
    log.flush()
    return bool(log.connection.execute("SELECT 1 FROM slots WHERE scope = ? AND id <= ?", (scope, last)).fetchone())


def last_acceptances(log: Appender, scope: int, most: int) -> list[Acceptance | None]:
    """The scope's last events, the latest first. None stands for one that accepted nothing."""
    log.flush()
    sql = """
    SELECT iif(decision = 'accepted', (SELECT snapshot FROM sources WHERE id = e.source), NULL), slot, fact
    FROM events e WHERE scope = ? ORDER BY known_at DESC, seq DESC LIMIT ?
    """
    rows = log.connection.execute(sql, (scope, most))
    return [(snapshot, (slot, fact)) if snapshot else None for snapshot, slot, fact in rows]


def saying(log: Appender, observation: int) -> Saying:
    log.flush()
    sql = f"""
    SELECT substr(CAST(s.body AS BLOB), o.start + 1, min(o.end - o.start, {LONGEST_QUOTE})), s.speaker,
           json_extract(o.detail, '$.asked')
    FROM observations o JOIN sources s ON s.id = o.source WHERE o.id = ?
    """
    quote, speaker, asked = log.connection.execute(sql, (observation,)).fetchone()
    return (quote or b"").decode(errors="ignore"), speaker, asked


def turns_before(log: Appender, source: SourceRow, most: int) -> list[Said]:
    """The conversation's last turns, the latest first. A tool's words are left out, and a very long turn's."""
    log.flush()
    words = f"iif(role IN ('user', 'assistant') AND length(body) <= {_LONGEST_REPLIED_TO}, CAST(body AS BLOB), x'')"
    if source.session is not None:
        among = "scope = ?1 AND session = ?2"
    else:
        latest = "SELECT source FROM events WHERE scope = ?1 ORDER BY known_at DESC, seq DESC LIMIT 40"
        among = f"session IS ?2 AND id IN ({latest})"
    sql = f"""
    SELECT id, role, {words}, at FROM sources WHERE {among} AND at BETWEEN ?3 - {LONGEST_PAUSE} AND ?3 AND +id < ?4
    AND role NOT IN ('system', '{UNDONE}') ORDER BY at DESC, id DESC
    """
    rows = log.connection.execute(sql, (source.scope, source.session, source.at, source.id))
    rewound = log.rewound(source.scope)
    with closing(rows):
        return list(islice((Said._make(row) for row in rows if row[0] not in rewound), most))


def as_said(source: SourceRow, body: bytes | None) -> Said | None:
    """A turn as `turns_before` will give it."""
    if source.role in ("system", UNDONE) or source.at is None:
        return None
    is_read = source.role in ("user", "assistant") and len(body or b"") <= _LONGEST_REPLIED_TO
    return Said(source.id, source.role, body if body and is_read else b"", source.at)


def has_turn(log: Appender, scope: int, roles: Sequence[str], *groups: Collection[str]) -> bool:
    _ready_to_search(log)
    match = matching(scope, map(role_word, roles), *groups)
    return bool(log.connection.execute("SELECT 1 FROM source_words WHERE source_words MATCH ?", (match,)).fetchone())


def users_turns(log: Appender, scope: int, term: str, most: int) -> list[int]:
    """The latest that have the term, with or without claims."""
    _ready_to_search(log)
    sql = """
    SELECT s.id FROM sources s WHERE s.role = 'user' AND s.id IN (
        SELECT * FROM (SELECT rowid FROM source_words WHERE source_words MATCH ?1 ORDER BY rowid DESC LIMIT ?3)
        UNION SELECT * FROM (SELECT o.source FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
                             WHERE fact_words MATCH ?2 ORDER BY fact_words.rowid DESC LIMIT ?3))
    ORDER BY s.id DESC
    """
    arguments = matching(scope, [role_word("user")], [term]), matching(scope, [term]), most
    return [source for (source,) in log.connection.execute(sql, arguments) if source not in log.rewound(scope)]


def body_of(log: Appender, source: int) -> bytes:
    log.flush()
    (body,) = log.connection.execute("SELECT CAST(body AS BLOB) FROM sources WHERE id = ?", (source,)).fetchone()
    return bytes(body or b"")


def _ready_to_search(log: Appender) -> None:
    log.projector.words.stop_waiting()
    log.flush()
