"""Searches that a writer makes on behalf of capture. Each flushes first, so that it sees the batch so far."""

from collections.abc import Iterator
from typing import Any

from memscope_store.base.times import FOREVER
from memscope_store.base.words import scope_word, words
from memscope_store.log.appender import Appender
from memscope_store.log.rows import SourceRow, unpack
from memscope_store.model.turns import fold

_PER_WORD = 40
_MOST_WORDS = 16
_IS_CURRENT = f"EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND v.to_seq = {FOREVER})"


def current_with_words(log: Appender, scope: int, terms: set[str]) -> list[tuple[int, int]]:
    """The (slot, fact) of the latest current facts that have one of the terms, or all of the common ones."""
    log.flush()
    sql = f"""
    SELECT o.slot, o.id FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid
    WHERE fact_words MATCH ? AND o.variant = '' AND {_IS_CURRENT} ORDER BY fact_words.rowid DESC LIMIT {_PER_WORD}
    """

    def having(wanted: list[str]) -> list[tuple[int, int]]:
        match = " AND ".join(f'"{word}"' for word in [*wanted, scope_word(scope)])
        return log.connection.execute(sql, (match,)).fetchall()

    found: list[tuple[int, int]] = []
    common: dict[str, list[tuple[int, int]]] = {}
    for word in sorted({word for term in terms for word in words(term)})[:_MOST_WORDS]:
        if len(facts := having([word])) < _PER_WORD:
            found += facts
        else:
            common[word] = facts
    if common:
        found += (len(common) > 1 and having(list(common))) or next(iter(common.values()))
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


def first_saying(log: Appender, fact: int) -> tuple[dict[str, Any], str, str | None]:
    """The detail, the quote and the speaker of the observation that first stated a fact."""
    log.flush()
    sql = """
    SELECT o.detail, substr(CAST(s.body AS BLOB), o.start + 1, min(o.end - o.start, 4000)), s.speaker
    FROM observations o JOIN sources s ON s.id = o.source WHERE o.id = ?
    """
    detail, quote, speaker = log.connection.execute(sql, (fact,)).fetchone()
    return unpack(detail), (quote or b"").decode(errors="ignore"), speaker


def session_turns(log: Appender, scope: int, session: str, *, after: int) -> Iterator[tuple[str, bytes]]:
    log.flush()
    sql = "SELECT role, body FROM sources WHERE scope = ? AND session = ? AND id > ? AND role IN ('tool', 'user')"
    return ((role, body) for role, body in log.connection.execute(sql, (scope, session, after)) if body)
