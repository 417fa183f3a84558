"""Which of a user's sentences may be recalled as passages, and a passage in the form of a fact."""

from typing import NamedTuple

from memscope_store.base import times
from memscope_store.base.private import MASK
from memscope_store.model.answers import Fact, Receipt
from memscope_store.model.turns import ERASED
from memscope_store.views.facts import CURRENT, fact_by_id
from memscope_store.views.lens import HOLDS_IN_PLACE, Lens
from memscope_store.views.search.turns import Sentence, Turn
from memscope_store.views.successors import has_only_faded

PASSAGE = "passage"
_LANE = "episodic"
# An id is negative, and packs the source with an offset into it. A turn has at most this many bytes.
_OFFSETS = 2**24
_LONGEST_PASSAGE = 2000
# Masking and erasing leave a run of these.
_BLANKED = MASK * 4

# Observations have no index by source, but they are in its order, so halving finds a turn's first and last.
_FIRST_OBSERVATION = """
WITH RECURSIVE span (low, high) AS (
    SELECT 1, (SELECT max(id) FROM observations) + 1
    UNION ALL
    SELECT iif(o.source < :source, o.id + 1, low), iif(o.source < :source, high, o.id)
    FROM span JOIN observations o ON o.id = (low + high) / 2 WHERE low < high)
SELECT max(low) FROM span
"""
_STATED = f"""
SELECT o.start, o.end, e.fact,
       EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = e.fact AND {HOLDS_IN_PLACE})
FROM observations o LEFT JOIN events e INDEXED BY events_by_slot
  ON e.slot = o.slot AND e.known_at = :known_at AND e.observation = o.id AND (e.decision = 'accepted' OR e.fact = o.id)
WHERE o.id >= :first AND o.id < :next AND o.slot IS NOT NULL
  AND json_extract(o.detail, '$.retract') IS NULL AND json_extract(o.detail, '$.suspects') IS NULL
"""


class Stated(NamedTuple):
    """Words of a turn that gave a slot a value. `fact` is None where that was refused."""

    start: int
    end: int
    fact: int | None
    holds: bool


def stated_in(lens: Lens, turn: Turn) -> list[Stated]:
    first, following = (lens.scalar(_FIRST_OBSERVATION, source=source) for source in (turn.source, turn.source + 1))
    return list(map(Stated._make, lens.rows(_STATED, first=first, next=following, known_at=turn.known_at)))


def open_sentences(lens: Lens, turn: Turn, stated: list[Stated]) -> list[Sentence]:
    """Those that hide nothing, rest on no retired fact but a faded one, and are not wholly kept as one fact."""
    if turn.role != "user":
        return []
    stated = [
        said
        for said in stated
        if said.holds or not (said.fact and has_only_faded(lens, fact_by_id(lens, said.fact, receipts=False)))
    ]
    return [each for each in turn.sentences if _is_legible(each) and not any(_shuts(said, each) for said in stated)]


def _is_legible(sentence: Sentence) -> bool:
    hides = _BLANKED in sentence.text or ERASED in sentence.text
    return bool(sentence.terms) and len(sentence.text) <= _LONGEST_PASSAGE and not hides


def _shuts(said: Stated, sentence: Sentence) -> bool:
    if said.holds:
        return said.start <= sentence.start and sentence.end <= said.end
    return said.start < sentence.end and sentence.start < said.end


def as_fact(lens: Lens, turn: Turn, sentence: Sentence) -> Fact:
    policy, at = lens.policy(lens.scope), times.maybe_datetime(turn.at)
    stale_at = policy.stale_at(_LANE, turn.at)
    text = sentence.text.encode(errors="surrogateescape").decode(errors="replace")
    return Fact(
        id=-(turn.source * _OFFSETS + sentence.start),
        scope=lens.name_of(lens.scope),
        slot="",
        slot_id=0,
        kind=PASSAGE,
        value=text,
        status=CURRENT,
        lane=_LANE,
        confidence=1.0,
        since=at,
        confirmed_at=at,
        age=None if turn.at is None else times.age(lens.now - turn.at),
        strength=1.0,
        flags=("stale",) if stale_at is not None and stale_at <= lens.now else (),
        disputed_by=None,
        receipt=Receipt(
            turn.source, turn.session, turn.role, turn.speaker, at, sentence.start, sentence.end, text, turn.basis
        ),
    )
