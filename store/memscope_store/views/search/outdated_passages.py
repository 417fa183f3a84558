"""Whether a passage names a value that was retired after it was said."""

from dataclasses import replace

from memscope_store.base import times
from memscope_store.base.words import matching
from memscope_store.model.answers import Fact
from memscope_store.model.state import POSSIBLY_OUTDATED
from memscope_store.model.turns import NOTE, show_value
from memscope_store.redaction.blanking import SHORTEST_SOUGHT
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.facts import CURRENT, fact_by_id
from memscope_store.views.lens import HOLDS_IN_PLACE, Lens
from memscope_store.views.search.query import specifics, telling
from memscope_store.views.successors import has_only_faded, retirement, successor, was_forgotten

_MOST_WORDS = 40
# A value is a rare word, so the latest few facts that have each word are enough.
_PER_WORD = 32
_ENDED = f"""
SELECT o.id, o.value FROM (
    SELECT rowid FROM fact_words WHERE fact_words MATCH :match AND rowid <= :last ORDER BY rowid DESC LIMIT {_PER_WORD}
) f CROSS JOIN observations o ON o.id = f.rowid
WHERE NOT EXISTS (
    SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND {HOLDS_IN_PLACE} AND v.doubted_by IS NULL)
"""
_LAST_OBSERVATION = """
SELECT observation FROM events WHERE scope = :scope AND known_at <= :until AND observation IS NOT NULL
ORDER BY known_at DESC, seq DESC LIMIT 1
"""


def checked(lens: Lens, passage: Fact) -> Fact | None:
    """The passage, flagged if it names such a value. None if a person had that value forgotten."""
    stems = telling(str(passage.value))
    for old in _ended_facts(lens, stems):
        if not _names(stems, old):
            continue
        if old.status == CURRENT:
            newer = successor(lens, fact_by_id(lens, old.outdated_by or 0, receipts=False))
            if not (newer and _came_after(passage, newer)):
                continue
        else:
            ended = retirement(lens, old)
            if not ended or not _was_said_before(passage, ended.at, ended.source) or has_only_faded(lens, old):
                continue
            if was_forgotten(lens, old, ended):
                return None
            newer = successor(lens, old)
            # The value has come back since, or only a turn that was rewound stated it.
            if (newer and newer.value == old.value) or (ended.rule == "corrected" and ended.source is None):
                continue
        if POSSIBLY_OUTDATED not in passage.flags:
            passage = replace(passage, flags=(*passage.flags, POSSIBLY_OUTDATED))
        passage = replace(passage, outdated_by=passage.outdated_by or (newer.id if newer else None))
    return passage


def _ended_facts(lens: Lens, stems: set[str]) -> list[Fact]:
    """The retired or doubted facts whose value has one of the stems, the latest first."""
    last, found = lens.scalar(_LAST_OBSERVATION), set()
    for term in sorted(stems, key=lambda term: (-len(term), term))[:_MOST_WORDS]:
        if (key := ("ended facts", term)) not in lens.worked_out:
            rows = lens.search(_ENDED, match=matching(lens.scope, [term]), last=last)
            lens.worked_out[key] = [fact for fact, value in rows if term in telling(show_value(value)[:2000])]
        found.update(lens.worked_out[key])
    facts = (fact_by_id(lens, fact, receipts=False) for fact in sorted(found, reverse=True))
    return [fact for fact in facts if fact and not fact.slot.endswith(REJECTED)]


def _names(stems: set[str], old: Fact) -> bool:
    """A number, a short value or one word of a note turns up by chance, so it needs a word of the subject too."""
    text = show_value(old.value)
    value = telling(text)
    if old.kind == NOTE:
        named = specifics(text) & stems
        return value <= stems or bool(named and (value - named) & stems)
    distinct = len(text) >= SHORTEST_SOUGHT and not text[0].isdigit()
    return value <= stems and (distinct or bool(telling(old.slot) & stems))


def _came_after(passage: Fact, newer: Fact) -> bool:
    return bool(passage.since and newer.since and passage.since < newer.since)


def _was_said_before(passage: Fact, at: int, source: int | None) -> bool:
    assert passage.receipt
    said_at = times.parse_instant(passage.since) if passage.since else 0
    return (said_at, passage.receipt.source) < (at, source or times.FOREVER)
