"""Searches that a writer makes on behalf of capture. Each flushes first, so that it sees the batch so far."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memscope_store.base.times import FOREVER, HOUR
from memscope_store.base.words import matching, role_word
from memscope_store.log.appender import Appender
from memscope_store.log.rows import SourceRow
from memscope_store.model.turns import UNDONE, fold

_PER_WORD = 12
_MOST_WORDS = 24
_IS_CURRENT = f"EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND v.to_seq = {FOREVER})"
_LONGEST_REPLIED_TO = 20_000
# After a longer pause, a turn is no reply to the one before.
_LONGEST_PAUSE = 6 * HOUR


class Said(NamedTuple):
    source: int
    role: str
    body: bytes


def current_with_words(log: Appender, scope: int, groups: Sequence[Collection[str]]) -> list[tuple[int, int]]:
    """The (slot, fact) of the latest current facts that have a term of one group, or of every common group."""
    log.flush()
    sql = f"""
    SELECT o.slot, o.id FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
    WHERE fact_words MATCH ? AND o.variant = '' AND {_IS_CURRENT} ORDER BY fact_words.rowid DESC LIMIT {_PER_WORD}
    """

    def having(*wanted: Collection[str]) -> list[tuple[int, int]]:
        return log.connection.execute(sql, (matching(scope, *wanted),)).fetchall()

    found: list[tuple[int, int]] = []
    common: list[Collection[str]] = []
    for group in groups[:_MOST_WORDS]:
        found += (facts := having(group))
        common += [group] * (len(facts) == _PER_WORD)
    if len(common) > 1:
        found += having(*common)
    return sorted(set(found), key=lambda pair: -pair[1])


def current_of_snapshot(log: Appender, source: SourceRow) -> list[tuple[int, int]]:
    log.flush()
    sql = """
    SELECT slot, fact FROM (SELECT * FROM events WHERE scope = ?1 ORDER BY known_at DESC, seq DESC LIMIT 200) e
    WHERE decision = 'accepted' AND (SELECT snapshot FROM sources WHERE id = e.source) = ?2 ORDER BY seq DESC LIMIT 8
    """
    return log.connection.execute(sql, (source.scope, source.snapshot)).fetchall()


def slots_named_in(log: Appender, scope: int, text: str, most: int) -> list[str]:
    log.flush()
    sql = "SELECT name FROM slots WHERE scope = ? AND variant = '' AND instr(?, key) ORDER BY length(key) DESC LIMIT ?"
    return [name for (name,) in log.connection.execute(sql, (scope, fold(text), most))]


def saying(log: Appender, observation: int) -> tuple[str, str | None, str | None]:
    """An observation's quote, its speaker, and the words that it took from the turn before."""
    log.flush()
    sql = """
    SELECT substr(CAST(s.body AS BLOB), o.start + 1, min(o.end - o.start, 2000)), s.speaker,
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
    SELECT id, role, {words} FROM sources WHERE {among} AND at BETWEEN ?3 - {_LONGEST_PAUSE} AND ?3 AND +id < ?4
    AND role NOT IN ('system', '{UNDONE}') ORDER BY at DESC, id DESC LIMIT ?5
    """
    rows = log.connection.execute(sql, (source.scope, source.session, source.at, source.id, most))
    return list(map(Said._make, rows))


def has_turn(log: Appender, scope: int, roles: Sequence[str], *groups: Collection[str]) -> bool:
    log.flush()
    match = matching(scope, map(role_word, roles), *groups)
    return bool(log.connection.execute("SELECT 1 FROM source_words WHERE source_words MATCH ?", (match,)).fetchone())


def users_turns(log: Appender, scope: int, term: str, most: int) -> Iterator[bytes]:
    """The latest that have the term, with or without claims."""
    log.flush()
    sql = """
    SELECT CAST(s.body AS BLOB) FROM sources s WHERE s.role = 'user' AND s.id IN (
        SELECT * FROM (SELECT rowid FROM source_words WHERE source_words MATCH ?1 ORDER BY rowid DESC LIMIT ?3)
        UNION SELECT * FROM (SELECT o.source FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
                             WHERE fact_words MATCH ?2 ORDER BY fact_words.rowid DESC LIMIT ?3))
    """
    arguments = matching(scope, [role_word("user")], [term]), matching(scope, [term]), most
    return (body for (body,) in log.connection.execute(sql, arguments).fetchall() if body)
